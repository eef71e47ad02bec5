"""What the lab needs from every back end, and a Protocol for each thing that only some can do."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, runtime_checkable

from trustme import CA

from conformance.kube.api import Api
from conformance.kube.mirror import Mirror
from conformance.node.cdi import Hook
from conformance.node.containers import ContainerListener

HARNESS_LABEL = "conformance/harness"
"""On a webhook that this process serves."""
RESERVED_TAINT = {"key": "conformance/spare", "effect": "NoSchedule"}
"""No pod of a case tolerates it."""


class Machine(Protocol):
    """One node, as far as Kubernetes goes. The devices are not its business."""

    name: str
    kubelet_dir: Path
    """The node's `/var/lib/kubelet` as we see it: it holds `device-plugins` and `plugins_registry`."""
    driver_socket: Path

    def power_on(self) -> None:
        """Starts the node. It is NotReady or tainted until `open_for_pods`."""

    def open_for_pods(self) -> None: ...

    def exit_container(self, container_id: str, code: int) -> None: ...

    def remove(self) -> None:
        """Takes the node out of the cluster, with its Node object and all that its kubelet stored."""


class PowerSwitch(Protocol):
    """A machine under `Ability.POWER_SWITCH`."""

    def power_off(self) -> None: ...


class KubeletControl(Protocol):
    """A machine under `Ability.KUBELET_RESTART`."""

    def restart_kubelet(self) -> None: ...


@runtime_checkable
class CdiRuntime(Protocol):
    """A machine under `Ability.CDI`."""

    def read_cdi(self, folder: Path, run_hook: Callable[[Hook], None]) -> None:
        """From now on, the container runtime looks a container's CDI devices up in this folder."""


@runtime_checkable
class OutageMonitor(Protocol):
    """A cluster that needs help to act on a dead node in time."""

    def keep_a_node_up(self, listener: ContainerListener, logs: Path) -> None:
        """Ensures a node that takes no pod and stays up: with every node down, Kubernetes evicts nothing."""

    def noticing_outages(self) -> AbstractContextManager[None]:
        """Meanwhile, a node without a heartbeat is NotReady within seconds."""


class Containers(Protocol):
    """Under `Ability.CONTAINERS`: what a cluster with real containers offers to a target that runs as pods."""

    pods: Mirror
    kubeconfig: Path
    """An administrator's."""
    kube_scheduler_image: str
    built_image: str
    """The one that this run has built for the target, if its file asks for one."""

    def load_image(self, image: str) -> str:
        """Puts an image of the host's, or a saved one, on every node, and returns its name there."""

    def signal(self, node: str, name: str, container_ids: Sequence[str]) -> None:
        """Sends a signal, such as `SIGKILL`, to the first process of each container."""


class Cluster(Protocol):
    """One worker's control plane."""

    api: Api
    authority: CA
    """Signs what the cluster's clients trust."""
    host: str
    """The address at which the API server and the pods reach this process."""
    workload_image: str
    programs: Mapping[str, Path]
    """Programs by name, such as `kube-scheduler`."""
    feature_gates: tuple[str, ...]

    @property
    def containers(self) -> Containers | None:
        """None where the container runtime is emulated."""

    def machine(
        self, name: str, labels: Mapping[str, str], listener: ContainerListener, logs: Path, *, reserved: bool = False
    ) -> Machine:
        """A clean node that is switched off. Raises CannotStageError if there is none to be had.

        A reserved one registers with `RESERVED_TAINT`.
        """

    def reset(self) -> None:
        """Removes every machine."""

    def check(self) -> None:
        """Raises HarnessError if a part of the cluster has died."""

    def close(self) -> None: ...
