"""Nonsense for the annotations in which a target keeps state."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from conformance.faults.injector import Injector
from conformance.kube.api import annotations
from conformance.model import history as h
from conformance.model.acts import fault_verb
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


class GarbledPod(Injector, name="garbled-pod"):
    """Nonsense for each annotation that the target keeps on a live pod. `Lab.garbled_annotations` returns it."""

    disruption = h.Disruption.GARBLED

    def inject(self, live: Mapping[str, str]) -> dict[str, str]:
        nodes = self.ops.machines.nodes
        nonsense = garbled(live, self.target.dialect.pod_records, nodes)
        with _spoiling(self, "pod", keys_in_use(live, nodes)):
            return nonsense


class GarbledNode(Injector, name="garbled-node"):
    """A node joins with nonsense in each annotation that the target keeps on one. `Lab.add_garbled_node` adds it."""

    begins, disruption = fault_verb("add-garbled-node", "add a node with {kind} annotations"), h.Disruption.GARBLED

    def inject(self, how: Literal["garbled", "empty", "truncated"]) -> None:
        nodes, notice = self.ops.machines.nodes, self.waiter.deadlines.notice

        def live() -> dict[str, str]:
            return annotations(nodes["node-a"].as_seen() or {})

        # The target may write them only at its first look at the node.
        self.waiter.until(lambda: keys_in_use(live(), nodes), notice)
        nonsense = garbled(live(), self.target.dialect.node_records, nodes)
        if how != "garbled":
            whole = live() if how == "truncated" else {}
            nonsense = {key: first_word(whole.get(key, "")) for key in nonsense}
        with self.beginning(kind=how), _spoiling(self, "node", keys_in_use(live(), nodes)):
            self.ops.machines.add_bare("garbled", nonsense)
            self.waiter.sleep(notice)


@contextmanager
def _spoiling(fault: Injector, kind: str, keys: list[str]) -> Iterator[None]:
    with fault.disrupting(f"a {kind}'s annotations"):
        yield
        fault.fired(f"spoiled {', '.join(keys)}, which a live {kind} has")
