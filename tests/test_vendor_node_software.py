"""DAS, NVIDIA's DRA driver and InstaSlice over the emulated driver: what is asked of them, and what is read back."""

import re
from types import SimpleNamespace

import pytest

from conformance.dialects.api import CannotExpressError, Context, Delivery, Mig, Silicon, UsageError, Vgpu, Write
from conformance.dialects.das import Das
from conformance.dialects.dra import NvidiaDra
from conformance.dialects.instaslice import InstaSlice
from conformance.dialects.volcano import Volcano
from conformance.files import bundled
from conformance.model.grant import Part
from conformance.node.nvml import geometry, procfs


def silicon(name):
    return Silicon("n", bundled.hardware(name, "n"), lambda event: None)


def dialect(kind, api=None, **settings):
    return kind(Context(api=api, settings=settings, pods_on=lambda node: [], guessed=lambda pods: None))


def nodes_of(part, node):
    """As NVIDIA's programs find them: by the minor numbers that /proc tells."""
    card, files = node.hardware.device(part.device).index, procfs.files(node)
    folder = f"nvidia/capabilities/gpu{card}/mig/gi{geometry.instance_id(node.hardware, part)}"
    minors = [re.match(r"DeviceFileMinor: (\d+)", files[f"{folder}/{name}"])[1] for name in ("access", "ci0/access")]
    return [f"/dev/nvidia{card}", *(f"/dev/nvidia-caps/nvidia-cap{minor}" for minor in minors)]


def granted(nodes, node):
    return dialect(NvidiaDra).grant(Delivery({}, tuple(nodes)), node, None)


def test_a_container_reaches_exactly_the_slices_whose_three_device_nodes_it_has():
    node = silicon("2xa30")
    parts = [node.make_slice(card.id, "1g.6gb", start) for card in node.hardware.devices for start in range(4)]

    for part in parts:
        nodes = nodes_of(part, node)
        assert granted(nodes, node) == (part,)
        assert not any(granted(set(nodes) - {lacking}, node) for lacking in nodes)
    assert granted([*nodes_of(parts[1], node), *nodes_of(parts[6], node)], node) == (parts[1], parts[6])


def test_a_whole_card_is_reached_through_its_own_device_node():
    node = silicon("2xt4")

    assert granted(["/dev/nvidiactl", "/dev/nvidia1"], node) == (Part(node.hardware.devices[1].id),)
    assert granted(["/dev/nvidiactl"], node) == ()


@pytest.mark.parametrize(
    ("device", "units", "profile"),
    [("gpu-1-mig-2g12gb-5-2", (2, 3), "2g.12gb"), ("gpu-1-mig-1g6gb-me-21-3", (3,), "1g.6gb+me"), ("gpu-1", (), "")],
)
def test_nvidias_names_of_devices_are_read_as_places(device, units, profile):
    hardware = silicon("2xa30").hardware
    claim = {"status": {"allocation": {"devices": {"results": [{"device": device}]}}}}

    assert dialect(NvidiaDra).allocated(claim, hardware) == (
        Part(hardware.devices[1].id, units=units, profile=profile),
    )


@pytest.mark.parametrize("share", [Vgpu(1000), Vgpu(0), Vgpu(15361), Vgpu(compute=50), Vgpu(count=0), Vgpu(count=33)])
def test_nvidias_dra_driver_is_asked_for_whole_cards_only(share):
    hardware = silicon("t4").hardware

    assert dialect(NvidiaDra).limits(Vgpu(hardware.memory), hardware) == {}
    with pytest.raises(CannotExpressError):
        dialect(NvidiaDra).limits(share, hardware)


def test_a_larger_card_than_was_asked_of_nvidias_dra_driver_is_the_share_that_was_asked():
    node, driver, share = silicon("mixed"), dialect(NvidiaDra), Vgpu(15360)
    allocation = {"devices": {"results": [{"device": "gpu-1"}]}}
    claim = {"spec": driver.claim_spec(share, silicon("t4").hardware), "status": {"allocation": allocation}}

    grant = driver.grant(Delivery({}, ("/dev/nvidiactl", "/dev/nvidia1")), node, share)

    assert grant == driver.allocated(claim, node.hardware) == (Part(node.hardware.devices[1].id, memory=15360),)


def test_volcanos_plugin_is_not_run_on_a_node_whose_memory_it_cannot_list():
    volcano = dialect(Volcano, SimpleNamespace(apply=lambda obj: obj))

    assert volcano.prepare_plugin(silicon("4xt4"))
    with pytest.raises(CannotExpressError, match="gpuMemoryFactor"):
        volcano.prepare_plugin(silicon("mixed"))


def test_the_record_of_das_is_all_of_a_pods_claims_or_none():
    def claim(name, start):
        spec = {"gpuUUID": "card", "profile": "1g.6gb", "migPlacement": {"start": start, "size": 1}}
        return {"metadata": {"name": name}, "spec": spec}

    def container(name, count):
        return {"name": name, "resources": {"limits": {"mig.das.com/1g.6gb": count} if count else {}}}

    claims = [claim("u-n-main-0", 0), claim("u-n-main-1-0", 1), claim("u-other-main-0", 3), claim("u-n-main-1-1", 2)]
    containers = [container("plain", 0), container("main", "1"), container("main-1", "2")]
    pod = {"metadata": {"uid": "u"}, "spec": {"containers": containers}}
    das = dialect(Das, SimpleNamespace(items=lambda path: claims))

    promise = das.promise(pod, silicon("a30"))

    assert not promise.containers
    assert [[part.units for part in grant] for grant in promise.grants] == [[(0,)], [(1,), (2,)]]
    claims.pop()
    assert das.promise(pod, silicon("a30")) is None


def test_das_records_a_release_by_deleting_that_pods_claim():
    writes = [("DELETE", "u-n-main-0"), ("DELETE", "v-n-main-0"), ("PUT", "u-n-main-0")]
    pod = {"metadata": {"uid": "u"}}

    found = [dialect(Das).records_release(Write("x", how, "allocationclaims", name, b""), pod) for how, name in writes]

    assert found == [True, False, False]


def test_instaslice_leaves_emulator_mode_only_with_both_of_nvidias_programs():
    assert InstaSlice.resolve({"plugin": ""}, None).settings == {}
    assert InstaSlice.resolve({"plugin": "a", "config_manager": "b"}, None).settings == {"emulator_mode": "false"}
    with pytest.raises(UsageError, match=r"settings\.config_manager: is missing"):
        InstaSlice.resolve({"plugin": "a", "config_manager": ""}, None)


def test_instaslice_on_real_slices_needs_a_card_whose_name_tells_its_memory():
    real = dialect(InstaSlice, plugin="a")

    assert real.limits(Mig("1g.5gb"), silicon("a100-40gb").hardware) == {"nvidia.com/mig-1g.5gb": 1}
    with pytest.raises(CannotExpressError, match="--hardware a100-40gb"):
        real.limits(Mig("1g.6gb"), silicon("a30").hardware)
