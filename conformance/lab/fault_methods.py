"""Gives `lab.target` and each `Node` the methods that the classes of `faults/` name. Its stub has their types."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from conformance.faults import FAULTS
from conformance.faults.injector import Injector, NodeInjector
from conformance.harness.operations import Operations


class _Subject:
    def __init__(self, ops: Operations, node: str = "") -> None:
        self._ops, self._node_name = ops, node


class NodeFaults(_Subject):
    pass


class TargetFaults(_Subject):
    pass


def _add_methods(fault: type[Injector]) -> None:
    @wraps(fault.inject)
    def method(self: _Subject, *args: Any, **kwargs: Any) -> Any:
        return fault(self._ops, self._node_name).inject(*args, **kwargs)

    def at_once(self: _Subject) -> None:
        with method(self):
            pass

    method.__doc__, at_once.__doc__ = fault.__doc__, f"The same as `{fault.method}` with an empty block."
    functions: dict[str, Callable[..., Any]] = {fault.method: method, fault.at_once: at_once}
    for name in filter(None, functions):
        setattr(NodeFaults if issubclass(fault, NodeInjector) else TargetFaults, name, functions[name])


for _fault in FAULTS.values():
    if _fault.method:
        _add_methods(_fault)
