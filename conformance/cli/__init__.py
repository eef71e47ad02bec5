"""The command line. Each command has a module, with `declare(parser)` and `run(options, command)`."""

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from conformance.model.errors import HarnessError, UsageError
from conformance.report.inert import inert_output

_COMMANDS = {
    "run": ("run", "run cases against a target and write its reports"),
    "list": ("listing", "list the cases, the targets, the hardware or the mutants"),
    "doctor": ("doctor", "say what this machine and this target lack, and how to get it"),
    "hunt": ("hunt", "search generated scenarios for bugs, and shrink each to a small case"),
    "up": ("up", "start emulated nodes and the target, and give a shell in which kubectl works"),
    "explore": ("explore", "put a fault at each of the target's API writes in turn"),
    "mutants": ("mutants", "show that each case can fail, on the reference with one bug at a time"),
    "stand-in": (
        "stand_in",
        "run cases with a target's real device plugin and with our stand-in, and list what differs",
    ),
    "merge": ("merge", "join the shards of a run, or write the pages of a whole run again"),
    "pack": ("pack", "put a run's trials into one small archive, which every command reads"),
    "verify": ("verify", "check that a run is complete and that its histories give its verdicts"),
    "compare": ("compare", "show the verdicts of several runs side by side"),
    "bundle": ("bundle", "zip the evidence of failures, with the text of an upstream issue"),
}
INTERRUPTED = 130


def _load(name: str) -> ModuleType:
    """What is imported lives to the end, and searching it for garbage would take half a second of each run."""
    gc.disable()
    try:
        return import_module(f"{__name__}.{name}")
    finally:
        gc.freeze()
        gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    with inert_output():
        return _main(list(sys.argv[1:] if arguments is None else arguments))


def _main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="conformance", description="Tests a scheduler of shared accelerators, with no hardware."
    )
    parser.add_argument("--version", action="version", version=version("accelerator-conformance"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, (module_name, summary) in _COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
            # Only the command that is asked for is imported.
            if arguments[:1] == [name]:
                module = _load(module_name)
                module.declare(command)
                command.set_defaults(handle=module.run)
        options = parser.parse_args(arguments)
        return int(options.handle(options, ["conformance", *arguments]))
    except (UsageError, HarnessError) as error:
        from conformance.report.render.terminal import complain

        complain(error)
        return 2 if isinstance(error, UsageError) else 3
    except KeyboardInterrupt:
        print("conformance: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        sys.stderr.close()
        return 3
    except OSError as error:
        from conformance.process import disk_space

        unplaced = disk_space.ran_out(error) and not error.filename
        said = disk_space.explained(error, [Path(os.environ.get("TMPDIR", "/tmp")), Path()]) if unplaced else error
        print(f"conformance: {said}", file=sys.stderr)
        return 3
    except MemoryError:
        print("conformance: this machine, or its limit for one process, has too little memory", file=sys.stderr)
        return 3
