"""Reads the folder of a run."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from conformance.files.documents import read_bytes, validated
from conformance.files.histories import ACTIONS, load_history
from conformance.files.packed import ARCHIVE, PACKED_REPORT, PackedFile, StoredFile, decompressed, unpack
from conformance.files.syntax.json_data import TooDeepError, parse_json
from conformance.model.acts import Act
from conformance.model.errors import UsageError
from conformance.model.history import History, Interrupted
from conformance.report.earlier import upgraded
from conformance.report.model import SCHEMA_VERSION, Report

HISTORY = "history.jsonl"


@dataclass(frozen=True)
class Run:
    """A report, and the folder that holds its evidence."""

    path: Path
    report: Report

    @cached_property
    def _packed(self) -> dict[str, dict[str, PackedFile]]:
        trials: dict[str, dict[str, PackedFile]] = {}
        for file in unpack(self.path / ARCHIVE) if (self.path / ARCHIVE).is_file() else ():
            trials.setdefault(file.trial, {})[file.name] = file
        return trials

    @property
    def page(self) -> str:
        """The name of the file that shows it best. A filed run may have lost its pages."""
        pages = (name for name in ("report.html", "summary.md") if (self.path / name).is_file())
        return next(pages, report_in(self.path).name)

    def trials(self) -> list[str]:
        """Those that have a history."""
        loose = {f"trials/{history.parent.name}" for history in self.path.glob(f"trials/*/{HISTORY}")}
        return sorted(loose | {trial for trial, files in self._packed.items() if HISTORY in files})

    def files(self, trial: str) -> list[StoredFile]:
        """What an attempt's folder holds. A link is left out: in a stranger's report it could lead to any file."""
        folder = self.path.resolve() / trial
        listed = folder.iterdir() if trial and folder.is_dir() else ()
        loose = {f.name: f for f in listed if f.is_file() and f.resolve() == f and not f.name.startswith(".")}
        files: dict[str, StoredFile] = {**self._packed.get(trial, {}), **loose}
        return [files[name] for name in sorted(files)]

    def logs(self, trial: str) -> list[StoredFile]:
        return [file for file in self.files(trial) if file.name.endswith(".log")]

    def history_file(self, trial: str) -> StoredFile:
        for file in self.files(trial):
            if file.name == HISTORY:
                return self.path / trial / HISTORY if isinstance(file, Path) else file
        raise UsageError(f"{self.path / trial / HISTORY}: the history is missing")

    def history(self, trial: str) -> History:
        return load_history(self.history_file(trial), trial=trial.removeprefix("trials/"))

    def actions(self, trial: str) -> list[Act] | None:
        """None if they were not recorded, or have been removed."""
        file = next((file for file in self.files(trial) if file.name == ACTIONS), None)
        return None if file is None else [event for event in load_history(file) if isinstance(event, Act)]

    def unreported(self) -> list[str]:
        """The trials that have a history and no result."""
        named = {attempt.folder for result in self.report.results for attempt in result.attempts}
        return [trial for trial in self.trials() if trial not in named]

    def interrupted(self) -> list[str]:
        """Those of them that the user stopped."""
        found = []
        for trial in self.unreported():
            with suppress(UsageError):
                if any(isinstance(event, Interrupted) for event in self.history(trial)):
                    found.append(trial)
        return found


def report_in(folder: Path) -> Path:
    """Where its report is, or would be. A loose one counts before a packed one."""
    loose, packed = folder / "report.json", folder / PACKED_REPORT
    return packed if packed.exists() and not loose.exists() else loose


def report_file(path: Path) -> Path:
    """`path` is a report, or the folder that holds one."""
    return report_in(path) if path.is_dir() else path


def filed_runs(tree: Path) -> list[Path]:
    """The folders PROJECT/VERSION that hold a report."""
    return sorted(folder for folder in tree.glob("*/*/") if report_in(folder).exists())


def read_run(path: Path) -> Run:
    file = report_file(path)
    try:
        data = parse_json(decompressed(file) if file.suffix == ".xz" else read_bytes(file))
    except TooDeepError as error:
        raise UsageError(f"{file}: {error}") from error
    except ValueError as error:
        raise UsageError(f"{file}: not JSON, or cut short: {error}") from error
    if not isinstance(data, dict) or data.get("format") != "conformance-report":
        raise UsageError(f"{file}: not a report of this suite, whose `format` is conformance-report")
    if (version := data.get("schema_version")) not in range(1, SCHEMA_VERSION + 1):
        reads = f"this release reads versions 1 to {SCHEMA_VERSION}, not {version!r:.20}"
        raise UsageError(f"{file}: schema_version: {reads}; a later one needs a newer release of this suite")
    try:
        report = validated(data, Report, source=str(file))
    except UsageError as error:
        raise UsageError("\n".join(str(error).splitlines()[:5])) from error
    return Run(file.parent, report if version == SCHEMA_VERSION else upgraded(report))
