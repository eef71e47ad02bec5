"""Nonsense for the annotations in which a target keeps state."""

import re
from collections.abc import Collection, Mapping

from conformance.model.errors import CannotExpressError

_NONSENSE = '{"x":[,;:-1,;\\'
_NO_STATE = re.compile(r"(^|\.)(kubernetes|k8s)\.io/|^conformance/")
"""Ours, and those of Kubernetes' own APIs. A pod whose group's name is nonsense rightly waits for that group."""


def keys_in_use(live: Mapping[str, str], nodes: Collection[str]) -> list[str]:
    """Those of a live pod or node that are the target's, but for any that only names a node."""
    theirs = (key for key in live if not _NO_STATE.search(key))
    return sorted(key for key in theirs if live[key] not in nodes)


def garbled(live: Mapping[str, str], declared: Collection[str], nodes: Collection[str]) -> dict[str, str]:
    """An annotation that names the node is left true, or the target might skip the object before it reads the rest."""
    if not (in_use := keys_in_use(live, nodes)):
        raise CannotExpressError("the target keeps no annotation there, so nonsense would not reach it")
    return dict.fromkeys([*declared, *in_use], _NONSENSE) | {key: text for key, text in live.items() if text in nodes}


def first_word(text: str) -> str:
    """What is left of a value that was cut off before its first separator."""
    return "".join(re.findall(r"^[\W_]*[^\W_]*", text))
