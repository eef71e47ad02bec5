"""Writes the manifest of the open catalogue again: `python scripts/catalogue.py [RUN_DIR...]`.

A trial that passed in one of the runs gets a new outline, from all its passes. Any other keeps the one that it has,
unless its revision rose. Give runs of unlike targets, so that the choices of one do not become a demand on all.
"""

from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from conformance.catalogue.drafting import Outlines, as_yaml, draft, outlines_in
from conformance.catalogue.manifest import CATALOGUE, CLOSED, MANIFESTS, numbered
from conformance.catalogue.outline import outline_of
from conformance.model.errors import UsageError
from conformance.model.hardware import Family
from conformance.model.history import History
from conformance.model.verdict import Verdict
from conformance.report.folder import Run, read_run

UNOUTLINED = ("sweep/*", "gangs-take-turns", "queue-wakes/created")
"""The cases whose steps depend on what the target claims or chooses."""
HEADER = "# Written by scripts/catalogue.py. Once it is released, it never changes.\n"


def observed(runs: Sequence[Run]) -> Outlines:
    passes: dict[tuple[str, int, Family], list[History]] = defaultdict(list)
    for run in runs:
        for result in run.report.results:
            if not result.particulars:
                folders = [attempt.folder for attempt in result.attempts if attempt.verdict is Verdict.PASS]
                passes[result.name, result.revision, result.family] += map(run.history, folders)
    return {trial: outline_of(histories) for trial, histories in passes.items() if histories}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="*", metavar="RUN_DIR")
    paths, file = parser.parse_args().runs, MANIFESTS / f"{CATALOGUE}.yaml"
    if CATALOGUE == CLOSED:
        parser.error(f"catalogue {CLOSED} is closed; to open the next, raise CATALOGUE in catalogue/manifest.py")
    try:
        runs = [read_run(path) for path in paths]
        for run in runs:
            if run.report.catalogue_version != str(CATALOGUE):
                raise UsageError(f"{run.path}: it did not run catalogue {CATALOGUE}")
        known = {**outlines_in(numbered(CATALOGUE if file.exists() else CLOSED)), **observed(runs)}
    except UsageError as error:
        parser.error(str(error))
    catalogue = draft({key: known[key] for key in known if not any(fnmatch(key[0], name) for name in UNOUTLINED)})
    file.write_text(HEADER + as_yaml(catalogue), "utf-8")
    trials = sum(len(entry.hardware) for entry in catalogue.entries)
    print(f"Catalogue {CATALOGUE} has {trials} trials, and {len(outlines_in(catalogue))} of them have an outline")


if __name__ == "__main__":
    main()
