"""Decides which of the user's settings and Helm values a run may store.

No name or shape tells a secret from any other text, so the rule is the other way round: a value is stored only if the
verdict needs it, or if it cannot be a secret. Of every other value, a run keeps a digest and masks the text.
"""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic import BaseModel

from conformance.files.documents import read_yaml
from conformance.files.syntax import yaml_data
from conformance.files.values import read_values
from conformance.report.secrets import SECRET
from conformance.targets.spec import placeholders
from conformance.targets.spec.loading import shipped_targets
from conformance.targets.spec.schema import TargetFile
from conformance.targets.spec.target import Target

Value = str | list[str]
_TOO_PLAIN = re.compile(r"(?i:true|false|)|-?\d{1,3}(\.\d{1,2})?(ms|[smh%]|[KMGT]i?)?")
_FLAG = re.compile(r"--[a-z][a-z0-9_.-]*|-[a-z][a-z_-]*")
_NAMED = re.compile(r"(--?[A-Za-z][\w.-]*=|[A-Za-z_]\w*=(?=[^=]))(.*)", re.DOTALL)
_PRIVATE_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?<=\?)\w+=\S+")
_SEPARATORS = (re.compile(r"\n"), re.compile(r"[\s\"',;{}\[\]]+"), re.compile(r"[^\w.+~%-]+"))
_SHORTEST, _SHORTEST_NUMBER, _SHORTEST_PART = 4, 6, 8
"""Masking shorter text wherever it occurs would garble the evidence."""


class Disclosure(BaseModel, frozen=True):
    """What may be written of a target's configuration."""

    settings: dict[str, Value] = {}
    values: list[str] = []
    """Each `--values` file as YAML."""
    chart: str = ""
    secrets: list[str] = []
    """All that was withheld, in each form in which a target might repeat it."""


def disclosure_of(target: Target, typed: Iterable[tuple[str, str]]) -> Disclosure:
    """`typed` has the arguments of `--set`, of which a later one may have replaced an earlier one."""
    versions = [each for each in (target, target.upgrade) if each]
    settings = [pair for each in versions for pair in each.settings.items()]
    given = [(key, _as_setting(target.file, key, text)) for key, text in typed]
    public = {word for key, value in settings if _is_public(target.file, key, value) for word in _words(value)}
    secrets = [secret for key, value in given for secret in _secrets_in(target.file, key, value)]
    # The text of a whole file that the chart rendered is secret only where it has one of the user's values.
    own = [(key, value) for key, value in settings if not _is_rendered_text(target, key, value)]
    secrets += [secret for key, value in own for secret in _secrets_in(target.file, key, value)]
    secrets += private_parts(target.chart)
    values = [_shown_values(path, target, public, secrets) for path in target.values]
    return Disclosure(
        settings={key: shown(target, key, value) for key, value in target.settings.items()},
        values=values,
        chart=_PRIVATE_IN_URL.sub(SECRET, target.chart),
        secrets=sorted(_forms(secrets, public)),
    )


def is_withheld(file: TargetFile, key: str, text: str) -> bool:
    """Whether any part of what was typed after `--set KEY=` is. The key may also be `--chart`."""
    return bool(private_parts(text) if key == "--chart" else _secrets_in(file, key, _as_setting(file, key, text)))


def shown(target: Target, key: str, value: Value) -> Value:
    def stand_in(secret: str) -> str:
        # The same on any machine.
        return f"<withheld {digest(secret.replace(str(target.path.parent), '${here}'))}>" if secret else ""

    parts = [f"{kept}{stand_in(secret)}" for kept, secret in _split(target.file, key, value)]
    return parts if isinstance(value, list) else parts[0]


def private_parts(reference: str) -> list[str]:
    """The credentials and the query of a URL."""
    return _PRIVATE_IN_URL.findall(reference)


@cache
def digest(text: str) -> str:
    """Slow, since a password can be guessed. Its salt is fixed, so that runs and shards can be compared."""
    content = text.encode(errors="backslashreplace")
    return hashlib.scrypt(content, salt=b"accelerator-conformance", n=2**13, r=8, p=1, dklen=8).hex()


def _as_setting(file: TargetFile, key: str, text: str) -> Value:
    return text.split() if isinstance(file.setting(key).default, list) else text


def _is_rendered_text(target: Target, key: str, value: Value) -> bool:
    return bool(target.chart or target.values) and isinstance(value, str) and value != target.file.setting(key).default


def _secrets_in(file: TargetFile, key: str, value: Value) -> list[str]:
    return [secret for _, secret in _split(file, key, value) if secret]


def _split(file: TargetFile, key: str, value: Value) -> Iterator[tuple[str, str]]:
    """Each entry as the part that is stored and the part that is withheld."""
    if _is_public(file, key, value):
        yield from ((word, "") for word in _words(value))
    elif isinstance(value, str):
        yield (value, "") if _is_harmless(value) or _matches(file, key, value) else ("", value)
    else:
        for word in value:
            name, rest = named.groups() if (named := _NAMED.fullmatch(word)) else ("", word)
            kept = _is_harmless(rest) or _FLAG.fullmatch(word) or _matches(file, key, word)
            yield (word, "") if kept else (name, rest)


def _is_public(file: TargetFile, key: str, value: Value) -> bool:
    """As a whole: the report needs it to say what was tested, or it is the suite's own text."""
    name, setting = key.rpartition(".")[2], file.setting(key)
    reported = [file.scheduler_name, file.replicas, file.webhook and file.webhook.failure_policy]
    needed = f"settings.{name}" in (placeholder for _, placeholder in placeholders.names_in(reported))
    if needed or file.names_the_build(key) or setting.choices_from or setting.public is True:
        return True
    return value == setting.default and bool(value) and (name, tuple(_words(value))) in _shipped_defaults()


def _matches(file: TargetFile, key: str, text: str) -> bool:
    patterns = file.setting(key).public
    return isinstance(patterns, list) and any(fnmatchcase(text, pattern) for pattern in patterns)


def _is_harmless(text: str) -> bool:
    """A local path is hidden as a path."""
    return bool(_TOO_PLAIN.fullmatch(text)) or (text.startswith("/") and os.path.exists(text))  # noqa: PTH110 - it never raises


@cache
def _shipped_defaults() -> set[tuple[str, tuple[str, ...]]]:
    files = (read_yaml(path).get("settings") or {} for path in shipped_targets().values())
    return {(name, tuple(_words(each.get("default") or ""))) for file in files for name, each in file.items()}


def _words(value: Value) -> list[str]:
    return value if isinstance(value, list) else [value]


def _shown_values(path: Path, target: Target, public: set[str], secrets: list[str]) -> str:
    """Its keys, under a digest of the whole. Adds the values that it withholds to `secrets`."""

    def hidden(value: Any, default: Any) -> Any:
        if isinstance(value, dict):
            defaults = default if isinstance(default, dict) else {}
            return {key: hidden(inner, defaults.get(key)) for key, inner in value.items()}
        if isinstance(value, list):
            defaults = dict(enumerate(default if isinstance(default, list) else ()))
            return [hidden(inner, defaults.get(index)) for index, inner in enumerate(value)]
        if value is None or _TOO_PLAIN.fullmatch(text := str(value)) or text in public:
            return value
        # Users often edit a copy of the chart's whole file, whose words would be masked all over the logs.
        if value != default:
            secrets.append(text)
        return SECRET

    values = read_values(path)
    edited_in_place = bool(target.chart) and path.resolve().is_relative_to(Path(target.chart).resolve())
    kept = hidden(values, {} if edited_in_place else target.chart_values)
    return f"# digest {digest(json.dumps(values, sort_keys=True, default=str))}\n{yaml_data.dump(kept)}"


def _forms(secrets: Sequence[str], public: set[str]) -> set[str]:
    """A program may log only a part, such as the password of a URL, and may quote or encode it."""
    if not secrets:
        return set()
    shipped = (word for _, words in _shipped_defaults() for word in words)
    known = public | _parts([*public, *shipped])
    whole = {text for secret in secrets if (text := secret.strip()) not in public and _is_distinctive(text)}
    plain = whole | {part for part in _parts(whole) - known if len(part) >= _SHORTEST_PART}
    plain |= {part.partition(":")[2] for text in whole for part in private_parts(text)} - {""}
    quoted = {form for text in plain for form in (json.dumps(text)[1:-1], quote(text, safe=""), unquote(text))}
    encoded = {base64.b64encode(text.encode(errors="replace")).decode().rstrip("=") for text in whole}
    return set(filter(_is_distinctive, plain | quoted | encoded | set(_decoded(whole))))


def _parts(texts: Iterable[str]) -> set[str]:
    return {part.strip() for text in texts for separator in _SEPARATORS for part in separator.split(text)}


def _decoded(texts: Iterable[str]) -> Iterator[str]:
    """Values often hold the data of a Secret, which the program gets as plain text."""
    for text in texts:
        try:
            decoded = base64.b64decode(text, validate=True).decode().strip()
        except ValueError:
            continue
        if decoded.isprintable():
            yield decoded


def _is_distinctive(text: str) -> bool:
    return len(text) >= (_SHORTEST_NUMBER if text.isdecimal() else _SHORTEST)
