"""The back ends by name, and whether one can stage a target."""

from typing import Literal

from conformance.backends.backend import Backend
from conformance.backends.kind.backend import Kind
from conformance.backends.local.backend import Local
from conformance.model.abilities import Ability
from conformance.model.errors import UsageError
from conformance.targets.spec.target import Target

__all__ = ["BACKENDS", "DEFAULT_BACKEND", "BackendName", "Kind", "Local", "check_fit"]

BackendName = Literal["local", "kind"]
BACKENDS: dict[BackendName, Backend] = {"local": Local(), "kind": Kind()}
DEFAULT_BACKEND: BackendName = "local"


def check_fit(target: Target, cluster: BackendName) -> None:
    """Raises UsageError if the target cannot run on that back end."""
    file, abilities = target.file, BACKENDS[cluster].abilities
    as_pods = file.pods and Ability.CONTAINERS in abilities
    if file.pods and not (as_pods or file.components or file.kube_scheduler):
        cure = f"add {_able(Ability.CONTAINERS)}"
        raise UsageError(f"{file.name} runs only as pods, and the {cluster} cluster runs no containers; {cure}")
    if file.listens_everywhere and not (as_pods or Ability.NAMESPACES in abilities):
        raise UsageError(
            f"{target.path}: listens_everywhere: beside {cluster} its processes would listen on every address of this "
            f"machine; use {_able(Ability.NAMESPACES)}, or describe the target under `pods`"
        )


def _able(ability: Ability) -> str:
    return " or ".join(f"--cluster {name}" for name, backend in BACKENDS.items() if ability in backend.abilities)
