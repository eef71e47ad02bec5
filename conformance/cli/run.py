"""`conformance run`"""

import ast
from argparse import ArgumentParser, Namespace
from pathlib import Path

from conformance.backends import binaries
from conformance.report.render import terminal
from conformance.running import planning, session
from conformance.running.options import Options, declare_options
from conformance.running.reporting import Reporter


def declare(parser: ArgumentParser) -> None:
    declare_options(parser.add_argument, "run")
    parser.add_argument("--pause", action="store_true", help="at a trial's first violation, give the shell of `up`")
    parser.add_argument("--pdb", action="store_true", help="enter Python's debugger where a case stops")


def run(arguments: Namespace, command: list[str]) -> int:
    plan = planning.plan_run(Options.parsed(arguments), command)
    live = arguments.pause or arguments.pdb or any(map(_has_breakpoint, plan.case_files))
    with session.reporting(plan.model_copy(update={"live": live})) as reporter:
        plan = reporter.plan
        trials = f"{len(plan.trials)} trial{'s' * (len(plan.trials) > 1)}"
        print(f"Running {trials} against {plan.target.file.name} on a {plan.cluster} cluster", flush=True)
        try:
            if live:
                _execute_live(reporter, arguments)
            else:
                session.execute(reporter)
        finally:
            status = session.conclude(reporter)
        return status


def _has_breakpoint(file: Path) -> bool:
    calls = (node.func for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call))
    return any(ast.unparse(call).rpartition(".")[2] in ("breakpoint", "set_trace") for call in calls)


def _execute_live(reporter: Reporter, arguments: Namespace) -> None:
    """One trial after the other, in a worker that has the terminal."""
    # Imported here: the first process of an ordinary run has no use for the harness.
    from conformance.running.live.worker import Session

    kubectl = binaries.tool("kubectl") if arguments.pause else None
    live = Session(kubectl=kubectl, pause=arguments.pause, post_mortem=arguments.pdb)
    for result, _ in live.results(reporter):
        terminal.console().print(terminal.progress(result, len(reporter.results), len(reporter.planned)))
