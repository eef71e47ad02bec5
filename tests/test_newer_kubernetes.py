"""What differs between versions: feature gates, the kubelet's settings, and the ResourceSlices that are valid."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.backends import binaries, gates
from conformance.backends.local.heartbeats import Heartbeats
from conformance.backends.local.machine import kubelet_settings
from conformance.dialects.dra import Dra
from conformance.dialects.dra.devices import offers
from conformance.dialects.dra.slices import slices
from conformance.files import bundled
from conformance.running import backends, planning
from conformance.running.options import Options


def test_the_real_scheduler_says_which_gates_it_has():
    wanted = ["DRAPartitionableDevices", "LongGone", "SidecarContainers"]
    assert gates.absent(wanted, binaries.kubernetes("1.34")["kube-scheduler"]) == ["LongGone"]


@pytest.fixture
def later_scheduler(tmp_path):
    refusal = 'echo "unrecognized feature gate" >&2; exit 1'
    (program := tmp_path / "kube-scheduler").write_text(
        f"#!/bin/sh\ncase $1 in *Partition*|*UserName*) {refusal}; esac"
    )
    program.chmod(0o755)
    return program


def test_a_gate_that_is_gone_is_left_out_with_a_warning(later_scheduler, monkeypatch):
    monkeypatch.setattr(backends.Local, "prepare", lambda *_: {"kube-scheduler": later_scheduler})
    plan = planning.plan_run(Options(target="dra", case=("founding",)), [])
    assert plan.feature_gates == ["DRAConsumableCapacity"]
    assert "has no feature gate DRAPartitionableDevices" in plan.target.notes[-1]


def test_the_kubelet_gets_only_what_its_version_has(later_scheduler):
    both = {"KubeletInUserNamespace": True, "A": True}
    assert [kubelet_settings(minor, ["A"], later_scheduler) for minor in (30, 31, 34, 40)] == [
        {"featureGates": both},
        {"featureGates": both, "failCgroupV1": False},
        {"featureGates": both | {"InPlacePodVerticalScaling": False}, "failCgroupV1": False},
        {"featureGates": {"A": True}, "failCgroupV1": False},
    ]


def each(pool, field):
    return [item for content in pool.values() for item in content.get(field, ())]


LARGE = [bundled.hardware(name).with_devices(count, "node") for name, count in [("a100-40gb", 32), ("t4", 200)]]


@pytest.mark.parametrize("hardware", [*map(bundled.hardware, bundled.shipped_hardware()), *LARGE], ids=lambda h: h.name)
def test_slices_keep_the_limits_of_1_35(hardware):
    """As in k8s.io/api/resource/v1 and pkg/apis/resource/validation."""
    pool = slices(hardware, (1, 35, 0))
    sets = {counters["name"]: counters["counters"] for counters in each(pool, "sharedCounters")}

    assert all(len(content) == 1 for content in pool.values())
    assert all(len(content.get("devices", ())) <= (64 if sets else 128) for content in pool.values())
    assert all(len(content.get("sharedCounters", ())) <= 8 for content in pool.values())
    assert all(0 < len(counters) <= 32 for counters in sets.values())
    assert sorted(device["name"] for device in each(pool, "devices")) == sorted(o.name for o in offers(hardware))
    for device in each(pool, "devices"):
        uses = device.get("consumesCounters", [])
        assert len(uses) in ((1, 2) if sets else (0,))
        assert all(use["counters"].keys() <= sets[use["counterSet"]].keys() for use in uses)


def test_1_34_has_devices_and_counters_in_one_slice():
    [content] = slices(bundled.hardware("inf2.48xlarge"), (1, 34, 3)).values()
    assert (len(content["devices"]), len(content["sharedCounters"])) == (102, 1)


class Server:
    def __init__(self):
        self.specs = {}

    def get(self, _):
        return {"gitVersion": "v1.35.0"}

    def find(self, path):
        return self.specs.get(path.rpartition("/")[2])

    def create(self, obj):
        self.specs[obj["metadata"]["name"]] = obj["spec"]

    def patch(self, path, change):
        self.find(path).update(change["spec"])

    def delete(self, path):
        del self.specs[path.rpartition("/")[2]]

    def pools(self):
        return {(spec["pool"]["generation"], spec["pool"]["resourceSliceCount"]) for spec in self.specs.values()}


def test_a_pool_stays_whole_through_a_lost_slice_and_a_change_of_hardware():
    server, publishers = Server(), []
    node = SimpleNamespace(name="a", hardware=bundled.hardware("inf2.48xlarge"), serve=lambda _: None)
    node.publish = lambda publish, every: publishers.append(publish)
    Dra(SimpleNamespace(api=server, settings={})).attach(node)

    def published():
        publishers[0]()
        [(generation, count)] = server.pools()
        assert count == len(server.specs)
        return generation, count

    first = published()
    assert (first[1], published()) == (3, first)
    del server.specs["a.counters-0"]
    assert published()[1] == 3
    node.hardware = replace(node.hardware, devices=node.hardware.devices[:2])
    assert published()[1] == 2


@pytest.mark.parametrize(
    ("scale", "beat", "lease", "grace"), [(0.5, 500, 4, "6.0"), (1, 500, 4, "6.0"), (2.1, 1050, 9, "12.6")]
)
def test_heartbeats_stretch_with_the_deadlines_and_never_shrink(scale, beat, lease, grace):
    heartbeats = Heartbeats(scale)

    assert heartbeats.kubelet == {"nodeStatusUpdateFrequency": f"{beat}ms", "nodeLeaseDurationSeconds": lease}
    assert f"--node-monitor-grace-period={grace}s" in heartbeats.outage_monitor
