"""The quotas and the queues that the user makes, edits and deletes.

A case waits after each change until the target has had time to hear of it, and a user does not. So a looser limit is
recorded at once, and a tighter one only when that time is over.
"""

from collections.abc import Callable, Sequence
from math import inf
from typing import Generic, TypeVar

from conformance.devices.shapes import resource_of, shape_of
from conformance.dialects.api import BatchDialect, QueueAmounts
from conformance.files import families
from conformance.harness.recorder import Recorder
from conformance.kube.api import Obj, quantity
from conformance.model import history as h
from conformance.model.batch import QueueLimits
from conformance.model.hardware import Hardware
from conformance.model.resources import (
    DEVICE_MEMORY,
    Resources,
    loosest,
    vector,
)
from conformance.model.share import Share

T = TypeVar("T")
_SAMPLE_MIB = 2**20


class _Versions(Generic[T]):
    """What each name has stood for, and since when. None is no object."""

    def __init__(self) -> None:
        self.of: dict[str, list[tuple[float, T | None]]] = {}

    def update(self, values: dict[str, T], at: float) -> None:
        for name in self.of.keys() | values.keys():
            versions = self.of.setdefault(name, [(-inf, None)])
            if versions[-1][1] != values.get(name):
                versions.append((at, values.get(name)))

    def since(self, name: str, at: float) -> list[T | None]:
        versions = self.of[name]
        first = max(place for place, (began, _) in enumerate(versions) if began <= at)
        return [value for _, value in versions[first:]]


class Quotas:
    def __init__(
        self,
        recorder: Recorder,
        batch: BatchDialect,
        word_for: Callable[[str], str],
        say: Callable[[str], None],
        notice: float,
    ) -> None:
        self._recorder, self._word_for, self._say, self._notice = recorder, word_for, say, notice
        trial = recorder.state.trial
        claimed = (
            trial is not None
            and "amounts" in families.family(trial.family).geometry.traits
            and "quota" in trial.features
        )
        hard = (batch.devices.quota(_SAMPLE_MIB) if claimed else None) or {}
        self._units = {key: _SAMPLE_MIB // quantity(str(each)) for key, each in hard.items()}
        self._versions = _Versions[Resources]()

    def read(self, objects: Sequence[Obj], at: float) -> None:
        """The tightest quota of a namespace binds."""
        limits: dict[str, int] = {}
        for each in objects:
            metadata, spec = each["metadata"], each.get("spec", {})
            word, scoped = self._word_for(metadata["namespace"]), spec.get("scopes") or spec.get("scopeSelector")
            for key, text in spec.get("hard", {}).items():
                if key in self._units and not scoped:
                    memory = quantity(text) * self._units[key]
                    limits[word] = min(memory, limits.get(word, memory))
                elif "/" in key and not key.startswith("count/"):
                    known = (
                        f"the audit knows only {', '.join(self._units)}" if self._units else "the target claims none"
                    )
                    why = "it has a scope" if key in self._units else f"of the quotas on devices, {known}"
                    self._say(f"the limit on {key} in quota {metadata['namespace']}/{metadata['name']}: {why}")
        self._versions.update({word: vector(DEVICE_MEMORY, memory) for word, memory in limits.items()}, at)

    def record(self, now: float) -> None:
        for word in self._versions.of:
            recent = self._versions.since(word, now - self._notice)
            if self._recorder.state.quota(word) != (limit := loosest(each or () for each in recent)):
                self._recorder.record(h.QuotaSet(limit, word))

    def too_new(self, word: str) -> str:
        """Why a pod that comes now is not held to the quota that the namespace has."""
        if word not in self._versions.of or (self._versions.of[word][-1][1] or ()) == self._recorder.state.quota(word):
            return ""
        return f"it came less than {self._notice:.0f} s after its namespace's quota was made or lowered"


class Queues:
    def __init__(self, recorder: Recorder, batch: BatchDialect, say: Callable[[str], None], hardware: Hardware) -> None:
        self._recorder, self._batch, self._say, self._hardware = recorder, batch, say, hardware
        self._versions = _Versions[QueueAmounts]()
        self.unread = ""
        """The name of a queue that could not be read in full."""

    def read(self, objects: Sequence[Obj], at: float) -> None:
        queues = {each.name: each for each in self._batch.read_queues(objects, self._hardware)}
        self.unread = next((each.name for each in queues.values() if each.unread), "")
        for each in queues.values():
            if each.unread:
                self._say(f"queue {each.name}, which {each.unread}")
        self._versions.update(queues, at)

    def record(self, now: float) -> None:
        state = self._recorder.state
        recent = {name: self._versions.since(name, now - state.deadlines.notice) for name in self._versions.of}
        sizes = [size for each in recent.values() for q in each if q for size in (q.guarantee, q.limit or 0)]
        share = shape_of(self._hardware).measure(sizes)
        for name, versions in recent.items():
            queue = self._loosest([each for each in versions if each], share) if versions[-1] else None
            if queue != state.queue(name):
                self._recorder.record(h.QueueSet(name, queue))

    def too_new(self, name: str) -> str:
        """Why a pod that comes now is not held to the limit that a queue, or one above it, has."""
        for _ in self._versions.of:
            if name not in self._versions.of or (latest := self._versions.of[name][-1][1]) is None:
                break
            notice = self._recorder.state.deadlines.notice
            if len(list(filter(None, self._versions.since(name, self._recorder.now() - notice)))) > 1:
                return f"it came less than {notice:.0f} s after queue {name} was changed"
            name = latest.parent
        return ""

    def _loosest(self, versions: Sequence[QueueAmounts], share: Share) -> QueueLimits:
        name = resource_of(share.shape)
        guarantee = vector(name, min(each.guarantee for each in versions))
        limit, parents = loosest(vector(name, each.limit) for each in versions), {each.parent for each in versions}
        return QueueLimits(versions[0].name, share, guarantee, limit, parents.pop() if len(parents) == 1 else "")
