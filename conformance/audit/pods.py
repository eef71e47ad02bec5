"""One pod, as a history has shown it so far."""

from dataclasses import dataclass, field

from conformance.model import history as h
from conformance.model.acts import describe_asks
from conformance.model.batch import Terms
from conformance.model.grant import Grant, Part, Promise
from conformance.model.resources import Resources
from conformance.model.share import Container


@dataclass(eq=False)
class PodState:
    uid: str
    name: str
    containers: tuple[Container, ...]
    created_at: float
    seen: h.PodSeen
    namespace: str = ""
    as_written: tuple[Container, ...] = ()
    """With the shares whose count is zero, which `containers` has as no share."""
    only_on: str = ""
    runs_once: bool = False
    shares_unknown: bool = False
    bound_at: float | None = None
    bound_in_calm: bool = False
    """Whether no node changed, and no fault ended, between its creation and its bind."""
    refused_at: float | None = None
    ended_at: float | None = None
    promise: Promise | None = None
    grants: dict[str, Grant] = field(default_factory=dict)
    starts: int = 0
    forced: bool = False
    had_to_wait: bool = False
    ending_at: float | None = None
    """When the case began to end it."""
    left_at: float | None = None
    """When it was first seen deleted."""
    evicted_at: float | None = None
    """The same, if that was not the case's doing."""
    evicted_by: str = ""
    terms: Terms | None = None
    charge: Resources = ()
    """What it costs its queue and its node."""
    gang_key: tuple[str, int] = ("", 0)
    """Its gang's namespace and name, and how many gangs there were before that one. A name may come again."""
    restarted: bool = False
    """Whether the container that started last had run before."""
    slipped_past_webhook: bool = False
    record_lost: bool = False
    lost_annotations: tuple[str, ...] | None = None
    """None until they have been looked at."""
    alive: dict[str, h.ContainerStarted] = field(default_factory=dict)
    """By container id."""

    @property
    def holds(self) -> bool:
        """A hold lasts from the bind until the pod is terminal or gone."""
        return self.bound_at is not None and self.ended_at is None

    @property
    def settled_in(self) -> bool:
        """Whether it holds its share, and has not been told to leave."""
        return self.holds and self.left_at is None

    @property
    def over(self) -> bool:
        """Whether it neither holds a share nor can come to."""
        return not (self.holds or self.waiting)

    @property
    def ending(self) -> bool:
        return self.ending_at is not None

    @property
    def containers_finished(self) -> bool:
        """Whether its containers have all run and ended, never to start again."""
        started = all(container.name in self.grants for container in self.containers if container.share)
        return self.runs_once and self.ending and started and not self.alive

    @property
    def removed(self) -> bool:
        """The kubelet itself hands on the device of such a pod while its container stops."""
        return self.forced or self.seen.gone

    @property
    def waiting(self) -> bool:
        return self.bound_at is None and self.ended_at is None and not self.seen.terminating

    @property
    def running(self) -> bool:
        alive = {started.container for started in self.alive.values()}
        return all(container.name in alive for container in self.containers if container.role != "init")

    @property
    def wants_device(self) -> bool:
        return any(container.share for container in self.containers)

    @property
    def asks(self) -> str:
        return "a place" if self.shares_unknown else describe_asks(self.containers)

    def container(self, name: str) -> Container | None:
        return next((container for container in self.containers if container.name == name), None)

    @property
    def grant_unknown(self) -> bool:
        """Whether it holds something, and nothing says yet what."""
        unstarted = any(c.share and c.name not in self.grants for c in self.containers)
        return self.holds and unstarted and self.promise is None

    def held(self, *, at_most: bool) -> list[Part]:
        """Targets differ on whether a finished init container still counts: it does only `at_most`."""
        asking = [container for container in self.containers if container.share]
        if self.promise and any(container.name not in self.grants for container in asking):
            # The init containers come first, in a record that has them at all.
            skipped = 0 if at_most else max(0, len(self.promise.grants) - sum(c.role != "init" for c in asking))
            return [part for grant in self.promise.grants[skipped:] for part in grant]
        counted = [container for container in asking if at_most or container.role != "init"]
        return [part for container in counted for part in self.grants.get(container.name, ())]
