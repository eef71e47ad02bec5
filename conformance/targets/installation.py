"""What the lab needs from every installed target, and a Protocol for each thing that only some can do."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from conformance.backends.protocol import Cluster, Machine
from conformance.kube.api import Obj
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.deadlines import Deadlines

if TYPE_CHECKING:
    from conformance.proxy.proxy import Proxy
    from conformance.targets.spec.target import Target


@dataclass(frozen=True)
class Site:
    """Where a target is installed for one trial."""

    cluster: Cluster
    proxy: "Proxy"
    deadlines: Deadlines
    home: Path
    logs: Path
    sample_pod: Obj
    """A pod with a share, for dry runs that show whether a webhook is in force."""
    live: bool = False
    """Whether the user may make pods in any namespace, all of which a webhook must then see."""


class Installation(Protocol):
    """A method that starts something returns once it is ready, or raises HarnessError with the end of its log."""

    @staticmethod
    def abilities(target: "Target") -> set[Ability]:
        """What its file tells. A fault that needs one of these may count on the Protocol that goes with it."""

    def install(self) -> None: ...

    def uninstall(self) -> None:
        """Does what the product's own uninstall does, and no more."""

    def node_up(self, machine: Machine) -> None:
        """An accelerator node has joined or booted. Also called before `install`, for the nodes that exist."""

    def node_down(self, machine: Machine) -> None: ...

    def crashed(self) -> h.Crashed | None: ...

    def log_ends(self) -> str:
        """The end of each component's log."""

    def close(self) -> None:
        """Ends the trial: saves the logs, and removes whatever is still installed."""


class Killable(Protocol):
    """An installation under `Ability.KILL`."""

    def kill(self) -> None:
        """Ends every component without warning, and keeps them down."""

    def revive(self) -> None: ...

    def restart(self, component: str) -> None:
        """Kills the component that has this name at the proxy, and starts it again."""


class Standby(Protocol):
    """An installation under `Ability.STANDBY`."""

    def start_standby(self) -> None: ...

    def has_standby(self) -> bool: ...

    def kill_leader(self) -> None: ...


class Extender(Protocol):
    """An installation under `Ability.EXTENDER`."""

    def call_extender(self, verb: str, arguments: Obj) -> bool:
        """Makes the `filter` or the `bind` call, if the extender takes it."""


@runtime_checkable
class Metrics(Protocol):
    def metrics(self) -> list[str]:
        """The URLs that the components which now run have for that."""
