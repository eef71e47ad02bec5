"""The container that is one node of a kind cluster."""

from collections.abc import Sequence

from conformance.backends.kind.engine import docker
from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError
from conformance.process.waiting import poll

CTR = "ctr --namespace=k8s.io"
# A container that has ended meanwhile needs no signal.
_SIGNAL = f'signal=$1; shift; for id; do {CTR} tasks kill --signal="$signal" "$id" || true; done'


class KindNode:
    def __init__(self, container: str, seconds: float) -> None:
        self.container = container
        self.running = True
        self._seconds = seconds

    def run(self, script: str, *arguments: str, seconds: float = Seconds.ENGINE_COMMAND) -> str:
        """The arguments reach the script as `$1` and so on, never as its text."""
        return docker("exec", self.container, "sh", "-ec", script, "sh", *arguments, seconds=seconds)

    def signal(self, name: str, container_ids: Sequence[str]) -> None:
        self.run(_SIGNAL, name, *container_ids)

    def kill(self) -> None:
        self.running = False
        docker("kill", self.container)
        docker("wait", self.container)

    def start(self) -> None:
        """Returns once its container runtime answers."""
        if not self.running:
            docker("start", self.container)
            poll(self._answers, seconds=self._seconds, what=f"{self.container} to boot", every=0.2)
            self.running = True

    def _answers(self) -> bool:
        try:
            self.run(f"systemctl is-active containerd && {CTR} version")
        except HarnessError:
            return False
        return True
