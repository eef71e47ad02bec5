"""The pytest plugin. It is loaded with `-p conformance.plugin`, and does nothing unless it is given cases to run."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.catalogue import finding
from conformance.files import bundled
from conformance.model.errors import HarnessError, UsageError
from conformance.report.inert import inert_output
from conformance.report.render import terminal
from conformance.running import planning, session
from conformance.running.hooks.controller import ControllerHooks
from conformance.running.options import Options, declare_options
from conformance.running.plan import Plan


def pytest_addoption(parser: pytest.Parser) -> None:
    declare_options(parser.getgroup("conformance").addoption, "run")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    given = [plugin for plugin in config.pluginmanager.get_plugins() if isinstance(plugin, ControllerHooks)]
    for hooks in given:
        hooks.distribute(config)
    if given or hasattr(config, "workerinput") or config.option.help or config.option.collectonly:
        return (yield)
    if not _on_cases(config):
        return (yield)
    try:
        plan = planning.plan_run(_options(config), ["pytest", *config.invocation_params.args])
        with session.reporting(plan) as reporter:
            hooks = ControllerHooks(reporter, progress=False)
            config.pluginmanager.register(hooks)
            hooks.distribute(config)
            yield
            hooks.check()
            with inert_output():
                return session.conclude(reporter)
    except (UsageError, HarnessError) as error:
        with inert_output():
            terminal.complain(error)
        raise SystemExit(2 if isinstance(error, UsageError) else 3) from None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "conformance_case(case): one variant of a conformance case")
    handed = getattr(config, "workerinput", {})
    if plan := handed.get("plan"):
        # Imported here: only a worker needs the lab.
        from conformance.running.hooks.worker import WorkerHooks

        hooks = WorkerHooks(Plan.model_validate_json(plan), handed["interrupts"])
        config.option.allure_report_dir = str(hooks.allure_results)
        config.option.attach_capture = False
        config.pluginmanager.register(hooks)


def _options(config: pytest.Config) -> Options:
    options, processes = Options.parsed(config.option), config.option.numprocesses
    return replace(options, jobs=options.jobs or (processes if isinstance(processes, int) else None))


def _on_cases(config: pytest.Config) -> bool:
    folders = [bundled.CASES, *(path.resolve() for path in config.option.cases)]
    # A broken package is reported when a run is planned, and is no business of any other tests.
    with suppress(UsageError):
        folders += finding.vendors_places()
    paths = [Path(argument.partition("::")[0]).resolve() for argument in config.args]
    return bool(paths) and all(any(map(path.is_relative_to, folders)) for path in paths)
