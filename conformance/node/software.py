"""What hands a node's devices to its kubelet: our stand-in, or the vendor's own program."""

from contextlib import AbstractContextManager
from typing import Protocol

from conformance.model import history as h


class NodeSoftware(Protocol):
    """One start of it. After `stop` a node gets a new one."""

    @property
    def real(self) -> bool:
        """Whether it is the target's, so that the audit and not the lab judges what it fails to do."""

    @property
    def lists_once(self) -> bool:
        """Whether an operator has to restart it after changing or resetting the devices."""

    @property
    def serves_claims(self) -> bool: ...

    @property
    def settled(self) -> bool:
        """Whether the kubelet has heard from it since its start, or since `expect_news`."""

    def start(self) -> None: ...

    def stop(self, *, grace: float = 0) -> None: ...

    def expect_news(self) -> None:
        """Called before the health or the number of the devices changes."""

    def kubelet_restarted(self) -> None: ...

    def healthy_counts(self) -> dict[str, int]:
        """What the node's allocatable resources should come to."""

    def failing_one_allocation(self) -> AbstractContextManager[None]:
        """Only under `Ability.FAILING_ALLOCATE`."""

    def holding_allocations(self) -> AbstractContextManager[None]:
        """An Allocate call that comes within the block is read only after it."""

    def supervise(self) -> h.Crashed | None:
        """Called all the time. Starts it again if it has exited, as a DaemonSet would, or says that it crashed."""

    def log_end(self) -> str: ...
