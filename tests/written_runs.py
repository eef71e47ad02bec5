"""The command line with written-out histories in place of a cluster. All else is real: plan, audit and reports."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import yaml
from stories import Trial

from conformance.audit.judge import judge
from conformance.catalogue import finding, manifest
from conformance.cli import main
from conformance.devices.fit import placements
from conformance.files import families
from conformance.files.histories import dump_history
from conformance.files.output import Output
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.share import Devices, Mig, NeuronDevices, Vgpu
from conformance.model.verdict import Judgement, Verdict
from conformance.running import backends, session, setup_notes
from conformance.running.redaction import Redactor
from conformance.running.results import result_of
from conformance.running.worker import trial_began

CASE = "completed-pod-release/succeeded"
ONE = ("--case", CASE, "--family", "vgpu")
HOSTILE = "<script>alert(1)</script> \x1b[31mred\x1b[0m \x00 ]]> ``` | [x](http://x.invalid) <img src=x> </pre>"
_WHOLE = {"neuron": ("inf2.8xlarge", NeuronDevices(1)), "vgpu": ("t4", Vgpu()), "mig": ("a30", Mig("4g.24gb"))}


def _queued(family):
    hardware, share = _WHOLE.get(family) or (families.family(family).nodes["one"], Devices(1))
    story = Trial(hardware)
    grant = next(placements(share, story.hardware, [], must=True))
    story.add(Act(Verb.OTHER, "fill the node"))
    story.run("holder", share, *grant)
    story.queue("waiter", share)
    story.add(h.Staged())
    return story, grant


def passes(family):
    story, grant = _queued(family)
    story.finish("holder")
    story.place("waiter", *grant)
    story.probe()
    return story


def starves(family, words="no free device"):
    story, _ = _queued(family)
    story.add(Act(Verb.FINISH, "holder"))
    story.finish("holder")
    story.see("waiter", words=words)
    story.expect(h.Expect.RUNS, "waiter", met=False)
    return story


def overcommits(family):
    story, grant = _queued(family)
    story.place("waiter", *grant)
    return story


def breaks(family):
    story, _ = _queued(family)
    story.add(h.Trouble("etcd died"))
    return story


@dataclass
class Said:
    status: int
    stdout: str
    stderr: str


def _outline_of_catalogue_1(catalogue, name, family, outline=manifest.Catalogue.outline):
    """Stored runs are real, and keep their outlines. A written story stands for any case, so it shows none's."""
    return outline(catalogue, name, family) if catalogue.number == 1 else ()


class Suite:
    def __init__(self, folder, monkeypatch, capsys):
        self._capsys, self._stories, self.log = capsys, {}, ""
        monkeypatch.chdir(folder)
        monkeypatch.setattr(setup_notes, "_folder", lambda: folder.with_name(f"{folder.name}-setups"))
        monkeypatch.setattr(backends.Local, "prepare", lambda *_: {})
        monkeypatch.setattr(session, "execute", self._execute)
        monkeypatch.setattr(manifest.Catalogue, "outline", _outline_of_catalogue_1)

    def __call__(self, *arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as refusal:
            status = refusal.code
        return Said(status, *self._capsys.readouterr())

    def run(self, out, *arguments, stories=None):
        """`stories` maps a case's name to what makes its story, or to one for each attempt. None is never run."""
        self._stories = stories or {}
        return self("run", *(["--out", out] if out else []), *arguments)

    def _execute(self, reporter):
        plan, output, redactor = reporter.plan, Output(reporter.plan.out), Redactor(reporter.plan)
        cases = {case.name: case for case in finding.catalogue(plan.case_files)}
        reporter.kubernetes = f"v{plan.kubernetes}.3"
        for trial in plan.trials:
            case, tell = cases[trial.case], self._stories.get(trial.case, passes)
            tell = tell[trial.attempt - 1] if isinstance(tell, list) else tell
            if not set(case.features) <= set(plan.target.features(trial.family)):
                unclaimed = Judgement(Verdict.UNSUPPORTED, "not claimed", reason="not-claimed")
                reporter.results[trial] = result_of(plan, trial, case, unclaimed)
            elif tell:
                story = tell(trial.family)
                history = [_beginning(reporter, trial, case), *story.events[1:], h.Finished(at=story.now + 1)]
                lines = redactor.json_lines(dump_history(history, trial=str(trial)))
                output.write(f"trials/{trial}/history.jsonl", lines)
                output.write(f"trials/{trial}/extender.log", redactor.text(f"the log of {trial}\n{self.log}"))
                result = result_of(plan, trial, case, judge(history), history, story.now + 1)
                reporter.results[trial] = redactor.without_secrets(result)


def _beginning(reporter, trial, case):
    return replace(trial_began(reporter.plan, trial, case, reporter.kubernetes), scheduler="theirs")


def report_in(folder):
    return json.loads(Path(folder, "report.json").read_text())


def edit(folder, change):
    report = report_in(folder)
    change(report)
    Path(folder, "report.json").write_text(json.dumps(report))


def write_causes(folder, **starved):
    """Each keyword is the id of a bug, with the cases that it starves on vGPU."""
    target = report_in(folder)["target"]
    causes = [
        {
            "id": name,
            "title": f"The {name} bug",
            "trace": "`release` forgets it.",
            "harms": ["capacity lost"],
            "upstream": ["https://github.com/acme/scheduler/issues/7"],
            "fixed_in": "3",
            "failures": [{"case": case, "family": "vgpu", "kinds": ["starved"]} for case in cases],
        }
        for name, cases in starved.items()
    ]
    data = {"schema_version": 1, "target": f"{target['name']} {target['version']}", "labelled_by": "model"}
    (file := Path(folder, "causes.yaml")).write_text(yaml.safe_dump({**data, "causes": causes}, sort_keys=False))
    return file
