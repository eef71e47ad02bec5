"""A trial's entry in the report of a run."""

import shlex

from conformance.catalogue import manifest
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.case import Case
from conformance.model.verdict import Judgement
from conformance.report.model import Result, Trial
from conformance.report.results import derive
from conformance.running import own_hardware
from conformance.running.plan import Plan


def result_of(
    plan: Plan, trial: Trial, case: Case, judgement: Judgement, history: h.History = (), seconds: float = 0.0
) -> Result:
    folder, symptoms = f"trials/{trial}" if history else "", manifest.numbered().symptoms
    result = derive(case, trial.family, judgement, history, seconds=round(seconds, 2), folder=folder, symptoms=symptoms)
    of_the_run = {
        "hardware": own_hardware.name_for(case, trial.family, plan.hardware, plan.workload_of(trial)),
        "workload": trial.workload,
        "point": trial.point,
        "mutant": trial.mutant,
        "command": whole_command(plan) if case.topic == "up" else command_for(plan, trial),
        "waivers": plan.waivers.get(f"{case.name} [{trial.family}]", []),
    }
    if trial.point and sum(isinstance(event, Act) and event.verb is Verb.PLAY for event in history) == 1:
        # The point was the only step, and the case's own code did the rest.
        of_the_run["script"] = []
    return result.model_copy(update=of_the_run)


def command_for(plan: Plan, trial: Trial) -> str:
    """Repeats one trial, into a folder of its own."""
    command = ["conformance", "run", *plan.setup_arguments, "--case", trial.case, "--family", trial.family]
    command += ["--set", f"mutant={trial.mutant}"] * bool(trial.mutant) + ["--point", trial.point] * bool(trial.point)
    return shlex.join(command)


def whole_command(plan: Plan) -> str:
    """Repeats all of a hunt or a live lab, without the `--out` that would replace it."""
    words = shlex.split(plan.command)
    pairs = zip(["", *words], words, strict=False)
    return shlex.join(word for before, word in pairs if "--out" not in (before, word.partition("=")[0]))
