"""The part of a target's log that is about a violation."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_BEFORE, _AFTER, _LONGEST_LINE = 14, 5, 400
_PANIC = re.compile(r"panic: |fatal error: |Traceback \(most recent call last\)|.*http2?: panic serving")
_NOT_THE_TARGETS = re.compile(r"events\.log|(kubelet|cdi-hooks)-.*")


@dataclass(frozen=True)
class Excerpt:
    where: str
    text: str


def is_targets(log: str) -> bool:
    return not _NOT_THE_TARGETS.fullmatch(log)


def excerpt(log: str, pods: Collection[str]) -> Excerpt:
    """A trial stops at a violation, and logs have no clock in common, so the place is found by what the lines say."""
    lines = log.rstrip("\n").split("\n")
    names = re.compile("|".join(rf"(?<![\w-]){re.escape(pod)}(?![\w-])" for pod in pods))
    panics = [index for index, line in enumerate(lines) if _PANIC.match(line)]
    mentions = [index for index, line in enumerate(lines) if pods and names.search(line)]
    if panics:
        start, why = panics[-1] - _AFTER, "around its last panic"
    elif mentions:
        start, why = mentions[-1] - _BEFORE, "around its last word on a pod of the violation"
    else:
        start, why = len(lines) - _BEFORE - _AFTER - 1, "its end"
    start = max(start, 0)
    shown = lines[start : start + _BEFORE + _AFTER + 1]
    text = "\n".join(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [cut]" for line in shown)
    return Excerpt(f"lines {start + 1} to {start + len(shown)}, {why}", text)
