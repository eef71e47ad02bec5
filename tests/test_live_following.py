"""What a live lab records of the user's own steps. The watches are played by hand, and the audit is the real one."""

from copy import deepcopy
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from stories import Trial
from test_live_guests import GPU, MEMORY, target

from conformance.audit.judge import judge
from conformance.harness.observer import Observer
from conformance.harness.recorder import Recorder
from conformance.model import history as h
from conformance.model.grant import Part
from conformance.proxy.traffic import Traffic
from conformance.proxy.writes import Write
from conformance.running.live import following

CARD, OTHER = "GPU-a-0", "GPU-a-1"
QUOTAS, LIMIT = "/api/v1/resourcequotas", f"limits.{MEMORY}"
TAINT = {"key": "example.com/repair", "effect": "NoSchedule"}


class Watch:
    def __init__(self):
        self.objects, self.listener = {}, lambda obj, gone: None

    def listen(self, listener):
        self.listener = listener

    def all(self):
        return list(self.objects.values())

    def catch_up(self, seconds):
        """It is never behind."""

    def show(self, obj, gone=False):
        obj = deepcopy(obj)
        obj["metadata"] |= {"uid": (uid := obj["metadata"]["name"]), "resourceVersion": "1"}
        self.listener(obj, gone)
        self.objects[uid] = obj
        if gone:
            del self.objects[uid]


class Hands:
    """A lab with one node of two cards, a clock that moves only when told, and a target that does as it is told."""

    def __init__(self, name, monkeypatch):
        self.spec, self.recorder, self.clock, self.watches = target(name), Recorder(), 0.0, {}
        self.recorder.now = self._tick
        story = Trial("2xl40s", by_hand=True, features=tuple(self.spec.features("vgpu")))
        period = self.spec.file.period
        for event in story.events:
            if isinstance(event, h.TrialBegan):
                event = replace(event, deadlines=event.deadlines.stretched(scale=1, period=period))
            self.recorder.record(event)
        dialect = self.spec.dialect("vgpu")(Mock(settings=self.spec.settings))
        self.observer = Observer(self.recorder, "trial-1", lambda: dialect, 1)
        silicon = self.observer.silicon["a"] = SimpleNamespace(hardware=story.hardware, offered=story.hardware)
        installed = Mock(spec=None, observer=self.observer, dialect=dialect, batch=self.spec.batch_dialect(dialect))
        installed.spec = self.spec
        machines = Mock(nodes={"a": Mock(silicon=silicon)}, hardware=story.hardware)
        self.pods, self.nodes, self.traffic = Watch(), Watch(), Traffic()
        monkeypatch.setattr(following, "Mirror", lambda _, path: self.watches.setdefault(path, Watch()))
        harness = Mock(target=installed, machines=machines, waiter=Mock(recorder=self.recorder))
        worker_cluster = Mock(pods=self.pods, nodes=self.nodes, proxy=Mock(traffic=self.traffic))
        self.following = following.Following(harness, worker_cluster)
        self.following.begin()

    def _tick(self):
        self.clock += 0.001
        return self.clock

    def submit(self, name, memory=2000, *, notes=(), labels=(), namespace="default", requests=(), **spec):
        resources = {"limits": {GPU: "1", MEMORY: str(memory)}, "requests": dict(requests)}
        metadata = {"name": name, "namespace": namespace, "annotations": dict(notes), "labels": dict(labels)}
        spec |= {
            "schedulerName": "theirs",
            "restartPolicy": "Never",
            "containers": [{"name": "c", "resources": resources}],
        }
        self.pods.show({"metadata": metadata, "spec": spec, "status": {"phase": "Pending"}})

    def change(self, name, part, **fields):
        pod = self.pods.objects[name]
        self.pods.show({**pod, part: pod[part] | fields})

    def place(self, name, card=CARD):
        self.change(name, "spec", nodeName="a")
        memory = int(self.pods.objects[name]["spec"]["containers"][0]["resources"]["limits"][MEMORY])
        self.recorder.record(h.ContainerStarted(name, name, "c", "a", (Part(card, memory=memory),)))
        self.change(name, "status", phase="Running")

    def run(self, name, memory=2000, card=CARD, **more):
        self.submit(name, memory, **more)
        self.place(name, card)

    def delete(self, name, *, by_target=False):
        if by_target:
            self.observer.evicting(Write("extender", "DELETE", "pods", name, b"", "default"))
        self.change(name, "metadata", deletionTimestamp="now")

    def quota(self, name, memory, *, key=LIMIT, gone=False, wait=1, **spec):
        metadata = {"name": name, "namespace": "default"}
        self.watches[QUOTAS].show({"metadata": metadata, "spec": {"hard": {key: str(memory)}, **spec}}, gone)
        self.clock += wait

    def queues(self, wait=1, **texts):
        watch = self.watches["/api/v1/namespaces/kube-system/configmaps"]
        watch.show({"metadata": {"name": "reference-queues"}, "data": texts})
        self.clock += wait

    def node(self, *, written=None, wait=1, **spec):
        if written:
            assert not self.traffic.faults[0].claims(Write("extender", "PATCH", "nodes", "a", written))
        status = {"conditions": [{"type": "Ready", "status": "True"}]}
        self.nodes.show({"metadata": {"name": "a"}, "spec": spec, "status": status})
        self.clock += wait

    @property
    def broken(self):
        self.following.catch_up()
        return [violation.rule for violation in judge(self.recorder.so_far()).violations]

    @property
    def said(self):
        return "\n".join(following.unjudged(self.recorder.so_far()))


@pytest.fixture
def lab(monkeypatch):
    return Hands("reference", monkeypatch)


@pytest.fixture
def hami(monkeypatch):
    return Hands("hami", monkeypatch)


def batch(**terms):
    return {f"batch.conformance/{key}": text for key, text in {"protected": "false", **terms}.items()}


def limit(memory, parent=""):
    return f'{{"guarantee": 0, "limit": {memory}, "parent": "{parent}"}}'


@pytest.mark.parametrize(
    ("key", "text", "wrong"),
    [
        ("nouse-gpuuuid", f"{OTHER},{CARD}", True),
        ("nouse-gpuuuid", OTHER, False),
        ("use-gpuuuid", OTHER, True),
        ("use-gpuuuid", f"{OTHER}, {CARD}", False),
        ("nouse-gputype", "a100,l40", True),
        ("nouse-gputype", "T4,", False),
        ("use-gputype", "T4", True),
        ("use-gputype", "NVIDIA-NVIDIA L40S", False),
        ("use-gputype", "nvidia", False),
        ("numa-bind", "true", False),
    ],
)
def test_a_card_must_be_one_that_the_pod_selects(hami, key, text, wrong):
    hami.run("pod", notes={f"nvidia.com/{key}": text})
    assert hami.broken == ["selection-met"] * wrong


@pytest.mark.parametrize(("text", "wrong"), [("L40S", True), ("l40", False)])
def test_a_part_of_a_models_name_bars_it_only_where_the_target_matches_so(lab, text, wrong):
    lab.run("pod", notes={"reference.conformance/barred-models": text})
    assert (lab.broken, "whether its annotation" in lab.said) == (["selection-met"] * wrong, not wrong)


def test_a_selection_that_was_edited_before_the_bind_is_not_judged(hami):
    hami.submit("pod", notes={"nvidia.com/nouse-gpuuuid": CARD})
    hami.change("pod", "metadata", annotations={})
    hami.place("pod")
    assert (hami.broken, "were edited" in hami.said) == ([], True)


@pytest.mark.parametrize(
    ("steps", "wrong", "said"),
    [
        ([("q", "2k", {})], False, ""),
        ([("q", 1999, {})], True, ""),
        ([("q", 0, {})], True, ""),
        ([("q", 1000, {}), ("loose", 9000, {})], True, ""),
        ([("q", 9000, {}), ("q", 1000, {})], True, ""),
        ([("q", 1000, {}), ("q", 9000, {"wait": 0})], False, ""),
        ([("q", 1000, {}), ("q", 1000, {"gone": True, "wait": 0})], False, ""),
        ([("q", 1000, {"wait": 0})], False, "less than 1 s after"),
        ([("q", 1000, {"scopes": ["Terminating"]})], False, "it has a scope"),
        ([("q", 0, {"key": "limits.nvidia.com/gpucores"})], False, "the limit on limits.nvidia.com/gpucores"),
    ],
)
def test_a_quota_binds_as_it_is_made_edited_and_deleted(hami, steps, wrong, said):
    for name, memory, more in steps:
        hami.quota(name, memory, **more)
    hami.run("pod")
    assert (hami.broken, said in hami.said, bool(hami.said)) == (["within-quota"] * wrong, True, bool(said))


def test_a_quota_binds_neither_an_earlier_pod_nor_another_namespace(hami):
    hami.submit("early")
    hami.quota("q", 1000)
    hami.place("early")
    hami.run("other", namespace="trial-1-default")
    assert hami.broken == []


@pytest.mark.parametrize(
    ("queues", "wrong"),
    [
        ({"a": limit(4000)}, False),
        ({"a": limit(3999)}, True),
        ({"a": limit("null", "top"), "top": limit(3000)}, True),
        ({"a": limit(4000, "a")}, False),
    ],
)
def test_a_queues_limit_binds(lab, queues, wrong):
    lab.queues(**queues)
    for name in ("first", "second"):
        lab.run(name, labels=batch(queue="a"))
    assert (lab.broken, lab.said) == (["queue-within-limit"] * wrong, "")


@pytest.mark.parametrize(("text", "said"), [(limit(1000), "after queue a was changed"), ("[", "is no JSON object")])
def test_a_limit_that_is_too_new_or_unreadable_is_named(lab, text, said):
    lab.queues(a=limit(9000))
    lab.queues(a=text, wait=0)
    lab.run("pod", labels=batch(queue="a"))
    assert (lab.broken, said in lab.said) == ([], True)


@pytest.mark.parametrize(("placed", "wait", "wrong"), [(1, 60, True), (1, 1, False), (2, 60, False), (0, 60, False)])
def test_a_gang_may_not_stay_placed_in_part(lab, placed, wait, wrong):
    for name, card in [("first", CARD), ("second", OTHER)][: max(placed, 1)]:
        lab.submit(name, labels=batch(gang="g", minimum="2"))
        if placed:
            lab.place(name, card)
    lab.clock += wait
    assert lab.broken == ["gang-all-or-nothing"] * wrong


@pytest.mark.parametrize(
    ("memory", "more", "by_target", "broken", "said"),
    [
        (40000, {"priority": 1000}, True, [], ""),
        (40000, {}, True, ["victim-is-lower"], ""),
        (40000, {}, False, [], ""),
        (1000, {"priority": 1000}, True, ["eviction-only-in-need"], ""),
        (1000, {"priority": 1000, "requests": {"cpu": "4"}}, True, [], "pod new requests cpu"),
        (90000, {"priority": 1000}, True, ["eviction-not-in-vain"], ""),
    ],
)
def test_an_eviction_is_judged_if_it_is_the_targets(lab, memory, more, by_target, broken, said):
    for name, card in (("old", CARD), ("beside", OTHER)):
        lab.run(name, 40000, card, labels=batch())
    lab.clock += 60
    lab.submit("new", memory, labels=batch(), **more)
    lab.delete("old", by_target=by_target)
    assert (lab.broken, said in lab.said, bool(lab.said)) == (broken, True, bool(said))


@pytest.mark.parametrize(("by_target", "priority", "wrong"), [(True, 0, True), (False, 0, False), (True, 9, False)])
def test_a_target_that_does_not_preempt_deletes_no_pod(hami, by_target, priority, wrong):
    hami.run("old")
    hami.submit("new", priority=priority)
    hami.delete("old", by_target=by_target)
    assert hami.broken == ["pods-kept"] * wrong


def test_a_target_may_delete_a_pod_of_its_own(hami):
    hami.traffic.faults[0].claims(Write("extender", "POST", "pods", "", b'{"name": "helper"}', "default"))
    hami.run("helper")
    hami.delete("helper", by_target=True)
    assert (hami.broken, hami.said) == ([], "")


@pytest.mark.parametrize(
    "shut", [{"unschedulable": True}, {"taints": [TAINT]}, {"unschedulable": True, "taints": [TAINT]}]
)
@pytest.mark.parametrize("how", ["ignored", "tolerated", "too new", "lifted"])
def test_a_node_that_the_user_shut_takes_no_pod(lab, shut, how):
    lab.node(**shut, wait=0 if how == "too new" else 1)
    lab.submit("pod", tolerations=[{"operator": "Exists"} if how == "tolerated" else {"key": "other"}])
    if how == "lifted":
        lab.node()
    lab.place("pod")
    assert (lab.broken, bool(lab.said)) == (["cordon-honoured"] * (how == "ignored"), how == "too new")


@pytest.mark.parametrize(
    ("written", "shut", "wrong"),
    [
        (b'{"spec": {"unschedulable": true}}', {"unschedulable": True}, True),
        (b'{"spec": {"taints": [{"key": "example.com/repair"}]}}', {"taints": [TAINT]}, True),
        (b'{"metadata": {"annotations": {"lock": "mine"}}}', {"unschedulable": True}, False),
    ],
)
def test_the_target_shuts_no_node(lab, written, shut, wrong):
    lab.node(written=written, **shut)
    assert lab.broken == ["nodes-kept"] * wrong


@pytest.mark.parametrize(("node", "wrong"), [("a", False), ("b", True)])
def test_a_pod_goes_to_the_node_that_it_names(lab, node, wrong):
    lab.run("pod", nodeSelector={"kubernetes.io/hostname": node})
    assert lab.broken == ["node-selector-honoured"] * wrong


def test_a_pod_that_the_user_bound_is_not_the_targets_fault(lab):
    lab.submit("pod", nodeName="a")
    lab.change("pod", "status", phase="Failed", reason="UnexpectedAdmissionError")
    assert (lab.broken, "made with a nodeName" in lab.said) == ([], True)


def test_a_pod_that_is_not_followed_is_named(lab):
    lab.submit("pod", resourceClaims=[{"name": "gpu"}])
    assert lab.said == "not judged: pod pod: it has a DRA claim"


def test_a_lab_that_was_stored_before_authors_were_recorded_blames_nobody():
    story = Trial("t4", by_hand=True)
    story.submit("pod", None)
    story.see("pod", gone=True)
    story.add(h.NodeSeen("a", schedulable=False, cordoned=True))
    assert story.judged().violations == ()
