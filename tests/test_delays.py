"""Which reads of a target come late."""

import asyncio

import pytest

from conformance.proxy import delays
from conformance.proxy.traffic import STAND_IN, Traffic
from conformance.proxy.writes import Write


@pytest.fixture
def pauses(monkeypatch):
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(delays.asyncio, "sleep", sleep)
    return taken


def read(path, component="extender"):
    return Write.of(component, "GET", path, b"")


@pytest.mark.parametrize(
    ("components", "late"),
    [
        (["extender", "kube-scheduler", "kube-scheduler-standby", STAND_IN, "plugin"], ["extender"]),
        (["kube-scheduler", STAND_IN, "plugin"], ["kube-scheduler"]),
    ],
)
def test_kube_scheduler_is_late_only_where_it_is_the_whole_target(components, late):
    traffic = Traffic(tokens={f"token of {name}": name for name in components}, plugins={"plugin": "node-a"})

    assert traffic.to_delay() == late


@pytest.mark.parametrize(("reads", "late"), [("nodes", ["extender"]), ("pods", ["kube-scheduler"]), ("others", [])])
def test_kube_scheduler_lags_where_no_other_component_has_such_a_watch(reads, late):
    watchers = {("extender", "nodes"), ("kube-scheduler", "nodes"), ("kube-scheduler", "pods")}
    traffic = Traffic(tokens={"a": "extender", "b": "kube-scheduler"}, watchers=watchers)

    assert traffic.to_delay(watching=reads) == late


@pytest.mark.parametrize(
    ("reads", "path", "component", "late"),
    [
        ("pods", "/api/v1/pods", "extender", True),
        ("pods", "/api/v1/namespaces/team/pods", "extender", True),
        ("pods", "/api/v1/pods", "kube-scheduler", False),
        ("pods", "/api/v1/nodes", "extender", False),
        ("nodes", "/api/v1/nodes", "extender", True),
        ("others", "/apis/resource.k8s.io/v1/resourceclaims", "extender", True),
        ("others", "/api/v1/pods", "extender", False),
        ("others", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases", "extender", False),
    ],
)
def test_only_the_chosen_watches_lag(pauses, reads, path, component, late):
    effects = []
    lag = delays.LaggingWatches(reads, lambda: ["extender"], effects.append)

    for _ in range(2):
        asyncio.run(lag.hold(read(path, component)))

    assert (len(pauses), len(effects)) == ((2, 1) if late else (0, 0))


def test_a_watch_that_opens_after_the_lag_began_takes_it_over_from_kube_scheduler():
    traffic = Traffic(tokens={"a": "extender", "b": "kube-scheduler"}, watchers={("kube-scheduler", "pods")})
    lag = delays.LaggingWatches("pods", lambda: traffic.to_delay(watching="pods"), lambda effect: None)

    traffic.watchers.add(("extender", "pods"))

    assert lag.hits(read("/api/v1/pods"))
    assert not lag.hits(read("/api/v1/pods", "kube-scheduler"))


def test_only_the_first_list_and_the_first_watch_of_a_selection_are_slow(pauses):
    lists = delays.SlowLists("pods", lambda: ["extender"], lambda effect: None)

    def is_slow(path, watching=False, **query):
        before = len(pauses)
        asyncio.run(lists.hold(read(path), watching, query))
        return len(pauses) > before

    assert not is_slow("/api/v1/namespaces/team/pods/one")
    assert is_slow("/api/v1/pods")
    assert not is_slow("/api/v1/pods", limit="500")
    assert is_slow("/api/v1/pods", watching=True)
    assert is_slow("/api/v1/pods", fieldSelector="spec.nodeName=node-a")
    assert pauses == sorted(pauses, reverse=True)
