"""One trial from start to end: set up, the case's body, the probe, and tidying up."""

import shutil
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from conformance.faults.points import Point
from conformance.harness.waiter import SettledError
from conformance.kube.api import ApiError, Obj
from conformance.lab.lab import Lab
from conformance.lab.probe import refill
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.errors import HarnessError, UnsupportedError


def conduct(rig: Rig, lab: Lab, body: Callable[[Lab], object], point: Point | None) -> None:
    """Runs a trial. Whatever happens ends up in the history."""
    bench = rig.bench
    bench.pods.listen(rig.observer.pod_changed)
    bench.nodes.listen(rig.observer.node_changed)
    with _recorded(rig):
        lab.set_up()
        with _injected(rig, point):
            body(lab)
            refill(lab, rig)
        rig.recorder.record(h.Finished())
    # A verdict against the target stands only if the cluster was sound to the end.
    with _recorded(rig):
        bench.pods.catch_up(rig.deadlines.kubernetes)
        bench.nodes.catch_up(rig.deadlines.kubernetes)
        rig.check()


@contextmanager
def _recorded(rig: Rig) -> Iterator[None]:
    try:
        yield
    except SettledError:
        pass
    except UnsupportedError as error:
        rig.recorder.record(h.Declined(error.code, str(error)))
    except HarnessError as error:
        rig.recorder.record(_blame(rig, error))
    except Exception:
        rig.recorder.record(h.Trouble(f"a bug in the case, the dialect or the harness:\n{traceback.format_exc()}"))


def _blame(rig: Rig, error: HarnessError) -> h.Event:
    """A dead part of the cluster explains more than the request that failed because of it."""
    try:
        rig.bench.cluster.check()
    except HarnessError as cause:
        return h.Trouble(str(cause))
    return h.Trouble(str(error))


@contextmanager
def _injected(rig: Rig, point: Point | None) -> Iterator[None]:
    if point is None:
        yield
        return
    fault = point.fault(rig.installation.restart)
    rig.recorder.record(h.FaultBegan(h.Fault.WRITE, str(point)))
    rig.traffic.faults.append(fault)
    yield
    rig.recorder.record(h.FaultEnded(h.Fault.WRITE, str(point), fault.fired.is_set()))


def tidy(rig: Rig, began: datetime) -> None:
    """Leaves the cluster as the next trial needs it. If this raises, the cluster is not fit for another."""
    bench, api = rig.bench, rig.api
    bench.pods.listen(None)
    bench.nodes.listen(None)
    rig.traffic.faults.clear()
    rig.traffic.cut_off = False
    try:
        if hasattr(rig, "installation"):
            rig.installation.close()
    finally:
        for node in rig.nodes.values():
            node.close()
    _save_events(rig)
    for namespace in rig.namespaces:
        for owners in ("deployments", "replicasets"):
            api.delete(f"/apis/apps/v1/namespaces/{namespace}/{owners}")
    bench.cluster.reset()
    for namespace in rig.namespaces:
        _remove_all(rig, f"/api/v1/namespaces/{namespace}/pods", since="")
        _remove_all(rig, f"/apis/resource.k8s.io/v1/namespaces/{namespace}/resourceclaims", since="")
    for collection in rig.traffic.created - {"/api/v1/namespaces"}:
        _remove_all(rig, collection, since=began.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))
    bench.nodes.catch_up(rig.deadlines.kubernetes)
    shutil.rmtree(rig.home, ignore_errors=True)


def _remove_all(rig: Rig, collection: str, *, since: str) -> None:
    for obj in _items(rig, collection):
        if obj["metadata"]["creationTimestamp"] >= since:
            path = f"{collection}/{obj['metadata']['name']}"
            rig.api.delete(path, gracePeriodSeconds="0")
            if obj["metadata"].get("finalizers"):
                with _if_present():
                    rig.api.patch(path, {"metadata": {"finalizers": None}})


def _items(rig: Rig, collection: str) -> list[Obj]:
    with _if_present():
        return rig.api.items(collection)
    return []


@contextmanager
def _if_present() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != 404:
            raise


def _save_events(rig: Rig) -> None:
    events = [event for namespace in rig.namespaces for event in _items(rig, f"/api/v1/namespaces/{namespace}/events")]
    lines = (
        f"{event['metadata']['creationTimestamp']} {event['involvedObject'].get('name')} "
        f"{event.get('reportingComponent')} {event.get('reason')}: {event.get('message')}\n"
        for event in sorted(events, key=lambda event: int(event["metadata"]["resourceVersion"]))
    )
    rig.logs.mkdir(parents=True, exist_ok=True)
    (rig.logs / "events.log").write_text("".join(lines))
