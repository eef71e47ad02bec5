"""Leaves the cluster as the next trial needs it."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from conformance.harness.worker_cluster import WorkerCluster
from conformance.kube.api import Api, Obj, if_present


def reset_cluster(worker_cluster: WorkerCluster, namespaces: Sequence[str], began: datetime, seconds: float) -> None:
    """Once the target and the node sides are down. If this raises, the cluster is not fit for another trial."""
    api = worker_cluster.cluster.api
    for namespace in namespaces:
        for owners in ("deployments", "replicasets"):
            api.delete(f"/apis/apps/v1/namespaces/{namespace}/{owners}")
    worker_cluster.cluster.reset()
    for namespace in namespaces:
        _remove_all(api, f"/api/v1/namespaces/{namespace}/pods", since="")
        _remove_all(api, f"/apis/resource.k8s.io/v1/namespaces/{namespace}/resourceclaims", since="")
        api.delete(f"/api/v1/namespaces/{namespace}/resourcequotas")
    for collection in worker_cluster.proxy.traffic.created - {"/api/v1/namespaces"}:
        _remove_all(api, collection, since=began.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    worker_cluster.nodes.catch_up(seconds)


def remove(api: Api, paths: Iterable[str]) -> None:
    """The target is down, so nobody else would lift a finalizer."""
    for path in paths:
        with if_present():
            api.patch(path, {"metadata": {"finalizers": None}})
        api.delete(path)


def _remove_all(api: Api, collection: str, *, since: str) -> None:
    for obj in _items(api, collection):
        if obj["metadata"]["creationTimestamp"] >= since:
            path = f"{collection}/{obj['metadata']['name']}"
            api.delete(path, gracePeriodSeconds="0")
            if obj["metadata"].get("finalizers"):
                with if_present():
                    api.patch(path, {"metadata": {"finalizers": None}})


def _items(api: Api, collection: str) -> list[Obj]:
    with if_present():
        return api.items(collection)
    return []


def save_events(api: Api, namespaces: Sequence[str], logs: Path) -> None:
    events = [event for namespace in namespaces for event in _items(api, f"/api/v1/namespaces/{namespace}/events")]
    lines = (
        f"{event['metadata']['creationTimestamp']} {event['involvedObject'].get('name')} "
        f"{event.get('reportingComponent')} {event.get('reason')}: {event.get('message')}\n"
        for event in sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))
    )
    logs.mkdir(parents=True, exist_ok=True)
    (logs / "events.log").write_text("".join(lines))
