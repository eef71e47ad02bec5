"""What one worker keeps from trial to trial: a cluster, the proxy in front of it, and the watches."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.backends.protocol import Cluster
from conformance.kube.mirror import Mirror
from conformance.process import disk_space

if TYPE_CHECKING:
    from conformance.proxy.proxy import Proxy


class WorkerCluster:
    def __init__(self, cluster: Cluster, proxy: "Proxy", home: Path) -> None:
        self.cluster = cluster
        self.home = home
        self.proxy = proxy
        self.pods = Mirror(cluster.api, "/api/v1/pods")
        self.nodes = Mirror(cluster.api, "/api/v1/nodes")
        self.version: str = cluster.api.get("/version")["gitVersion"]
        self._trial_numbers = count(1)

    def next_trial_name(self) -> str:
        return f"trial-{next(self._trial_numbers)}"

    def check(self) -> None:
        # First, as it would explain all the rest.
        disk_space.require(self.home)
        self.cluster.check()
        self.pods.check()
        self.nodes.check()

    def close(self) -> None:
        self.proxy.close()
        self.cluster.close()
