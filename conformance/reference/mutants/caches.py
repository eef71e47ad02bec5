"""Bugs that a quick API server hides: caches that are used before they are full, or before they have caught up."""

import threading
import time
from collections.abc import Callable

from conformance.reference.asks import Reader
from conformance.reference.extender import Extender
from conformance.reference.kube import Api, Obj, in_background, uid
from conformance.reference.ledger import Ledger
from conformance.reference.mutants.memory import Forgetful, Trusting
from conformance.reference.mutants.registry import mutant

_PATIENCE_SECONDS = 0.5


def _filled_by(read: Callable[[], object]) -> threading.Event:
    """Waits a moment for the read, and not for its end."""
    filled = threading.Event()

    def fill() -> None:
        read()
        filled.set()
        threading.Event().wait()

    in_background(fill)
    filled.wait(_PATIENCE_SECONDS)
    return filled


@mutant("serves-before-sync", "sweep/slow-start vgpu=overcommit")
class ServesBeforeSync(Ledger):
    """It answers while its first list of pods is on its way, as if there were none."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.synced = _filled_by(super().pods)

    def pods(self) -> list[Obj]:
        return super().pods() if self.synced.is_set() else []


@mutant("serves-before-sync")
class AwaitsAdmissionsInCache(Extender):
    def await_admissions(self, node: str) -> None:
        if self.ledger.pods():
            super().await_admissions(node)


@mutant("drops-pods-of-unknown-nodes", "sweep/slow-start vgpu=overcommit neuron,mig=rejected|overcommit")
class DropsPodsOfUnknownNodes(Forgetful):
    """At its start it drops the pods that it hears of before their node."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        if not _filled_by(self.nodes).is_set():
            self.forgotten.update(map(uid, self.holders()))


@mutant("serves-before-quotas", "sweep/slow-start vgpu=placed-without-room")
class ServesBeforeQuotas(Ledger):
    """It waits for its caches of pods and nodes, and not for that of quotas."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.synced = _filled_by(lambda: api.items("/api/v1/resourcequotas"))

    def quotas(self, namespace: str) -> list[Obj]:
        return super().quotas(namespace) if self.synced.is_set() else []


@mutant("books-from-watch", "sweep/lagging-watches vgpu=overcommit neuron,mig=rejected|overcommit")
class BooksFromWatch(Trusting):
    """It counts a pod only once its watch has shown the bind, for which it pauses a moment."""

    def __init__(self, api: Api, reader: Reader, release: str) -> None:
        super().__init__(api, reader, release)
        self.shown: set[str] = set()
        in_background(self._follow)

    def _follow(self) -> None:
        for event in self.api.watch("/api/v1/pods"):
            if "nodeName" in event["object"].get("spec", {}):
                self.shown.add(uid(event["object"]))

    def holds(self, pod: Obj) -> bool:
        return super().holds(pod) and uid(pod) in self.shown


@mutant("books-from-watch")
class PausesAfterBind(Extender):
    def commit(self, pod: Obj, node: str, notes: dict[str, str]) -> None:
        super().commit(pod, node, notes)
        time.sleep(_PATIENCE_SECONDS / 2)
