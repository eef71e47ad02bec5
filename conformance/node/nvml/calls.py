"""How a Python method stands for a function of the library.

It takes what the C function lists as `IN`, and returns what that lists as `OUT`, or raises `NvmlError`.
"""

import inspect
from collections.abc import Callable, Sequence
from ctypes import Structure, c_size_t, c_uint, c_ulonglong
from typing import TypeVar

from conformance.node.nvml.abi import Status

Result = bytes | c_uint | c_size_t | c_ulonglong | Structure
Results = Sequence[Result]
_Method = TypeVar("_Method", bound=Callable[..., Results])


class NvmlError(Exception):
    """The call ends with this status, as it would with a real driver."""

    def __init__(self, status: Status, *results: Result) -> None:
        super().__init__(status.name)
        self.status = status
        self.results = results


def answers(*functions: str) -> Callable[[_Method], _Method]:
    def mark(method: _Method) -> _Method:
        vars(method)["functions"] = functions
        return method

    return mark


def answered_by(*owners: object) -> dict[str, Callable[..., Results]]:
    methods = [method for owner in owners for _, method in inspect.getmembers(owner, inspect.ismethod)]
    return {function: method for method in methods for function in getattr(method, "functions", ())}


def text(value: str, room: int) -> bytes:
    """A C string for a caller's buffer of `room` bytes."""
    encoded = value.encode() + b"\0"
    if len(encoded) > room:
        raise NvmlError(Status.INSUFFICIENT_SIZE)
    return encoded


def counted(items: Results) -> Results:
    """A count and an array."""
    return [c_uint(len(items)), b"".join(map(bytes, items))]
