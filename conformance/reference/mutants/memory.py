"""Ledgers that remember things, which the reference's never does. Most mutants with stale state start here."""

import time
from collections.abc import Sequence
from functools import cached_property

from conformance.reference.allocator import Load, Loads
from conformance.reference.asks import Reader
from conformance.reference.kube import Api, Obj, in_background, uid
from conformance.reference.ledger import Ledger


class Forgetful(Ledger):
    """Takes the pods in `forgotten` to hold nothing."""

    @cached_property
    def forgotten(self) -> set[str]:
        return set()

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and uid(pod) not in self.forgotten

    def forget_node(self, node: Obj) -> None:
        self.forgotten.update(map(uid, self.on(node["metadata"]["name"], self.holders())))


class Watchful(Forgetful):
    """Looks at each node five times a second."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        in_background(self._look)

    def _look(self) -> None:
        for node in self.nodes().values():
            self.notice(node)
        time.sleep(0.2)

    def notice(self, node: Obj) -> None:
        raise NotImplementedError


class Trusting(Ledger):
    """Takes its own books to be the kubelet's too. The kubelet's count would otherwise hide many a bug on Neuron."""

    def check_kubelet(self, pod: Obj, node: Obj, holders: object) -> None:
        return


class Recalling(Ledger):
    """Knows what the pods that it has seen come and go used to hold."""

    @cached_property
    def seen(self) -> dict[str, Obj]:
        return {}

    @cached_property
    def released(self) -> dict[str, Obj]:
        return {}

    def holders(self) -> list[Obj]:
        before = dict(self.seen)
        now = {uid(pod): pod for pod in super().holders()}
        self.released.update({key: pod for key, pod in before.items() if key not in now})
        self.seen.update(now)
        return list(now.values())

    def loads(self, holders: Sequence[Obj]) -> Loads:
        loads = dict(super().loads(holders))
        for pod in list(self.released.values()):
            for device, load in super().loads([pod]).items():
                loads[device] = loads.get(device, Load()).plus(self.residue(load))
        return loads

    def residue(self, released: Load) -> Load:
        """What a release leaves in the books."""
        raise NotImplementedError
