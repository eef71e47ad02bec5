"""`--failed` and `--resume`: a rerun has the set-up of the run that it repeats, or is refused."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from conformance.catalogue import finding, manifest
from conformance.files import families
from conformance.model.errors import UsageError
from conformance.model.verdict import Verdict
from conformance.report.folder import Run, read_run
from conformance.report.model import Report, Trial
from conformance.report.render.terminal import pasteable
from conformance.running import setup_notes
from conformance.running.asking import asked
from conformance.running.options import SETUP, Options, flag_of
from conformance.running.plan import Plan
from conformance.running.setup_changes import changes
from conformance.targets.spec.loading import read_target_file

_CHOOSE_TRIALS = ("case", "family", "level", "repeat", "shard", "point", "failed")
_RELEASE = re.compile(r"v?((1\.\d+)(\.\d+)?)")


@dataclass(frozen=True)
class Rerun:
    option: str
    """As in `--failed DIR`, for messages."""
    run: Run
    trials: list[Trial]
    resumes: bool

    def completed(self, options: Options) -> Options:
        """With the recorded set-up in the place of each option that the user left out."""
        report, note = self.run.report, setup_notes.find(self.run.report.setup_id)
        recorded: dict[str, Any] = {"cluster": report.cluster, "seed": report.seed}
        recorded |= {"timeout_scale": report.timeout_scale, "family": tuple(report.families)}
        if release := _RELEASE.fullmatch(report.kubernetes):
            recorded["kubernetes"] = release[1 if self.resumes else 2]
        names = (*SETUP, *setup_notes.KNOWN_FAILURES * self.resumes)
        recorded |= {name: getattr(note.options, name) for name in names} if note else {}
        options = replace(options, **{name: value for name, value in recorded.items() if name not in options.typed})
        for path in options.family_files:
            families.add(path)
        # Without this, a forgotten --target would try the failures on the reference, and pass.
        if (name := read_target_file(options.target)[1].name) != report.target.name:
            raise UsageError(f"{self.option}: it is about {report.target.name}, and --target is {name}")
        if note:
            options = _with_settings(options, note)
        known = {case.name for case in finding.catalogue(finding.beyond_catalogue(options.cases))}
        if unknown := [trial.case for trial in self.trials if trial.case not in known]:
            raise UsageError(f"{self.option}: there is no case {unknown[0]}; if it is one of your own, pass --cases")
        cases = options.case or tuple(dict.fromkeys(trial.case for trial in self.trials))
        return replace(options, case=cases, out=self.run.path if self.resumes else options.out)

    def check(self, plan: Plan) -> None:
        if found := list(changes(self.run.report, plan, same_build=self.resumes)):
            cure = "start a new run" if self.resumes else "choose the cases with --case in place of --failed"
            lines = [f"{self.option}: that run had another set-up:", *found]
            raise UsageError("\n  ".join(lines) + f"\nGive it the same options, or {cure}")

    def warnings(self, plan: Plan) -> Iterator[str]:
        report = self.run.report
        if plan.timeout_scale != report.timeout_scale:
            yield f"{self.option}: that run had --timeout-scale {report.timeout_scale:g}"
        if not report.complete and not self.resumes:
            yield f"{self.option}: {_cut_short(self.run)}"


def rerun_of(options: Options) -> Rerun | None:
    if options.resume:
        return _resumed(options, options.resume)
    if not options.failed:
        return None
    option, run = f"--failed {options.failed}", read_run(options.failed)
    trials = [result.trial for result in run.report.results if result.verdict in (Verdict.FAIL, Verdict.ERROR)]
    if not trials:
        more = "" if run.report.complete else f", but {_cut_short(run)}"
        raise UsageError(f"{option}: nothing to run: no case failed there{more}")
    return Rerun(option, run, trials, resumes=False)


def finishing(folder: Path) -> str:
    return pasteable(shlex.join(["conformance", "run", "--resume", str(folder)]))


def _resumed(options: Options, folder: Path) -> Rerun:
    option, run = f"--resume {folder}", read_run(folder)
    for name in (name for name in _CHOOSE_TRIALS if name in options.typed):
        raise UsageError(f"{option}: it runs the trials that the run had planned; leave out {flag_of(name)}")
    if options.out and options.out.resolve() != run.path.resolve():
        raise UsageError(f"{option}: it goes on in that folder; leave out --out")
    if run.report.complete:
        raise UsageError(f"{option}: nothing to run: that run is complete; --failed repeats its failures")
    if not run.report.pending or not _is_of_this_release(run.report):
        raise UsageError(f"{option}: another release of this suite began that run; start a new one")
    return Rerun(option, run, run.report.pending, resumes=True)


def _is_of_this_release(report: Report) -> bool:
    ours = (version("accelerator-conformance"), manifest.numbered().version)
    return (report.suite_version, report.catalogue_version) == ours


def _cut_short(run: Run) -> str:
    return "that run was cut short" + f"; finish it with: {finishing(run.path)}" * bool(run.report.pending)


def _with_settings(options: Options, note: setup_notes.SetupNote) -> Options:
    """A new build may come as an image where the last one was a program, or the other way round."""
    typed = dict(options.set) if "set" in options.typed else {}
    settings = read_target_file(options.target)[1].settings
    images = {name: each.in_image for name, each in settings.items() if each.in_image and not each.in_image.optional}
    replaced = {name for name, place in images.items() if place.setting in typed}
    replaced |= {place.setting for name, place in images.items() if name in typed}
    recorded = {key: text for key, text in note.options.set if key not in replaced}
    wanted = [key for key in note.withheld if key not in typed and not (key == "--chart" and options.chart)]
    answers = {key: asked(key) for key in wanted}
    chart = answers.pop("--chart", options.chart)
    return replace(options, chart=chart, set=tuple((recorded | answers | typed).items()))
