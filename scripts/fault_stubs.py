"""The stubs that spell out, for editors and mypy, what the classes of `conformance/faults/` give the case API."""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import get_args

from conformance.faults import kinds
from conformance.lab.fault_methods import NodeFaults, TargetFaults

_MADE = "# Made by `python scripts/reference_pages.py`. Edit the classes of `conformance/faults/`, not this file.\n"
_IMPORTS = """\
from contextlib import AbstractContextManager
from typing import Literal

from conformance.faults.injector import ArmedFault
from conformance.harness.operations import Operations
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod
"""
KINDS = {name: get_args(kind) for name, kind in vars(kinds).items() if get_args(kind)}


def stubs() -> dict[str, str]:
    """The text of each, by its path from the repository's root."""
    literals = "".join(f"{name} = Literal{list(values)}\n" for name, values in KINDS.items())
    return {
        "conformance/faults/kinds.pyi": _formatted(f"from typing import Literal\n\n{literals}"),
        "conformance/lab/fault_methods.pyi": _formatted(
            "\n".join([_IMPORTS, *_class(NodeFaults), *_class(TargetFaults)])
        ),
    }


def _class(subject: type) -> Iterator[str]:
    yield f"class {subject.__name__}:"
    yield '    def __init__(self, ops: Operations, node: str = "") -> None: ...'
    for name, method in vars(subject).items():
        if not name.startswith("_"):
            # A stub has plain names, and no quotes around those that are imported only for type checking.
            signature = re.sub(r"(?<=self): [\w.]+|\b(\w+\.)+", "", str(inspect.signature(method)))
            signature = re.sub(r": '(\w+)'", r": \1", signature)
            signature = re.sub(r"Optional\[(.*?\])\]", r"\1 | None", signature)
            yield f"    def {name}{signature.replace('-> Iterator', '-> AbstractContextManager')}:"
            yield f'        """{method.__doc__}"""'


def _formatted(text: str) -> str:
    ruff = [sys.executable, "-m", "ruff", "format", "--isolated", "--line-length=120", "--stdin-filename=stub.pyi"]
    return subprocess.run(ruff, input=_MADE + text, capture_output=True, text=True, check=True).stdout
