"""CPU and memory, as Kubernetes writes them and as a history has them."""

from collections.abc import Mapping

from conformance.model.errors import HarnessError
from conformance.model.resources import CPU, MEMORY, Resources

_SUFFIXES = {CPU: "m", MEMORY: "Mi"}


def resources_in(quantities: Mapping[str, str]) -> Resources:
    from kubernetes.utils.quantity import parse_quantity

    units = {name: parse_quantity(f"1{suffix}") for name, suffix in _SUFFIXES.items() if name in quantities}
    return tuple((name, int(parse_quantity(quantities[name]) / unit)) for name, unit in units.items())


def as_quantities(requests: Resources) -> dict[str, str]:
    for name in dict(requests).keys() - _SUFFIXES.keys():
        raise HarnessError(f"Container: requests: {name} is neither cpu nor memory; ask for a device with a share")
    return {name: f"{amount}{_SUFFIXES[name]}" for name, amount in requests}
