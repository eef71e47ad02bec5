"""The options of a run, each listed once. The parsers, the docs, reruns and redaction all follow from this table."""

import math
import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from conformance.backends.backend import ClusterChoice
from conformance.devices.families import DeviceFamily
from conformance.files import families, latest
from conformance.files.paths import expanded, names_a_file, user_path
from conformance.model.errors import UsageError
from conformance.model.hardware import Family
from conformance.running.asking import asked
from conformance.running.backends import BACKENDS, DEFAULT_BACKEND, BackendName

_RUN = ("run",)
_CHOOSE_CASES = (*_RUN, "explore", "mutants", "stand-in")
_RUN_TRIALS = (*_CHOOSE_CASES, "hunt", "up")
_START_CLUSTERS = (*_RUN_TRIALS, "doctor")


@dataclass(frozen=True)
class Flag:
    metavar: str | None
    help: str
    """`{}` stands for the default."""
    commands: Collection[str] = _START_CLUSTERS
    type: Callable[[str], object] | None = None
    """With `user_path` the value is a path, and with `expanded` it is one only where such a file exists."""
    choices: Collection[str] | None = None
    setup: bool = False
    """Whether it says what is tested and on what, so that a rerun must have the same value."""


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


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field for each flag. One whose default is `()` may be repeated, and one whose default is False is a switch."""

    target: Annotated[str, Flag("NAME|FILE", "the scheduler under test (default: {})", setup=True)] = "reference"
    set: Annotated[
        tuple[tuple[str, str], ...], Flag("KEY=VALUE", "a setting of the target", type=_setting, setup=True)
    ] = ()
    ask: Annotated[
        tuple[str, ...],
        Flag(
            "KEY",
            "a secret setting, or the reference of `--chart`: from CONFORMANCE_SET_KEY, or else typed at a prompt",
        ),
    ] = ()
    chart: Annotated[
        str, Flag("REF", "the target's Helm chart: a folder, an archive or a reference", type=expanded, setup=True)
    ] = ""
    values: Annotated[tuple[Path, ...], Flag("FILE", "Helm values for the chart", type=user_path, setup=True)] = ()
    hardware: Annotated[
        tuple[str, ...],
        Flag(
            "NAME|FILE",
            "a node of your own, such as 8xl40s, in place of each case's; repeat it for nodes that differ",
            _RUN_TRIALS,
            expanded,
            setup=True,
        ),
    ] = ()
    workload: Annotated[
        tuple[Path, ...],
        Flag(
            "FILE",
            "your own manifests, whose pods' shapes go through the lifecycle cases or the hunt",
            _RUN_TRIALS,
            user_path,
            setup=True,
        ),
    ] = ()
    cases: Annotated[
        tuple[Path, ...],
        Flag("PATH", "a file or folder of your own cases", (*_CHOOSE_CASES, "list"), user_path, setup=True),
    ] = ()

    cluster: Annotated[BackendName, Flag(None, "the back end (default: {})", choices=tuple(BACKENDS), setup=True)] = (
        DEFAULT_BACKEND
    )
    kubernetes: Annotated[
        str, Flag("VERSION|DIR", "a version (default: {}) or a folder of programs", type=expanded, setup=True)
    ] = "1.34"
    node_image: Annotated[str, Flag("IMAGE", "for kind (default: the official one)", type=expanded, setup=True)] = ""
    workload_image: Annotated[
        str, Flag("IMAGE", "for kind: an image with a shell (default: busybox)", type=expanded, setup=True)
    ] = ""
    keep: Annotated[bool, Flag(None, "for kind: leave the clusters running", _RUN_TRIALS)] = False
    jobs: Annotated[
        int | None, Flag("N", "clusters side by side (default: by cores and memory)", type=positive(int))
    ] = None
    out: Annotated[
        Path | None,
        Flag(
            "DIR",
            "where the reports go, in place of the last ones there "
            f"(default: a new folder, linked from {latest.LATEST})",
            (*_START_CLUSTERS, "merge"),
            user_path,
        ),
    ] = None
    seed: Annotated[
        int, Flag("N", "for the cases that draw random steps (default: {})", _RUN_TRIALS, int, setup=True)
    ] = 1
    timeout_scale: Annotated[float, Flag("X", "multiplies every deadline", type=positive(float), setup=True)] = 1.0
    no_deadlines: Annotated[
        bool, Flag(None, "wait for the target without end, as while it is in a debugger", ("run", "up"))
    ] = False

    case: Annotated[
        tuple[str, ...], Flag("ID[/VARIANT]|URL", "only this case; `founding` names the first six", _CHOOSE_CASES)
    ] = ()
    family: Annotated[tuple[Family, ...], Flag("NAME|FILE", "only this family; a file brings one of your own")] = ()
    family_files: Annotated[tuple[Path, ...], Flag(None, "those of --family", (), user_path, setup=True)] = ()
    level: Annotated[
        Literal["core", "extended"] | None,
        Flag(None, "only the cases of this level", _CHOOSE_CASES, choices=("core", "extended")),
    ] = None

    repeat: Annotated[int, Flag("N", "run each N times; one failure is a fail", _RUN, positive(int))] = 1
    failed: Annotated[
        Path | None, Flag("REPORT", "only what failed or ended in error in that report", _RUN, user_path)
    ] = None
    resume: Annotated[Path | None, Flag("DIR", "finish the run in that folder, on its set-up", _RUN, user_path)] = None
    known_failures: Annotated[
        Path | None, Flag("FILE", "stay green on these, and turn red if one passes", _RUN, user_path)
    ] = None
    write_known_failures: Annotated[
        Path | None, Flag("FILE", "write that file from this run, or update it", ("run", "merge"), user_path)
    ] = None
    shard: Annotated[
        tuple[int, int] | None,
        Flag("I/N", "run only part I of N; `conformance merge` joins the parts", ("run", "hunt"), _shard),
    ] = None
    point: Annotated[str, Flag("POINT", "add one fault that `conformance explore` has found", _RUN)] = ""
    known: Annotated[
        tuple[Path, ...],
        Flag("DIR", "a folder of earlier findings, which are avoided and not reported again", ("hunt",), user_path),
    ] = ()

    typed: frozenset[str] = field(default=frozenset(), compare=False)
    """The fields above that the user gave."""

    @classmethod
    def parsed(cls, arguments: Namespace) -> "Options":
        """From argparse's result or pytest's, either of which may hold others' options too."""
        said = {name: value for name, value in vars(arguments).items() if name in FLAGS}
        given = {name: value for name, value in said.items() if value not in (None, [], "") and value is not False}
        for name in given.pop("ask", ()):
            answer = asked(name)
            given |= {"chart": answer} if name == "--chart" else {"set": [*given.get("set", ()), (name, answer)]}
        if files := [user_path(text) for text in given.get("family", ()) if names_a_file(text)]:
            given["family_files"] = files
        if "family" in given:
            given["family"] = [family_from(text).name for text in given["family"]]
        fixed: dict[str, Any] = {name: value if name == "out" else _pinned(value) for name, value in given.items()}
        return cls(**fixed, typed=frozenset(given))

    @property
    def choice(self) -> ClusterChoice:
        return ClusterChoice(self.kubernetes, self.node_image, self.workload_image, self.keep)

    def paths(self) -> list[tuple[str, Path]]:
        """What the options name on this machine, each with its flag. `--target` and `--set` are the target's to say."""
        return [
            (flag_of(name), Path(value))
            for name in PATHS
            for value in self._given(name)
            if isinstance(value, Path) or os.path.exists(value)  # noqa: PTH110 - it never raises
        ]

    def setup_arguments(self) -> list[str]:
        """For a command that repeats one trial."""
        words = []
        for name in SETUP:
            for value in self._given(name):
                words += [flag_of(name), "=".join(value) if name == "set" else str(value)]
        return words

    def _given(self, name: str) -> tuple[Any, ...]:
        """The values of an option that are not its default."""
        if (value := getattr(self, name)) == getattr(Options, name):
            return ()
        return value if isinstance(value, tuple) else (value,)


FLAGS: dict[str, Flag] = {
    name: hint.__metadata__[0] for name, hint in Options.__annotations__.items() if name != "typed"
}
SETUP = tuple(name for name, flag in FLAGS.items() if flag.setup)
PATHS = tuple(name for name, flag in FLAGS.items() if flag.type in (user_path, expanded))


def family_from(text: str) -> DeviceFamily:
    """The family that `--family` names, which a file makes known."""
    try:
        return families.add(user_path(text)) if names_a_file(text) else families.family(text)
    except UsageError as error:
        raise UsageError(str(error) if names_a_file(text) else f"--family {text}: {error}") from error


def flag_of(name: str) -> str:
    return f"--{name.removesuffix('_files').replace('_', '-')}"


def declare_options(add: Callable[..., object], command: str, **helps: str) -> None:
    """Gives a parser the flags of a command, and other help for those that mean something else to it."""
    for name, flag in FLAGS.items():
        if command not in flag.commands:
            continue
        default = getattr(Options, name)
        details: dict[str, object] = {"metavar": flag.metavar, "type": flag.type, "choices": flag.choices}
        if default is False:
            details = {"action": "store_true"}
        elif default == ():
            details |= {"action": "append", "default": []}
        add(flag_of(name), help=helps.get(name, flag.help).format(default), **details)


def _pinned(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_pinned, value))
    return latest.pinned(value) if isinstance(value, Path) else value
