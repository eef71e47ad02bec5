"""The options of a run. The command line and the pytest plugin declare them from this one table."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conformance.model.hardware import FAMILIES

Declare = Callable[..., Any]
DEFAULT_OUT = Path("reports/latest")


def positive(kind: type[int] | type[float]) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if 0 < kind(text) < math.inf:
                return kind(text)
        except ValueError:
            pass
        raise ArgumentTypeError(f"expected a {'whole ' * (kind is int)}number above 0, not {text!r}")

    return parse


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key, value


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"expected I/N with I from 1 to N, such as 2/4, not {text!r}")
    return int(match[1]), int(match[2])


def declare_target(add: Declare) -> None:
    add("--target", default="reference", metavar="NAME|FILE", help="the scheduler under test (default: reference)")
    add("--set", type=_setting, action="append", default=[], metavar="KEY=VALUE", help="a setting of the target")
    add("--chart", default="", metavar="REF", help="the target's Helm chart: a folder, an archive or a reference")
    add("--values", type=Path, action="append", default=[], metavar="FILE", help="Helm values for the chart")


def declare_setup(add: Declare) -> None:
    add("--cluster", choices=["local", "kind"], default="local", help="the back end (default: local)")
    add("--kubernetes", default="1.34", metavar="VERSION|DIR", help="a version (default: 1.34) or a folder of programs")
    add("--node-image", default="", metavar="IMAGE", help="for kind (default: the official one)")
    add("--workload-image", default="", metavar="IMAGE", help="for kind: an image with a shell (default: busybox)")
    add("--keep", action="store_true", help="for kind: leave the clusters running")
    add("--jobs", type=positive(int), metavar="N", help="clusters side by side (default: by cores and memory)")
    add("--out", type=Path, metavar="DIR", help=f"where the reports go (default: {DEFAULT_OUT})")
    add("--seed", type=int, default=1, metavar="N", help="for the cases that draw random steps (default: 1)")
    add("--timeout-scale", type=positive(float), default=1.0, metavar="X", help="multiplies every deadline")


def declare_cases(add: Declare) -> None:
    add(
        "--case",
        action="append",
        default=[],
        metavar="ID[/VARIANT]|URL",
        help="only this case; `founding` names the first six",
    )
    add("--family", action="append", default=[], choices=FAMILIES, help="only this family")
    add("--level", choices=["core", "extended"], help="only the cases of this level")
    add("--cases", type=Path, action="append", default=[], metavar="PATH", help="a file or folder of your own cases")


def declare_known_failures_out(add: Declare) -> None:
    add("--write-known-failures", type=Path, metavar="FILE", help="write that file from this run, or update it")


def declare_run(add: Declare) -> None:
    declare_target(add)
    declare_setup(add)
    declare_cases(add)
    add("--repeat", type=positive(int), default=1, metavar="N", help="run each N times; one failure is a fail")
    add("--failed", type=Path, metavar="REPORT", help="only what failed or ended in error in that report")
    add("--known-failures", type=Path, metavar="FILE", help="stay green on these, and turn red if one passes")
    declare_known_failures_out(add)
    add("--shard", type=_shard, metavar="I/N", help="run only part I of N; `conformance merge` joins the parts")
    add("--point", default="", metavar="POINT", help="add one fault that `conformance explore` has found")
