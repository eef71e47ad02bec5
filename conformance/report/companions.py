"""The files that belong to a run beside its report and its trials. Every copy of the run keeps them."""

from collections.abc import Sequence
from pathlib import Path

from conformance.files.documents import read_bytes
from conformance.files.output import Output
from conformance.files.packed import ARCHIVE
from conformance.files.syntax import yaml_data
from conformance.model.errors import UsageError
from conformance.report.causes import FILE as CAUSES
from conformance.report.causes import Cause, Causes, read_causes
from conformance.report.folder import Run, report_file
from conformance.report.model import Report


def companions(runs: Sequence[Run], whole: Report) -> dict[str, bytes]:
    """By their path in the folder of the run, or of the one that joins these shards into `whole`."""
    found: dict[str, tuple[Path, bytes]] = {}
    for run in runs:
        for name, file in _of_a_hunt(run).items():
            first, content = found.setdefault(name, (file, read_bytes(file)))
            if first != file and content != read_bytes(file):
                raise UsageError(f"{first} and {file} differ, and one folder can hold only one; rename or remove one")
    files = {name: content for name, (_, content) in found.items()}
    return files | ({CAUSES: causes} if (causes := _joined_causes(runs, whole)) else {})


def parts_of(run: Path) -> list[Path]:
    """What must outlast a command that reads this run. A report is worth little without its histories."""
    report = report_file(run)
    beside = (file.with_name(name) for file in (report, report.resolve()) for name in ("trials", ARCHIVE))
    return [report, *filter(Path.exists, beside)]


def refuse_other_causes(output: Output, files: dict[str, bytes]) -> None:
    """A causes file is somebody's work, so none is ever replaced."""
    there = output.path / CAUSES
    if CAUSES in files and there.exists() and read_bytes(there) != files[CAUSES]:
        raise UsageError(f"--out {output.path}: {there} differs from that of the run; remove the one that is old")


def write(output: Output, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (output.leave if name == CAUSES else output.write)(name, content)


def _of_a_hunt(run: Run) -> dict[str, Path]:
    files = [*run.files("findings"), run.path.resolve() / "coverage.json"]
    # As in a trial's folder, a link could lead to any file.
    own = (file for file in files if isinstance(file, Path) and file.is_file() and not file.is_symlink())
    return {str(file.relative_to(run.path.resolve())): file for file in own}


def _joined_causes(runs: Sequence[Run], whole: Report) -> bytes:
    """One file keeps its comments. Of several, the failures of each cause are put together."""
    read = {run.path / CAUSES: causes for run in runs if (causes := read_causes(Run(run.path, whole)))}
    if len(contents := set(map(read_bytes, read))) <= 1:
        return next(iter(contents), b"")
    joined: dict[str, Cause] = {}
    for path, causes in read.items():
        for cause in causes.causes:
            earlier = joined.setdefault(cause.id, cause)
            if earlier.model_dump(exclude={"failures"}) != cause.model_dump(exclude={"failures"}):
                raise UsageError(f"{path}: the cause {cause.id!r} is described otherwise in another shard's file")
            failures = [*earlier.failures, *(each for each in cause.failures if each not in earlier.failures)]
            joined[cause.id] = earlier.model_copy(update={"failures": failures})
    by_people = all(causes.labelled_by == "person" for causes in read.values())
    first = next(iter(read.values()))
    changes = {"causes": list(joined.values()), "labelled_by": "person" if by_people else "model"}
    document: Causes = first.model_copy(update=changes)
    return yaml_data.dump(document.model_dump(mode="json", exclude_defaults=True)).encode()
