"""For the benchmark: prints the seconds from nothing to a local cluster with one Ready node, and no target.

It must run under `containment.WRAPPER`.
"""

import time

from conformance.backends.binaries import kubernetes
from conformance.backends.local.cluster import LocalCluster
from conformance.kube.api import condition
from conformance.node.containers import Delivery
from conformance.process.containment import settle_in
from conformance.process.waiting import poll


class NoContainers:
    def started(self, container_id: str, pod_uid: str, name: str, delivery: Delivery) -> bool:
        raise AssertionError("a bare cluster has no pod")

    def ended(self, container_id: str, exit_code: int) -> None:
        raise AssertionError("a bare cluster has no pod")

    def report_harness_error(self, error: Exception) -> None:
        raise error


def main() -> None:
    home, programs, began = settle_in(), kubernetes("1.34"), time.monotonic()
    cluster = LocalCluster(home / "cluster", programs, (), 60)
    cluster.keep_a_node_up(NoContainers(), home)

    def ready() -> bool:
        return any(condition(node, "Ready").get("status") == "True" for node in cluster.api.items("/api/v1/nodes"))

    poll(ready, seconds=60, what="a Ready node")
    print(f"{time.monotonic() - began:.1f} s")
    cluster.close()


if __name__ == "__main__":
    main()
