"""The emulated NVML library, as NVIDIA's own Python bindings see it."""

import ctypes
import os
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

import pynvml as nv
import pytest

from conformance.backends.binaries import cache_dir
from conformance.files.bundled import hardware
from conformance.model import history as h
from conformance.model.errors import HarnessError
from conformance.model.grant import Part
from conformance.model.hardware import Device, Profile
from conformance.node.nvml import library, procfs
from conformance.node.nvml.server import NvmlSocket
from conformance.node.silicon import Silicon

A, B, C = (f"GPU-{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "abc")
MIB = 2**20
WHOLE_CARD = 0xFFFFFFFF
# By name: NVML's constant, the id, MiB, and the GPU instance's id at each start.
A30 = {
    "1g.6gb": (0, 14, 5836, {0: 3, 1: 4, 2: 5, 3: 6}),
    "1g.6gb+me": (7, 21, 5836, {0: 3, 1: 4, 2: 5, 3: 6}),
    "2g.12gb": (1, 5, 11672, {0: 1, 2: 2}),
    "2g.12gb+me": (8, 6, 11672, {0: 1, 2: 2}),
    "4g.24gb": (3, 0, 23344, {0: 0}),
}
EIGHTHS = {start: 7 + start for start in range(7)}
A100 = {
    "1g.5gb": (0, 19, 4864, EIGHTHS),
    "1g.5gb+me": (7, 20, 4864, EIGHTHS),
    "1g.10gb": (9, 15, 9856, {0: 3, 2: 4, 4: 5, 6: 6}),
    "2g.10gb": (1, 14, 9856, {0: 3, 2: 4, 4: 5}),
    "3g.20gb": (2, 9, 19968, {0: 1, 4: 2}),
    "4g.20gb": (3, 5, 19968, {0: 1}),
    "7g.40gb": (4, 0, 40192, {0: 0}),
}
H100 = {
    "1g.10gb": (0, 19, 9856, EIGHTHS),
    "1g.10gb+me": (7, 20, 9856, EIGHTHS),
    "1g.20gb": (9, 15, 19968, {0: 3, 2: 4, 4: 5, 6: 6}),
    "2g.20gb": (1, 14, 19968, {0: 3, 2: 4, 4: 5}),
    "3g.40gb": (2, 9, 40192, {0: 1, 4: 2}),
    "4g.40gb": (3, 5, 40192, {0: 1}),
    "7g.80gb": (4, 0, 80384, {0: 0}),
}


@dataclass
class Node:
    silicon: Silicon
    server: NvmlSocket
    history: list
    bugs: list

    def change(self, **fields):
        self.silicon.change(replace(self.silicon.hardware, **fields))

    def fail(self, *ids):
        self.change(devices=tuple(replace(card, healthy=card.id not in ids) for card in self.silicon.hardware.devices))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The library, compiled afresh with every warning as an error."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONFORMANCE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CC", f"{os.environ.get('CC') or 'cc'} -Werror")
        return library.folder() / library.NAME


@pytest.fixture
def start(built, tmp_path_factory, monkeypatch):
    nodes = []

    def start(name, **fields):
        history, bugs, path = [], [], tmp_path_factory.mktemp("n") / "s"
        table = replace(hardware(name), devices=(Device(A, 0), Device(B, 1)), **fields)
        silicon = Silicon("node", table, history.append)
        nodes.append(Node(silicon, NvmlSocket(path, silicon, bugs.append), history, bugs))
        monkeypatch.setenv(library.SOCKET_VARIABLE, str(path))
        monkeypatch.setattr(nv, "nvmlLib", ctypes.CDLL(built))
        nv.nvmlInit()
        return nodes[-1]

    yield start
    for node in nodes:
        node.server.close()
        assert not node.bugs


@contextmanager
def refused(status):
    with pytest.raises(nv.NVMLError) as raised:
        yield
    assert raised.value.value == getattr(nv, f"NVML_ERROR_{status}")


def card(uuid=A):
    return nv.nvmlDeviceGetHandleByUUID(uuid)


def uuids():
    return [nv.nvmlDeviceGetUUID(nv.nvmlDeviceGetHandleByIndex(index)) for index in range(nv.nvmlDeviceGetCount())]


def watching(*ids):
    events = nv.nvmlEventSetCreate()
    for uuid in ids:
        assert nv.nvmlDeviceGetSupportedEventTypes(card(uuid)) & nv.nvmlEventTypeXidCriticalError
        nv.nvmlDeviceRegisterEvents(card(uuid), nv.nvmlEventTypeXidCriticalError, events)
    return events


def xids(events):
    heard = []
    with refused("TIMEOUT"):
        while True:
            heard.append(nv.nvmlEventSetWait(events, 0).eventData)
    return heard


def create_gpu_instance(profile_id, start, size, uuid=A):
    placement = nv.c_nvmlGpuInstancePlacement_t(start, size)
    return nv.nvmlDeviceCreateGpuInstanceWithPlacement(card(uuid), profile_id, ctypes.byref(placement))


def listed(function, owner, profile_id, item):
    items, count = (item * 8)(), ctypes.c_uint()
    function(owner, profile_id, items, ctypes.byref(count))
    return items[: count.value]


def supported(function, count):
    found = {}
    for constant in range(count):
        try:
            found[constant] = function(constant)
        except nv.NVMLError_NotSupported:
            continue
    return found


def instances_of(part):
    device = card(part.slice)
    gpu_instance = nv.nvmlDeviceGetGpuInstanceById(card(part.device), nv.nvmlDeviceGetGpuInstanceId(device))
    return gpu_instance, nv.nvmlGpuInstanceGetComputeInstanceById(
        gpu_instance, nv.nvmlDeviceGetComputeInstanceId(device)
    )


@pytest.mark.parametrize(
    ("table", "name", "mebibytes", "capability", "architecture"),
    [
        ("t4", "Tesla T4", 15360, (7, 5), nv.NVML_DEVICE_ARCH_TURING),
        ("a30", "NVIDIA A30", 24576, (8, 0), nv.NVML_DEVICE_ARCH_AMPERE),
        ("a100-40gb", "NVIDIA A100-PCIE-40GB", 40960, (8, 0), nv.NVML_DEVICE_ARCH_AMPERE),
        ("h100-80gb", "NVIDIA H100 80GB HBM3", 81920, (9, 0), nv.NVML_DEVICE_ARCH_HOPPER),
    ],
)
def test_cards(start, table, name, mebibytes, capability, architecture):
    start(table)
    memory = nv.nvmlDeviceGetMemoryInfo(card(B))

    assert uuids() == [A, B]
    assert nv.nvmlDeviceGetName(card(B)) == name
    assert (memory.total, memory.free, memory.used) == (mebibytes * MIB, mebibytes * MIB, 0)
    assert nv.nvmlDeviceGetCudaComputeCapability(card(B)) == capability
    assert nv.nvmlDeviceGetArchitecture(card(B)) == architecture
    assert nv.nvmlDeviceGetBrand(card(B)) == nv.NVML_BRAND_NVIDIA
    assert not nv.nvmlDeviceIsMigDeviceHandle(card(B))


def test_versions_and_topology(start):
    start("t4")
    pci = nv.nvmlDeviceGetPciInfo(card(B))

    assert re.fullmatch(r"\d+\.\d+\.\d+", nv.nvmlSystemGetDriverVersion())
    assert nv.nvmlSystemGetCudaDriverVersion() == nv.nvmlSystemGetCudaDriverVersion_v2() >= 12000
    assert (pci.busId, pci.bus, pci.pciDeviceId) == ("00000000:E1:00.0", 0xE1, 0x1EB810DE)
    for bus_id in (pci.busId, "0000:e1:00.0"):
        assert nv.nvmlDeviceGetUUID(nv.nvmlDeviceGetHandleByPciBusId(bus_id)) == B
    assert nv.nvmlDeviceGetTopologyCommonAncestor(card(A), card(B)) == nv.NVML_TOPOLOGY_HOSTBRIDGE
    with refused("NOT_SUPPORTED"):
        nv.nvmlDeviceGetNvLinkState(card(), 0)


def test_bad_arguments(start):
    start("t4")
    short = ctypes.create_string_buffer(b"untouched")

    with refused("INVALID_ARGUMENT"):
        nv.nvmlDeviceGetHandleByIndex(2)
    with refused("INVALID_ARGUMENT"):
        nv.nvmlDeviceGetName(nv.nvmlEventSetCreate())
    for unknown in (C, "", "two\nlines", "x" * 1000):
        with refused("NOT_FOUND"):
            card(unknown)
    assert nv.nvmlLib.nvmlDeviceGetCount_v2(None) == nv.NVML_ERROR_INVALID_ARGUMENT
    assert nv.nvmlLib.nvmlDeviceGetUUID(card(), short, len(short)) == nv.NVML_ERROR_INSUFFICIENT_SIZE
    assert short.value == b"untouched"


def test_handles_follow_their_cards_through_changes(start):
    node = start("t4")
    first, second = card(A), card(B)

    node.change(devices=(Device(B, 1), Device(C, 2)), memory=8192)

    assert uuids() == [B, C]
    assert nv.nvmlDeviceGetUUID(second) == B
    assert (nv.nvmlDeviceGetIndex(second), nv.nvmlDeviceGetMinorNumber(second)) == (0, 1)
    assert nv.nvmlDeviceGetMemoryInfo(second).total == 8192 * MIB
    with refused("GPU_IS_LOST"):
        nv.nvmlDeviceGetIndex(first)
    node.change(devices=(Device(A, 0),))
    assert nv.nvmlDeviceGetIndex(first) == 0


def test_a_failure_wakes_a_wait(start):
    node = start("t4")
    events = watching(A, B)
    threading.Timer(0.05, node.fail, [B]).start()

    event = nv.nvmlEventSetWait(events, 30_000)

    assert nv.nvmlDeviceGetUUID(event.device) == B
    assert (event.eventType, event.eventData) == (nv.nvmlEventTypeXidCriticalError, 48)
    assert (event.gpuInstanceId, event.computeInstanceId) == (WHOLE_CARD, WHOLE_CARD)


def test_each_set_that_is_registered_hears_a_failure_once(start):
    node = start("t4")
    one, another, elsewhere = watching(A), watching(A, A, B), watching(B)

    node.fail(A)
    late = watching(A)
    node.change(memory=8192)

    assert [xids(events) for events in (one, another, elsewhere, late)] == [[48], [48], [], []]
    node.fail()
    node.fail(A)
    assert xids(late) == [48]
    nv.nvmlEventSetFree(late)
    with refused("INVALID_ARGUMENT"):
        nv.nvmlEventSetWait(late, 0)


@pytest.mark.parametrize("failed_before", [False, True])
def test_a_lost_card(start, failed_before):
    node = start("t4")
    if failed_before:
        node.fail(A)
    handle, events = card(A), watching(A)

    node.silicon.lost.add(A)
    node.fail(A)
    node.change(memory=8192)

    assert xids(events) == [79]
    assert nv.nvmlDeviceGetCount() == 2
    assert nv.nvmlDeviceGetIndex(card(B)) == 1
    for call in (card, lambda: nv.nvmlDeviceGetHandleByIndex(0), lambda: nv.nvmlDeviceGetMemoryInfo(handle)):
        with refused("GPU_IS_LOST"):
            call()
    assert nv.nvmlDeviceGetUUID(handle) == A
    node.silicon.lost.discard(A)
    node.fail()
    assert nv.nvmlDeviceGetIndex(handle) == 0


def test_a_failed_card_has_an_uncorrected_error(start):
    start("t4").fail(B)

    def errors(uuid, kind):
        return nv.nvmlDeviceGetTotalEccErrors(card(uuid), kind, nv.NVML_VOLATILE_ECC)

    assert [errors(uuid, nv.NVML_MEMORY_ERROR_TYPE_UNCORRECTED) for uuid in (A, B)] == [0, 1]
    assert errors(B, nv.NVML_MEMORY_ERROR_TYPE_CORRECTED) == 0


def test_a_failed_open(start):
    node = start("t4")
    node.silicon.fail_next_open = True

    with refused("UNKNOWN"):
        card()

    assert node.history[-1].fault is h.Disruption.FAILED_ALLOCATE
    assert nv.nvmlDeviceGetUUID(card()) == A


def test_closing_ends_a_wait_and_every_thread(start):
    before = set(threading.enumerate())
    node = start("t4")
    events = watching(A)
    closer = threading.Timer(0.05, node.server.close)
    closer.start()
    began = time.monotonic()

    with refused("DRIVER_NOT_LOADED"):
        nv.nvmlEventSetWait(events, 60_000)

    closer.join()
    assert time.monotonic() - began < 30
    assert set(threading.enumerate()) <= before
    with refused("DRIVER_NOT_LOADED"):
        nv.nvmlInit()


def test_a_bug_of_ours_is_reported(start):
    node = start("t4")
    node.silicon.hardware = None

    with refused("UNKNOWN"):
        nv.nvmlDeviceGetCount()

    assert isinstance(node.bugs.pop(), AttributeError)


def test_mig_mode_follows_the_family(start):
    start("t4")
    with refused("NOT_SUPPORTED"):
        nv.nvmlDeviceGetMigMode(card())
    assert nv.nvmlDeviceGetMaxMigDeviceCount(card()) == 0

    start("a100-40gb")
    assert nv.nvmlDeviceSetMigMode(card(), nv.NVML_DEVICE_MIG_ENABLE) == nv.NVML_SUCCESS
    with refused("NOT_SUPPORTED"):
        nv.nvmlDeviceSetMigMode(card(), nv.NVML_DEVICE_MIG_DISABLE)
    assert nv.nvmlDeviceGetMigMode(card()) == [nv.NVML_DEVICE_MIG_ENABLE] * 2
    assert nv.nvmlDeviceGetMaxMigDeviceCount(card()) == 7


TABLES = pytest.mark.parametrize(("table", "profiles"), [("a30", A30), ("a100-40gb", A100), ("h100-80gb", H100)])


@TABLES
@pytest.mark.parametrize("version", [1, 2])
def test_profiles(start, table, profiles, version):
    node = start(table)

    offered = supported(
        lambda constant: nv.nvmlDeviceGetGpuInstanceProfileInfo(card(), constant, version),
        nv.NVML_GPU_INSTANCE_PROFILE_COUNT,
    )

    assert len(offered) == len(profiles)
    for name, (constant, profile_id, mebibytes, ids) in profiles.items():
        info, size, count = offered[constant], node.silicon.hardware.profile(name).size, ctypes.c_uint()
        assert (info.id, info.sliceCount, info.memorySizeMB) == (profile_id, int(name[0]), mebibytes)
        assert info.instanceCount == (1 if name.endswith("+me") else len(ids))
        assert version == 1 or info.name == f"MIG {name}"
        places = listed(nv.nvmlDeviceGetGpuInstancePossiblePlacements, card(), info.id, nv.c_nvmlGpuInstancePlacement_t)
        assert [(place.start, place.size) for place in places] == [(first, size) for first in ids]
        nv.nvmlDeviceGetGpuInstancePossiblePlacements(card(), info.id, None, ctypes.byref(count))
        assert count.value == len(ids)


@TABLES
def test_every_placement_is_created_and_destroyed(start, table, profiles):
    node = start(table)
    minors = procfs.files(node.silicon)["nvidia-caps/mig-minors"]
    for name, (_, profile_id, mebibytes, ids) in profiles.items():
        size = node.silicon.hardware.profile(name).size
        for first, instance_id in ids.items():
            gpu_instance = create_gpu_instance(profile_id, first, size, B)
            (part,) = node.silicon.slices
            assert part == Part(B, units=tuple(range(first, first + size)), profile=name)
            info = nv.nvmlGpuInstanceGetInfo(gpu_instance)
            assert (info.id, info.profileId, info.placement.start) == (instance_id, profile_id, first)
            assert f"\ngpu1/gi{instance_id}/ci0/access " in minors

            constant = getattr(nv, f"NVML_COMPUTE_INSTANCE_PROFILE_{name[0]}_SLICE")
            filling = nv.nvmlGpuInstanceGetComputeInstanceProfileInfo(gpu_instance, constant, 0, 1 + first % 2)
            compute_instance = nv.nvmlGpuInstanceCreateComputeInstance(gpu_instance, filling.id)
            device = nv.nvmlDeviceGetMigDeviceHandleByIndex(card(B), 0)
            attributes = nv.nvmlDeviceGetAttributes(device)
            assert nv.nvmlDeviceGetUUID(device) == part.slice
            assert nv.nvmlDeviceGetName(device).endswith(f" MIG {name}")
            assert nv.nvmlDeviceGetMemoryInfo(device).total == attributes.memorySizeMB * MIB == mebibytes * MIB
            assert attributes.gpuInstanceSliceCount == filling.sliceCount == int(name[0])
            assert nv.nvmlComputeInstanceGetInfo(compute_instance).profileId == filling.id

            nv.nvmlComputeInstanceDestroy(compute_instance)
            nv.nvmlGpuInstanceDestroy(gpu_instance)
            assert node.history[-2:] == [h.SliceMade("node", part.slice), h.SliceDestroyed("node", part.slice)]


def test_a_gpu_instance_is_no_device_without_its_compute_instance(start):
    node = start("a30")
    gpu_instance = create_gpu_instance(5, 2, 2)

    assert len(listed(nv.nvmlDeviceGetGpuInstances, card(A), 5, nv.c_nvmlGpuInstance_t)) == 1
    assert not listed(nv.nvmlDeviceGetGpuInstances, card(B), 5, nv.c_nvmlGpuInstance_t)
    assert not listed(nv.nvmlGpuInstanceGetComputeInstances, gpu_instance, 1, nv.c_nvmlComputeInstance_t)
    with refused("NOT_FOUND"):
        nv.nvmlDeviceGetMigDeviceHandleByIndex(card(), 0)
    with refused("NOT_FOUND"):
        card(node.silicon.slices[0].slice)


def test_creations_that_are_refused(start):
    node = start("a30")
    part = node.silicon.make_slice(A, "1g.6gb+me", 0)

    for status, profile_id, first, size in [
        ("INSUFFICIENT_RESOURCES", 5, 0, 2),
        ("INSUFFICIENT_RESOURCES", 21, 3, 1),
        ("INVALID_ARGUMENT", 5, 1, 2),
        ("INVALID_ARGUMENT", 5, 2, 1),
        ("NOT_SUPPORTED", 9, 0, 4),
    ]:
        with refused(status):
            create_gpu_instance(profile_id, first, size)
    with refused("INSUFFICIENT_RESOURCES"):
        nv.nvmlGpuInstanceCreateComputeInstance(instances_of(part)[0], 0)
    assert node.silicon.slices == [part]


def test_a_slice_that_was_made_directly(start):
    part = start("a100-40gb").silicon.make_slice(B, "3g.20gb", 4)
    gpu_instance, compute_instance = instances_of(part)
    info = nv.nvmlComputeInstanceGetInfo(compute_instance)

    assert nv.nvmlDeviceIsMigDeviceHandle(card(part.slice))
    assert nv.nvmlDeviceGetUUID(nv.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(card(part.slice))) == B
    assert nv.nvmlDeviceGetUUID(info.device) == B
    assert (nv.nvmlGpuInstanceGetInfo(info.gpuInstance).profileId, info.placement.size) == (9, 3)
    assert len(listed(nv.nvmlGpuInstanceGetComputeInstances, gpu_instance, 2, nv.c_nvmlComputeInstance_t)) == 1


def test_an_old_handle_does_not_reach_the_next_slice_in_its_place(start):
    silicon = start("a30").silicon
    old = silicon.make_slice(A, "4g.24gb", 0)
    _, compute_instance = instances_of(old)
    silicon.destroy_slice(old.slice)
    new = silicon.make_slice(A, "4g.24gb", 0)

    with refused("INVALID_ARGUMENT"):
        nv.nvmlComputeInstanceDestroy(compute_instance)

    assert silicon.has_compute_instance(new.slice)


def test_a_table_of_a_users_own(start):
    profiles = (Profile("2g.8gb", 2, 2, (0, 2, 4)), Profile("3g.12gb", 3, 3, (0, 3)))
    node = start("a30", model="X1", units=6, profiles=profiles)
    parts = [node.silicon.make_slice(A, "2g.8gb", 0), node.silicon.make_slice(A, "3g.12gb", 3)]

    infos = [nv.nvmlGpuInstanceGetInfo(instances_of(part)[0]) for part in parts]

    assert nv.nvmlDeviceGetName(card()) == "NVIDIA X1"
    assert [info.placement.start for info in infos] == [0, 3]
    assert len({info.id for info in infos}) == len({info.profileId for info in infos}) == 2


@pytest.mark.parametrize("named", [True, False])
def test_a_slice_in_use_is_not_destroyed(start, named):
    silicon = start("a30").silicon
    busy, idle = silicon.make_slice(A, "2g.12gb", 2), silicon.make_slice(A, "2g.12gb", 0)
    gpu_instance, compute_instance = instances_of(busy)
    silicon.process_started("container", (busy if named else replace(busy, slice=""),))

    for uuid in (A, busy.slice):
        (process,) = nv.nvmlDeviceGetComputeRunningProcesses(card(uuid))
        assert (process.gpuInstanceId, process.computeInstanceId) == (2, 0)
    for uuid in (B, idle.slice):
        assert not nv.nvmlDeviceGetComputeRunningProcesses(card(uuid))
    with refused("IN_USE"):
        nv.nvmlComputeInstanceDestroy(compute_instance)
    with refused("IN_USE"):
        nv.nvmlGpuInstanceDestroy(gpu_instance)

    silicon.process_ended("container")
    with refused("IN_USE"):
        nv.nvmlGpuInstanceDestroy(gpu_instance)
    nv.nvmlComputeInstanceDestroy(compute_instance)
    nv.nvmlGpuInstanceDestroy(gpu_instance)
    assert silicon.slices == [idle]


def test_only_nvml_refuses_to_destroy(start):
    silicon = start("a30").silicon
    part = silicon.make_slice(A, "4g.24gb", 0)
    silicon.process_started("container", (part,))

    silicon.destroy_slice(part.slice)

    assert not silicon.slices


def test_processes_of_a_shared_card_end_with_the_power(start):
    silicon = start("t4").silicon
    for container in ("one", "two"):
        silicon.process_started(container, (Part(A, memory=1024),))

    processes = nv.nvmlDeviceGetComputeRunningProcesses(card())

    assert len({process.pid for process in processes}) == 2
    assert {process.gpuInstanceId for process in processes} == {WHOLE_CARD}
    assert not nv.nvmlDeviceGetGraphicsRunningProcesses(card())
    silicon.lose_power()
    assert not nv.nvmlDeviceGetComputeRunningProcesses(card())


def test_mig_minors_are_numbered_as_the_kernel_module_does(start):
    lines = procfs.files(start("a30").silicon)["nvidia-caps/mig-minors"].splitlines()

    assert lines[:4] == ["config 1", "monitor 2", "gpu0/gi0/access 3", "gpu0/gi0/ci0/access 4"]
    assert "gpu1/gi0/access 138" in lines
    assert lines[-1] == "gpu31/gi14/ci7/access 4322"


def test_the_library_and_the_server_have_the_same_functions(start):
    source = "".join(path.read_text() for path in library.SOURCE.glob("*.c"))

    exported = set(re.findall(r"^EXPORT .*?(nvml\w+)\(", source, re.MULTILINE))

    assert exported == {"nvmlShutdown", "nvmlErrorString", *start("t4").server._functions}
    assert all(hasattr(nv.nvmlLib, function) for function in exported)


def test_a_missing_function_is_named(built, tmp_path):
    (tmp_path / "plugin.c").write_text(
        "int nvmlDeviceGetFanSpeed(void); int plugin(void) { return nvmlDeviceGetFanSpeed(); }"
    )
    (tmp_path / "main.c").write_text("int plugin(void); int main(void) { return plugin(); }")
    for arguments in (
        ["-shared", "-fPIC", "-Wl,-z,lazy", "-o", "plugin.so", "plugin.c", built],
        ["-Wl,--allow-shlib-undefined", "-o", "main", "main.c", "./plugin.so"],
    ):
        subprocess.run(["cc", *arguments], cwd=tmp_path, check=True, capture_output=True)

    ended = subprocess.run(
        "./main", cwd=tmp_path, env={"LD_LIBRARY_PATH": built.parent}, capture_output=True, text=True
    )

    assert library.missing_function(f"starting\n{ended.stderr}") == "nvmlDeviceGetFanSpeed"
    assert library.missing_function("plugin: symbol lookup error: plugin: undefined symbol: cuInit") is None


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    """Sets CC to a script, whose `$out` is the file to write, with an empty cache."""

    def compiler(body):
        script = tmp_path / "cc"
        script.write_text(f'#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\nout=$2\n{body}\n')
        script.chmod(0o755)
        monkeypatch.setenv("CC", str(script))

    monkeypatch.setenv("CONFORMANCE_CACHE", str(tmp_path / "cache"))
    return compiler


@pytest.mark.parametrize(("cc", "said"), [("no-such-cc -O2", "no-such-cc is not found"), ("'", "CC is not a command")])
def test_a_missing_compiler(compiler, monkeypatch, cc, said):
    monkeypatch.setenv("CC", cc)

    with pytest.raises(HarnessError, match=f"{said}.*install the packages gcc.*set CC") as raised:
        library.folder()

    assert library.obstacle() == str(raised.value)


def test_a_compiler_that_fails_leaves_no_library(compiler):
    compiler('echo half > "$out"; echo "fatal error: errno.h: No such file" >&2; exit 1')

    with pytest.raises(HarnessError, match=r"errno\.h: No such file"):
        library.folder()

    assert not list(cache_dir().rglob(library.NAME))


def test_workers_compile_once_and_then_need_no_compiler(compiler, tmp_path, monkeypatch):
    compiler(f'echo ran >> {tmp_path}/runs; printf wh > "$out"; sleep 0.1; printf ole >> "$out"')

    with ThreadPoolExecutor(4) as workers:
        found = list(workers.map(lambda _: (library.folder() / library.NAME).read_text(), range(4)))

    assert found == ["whole"] * 4
    assert (tmp_path / "runs").read_text() == "ran\n"
    monkeypatch.setenv("CC", "no-such-cc")
    assert library.obstacle() is None
    assert library.folder().is_relative_to(cache_dir())


def test_a_changed_source_is_compiled_again(compiler, tmp_path, monkeypatch):
    compiler('touch "$out"')
    monkeypatch.setattr(library, "SOURCE", tmp_path)
    (tmp_path / "request.h").write_text("one")
    first = library.folder()

    (tmp_path / "request.h").write_text("two")

    assert library.folder() != first
