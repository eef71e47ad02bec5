"""The harness's own logic, with no cluster."""

import pytest

from conformance.faults import garbling
from conformance.harness.recorder import Recorder
from conformance.harness.trial import event_for
from conformance.harness.waiter import Waiter
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Deadlines
from conformance.model.errors import CannotExpressError
from conformance.proxy import statuses


def event_of(body):
    with pytest.raises(BaseException) as caught:
        body()
    return event_for(caught.value)


def test_an_assert_in_a_case_is_its_failure_with_message_and_line():
    def body():
        with Recorder().act(Act(Verb.RELABEL)):
            raise AssertionError("wrong card")

    event = event_of(body)
    assert isinstance(event, h.Asserted)
    assert event.message.startswith("wrong card\ntest_harness.py, line ")


def test_pytests_own_ways_to_end_a_test():
    assert event_of(lambda: pytest.fail("no")).message.startswith("no\ntest_harness.py")
    assert isinstance(event_of(lambda: pytest.skip("later")), h.Declined)


def test_an_assert_below_a_call_into_the_lab_is_our_trouble():
    def dialect():
        raise AssertionError

    waiter = Waiter(Recorder(), lambda: None, dialect, Deadlines())
    assert isinstance(event_of(lambda: waiter.sleep(1)), h.Trouble)
    assert isinstance(event_of(lambda: [][0]), h.Trouble)


@pytest.mark.parametrize("shown", [True, False])
def test_the_recorder_says_whether_a_fault_had_an_effect(shown):
    recorder = Recorder()
    with recorder.fault(h.Disruption.TARGET_DOWN, "killed"):
        recorder.record(h.Stopped("extender") if shown else h.Nudged())
    assert recorder.close()[-1].fired is shown


def test_nonsense_goes_where_the_target_keeps_state_and_the_nodes_name_stays_true():
    live = {"vendor/record": "0,1", "vendor/node": "node-a", "kubernetes.io/psp": "x", "conformance/nudged": "1"}
    garbled = garbling.garbled(live, ["vendor/node", "vendor/rare"], ["node-a"])
    assert garbled.keys() == {"vendor/record", "vendor/node", "vendor/rare"}
    assert garbled["vendor/node"] == "node-a" and garbled["vendor/record"] != "0,1"


def test_annotations_that_the_target_never_keeps_are_no_fault():
    with pytest.raises(CannotExpressError):
        garbling.garbled(
            {"kubernetes.io/psp": "x", "scheduling.k8s.io/group-name": "g"}, ["NEURON_DEV_USAGE_MAP"], ["node-a"]
        )


@pytest.mark.parametrize(
    ("query", "expires"),
    [
        ({}, False),
        ({"resourceVersion": "0"}, False),
        ({"resourceVersion": "7"}, True),
        ({"resourceVersion": "7", "sendInitialEvents": "True"}, False),
    ],
)
def test_only_a_watch_that_resumes_can_expire(query, expires):
    assert statuses.can_expire(query) is expires
