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
from conformance.model.phrases import KubernetesSays
from conformance.report.secrets import SECRET, masked
from conformance.running.asking import variable
from conformance.running.options import PATHS, flag_of
from conformance.running.plan import Plan
from conformance.targets.spec.target import Target

M = TypeVar("M", bound=BaseModel)
Rewrite = Callable[[str], str]
_PATH_FLAGS = {flag_of(name) for name in PATHS}
_SHORTEST = 4
_WHOLE_WORD = 8
"""A shorter secret is masked only where it is a word of its own."""
_TARGETS_TEXT = {"message", "notes", "warnings", "words", "detail", "log", "found", "trace"}
"""The fields that can quote the target. Elsewhere a withheld word such as `node-a` is our own, and is evidence."""
_SHELLS_OWN = {"PATH", "HOME", "PWD", "SHELL", "USER", "ENV", "IFS", "LANG", "TMPDIR", "KUBECONFIG"}
_OURS = {"CACHE", "SUITE", "PYTHON", "TARGET_DIR", "OUT", "SECRET"}
_VOCABULARY = {
    *("format", "folder", "case", "variant", "family", "level", "cause", "cluster", "claimed_by", "standing"),
    *("components", "event", "trial", "kind", "phase", "role", "what", "fault", "verb"),
}
"""Fields in our own words, which a secret such as `core` must not garble."""
# Marks a variable inside a word, to tell it from a dollar sign that the user typed. No argument can hold a NUL.
_MARK = "\0"


class Redactor:
    def __init__(self, plan: Plan, secrets: Iterable[str] = ()) -> None:
        """`secrets` are those of a trial's cluster. The plan has the user's."""
        self._plan, self._secrets = plan, [secret for secret in secrets if secret]
        refusals = (words for family in plan.target.families for words in plan.target.dialect(family).total_refusals)
        self._evidence = {*KubernetesSays, *refusals} - set(plan.disclosure.secrets)
        withheld = sorted([*plan.disclosure.secrets, *self._evidence], key=len, reverse=True)
        self._withheld = re.compile("|".join(map(_occurrence, withheld)))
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
        """Of a log."""
        return self._portable(self.without_withheld(text))

    def without_withheld(self, text: str) -> str:
        return self._withheld.sub(lambda found: found[0] if found[0] in self._evidence else SECRET, text)

    def json_lines(self, text: str) -> str:
        """Redacts the strings alone, so that the lines are JSON still."""
        lines = (self._inside(json.loads(line), self._portable) for line in text.split("\n") if line)
        return "".join(json.dumps(line) + "\n" for line in lines)

    def record(self, record: M) -> M:
        return type(record).model_validate(self._inside(record.model_dump(), self._portable, command=self.command))

    def without_secrets(self, record: M) -> M:
        """For the terminal, where local paths are of use."""

        def mask(text: str) -> str:
            for secret in self._secrets:
                text = text.replace(secret, SECRET)
            return masked(text)

        return type(record).model_validate(self._inside(record.model_dump(), mask, command=str))

    def _portable(self, text: str) -> str:
        return self._replaced(text, lambda name: name)

    def command(self, command: str) -> str:
        """Still a command: a variable that is not set stops it, and all else is quoted as it was."""
        words, previous = [], ""
        for word in shlex.split(command):
            option, equals, value = word.partition("=")
            marked = f"{option}={self._marked(option, value)}" if equals and word.startswith("--") else None
            parts = (marked or self._marked(previous, word)).split(_MARK)
            quoted = ((_required if index % 2 else shlex.quote)(part) for index, part in enumerate(parts) if part)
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
            if option in _PATH_FLAGS and name.startswith(variable(option)) and user_path(value).absolute() == path:
                return f"{_MARK}${name}{_MARK}"
        return self._replaced(value, lambda name: f"{_MARK}{name}{_MARK}")

    def _replaced(self, text: str, spell: Callable[[str], str]) -> str:
        text = masked(text, spell(SECRET))
        return self._pattern.sub(lambda match: spell(self._stand_ins[match[0]]), text)

    def _inside(self, value: Any, change: Rewrite, *, command: Rewrite | None = None, key: str = "") -> Any:
        if command and key == "command":
            return command(value)
        if key in ("settings", "artifacts", "given") and isinstance(value, Mapping):
            # Their keys are the target's words, whatever they mean in ours.
            named = self._settings if key == "settings" else {}
            return {k: named[k][0] if k in named else self._inside(inner, change) for k, inner in value.items()}
        if key in _VOCABULARY:
            return value
        if isinstance(value, Mapping):
            # A caveat's text is ours, and a note's may quote the target.
            keys: dict[str, str] = {"text": "notes"} if value.get("event") == "Note" else {}
            return {k: self._inside(inner, change, command=command, key=keys.get(k) or k) for k, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self._inside(inner, change, command=command, key=key) for inner in value]
        if type(value) is not str:
            return value
        return change(self.without_withheld(value) if key in _TARGETS_TEXT else value)


def _required(stand_in: str) -> str:
    return f'"${{{stand_in[1:]}:?}}"'


def _occurrence(secret: str) -> str:
    return re.escape(secret) if len(secret) >= _WHOLE_WORD else rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"


def _local_settings(target: Target, prefix: str) -> dict[str, tuple[str, str]]:
    """The variable and the value of each setting that holds a path, by its key in `--set`."""
    found = {}
    for key, setting in target.settings.items():
        value, name = setting if isinstance(setting, str) else " ".join(setting), variable(prefix + key)
        declared = target.file.settings.get(key)
        is_path = value.startswith("/") and value != "/" and os.path.exists(value)  # noqa: PTH110 - this one never raises
        if value and (is_path or (declared and declared.type in ("path", "program"))):
            taken = name in _SHELLS_OWN | _OURS or name[0].isdigit()
            found[prefix + key] = (f"${'TARGET_' * taken}{name}", value)
    return found
