"""`conformance up`"""

import sys
from argparse import ArgumentParser, Namespace

from conformance.backends import binaries
from conformance.devices.families import FIRST_CHOICE
from conformance.files import latest
from conformance.files.families import family as family_named
from conformance.model.abilities import Ability
from conformance.model.errors import HarnessError, UsageError
from conformance.model.verdict import Verdict
from conformance.report.model import Trial
from conformance.report.text import printable
from conformance.running import planning, selection, session
from conformance.running.backends import BACKENDS
from conformance.running.live.worker import UP, Session, lab_case
from conformance.running.options import Options, declare_options


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "up")
    parser.add_argument("command", nargs="*", metavar="COMMAND", help="after `--`: what to run (default: a shell)")


def run(arguments: Namespace, command: list[str]) -> int:
    options = Options.parsed(arguments)
    if Ability.CONTAINERS in BACKENDS[options.cluster].abilities:
        raise UsageError(
            f"--cluster {options.cluster}: a live lab is a local cluster; to look into kind, use run --keep"
        )
    if len(options.family) > 1:
        raise UsageError("--family: a live lab has one family")
    target = selection.target_of(options)
    families = selection.families_of(options, target)
    family = FIRST_CHOICE if FIRST_CHOICE in families else families[0]
    case = lab_case(family, family_named(family).nodes["one"])
    # The user's command may hold a secret, so the report has only ours.
    ours = command[: len(command) - len(arguments.command)]
    plan = planning.plan_trials(options, target, [Trial(case=UP, family=family)], ours, latest.LATEST_LAB)
    unmade = (
        f"--workload: {each.name} is not run, as a live lab makes no pod; use kubectl apply" for each in plan.workloads
    )
    with session.reporting(plan.warned(*unmade).model_copy(update={"live": True})) as reporter:
        live = Session(kubectl=binaries.tool("kubectl"), up=case, command=arguments.command)
        [(result, status)] = live.results(reporter)
        if result.verdict is Verdict.ERROR:
            raise HarnessError(result.message)
        found = [f"{violation.kind}: {violation.message}" for violation in result.violations]
        said = ["The audit found:", *found] if found else ["The audit found no violation."]
        print(printable("\n".join([*said, f"History and logs: {reporter.plan.out}"])), file=sys.stderr)
    return status or int(bool(found))
