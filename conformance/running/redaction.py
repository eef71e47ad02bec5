"""Puts shell variables in the place of local paths and secrets, in all that a run writes."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from conformance.backends.binaries import cache_dir
from conformance.files import bundled
from conformance.files.paths import user_path
from conformance.files.syntax import yaml_data
from conformance.files.values import read_values
from conformance.report.secrets import SECRET, masked
from conformance.running.plan import Plan
from conformance.targets.spec.target import Target

M = TypeVar("M", bound=BaseModel)
PATH_OPTIONS = (
    "--chart",
    "--values",
    "--cases",
    "--kubernetes",
    "--node-image",
    "--workload-image",
    "--out",
    "--known-failures",
    "--write-known-failures",
    "--failed",
    "--known",
)
_SECRET_NAME = re.compile(
    r"token|passw(or)?d|secret$|credential|(^|[-_.]|api|access|private|secret)key$", re.IGNORECASE
)
_SHORTEST = 4
"""A shorter secret is masked where it is given. Hunted through all text, it would garble the evidence."""
_SHELLS_OWN = {"PATH", "HOME", "PWD", "SHELL", "USER", "ENV", "IFS", "LANG", "TMPDIR", "KUBECONFIG"}
_OURS = {"CACHE", "SUITE", "PYTHON", "TARGET_DIR", "OUT", "SECRET"}
_VOCABULARY = {
    *("format", "folder", "case", "variant", "family", "level", "cause", "cluster", "claimed_by", "standing"),
    *("components", "event", "trial", "kind", "phase", "role", "what", "fault"),
}
"""Fields in our own words, which a secret such as `core` must not garble."""
# Marks a variable inside a word, to tell it from a dollar sign that the user typed. No argument can hold a NUL.
_MARK = "\0"


def variable(name: str) -> str:
    """The shell variable for an option or a setting."""
    return re.sub(r"[^A-Z0-9]", "_", name.lstrip("-").upper())


class Redactor:
    def __init__(self, plan: Plan, secrets: Iterable[str] = ()) -> None:
        self._plan, self._secrets = plan, [secret for secret in secrets if secret]
        self.values = [self._masked_values(path) for path in plan.target.values]
        """The `--values` files."""
        self._settings = _local_settings(plan.target, "")
        later = _local_settings(plan.target.upgrade, "upgrade.") if plan.target.upgrade else {}
        self._settings = later | self._settings
        folders = {Path.cwd(): "PWD", plan.target.path.parent: "TARGET_DIR", Path.home(): "HOME", cache_dir(): "CACHE"}
        folders |= {Path(os.environ.get("TMPDIR", "/")): "TMPDIR", bundled.CASES.parent: "SUITE"}
        folders |= {Path(sys.base_prefix): "PYTHON", Path(sys.prefix): "PYTHON"}
        # The system's Python lies among everything else, which is nobody's secret.
        folders.pop(Path("/usr"), None)
        folders |= {path: name for name, path in plan.local_paths.items()} | {plan.out: "OUT"}
        self._stand_ins = {
            str(spelling): f"${name}"
            for folder, name in folders.items()
            for spelling in (folder.resolve(), folder)
            if len(spelling.parts) > 1
        }
        self._stand_ins |= {value: name for name, value in self._settings.values() if len(value) >= _SHORTEST}
        self._stand_ins |= dict.fromkeys(self._secrets, SECRET)
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        ends = (re.escape(known) + r"(?![\w-])" * (known not in self._secrets) for known in longest_first)
        self._pattern = re.compile("|".join(ends))

    def text(self, text: str) -> str:
        return self._replaced(text, lambda name: name)

    def json_lines(self, text: str) -> str:
        """Redacts the strings alone, so that the lines are JSON still."""
        lines = (self._inside(json.loads(line), self.text) for line in text.split("\n") if line)
        return "".join(json.dumps(line) + "\n" for line in lines)

    def record(self, record: M) -> M:
        return type(record).model_validate(self._inside(record.model_dump(), self.text, portable=True))

    def without_secrets(self, record: M) -> M:
        def mask(text: str) -> str:
            for secret in self._secrets:
                text = text.replace(secret, SECRET)
            return text

        return type(record).model_validate(self._inside(record.model_dump(), mask))

    def argument(self, option: str, value: str) -> str:
        return self._marked(option, value).replace(_MARK, "")

    def command(self, command: str) -> str:
        """Still a command: each variable is in double quotes, and all else is quoted as it was."""
        words, previous = [], ""
        for word in shlex.split(command):
            option, equals, value = word.partition("=")
            marked = f"{option}={self._marked(option, value)}" if equals and word.startswith("--") else None
            parts = (marked or self._marked(previous, word)).split(_MARK)
            quoted = (f'"{part}"' if index % 2 else shlex.quote(part) for index, part in enumerate(parts) if part)
            words.append("".join(quoted) or "''")
            previous = word
        return " ".join(words)

    def _marked(self, option: str, value: str) -> str:
        """The user may have typed a path in any spelling, so an option's value is known by its option."""
        key = value.partition("=")[0]
        if option == "--set" and key in self._settings:
            return f"{key}={_MARK}{self._settings[key][0]}{_MARK}"
        if option == "--target" and user_path(value).absolute() == self._plan.target.path:
            return f"{_MARK}$TARGET_DIR{_MARK}/{self._plan.target.path.name}"
        for name, path in self._plan.local_paths.items():
            if option in PATH_OPTIONS and name.startswith(variable(option)) and user_path(value).absolute() == path:
                return f"{_MARK}${name}{_MARK}"
        return self._replaced(value, lambda name: f"{_MARK}{name}{_MARK}")

    def _replaced(self, text: str, spell: Callable[[str], str]) -> str:
        text = masked(text, spell(SECRET))
        return self._pattern.sub(lambda match: spell(self._stand_ins[match[0]]), text)

    def _inside(self, value: Any, change: Callable[[str], str], *, portable: bool = False, key: str = "") -> Any:
        if portable and key == "command":
            return self.command(value)
        if key in ("settings", "artifacts") and isinstance(value, Mapping):
            # Their keys are the target's words, whatever they mean in ours.
            named = self._settings if key == "settings" else {}
            return {k: named[k][0] if k in named else self._inside(inner, change) for k, inner in value.items()}
        if key in _VOCABULARY:
            return value
        if isinstance(value, Mapping):
            return {k: self._inside(inner, change, portable=portable, key=k) for k, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self._inside(inner, change, portable=portable) for inner in value]
        return change(value) if type(value) is str else value

    def _masked_values(self, path: Path) -> str:
        return yaml_data.dump(self._masked(read_values(path), secret=False))

    def _masked(self, value: Any, *, secret: bool) -> Any:
        if isinstance(value, dict):
            # An environment variable is a pair, whose `name` says what its `value` is.
            # A bare `key` is a toleration's or a selector's.
            names = {key: {"value": value.get("name", ""), "key": ""}.get(key, key) for key in value}
            return {
                k: self._masked(v, secret=secret or bool(_SECRET_NAME.search(str(names[k])))) for k, v in value.items()
            }
        if isinstance(value, list):
            return [self._masked(inner, secret=secret) for inner in value]
        if not secret or isinstance(value, bool) or value in (None, ""):
            return value
        # What lies under such a key may be a plain word, as the name of a Secret is.
        self._secrets += [str(value)] * (len(str(value)) >= 2 * _SHORTEST)
        return SECRET


def _local_settings(target: Target, prefix: str) -> dict[str, tuple[str, str]]:
    """The variable and the value of each setting that holds a path or a secret, by its key in `--set`."""
    found = {}
    for key, setting in target.settings.items():
        value, name = setting if isinstance(setting, str) else " ".join(setting), variable(prefix + key)
        declared = target.file.settings.get(key)
        is_path = value.startswith("/") and value != "/" and os.path.exists(value)  # noqa: PTH110 - this one never raises
        if value and (is_path or _SECRET_NAME.search(key) or (declared and declared.type in ("path", "program"))):
            taken = name in _SHELLS_OWN | _OURS or name[0].isdigit()
            found[prefix + key] = (f"${'TARGET_' * taken}{name}", value)
    return found
