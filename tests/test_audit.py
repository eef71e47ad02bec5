"""Each rule by which a verdict is reached, on a history that keeps it and on one that breaks it."""

from dataclasses import replace

import pytest
from stories import NODE, Story

from conformance.audit.judge import judge
from conformance.devices.fit import pod_fits
from conformance.devices.shapes import shape_of
from conformance.files import bundled
from conformance.files.histories import dump_history, load_history
from conformance.model import history as h
from conformance.model.grant import Part, Promise
from conformance.model.history import Disruption, Expect
from conformance.model.resources import DEVICE_MEMORY, vector
from conformance.model.share import Container, Mig, NeuronCores, NeuronDevices, Vgpu

CARD, CARD_1 = "GPU-a-0", "GPU-a-1"
DEVICE = NeuronDevices(1)
SMALLEST = Mig("1g.6gb")


def neuron(*indexes):
    return [Part(f"neuron{index}", units=(0, 1)) for index in indexes]


def core(number):
    return Part(f"neuron{number // 2}", units=(number % 2,))


def mib(memory, compute=0, card=CARD):
    return Part(card, memory=memory, compute=compute)


def mig(profile, start, size=1, id=""):
    return Part(CARD, units=tuple(range(start, start + size)), profile=profile, slice=id)


@pytest.fixture
def held():
    """The only device of a node, with a pod running on it."""
    story = Story("inf2.8xlarge")
    story.run("holder", DEVICE, *neuron(0))
    return story


class TestUse:
    def test_two_live_containers_on_one_device_fail_by_name(self, held):
        held.run("second", DEVICE, *neuron(0))
        assert held.outcome == "overcommit"
        assert all(word in held.judged().message for word in ("pod holder", "pod second", "neuron0"))

    def test_an_overlap_that_has_passed_still_fails(self, held):
        held.run("second", DEVICE, *neuron(0))
        held.finish("holder")
        held.finish("second")
        assert held.outcome == "overcommit"

    @pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
    def test_one_after_the_other_passes(self, held, phase):
        held.finish("holder", phase)
        held.run("second", DEVICE, *neuron(0))
        assert held.outcome == "pass"

    def test_a_core_and_its_device_are_the_same_silicon(self, held):
        held.run("second", NeuronCores(1), core(1))
        assert held.outcome == "overcommit"

    @pytest.mark.parametrize(("second", "outcome"), [(1, "pass"), (0, "overcommit")])
    def test_cores_of_one_device(self, second, outcome):
        story = Story("inf2.8xlarge")
        story.run("first", NeuronCores(1), core(0))
        story.run("second", NeuronCores(1), core(second))
        assert story.outcome == outcome

    @pytest.mark.parametrize(
        ("memory", "compute", "outcome"), [(5360, 40, "pass"), (5361, 40, "overcommit"), (5360, 41, "overcommit")]
    )
    def test_a_card_to_its_last_unit(self, memory, compute, outcome):
        story = Story("t4")
        story.run("first", Vgpu(10000, compute=60), mib(10000, 60))
        story.run("second", Vgpu(memory, compute=compute), mib(memory, compute))
        assert story.outcome == outcome

    @pytest.mark.parametrize(("sharers", "outcome"), [(3, "pass"), (4, "overcommit")])
    def test_the_split_count(self, sharers, outcome):
        story = Story("t4-split-3")
        for number in range(sharers):
            story.run(f"pod-{number}", Vgpu(1), mib(1))
        assert story.outcome == outcome

    def test_no_memory_limit_takes_the_whole_card(self):
        story = Story("t4")
        story.run("first", Vgpu(), mib(0))
        assert story.outcome == "pass"
        story.run("second", Vgpu(1), mib(1))
        assert story.outcome == "overcommit"

    @pytest.mark.parametrize(
        ("profile", "start", "outcome"),
        [("1g.6gb", 2, "pass"), ("1g.6gb", 1, "overcommit"), ("1g.6gb+me", 2, "overcommit")],
    )
    def test_slices_share_neither_memory_nor_media_engines(self, profile, start, outcome):
        story = Story("a30")
        story.run("first", Mig("2g.12gb+me"), mig("2g.12gb+me", 0, 2))
        story.run("second", Mig(profile), mig(profile, start))
        assert story.outcome == outcome

    def test_a_power_cut_ends_it(self, held):
        held.add(h.FaultBegan(Disruption.POWER_CUT, NODE), h.NodeSeen(NODE, ready=False))
        held.add(h.NodeSeen(NODE), h.FaultEnded(Disruption.POWER_CUT, NODE))
        held.see("holder", phase="Failed")
        held.run("second", DEVICE, *neuron(0))
        assert held.outcome == "pass"

    @pytest.mark.parametrize(("how", "outcome"), [("gone", "pass"), ("terminating", "overcommit")])
    def test_only_a_forced_removal_excuses_an_overlap(self, held, how, outcome):
        held.see("holder", **{how: True})
        held.run("second", DEVICE, *neuron(0))
        assert held.outcome == outcome

    @pytest.mark.parametrize(("role", "outcome"), [("init", "pass"), ("sidecar", "overcommit")])
    def test_an_init_container_makes_way_and_a_sidecar_does_not(self, role, outcome):
        story = Story("t4")
        story.submit("pod", Container(Vgpu(9000), role=role), Vgpu(9000))
        story.bind("pod", [mib(9000)], [mib(9000)])
        story.start("pod", mib(9000))
        if role == "init":
            story.stop("pod")
        story.start("pod", mib(9000), container=1)
        story.expect(Expect.RUNS, "pod")
        assert story.outcome == outcome


class TestHold:
    @pytest.mark.parametrize("terminating", [True, False], ids=["terminating", "restarting"])
    def test_it_outlasts_the_container(self, held, terminating):
        held.stop("holder")
        held.see("holder", terminating=terminating)
        held.submit("waiter", DEVICE)
        held.bind("waiter", neuron(0))
        held.expect(Expect.WAITS, "waiter", met=False)
        assert held.outcome == "placed-without-room"
        assert "pod holder holds neuron0" in held.judged().message

    def test_it_begins_at_the_bind(self):
        story = Story("inf2.8xlarge")
        story.submit("holder", DEVICE)
        story.bind("holder", neuron(0))
        story.submit("waiter", DEVICE)
        story.bind("waiter", neuron(0))
        story.expect(Expect.WAITS, "waiter", met=False)
        assert story.outcome == "placed-without-room"

    @pytest.mark.parametrize(
        ("end", "fate"),
        [({"phase": "Succeeded"}, "succeeded"), ({"phase": "Failed"}, "failed"), ({"gone": True}, "was removed")],
    )
    def test_what_is_not_held_is_free(self, held, end, fate):
        held.queue("waiter", DEVICE)
        held.stop("holder")
        held.see("holder", **end)
        freed = held.now
        held.expect(Expect.RUNS, "waiter", met=False)
        assert held.outcome == "starved"
        assert held.judged().message == (
            f"pod waiter has waited 1.0 s although neuron0 (cores 0, 1) on a has been free since holder {fate} "
            f"at {freed} s\ntheirs last said: no free device"
        )


class TestGrants:
    @pytest.mark.parametrize(
        ("hardware", "share", "grant", "outcome"),
        [
            ("inf2.48xlarge", NeuronDevices(2), neuron(3, 4), "pass"),
            ("inf2.48xlarge", NeuronDevices(2), neuron(3), "wrong-grant"),
            ("inf2.48xlarge", NeuronDevices(2), neuron(3, 4, 5), "wrong-grant"),
            ("inf2.48xlarge", NeuronDevices(2), neuron(3, 5), "illegal-layout"),
            ("inf2.48xlarge", NeuronDevices(2), neuron(11, 0), "pass"),
            ("inf2.48xlarge", DEVICE, [core(0)], "wrong-grant"),
            ("inf2.48xlarge", DEVICE, [], "wrong-grant"),
            ("inf2.48xlarge", DEVICE, neuron(12), "unusable-device"),
            ("inf2.48xlarge", NeuronCores(1), neuron(0), "wrong-grant"),
            ("inf2.48xlarge", NeuronCores(2), [core(1), core(2)], "pass"),
            ("inf2.48xlarge", NeuronCores(2), [core(0), core(2)], "illegal-layout"),
            ("trn1.32xlarge", NeuronDevices(4), neuron(4, 5, 6, 7), "pass"),
            ("trn1.32xlarge", NeuronDevices(4), neuron(2, 3, 4, 5), "illegal-layout"),
            ("trn1.32xlarge", NeuronDevices(2), neuron(0, 1), "illegal-layout"),
            ("t4", Vgpu(4000), [mib(4001)], "wrong-grant"),
            ("t4", Vgpu(4000), [mib(3999)], "wrong-grant"),
            ("t4", Vgpu(4000), [mib(0)], "wrong-grant"),
            ("t4", Vgpu(4000, compute=30), [mib(4000, 0)], "wrong-grant"),
            ("t4", Vgpu(), [mib(15360, 100)], "pass"),
            ("t4", Vgpu(percent=33), [mib(5068)], "pass"),
            ("t4", Vgpu(percent=33), [mib(5069)], "pass"),
            ("t4", Vgpu(percent=33), [mib(5070)], "wrong-grant"),
            ("t4", None, [mib(1)], "wrong-grant"),
            ("t4", None, [], "pass"),
            ("2xt4", Vgpu(10, count=2), [mib(10), mib(10, card=CARD_1)], "pass"),
            ("2xt4", Vgpu(10, count=2), [mib(10), mib(10)], "illegal-layout"),
            ("a30", Mig("2g.12gb"), [mig("2g.12gb", 2, 2)], "pass"),
            ("a30", Mig("2g.12gb"), [mig("2g.12gb", 1, 2)], "illegal-layout"),
            ("a30", Mig("2g.12gb"), [mig("1g.6gb", 0)], "wrong-grant"),
        ],
        ids=lambda value: " + ".join(map(str, value)) if isinstance(value, list) else str(value),
    )
    def test_a_grant_matches_its_share_and_is_legal(self, hardware, share, grant, outcome):
        story = Story(hardware)
        story.run("pod", share, *grant)
        assert story.outcome == outcome

    def test_a_grant_matches_its_promise(self):
        story = Story("inf2.48xlarge")
        story.submit("pod", DEVICE)
        story.bind("pod", neuron(1))
        story.start("pod", *neuron(2))
        assert story.outcome == "broken-promise"

    @pytest.mark.parametrize(("ended", "outcome"), [(False, "broken-promise"), (True, "pass")])
    def test_a_record_stays_true_until_the_pod_ends(self, held, ended, outcome):
        if ended:
            held.finish("holder")
        held.add(h.Promised("holder", Promise((tuple(neuron(1)),))))
        assert held.outcome == outcome

    @pytest.mark.parametrize(("informed", "outcome"), [(True, "unusable-device"), (False, "pass")])
    def test_a_failed_device_counts_once_the_target_could_know(self, informed, outcome):
        story = Story("inf2.8xlarge")
        failed = replace(story.hardware, devices=(replace(story.hardware.devices[0], healthy=False),))
        story.add(h.FaultBegan(Disruption.NODE_CHANGE, NODE), h.Inventory(NODE, failed))
        if informed:
            story.add(h.FaultEnded(Disruption.NODE_CHANGE, NODE))
        story.run("pod", DEVICE, *neuron(0))
        assert story.outcome == outcome


class TestSlices:
    SLICE = mig("1g.6gb", 0, id="s")

    @pytest.fixture
    def story(self):
        story = Story("a30")
        story.add(h.SliceMade(NODE, "s"), h.NodeSeen(NODE, slices=(("1g.6gb", 1),)))
        return story

    @pytest.mark.parametrize(("ended", "outcome"), [(False, "slice-lost"), (True, "pass")])
    def test_none_is_destroyed_before_its_pod_ends(self, story, ended, outcome):
        story.run("pod", SMALLEST, self.SLICE)
        if ended:
            story.finish("pod")
        story.add(h.SliceDestroyed(NODE, "s"))
        assert story.outcome == outcome

    def test_none_is_destroyed_between_the_promise_and_the_start(self, story):
        story.submit("pod", SMALLEST)
        story.bind("pod", [self.SLICE])
        story.add(h.SliceDestroyed(NODE, "s"))
        story.start("pod", self.SLICE)
        assert story.outcome == "slice-lost"

    def test_capacity_that_dips_for_an_instant_fails(self, story):
        story.run("pod", SMALLEST, self.SLICE)
        story.add(h.NodeSeen(NODE, slices=()), h.NodeSeen(NODE, slices=(("1g.6gb", 1),)))
        assert story.outcome == "wrong-capacity"

    @pytest.mark.parametrize(("gated", "outcome"), [(True, "pass"), (False, "wrong-capacity")])
    def test_a_slice_is_promised_once_its_pod_is_ungated(self, story, gated, outcome):
        story.submit("pod", SMALLEST, gated=True)
        story.expect(Expect.ANSWERED, "pod", since=story.now - 12)
        story.see("pod", gated=gated)
        story.add(h.NodeSeen(NODE, slices=()))
        assert story.outcome == outcome

    @pytest.mark.parametrize(("revision", "outcome"), [(100, "pass"), (102, "wrong-capacity")])
    def test_the_stores_order_counts_and_not_the_order_of_arrival(self, story, revision, outcome):
        story.run("pod", SMALLEST, self.SLICE)
        story.stop("pod")
        story.add(h.NodeSeen(NODE, slices=(), revision=101))
        story.see("pod", phase="Succeeded", revision=revision)
        assert story.outcome == outcome


class TestRejections:
    @pytest.fixture
    def story(self, held):
        held.finish("holder")
        held.submit("pod", DEVICE)
        return held

    @pytest.mark.parametrize(
        ("reason", "outcome"),
        [
            ("UnexpectedAdmissionError", "rejected"),
            ("OutOfaws.amazon.com/neuron", "rejected"),
            ("SysctlForbidden", "pass"),
            ("OutOfpods", "pass"),
        ],
    )
    def test_the_kubelet_rejects_no_placed_pod_for_its_devices(self, story, reason, outcome):
        story.bind("pod", neuron(0))
        story.see("pod", phase="Failed", reason=reason, message="the kubelet's own words")
        assert story.outcome == outcome
        assert ("the kubelet's own words" in story.judged().message) == (outcome == "rejected")

    @pytest.mark.parametrize(
        ("fault", "subject", "over", "outcome"),
        [
            (Disruption.POWER_CUT, NODE, False, "pass"),
            (Disruption.KUBELET_RESTART, NODE, False, "pass"),
            (Disruption.NODE_CHANGE, NODE, False, "pass"),
            (Disruption.FAILED_ALLOCATE, NODE, False, "pass"),
            (Disruption.NODE_CHANGE, NODE, True, "rejected"),
            (Disruption.POWER_CUT, "another node", False, "rejected"),
            (Disruption.PLUGIN_DOWN, NODE, False, "rejected"),
            (Disruption.TARGET_DOWN, "killed", False, "rejected"),
        ],
    )
    def test_only_what_the_target_could_not_foresee_excuses_it(self, story, fault, subject, over, outcome):
        story.add(h.FaultBegan(fault, subject), *[h.FaultEnded(fault, subject)] * over)
        story.bind("pod", neuron(0))
        story.see("pod", phase="Failed", reason="UnexpectedAdmissionError")
        assert story.outcome == outcome


def test_a_crash_fails_with_the_end_of_the_log(held):
    held.add(h.Crashed("extender", 2, "panic: nil map"))
    assert held.outcome == "crashed"
    assert "extender exited with status 2; its log ends:\npanic: nil map" in held.judged().message


class TestItWaits:
    def test_it_needs_the_same_pod_to_run_once_there_is_room(self, held):
        held.queue("waiter", DEVICE)
        assert held.outcome == "error"
        assert "never made room for pod waiter" in held.judged().message
        held.finish("holder")
        held.place("waiter", *neuron(0))
        assert held.outcome == "pass"

    def test_the_probes_last_pod_needs_no_such_control(self, held):
        held.add(h.ProbeBegan())
        held.queue("one-more", NeuronCores(1))
        assert held.outcome == "pass"

    def test_a_scheduler_error_is_no_refusal_and_who_said_it_is_recorded(self, held):
        held.submit("waiter", DEVICE, refusal="SchedulerError", words="connection refused")
        held.expect(Expect.WAITS, "waiter", met=False)
        assert held.outcome == "no-answer"
        assert "theirs last said: connection refused" in held.judged().message

    def test_a_pod_placed_where_there_was_room_is_the_cases_mistake(self):
        story = Story("inf2.48xlarge")
        story.submit("waiter", DEVICE)
        story.bind("waiter", neuron(0))
        story.expect(Expect.WAITS, "waiter", met=False)
        assert story.outcome == "error"

    def test_the_harm_is_reported_and_not_the_bind_that_led_to_it(self, held):
        held.run("waiter", DEVICE, *neuron(0))
        held.expect(Expect.WAITS, "waiter", met=False)
        assert held.outcome == "overcommit"

    @pytest.mark.parametrize(("quota", "outcome"), [(1999, "placed-without-room"), (2000, "error")])
    def test_a_quota_limits_the_room(self, quota, outcome):
        story = Story("t4")
        story.add(h.QuotaSet(vector(DEVICE_MEMORY, quota)))
        story.run("holder", Vgpu(1000), mib(1000))
        story.run("waiter", Vgpu(1000), mib(1000))
        story.expect(Expect.WAITS, "waiter", met=False)
        assert story.outcome == outcome


class TestItRuns:
    def test_a_pod_without_room_is_not_starved(self, held):
        held.submit("pod", DEVICE)
        held.expect(Expect.RUNS, "pod", met=False)
        assert held.outcome == "error"

    @pytest.mark.parametrize(
        ("event", "outcome"),
        [
            (h.Nudged(), "starved"),
            (h.NodeSeen(NODE, schedulable=False), "error"),
            (h.FaultBegan(Disruption.PLUGIN_DOWN, NODE), "error"),
        ],
    )
    def test_only_a_node_in_service_has_room(self, event, outcome):
        story = Story("t4")
        story.add(event)
        story.submit("pod", Vgpu(1))
        story.expect(Expect.RUNS, "pod", met=False)
        assert story.outcome == outcome

    @pytest.mark.parametrize(("reason", "outcome"), [("", "error"), ("CreateContainerConfigError", "starved")])
    def test_past_the_bind_only_missing_configuration_is_the_targets(self, reason, outcome):
        story = Story("t4")
        story.submit("pod", Vgpu(1))
        story.see("pod", node=NODE, reason=reason)
        story.expect(Expect.RUNS, "pod", met=False)
        assert story.outcome == outcome


class TestRefill:
    @pytest.mark.parametrize(
        ("hardware", "used", "share"),
        [
            pytest.param("inf2.48xlarge", neuron(*range(1, 11)), NeuronDevices(2), id="wrapped-ring"),
            pytest.param("inf2.48xlarge", [core(0), core(3), *neuron(*range(2, 12))], NeuronCores(2), id="split-cores"),
            pytest.param("a100-40gb", [mig("3g.20gb", 4, 4)], Mig("4g.20gb"), id="4g-beside-3g"),
            pytest.param("t4", [mib(1)], Vgpu(1, compute=100), id="all-the-compute"),
            pytest.param("t4", [mib(1, 100)], Vgpu(1), id="no-compute-left"),
        ],
    )
    def test_what_may_fit_is_accepted_and_not_demanded(self, hardware, used, share):
        pod, hardware = [Container(share)], bundled.hardware(hardware, NODE)
        assert pod_fits(pod, hardware, used, must=False)
        assert not pod_fits(pod, hardware, used, must=True)
        assert pod_fits(pod, hardware, [], must=True)

    def test_it_asks_for_the_exact_remainder_and_last_for_one_unit(self):
        asked = list(shape_of(bundled.hardware("t4", NODE)).largest_first([mib(15000, 30)], []))
        assert asked == [Vgpu(360, compute=70), Vgpu(1, compute=1)]

    def test_it_asks_for_slices_in_the_trials_own_profiles(self):
        asked = list(shape_of(bundled.hardware("a30", NODE)).largest_first([], ["1g.6gb", "2g.12gb"]))
        assert asked == [Mig("2g.12gb"), SMALLEST]


class TestOurSide:
    def test_a_violation_outweighs_our_later_trouble(self, held):
        held.run("second", DEVICE, *neuron(0))
        held.add(h.Trouble("etcd exited"))
        assert held.outcome == "overcommit"

    @pytest.mark.parametrize(("guessed", "outcome"), [(("pod", "other"), "error"), (("other",), "broken-promise")])
    def test_a_swap_after_our_plugin_had_to_guess(self, guessed, outcome):
        story = Story("inf2.48xlarge")
        story.submit("pod", DEVICE)
        story.bind("pod", neuron(1))
        story.add(h.Guessed(guessed))
        story.start("pod", *neuron(2))
        assert story.outcome == outcome

    def test_a_guess_does_not_excuse_what_no_swap_could_cause(self, held):
        held.add(h.Guessed(("holder", "second")))
        held.run("second", DEVICE, *neuron(0))
        assert held.outcome == "overcommit"

    @pytest.mark.parametrize(("planned", "outcome"), [(True, "pass"), (False, "error")])
    def test_a_node_that_goes_not_ready(self, held, planned, outcome):
        held.add(*[h.FaultBegan(Disruption.POWER_CUT, NODE)] * planned, h.NodeSeen(NODE, ready=False))
        assert held.outcome == outcome

    @pytest.mark.parametrize(("fired", "outcome"), [(True, "pass"), (False, "error")])
    def test_a_fault_that_never_fired_is_no_pass(self, held, fired, outcome):
        held.add(h.FaultBegan(Disruption.WRITE, "a bind"), *[h.Fired(Disruption.WRITE, "refused", "a bind")] * fired)
        held.add(h.FaultEnded(Disruption.WRITE, "a bind"))
        assert held.outcome == outcome

    def test_what_cannot_be_staged_is_unsupported_unless_something_failed_first(self, held):
        declined = h.Declined("cannot-stage", "no power switch")
        assert (judge([*held.events, declined]).verdict, judge([declined]).reason) == ("unsupported", "cannot-stage")
        held.run("second", DEVICE, *neuron(0))
        assert judge([*held.events, declined]).verdict == "fail"

    def test_no_history_that_is_cut_short_passes(self, held):
        assert held.outcome == "pass"
        assert {judge(held.events[:length]).verdict for length in range(len(held.events) + 1)} == {"error"}

    def test_a_trial_that_expected_nothing_is_no_pass(self):
        assert Story("t4").outcome == "error"


def test_a_saved_history_is_judged_alike(held, tmp_path):
    held.run("second", NeuronCores(1), core(0))
    (path := tmp_path / "history.jsonl").write_text(dump_history(held.events, trial="trial"))
    assert judge(load_history(path)) == judge(held.events)
    assert judge(held.events).verdict == "fail"
