"""The pytest plugin. It is loaded with `-p conformance.plugin`, and does nothing unless it is given cases to run."""

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import pytest

from conformance.files import bundled
from conformance.model.errors import HarnessError, UsageError
from conformance.report.render import terminal
from conformance.running import options, planning, session
from conformance.running.hooks.controller import ControllerHooks
from conformance.running.plan import Plan


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare_run(parser.getgroup("conformance").addoption)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    given = [plugin for plugin in config.pluginmanager.get_plugins() if isinstance(plugin, ControllerHooks)]
    for hooks in given:
        hooks.distribute(config)
    if (
        given
        or hasattr(config, "workerinput")
        or config.option.help
        or config.option.collectonly
        or not _on_cases(config)
    ):
        return (yield)
    with ExitStack() as stack:
        try:
            config.option.jobs = config.option.jobs or (n if isinstance(n := config.option.numprocesses, int) else None)
            plan = planning.plan_run(config.option, ["pytest", *config.invocation_params.args])
            reporter = stack.enter_context(session.reporting(plan))
        except (UsageError, HarnessError) as error:
            terminal.complain(error)
            raise SystemExit(2 if isinstance(error, UsageError) else 3) from None
        hooks = ControllerHooks(reporter, progress=False)
        config.pluginmanager.register(hooks)
        hooks.distribute(config)
        yield
        return session.conclude(reporter)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "conformance_case(case): one variant of a conformance case")
    if plan := getattr(config, "workerinput", {}).get("plan"):
        # Imported here: only a worker needs the lab.
        from conformance.running.hooks.worker import WorkerHooks

        hooks = WorkerHooks(Plan.model_validate_json(plan))
        config.option.allure_report_dir = str(hooks.allure_results)
        config.option.attach_capture = False
        config.pluginmanager.register(hooks)


def _on_cases(config: pytest.Config) -> bool:
    folders = [bundled.CASES, *(path.resolve() for path in config.option.cases)]
    paths = [Path(argument.partition("::")[0]).resolve() for argument in config.args]
    return bool(paths) and all(any(map(path.is_relative_to, folders)) for path in paths)
