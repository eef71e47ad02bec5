"""`conformance run`"""

from argparse import ArgumentParser, Namespace

from conformance.running import options as run_options
from conformance.running import planning, session


def declare(parser: ArgumentParser) -> None:
    run_options.declare_run(parser.add_argument)


def run(arguments: Namespace, command: list[str]) -> int:
    with session.reporting(planning.plan_run(run_options.Options.parsed(arguments), command)) as reporter:
        plan = reporter.plan
        trials = f"{len(plan.trials)} trial{'s' * (len(plan.trials) > 1)}"
        print(f"Running {trials} against {plan.target.file.name} on a {plan.cluster} cluster", flush=True)
        try:
            session.execute(reporter)
        finally:
            status = session.conclude(reporter)
        return status
