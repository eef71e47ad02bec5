"""Puts placeholders in the place of local paths and secrets, in all that a run writes."""

import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from conformance.cluster.binaries import cache_dir
from conformance.files import bundled
from conformance.running.plan import Plan
from conformance.targets.target import Target

M = TypeVar("M", bound=BaseModel)
_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----", re.DOTALL)
_SECRET_NAME = re.compile(r"token|password|secret|credential|(^|[-_.])key$", re.IGNORECASE)


class Redactor:
    def __init__(self, plan: Plan, secrets: Iterable[str] = ()) -> None:
        folders = {Path.home(): "HOME", cache_dir(): "CACHE", bundled.CASES.parent: "SUITE", Path(sys.prefix): "PYTHON"}
        folders = {Path.cwd(): "PWD", plan.target.path.parent: "TARGET_DIR", **folders, plan.out: "OUT"}
        self._stand_ins = {str(folder): f"${name}" for folder, name in folders.items() if len(folder.parts) > 1}
        self._stand_ins |= _local_settings(plan.target, "")
        if plan.target.upgrade:
            self._stand_ins = _local_settings(plan.target.upgrade, "UPGRADE_") | self._stand_ins
        self._stand_ins |= dict.fromkeys(filter(None, secrets), "$SECRET")
        longest_first = sorted(self._stand_ins, key=len, reverse=True)
        self._pattern = re.compile(rf"(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])")

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._stand_ins[match[0]], _KEY.sub("$SECRET", text))

    def record(self, record: M) -> M:
        return type(record).model_validate(self._inside(record.model_dump()))

    def _inside(self, value: object) -> object:
        if isinstance(value, Mapping):
            return {key: self._inside(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self._inside(inner) for inner in value]
        return self.text(value) if type(value) is str else value


def _local_settings(target: Target, prefix: str) -> dict[str, str]:
    """A path that a setting holds becomes the setting's name, as a shell variable."""
    return {
        value: f"${prefix}{re.sub(r'[^A-Z0-9]', '_', name.upper())}"
        for name, value in target.settings.items()
        if isinstance(value, str) and len(value) > 3
        if (value.startswith("/") and Path(value).exists()) or _SECRET_NAME.search(name)
    }
