"""What one worker keeps from trial to trial: a cluster, the proxy in front of it, and the watches."""

from itertools import count
from pathlib import Path

from conformance.cluster.protocol import Cluster
from conformance.faults.proxy import Proxy
from conformance.kube.mirror import Mirror


class Bench:
    def __init__(self, cluster: Cluster, home: Path) -> None:
        self.cluster = cluster
        self.home = home
        self.proxy = Proxy(cluster.api.access, cluster.authority, cluster.host)
        self.pods = Mirror(cluster.api, "/api/v1/pods")
        self.nodes = Mirror(cluster.api, "/api/v1/nodes")
        self.version: str = cluster.api.get("/version")["gitVersion"]
        self.trial_numbers = count(1)

    def check(self) -> None:
        self.cluster.check()
        self.pods.check()
        self.nodes.check()

    def close(self) -> None:
        self.proxy.close()
        self.cluster.close()
