"""What a trial and the proxy share. Only a worker imports the proxy itself, whose HTTP library is slow to load."""

from collections.abc import Callable
from dataclasses import dataclass, field

from conformance.model import history as h
from conformance.proxy.delays import LaggingWatches, Reads, SlowLists
from conformance.proxy.writes import Interception, Write

STAND_IN = "node-side"
"""The identity of our stand-in for a target's device plugin. No fault touches it."""


@dataclass
class Traffic:
    """What the proxy does and has seen during one trial."""

    record: Callable[[h.Event], None] = lambda event: None
    evicting: Callable[[Write], None] = lambda write: None
    """Hears of an eviction before the API server does, and so before any watch."""
    faults: list[Interception] = field(default_factory=list)
    cut_off: bool = False
    slow_lists: SlowLists | None = None
    lagging_watches: LaggingWatches | None = None
    callers: set[str] = field(default_factory=set)
    """The components that have made a request."""
    created: set[str] = field(default_factory=set)
    """The collections to which a component has added an object."""
    tokens: dict[str, str] = field(default_factory=dict)
    accounts: dict[str, str] = field(default_factory=dict)
    """By token: the user whose rights it has. Any other token has every right."""
    plugins: dict[str, str] = field(default_factory=dict)
    """The node of each real device plugin."""
    watchers: set[tuple[str, Reads]] = field(default_factory=set)
    """Each component that has opened a watch, with what it watches."""
    stale_watches: set[tuple[str, str]] = field(default_factory=set)
    refused_reads: set[tuple[str, str, bool]] = field(default_factory=set)
    """Each sort that a scenario has had refused: the component, the resource, and whether it was a get."""

    def exposed(self, component: str) -> bool:
        """Whether its reads may be spoiled. With a device plugin's, the kubelet would reject a pod for us."""
        return component != STAND_IN and component not in self.plugins

    def to_delay(self, watching: Reads | None = None) -> list[str]:
        """kube-scheduler stays quick beside any other component, or it would ask nothing until that had caught up."""
        exposed = list(filter(self.exposed, list(self.tokens.values())))
        exposed = [name for name in exposed if not watching or (name, watching) in self.watchers]
        return [name for name in exposed if not name.startswith("kube-scheduler")] or exposed
