"""A case may go on with a pod that admission turned away, or that is gone."""

from unittest.mock import Mock

import pytest

from conformance.harness.expectations import Expectations
from conformance.harness.operations import Operations
from conformance.harness.recorder import Recorder
from conformance.harness.waiter import SettledError, Waiter
from conformance.harness.workloads import Workloads
from conformance.lab.lab import Lab
from conformance.lab.pods import Pod
from conformance.model import history as h
from conformance.model.deadlines import Deadlines
from conformance.model.errors import HarnessError

ACTS = ["delete", "force_delete", "evict", "finish", "fail", "crash", "crash_loop", "supply_config", "await_end"]


def staged(*events):
    """The real lab, over an API that only takes notes."""
    recorder, api, target = Recorder(), Mock(), Mock()
    for event in events:
        recorder.record(event)
    target.observer.first_sight = target.observer.last_sight = {}
    target.manifests.namespace.return_value, target.log_ends.return_value = [], ""
    target.manifests.namespace_name = str
    waiter, machines = Waiter(recorder, Mock(), Mock(), Deadlines()), Mock(nodes={})
    workloads = Workloads(api, target, machines, waiter)
    expect = Expectations(waiter, target, Mock(), workloads)
    ops = Operations(target, machines, workloads, expect, waiter)
    return Lab(ops, seed=1), Pod("pod", "id", ops), api


def denied():
    return staged(h.Denied("id", "pod", (), "exceeded quota", "team"))


def gone():
    return staged(h.PodCreated("id", "pod", (), "team"), h.PodSeen("id", gone=True))


@pytest.mark.parametrize("stage", [denied, gone])
@pytest.mark.parametrize("act", ACTS)
def test_there_is_nothing_to_end_and_a_namesake_is_left_alone(stage, act):
    _, pod, api = stage()
    getattr(pod, act)()
    assert api.mock_calls == []


@pytest.mark.parametrize("stage", [denied, gone])
def test_its_namespace_can_still_be_deleted(stage):
    _, pod, api = stage()
    pod.delete_namespace()
    api.delete.assert_called_once_with("/api/v1/namespaces/team")


def test_a_denied_pod_is_as_good_as_removed():
    lab, pod, api = denied()
    lab.await_removal(pod)
    assert (api.mock_calls, pod.devices, pod.node, pod.running) == ([], [], "", False)


@pytest.mark.parametrize(
    "name", ["running", "waiting", "placed", "undisturbed", "true_record", "eviction", "annotations"]
)
def test_an_expectation_that_needs_the_pod_is_unmet(name):
    lab, pod, _ = denied()
    with pytest.raises(SettledError):
        getattr(lab, f"expect_{name}")(pod, *([{"a": "b"}] if name == "annotations" else []))


def test_a_fault_that_needs_the_pod_names_the_denial():
    lab, pod, _ = denied()
    with pytest.raises(HarnessError, match="admission turned it away: exceeded quota"):
        lab.target.repeat_calls(pod)
