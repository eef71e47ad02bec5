"""The options of a run. The command line and the plugin declare them from this one table, and parse them once."""

import math
import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from conformance.backends.backend import ClusterChoice
from conformance.files import latest
from conformance.files.paths import expanded, user_path
from conformance.model.hardware import FAMILIES, Family
from conformance.running.asking import asked
from conformance.running.backends import BACKENDS, DEFAULT_BACKEND, BackendName

Declare = Callable[..., Any]
OUT_HELP = f"where the reports go, in place of the last ones there (default: a new folder, linked from {latest.LATEST})"
SETUP = (
    *("target", "set", "chart", "values", "hardware", "workload", "cases"),
    *("cluster", "kubernetes", "node_image", "workload_image", "seed", "timeout_scale"),
)
"""The options that say what is tested and on what."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field for each flag. One that a command does not offer has its default."""

    target: str = "reference"
    set: tuple[tuple[str, str], ...] = ()
    chart: str = ""
    values: tuple[Path, ...] = ()
    hardware: tuple[str, ...] = ()
    workload: tuple[Path, ...] = ()

    cluster: BackendName = DEFAULT_BACKEND
    kubernetes: str = "1.34"
    node_image: str = ""
    workload_image: str = ""
    keep: bool = False
    jobs: int | None = None
    out: Path | None = None
    seed: int = 1
    timeout_scale: float = 1.0
    no_deadlines: bool = False

    case: tuple[str, ...] = ()
    family: tuple[Family, ...] = ()
    level: Literal["core", "extended"] | None = None
    cases: tuple[Path, ...] = ()

    repeat: int = 1
    failed: Path | None = None
    resume: Path | None = None
    known_failures: Path | None = None
    write_known_failures: Path | None = None
    shard: tuple[int, int] | None = None
    point: str = ""
    known: tuple[Path, ...] = ()

    typed: frozenset[str] = field(default=frozenset(), compare=False)
    """The fields above that the user gave."""

    @classmethod
    def parsed(cls, arguments: Namespace) -> "Options":
        """From argparse's result or pytest's, either of which may hold others' options too."""
        ours = {each.name for each in fields(cls)}
        said = {name: value for name, value in vars(arguments).items() if name in ours}
        given = {name: value for name, value in said.items() if value not in (None, [], "") and value is not False}
        for name in getattr(arguments, "ask", ()):
            answer = asked(name)
            given |= {"chart": answer} if name == "--chart" else {"set": [*given.get("set", ()), (name, answer)]}
        fixed: dict[str, Any] = {name: value if name == "out" else _pinned(value) for name, value in given.items()}
        return cls(**fixed, typed=frozenset(given))

    @property
    def choice(self) -> ClusterChoice:
        return ClusterChoice(self.kubernetes, self.node_image, self.workload_image, self.keep)

    def paths(self) -> list[tuple[str, Path]]:
        """What the options name on this machine, each with its flag. `--target` and `--set` are the target's to say."""
        either = [
            ("--chart", self.chart),
            ("--kubernetes", self.kubernetes),
            ("--node-image", self.node_image),
            ("--workload-image", self.workload_image),
            *(("--hardware", text) for text in self.hardware),
        ]
        named = [
            # An option that also takes a name or a reference is a path only where there is one.
            *((flag, Path(text)) for flag, text in either if os.path.exists(text)),  # noqa: PTH110 - it never raises
            *(("--values", path) for path in self.values),
            *(("--workload", path) for path in self.workload),
            *(("--cases", path) for path in self.cases),
            ("--out", self.out),
            ("--known-failures", self.known_failures),
            ("--write-known-failures", self.write_known_failures),
            ("--failed", self.failed),
            ("--resume", self.resume),
            *(("--known", path) for path in self.known),
        ]
        return [(flag, path) for flag, path in named if path]

    def setup_arguments(self) -> list[str]:
        """For a command that repeats one trial."""
        words = []
        for name in SETUP:
            value = getattr(self, name)
            for each in value if isinstance(value, tuple) else [value] * (value != getattr(Options, name)):
                words += [flag_of(name), "=".join(each) if name == "set" else str(each)]
        return words


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _pinned(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_pinned, value))
    return latest.pinned(value) if isinstance(value, Path) else value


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


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,3})/([0-9]{1,3})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f"expected I/N with I from 1 to N, such as 2/4, not {text!r}")
    return int(match[1]), int(match[2])


def declare_target(add: Declare) -> None:
    add("--target", metavar="NAME|FILE", help="the scheduler under test (default: reference)")
    add("--set", type=_setting, action="append", default=[], metavar="KEY=VALUE", help="a setting of the target")
    ask = "a secret setting, or the reference of `--chart`: from CONFORMANCE_SET_KEY, or else typed at a prompt"
    add("--ask", action="append", default=[], metavar="KEY", help=ask)
    add(
        "--chart",
        type=expanded,
        default="",
        metavar="REF",
        help="the target's Helm chart: a folder, an archive or a reference",
    )
    add("--values", type=user_path, action="append", default=[], metavar="FILE", help="Helm values for the chart")


def declare_setup(add: Declare) -> None:
    hardware = "a node of your own, such as 8xl40s, in place of each case's; repeat it for nodes that differ"
    add("--hardware", type=expanded, action="append", default=[], metavar="NAME|FILE", help=hardware)
    workload = "your own manifests, whose pods' shapes go through the lifecycle cases or the hunt"
    add("--workload", type=user_path, action="append", default=[], metavar="FILE", help=workload)
    add("--cluster", choices=list(BACKENDS), help=f"the back end (default: {Options.cluster})")
    kubernetes = f"a version (default: {Options.kubernetes}) or a folder of programs"
    add("--kubernetes", type=expanded, metavar="VERSION|DIR", help=kubernetes)
    add("--node-image", type=expanded, default="", metavar="IMAGE", help="for kind (default: the official one)")
    add(
        "--workload-image",
        type=expanded,
        default="",
        metavar="IMAGE",
        help="for kind: an image with a shell (default: busybox)",
    )
    add("--keep", action="store_true", help="for kind: leave the clusters running")
    add("--jobs", type=positive(int), metavar="N", help="clusters side by side (default: by cores and memory)")
    add("--out", type=user_path, metavar="DIR", help=OUT_HELP)
    add("--seed", type=int, metavar="N", help="for the cases that draw random steps (default: 1)")
    add(
        "--timeout-scale",
        type=positive(float),
        metavar="X",
        help="multiplies every deadline",
    )


def declare_deadlines(add: Declare) -> None:
    add("--no-deadlines", action="store_true", help="wait for the target without end, as while it is in a debugger")


def declare_family(add: Declare) -> None:
    add("--family", action="append", default=[], choices=FAMILIES, help="only this family")


def declare_cases(add: Declare) -> None:
    add(
        "--case",
        action="append",
        default=[],
        metavar="ID[/VARIANT]|URL",
        help="only this case; `founding` names the first six",
    )
    declare_family(add)
    add("--level", choices=["core", "extended"], help="only the cases of this level")
    declare_own_cases(add)


def declare_own_cases(add: Declare) -> None:
    own = "a file or folder of your own cases"
    add("--cases", type=user_path, action="append", default=[], metavar="PATH", help=own)


def declare_known_failures_out(add: Declare) -> None:
    add("--write-known-failures", type=user_path, metavar="FILE", help="write that file from this run, or update it")


def declare_run(add: Declare) -> None:
    declare_target(add)
    declare_setup(add)
    declare_cases(add)
    add(
        "--repeat",
        type=positive(int),
        metavar="N",
        help="run each N times; one failure is a fail",
    )
    add("--failed", type=user_path, metavar="REPORT", help="only what failed or ended in error in that report")
    add("--resume", type=user_path, metavar="DIR", help="finish the run in that folder, on its set-up")
    add("--known-failures", type=user_path, metavar="FILE", help="stay green on these, and turn red if one passes")
    declare_known_failures_out(add)
    add("--shard", type=shard, metavar="I/N", help="run only part I of N; `conformance merge` joins the parts")
    add("--point", default="", metavar="POINT", help="add one fault that `conformance explore` has found")
