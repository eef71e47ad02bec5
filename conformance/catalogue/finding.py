"""Finds the cases, and picks those that a run asks for."""

import re
import runpy
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from conformance.files import bundled, vendors
from conformance.model.case import Case
from conformance.model.errors import UsageError, suggestion

FOUNDING = "founding"
"""Names the founding cases wherever a case can be named."""


def case_files(extra: Sequence[Path] = ()) -> list[Path]:
    files = []
    for path in (bundled.CASES, *extra):
        if not path.exists():
            raise UsageError(f"--cases {path}: there is no such file or folder")
        files += sorted(path.glob("test_*.py")) if path.is_dir() else [path]
    return list(dict.fromkeys(file.resolve() for file in files))


def catalogue(extra: Sequence[Path] = ()) -> list[Case]:
    """Every variant, the founding ones first: those that ship with the suite, and those in `extra`."""
    cases = [case for file in case_files(extra) for case in cases_in(file)]
    names = [case.name for case in cases]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"two cases are named {twice[0]}")
    return sorted(cases, key=lambda case: not case.founding)


def vendors_cases() -> dict[vendors.PluginFile, list[Case]]:
    """Those of installed packages, by file. They run and are reported, but are no part of any catalogue."""
    # A case that names hardware of ours must not get it where the package meant its own.
    bundled.vendors_hardware()
    owners = {FOUNDING: "the suite"} | {case.id: "the suite" for case in catalogue()}
    found: dict[vendors.PluginFile, list[Case]] = {}
    for file in _vendors_files():
        try:
            found[file] = cases_in(file.path)
        except vendors.PackageError:
            raise
        except UsageError as error:
            raise file.error(error if str(file.path) in str(error) else f"{file.path}: {error}") from error
        owner = f"the package {file.package}"
        for case in found[file]:
            if owners.setdefault(case.id, owner) != owner:
                raise file.error(f"{file.path}: id: {case.id!r} is taken by {owners[case.id]}")
            if case.founding:
                raise file.error(f"{file.path}: {case.name}: founding: only the suite's cases can be")
            if sum(other.name == case.name for cases in found.values() for other in cases) > 1:
                raise file.error(f"{file.path}: two cases are named {case.name}")
    if empty := [file for file, cases in found.items() if not cases and not file.path.match("test_*.py")]:
        raise empty[0].error(f"{empty[0].path}: it declares no case")
    return found


def vendors_places() -> list[Path]:
    """Their files of cases, and the folders that were named for them."""
    return [file.path.parent if file.name == file.path.stem else file.path for file in _vendors_files()]


def _vendors_files() -> tuple[vendors.PluginFile, ...]:
    return vendors.brought("conformance.cases", "test_*.py")


def beyond_catalogue(own: Sequence[Path]) -> list[Path]:
    """The `extra` of a run: the files of installed packages, and the user's `own`."""
    return [*(file.path for file in vendors_cases()), *own]


def cases_in(file: Path) -> list[Case]:
    return [case for case, _ in bodies_in(file)]


@cache
def bodies_in(file: Path) -> list[tuple[Case, Callable[..., object]]]:
    try:
        names = runpy.run_path(str(file))
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"{file}: cannot load its cases: {type(error).__name__}: {error}") from error
    marks = [(mark, value) for value in names.values() for mark in reversed(getattr(value, "pytestmark", []))]
    return [(mark.args[0], body) for mark, body in marks if mark.name == "conformance_case"]


def named(cases: Sequence[Case], wanted: str) -> list[Case]:
    """`wanted` is an id, `ID/VARIANT`, `founding`, or an upstream report as a URL or `owner/repository#number`."""
    if "://" in wanted or "#" in wanted:
        if found := [case for case in cases if any(same_report(wanted, link) for link in case.links)]:
            return found
        raise UsageError(f"--case {wanted}: no case cites this report; `conformance list` shows each case's sources")
    found = [c for c in cases if wanted in (c.id, f"{c.id}/{c.variant}") or (wanted == FOUNDING and c.founding)]
    if not found:
        known = {FOUNDING, *(case.id for case in cases), *(case.name for case in cases)}
        raise UsageError(f"--case {wanted}: there is no such case; {suggestion(wanted, known)}")
    return found


def same_report(one: str, other: str) -> bool:
    return _report(one) == _report(other)


def _report(reference: str) -> str:
    github = re.search(r"([\w.-]+/[\w.-]+)(?:/issues/|/pull/|#)(\d+)", reference)
    return f"{github[1].lower()}#{github[2]}" if github else reference.rstrip("/")
