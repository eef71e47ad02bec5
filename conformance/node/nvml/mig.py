"""Answers the calls about MIG.

A slice of the silicon is a GPU instance. Once it has its compute instance, it is also a MIG device, whose UUID is the
slice's id.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import Structure, c_uint

from conformance.model.grant import Part
from conformance.model.hardware import Device, Profile
from conformance.node.nvml import abi, geometry
from conformance.node.nvml.abi import Handle, Status
from conformance.node.nvml.calls import NvmlError, Results, answers, counted
from conformance.node.nvml.handles import Handles, Kind
from conformance.node.silicon import DriverError, InUseError, NoRoomError, Silicon

_DISABLED, _ENABLED = 0, 1
_SHARED_ENGINES = 0
_COMPUTE_PROFILES = 8


@contextmanager
def _refusals_as_statuses() -> Iterator[None]:
    try:
        yield
    except InUseError:
        raise NvmlError(Status.IN_USE) from None
    except NoRoomError:
        raise NvmlError(Status.INSUFFICIENT_RESOURCES) from None
    except DriverError:
        raise NvmlError(Status.INVALID_ARGUMENT) from None


def _versioned(structure: type[Structure], version: int, profile: Profile, fields: dict[str, int]) -> Structure:
    if version != abi.version_2(structure):
        raise NvmlError(Status.ARGUMENT_VERSION_MISMATCH)
    return structure(version=version, name=f"MIG {profile.name}".encode()[:95], **fields)


class Mig:
    def __init__(self, silicon: Silicon, handles: Handles) -> None:
        self._silicon = silicon
        self._handles = handles

    @answers("nvmlDeviceGetMigMode")
    def mode(self, device: int) -> Results:
        self._card(device)
        return [c_uint(_ENABLED), c_uint(_ENABLED)]

    @answers("nvmlDeviceSetMigMode")
    def set_mode(self, device: int, mode: int) -> Results:
        """The mode follows the hardware's family, so a program can only ask for the one that is in force."""
        self._card(device)
        if mode != _ENABLED:
            raise NvmlError(Status.NOT_SUPPORTED if mode == _DISABLED else Status.INVALID_ARGUMENT)
        return [c_uint(Status.SUCCESS)]

    @answers("nvmlDeviceGetMaxMigDeviceCount")
    def most_devices(self, device: int) -> Results:
        self._handles.card(device)
        return [c_uint(self._most_devices())]

    @answers("nvmlDeviceGetMigDeviceHandleByIndex")
    def device_by_index(self, device: int, index: int) -> Results:
        usable = [part for part in self._slices(device) if self._silicon.has_compute_instance(part.slice)]
        if index >= len(usable):
            raise NvmlError(Status.NOT_FOUND if index < self._most_devices() else Status.INVALID_ARGUMENT)
        return [self._handle(Kind.MIG_DEVICE, usable[index])]

    @answers("nvmlDeviceIsMigDeviceHandle")
    def is_mig_device(self, device: int) -> Results:
        _, part = self._handles.device(device)
        return [c_uint(part is not None)]

    @answers("nvmlDeviceGetDeviceHandleFromMigDeviceHandle")
    def parent(self, device: int) -> Results:
        return [Handle(self._handles.of(Kind.CARD, self._handles.slice(Kind.MIG_DEVICE, device).device))]

    @answers("nvmlDeviceGetGpuInstanceId")
    def gpu_instance_id(self, device: int) -> Results:
        return [c_uint(geometry.instance_id(self._silicon.hardware, self._mig_device(device)))]

    @answers("nvmlDeviceGetComputeInstanceId")
    def compute_instance_id(self, device: int) -> Results:
        self._mig_device(device)
        return [c_uint(geometry.COMPUTE_INSTANCE_ID)]

    @answers("nvmlDeviceGetAttributes_v2")
    def attributes(self, device: int) -> Results:
        hardware = self._silicon.hardware
        profile = geometry.profile_of(hardware, self._mig_device(device))
        attributes = abi.DeviceAttributes(
            gpu_instance_slices=profile.compute,
            compute_instance_slices=profile.compute,
            mebibytes=geometry.mebibytes(hardware, profile),
            **geometry.engines(hardware, profile),
        )
        return [attributes]

    @answers("nvmlDeviceGetGpuInstanceProfileInfo", "nvmlDeviceGetGpuInstanceProfileInfoV")
    def gpu_profile(self, device: int, constant: int, version: int | None = None) -> Results:
        self._card(device)
        hardware = self._silicon.hardware
        profile = next((shape for shape in hardware.profiles if geometry.constant(hardware, shape) == constant), None)
        if profile is None:
            raise NvmlError(Status.NOT_SUPPORTED)
        fields = geometry.engines(hardware, profile) | {
            "id": geometry.profile_id(hardware, profile),
            "slices": profile.compute,
            "instances": geometry.most_instances(profile),
            "mebibytes": geometry.mebibytes(hardware, profile),
        }
        if version is None:
            return [abi.GpuProfileInfo(**fields)]
        return [_versioned(abi.GpuProfileInfoV2, version, profile, fields)]

    @answers("nvmlDeviceGetGpuInstancePossiblePlacements_v2")
    def placements(self, device: int, profile_id: int, listed: int) -> Results:
        profile = self._profile(device, profile_id)
        count, array = counted([abi.Placement(start, profile.size) for start in profile.starts])
        return [count, array if listed else b""]

    @answers("nvmlDeviceCreateGpuInstanceWithPlacement")
    def create_gpu_instance(self, device: int, profile_id: int, start: int, size: int) -> Results:
        profile = self._profile(device, profile_id)
        if size != profile.size:
            raise NvmlError(Status.INVALID_ARGUMENT)
        with _refusals_as_statuses():
            part = self._silicon.make_slice(self._card(device).id, profile.name, start, compute_instance=False)
        return [self._handle(Kind.GPU_INSTANCE, part)]

    @answers("nvmlDeviceGetGpuInstances")
    def gpu_instances(self, device: int, profile_id: int) -> Results:
        name = self._profile(device, profile_id).name
        return counted([self._handle(Kind.GPU_INSTANCE, part) for part in self._slices(device) if part.profile == name])

    @answers("nvmlDeviceGetGpuInstanceById")
    def gpu_instance_by_id(self, device: int, instance_id: int) -> Results:
        for part in self._slices(device):
            if geometry.instance_id(self._silicon.hardware, part) == instance_id:
                return [self._handle(Kind.GPU_INSTANCE, part)]
        raise NvmlError(Status.NOT_FOUND)

    @answers("nvmlGpuInstanceGetInfo")
    def gpu_instance_info(self, instance: int) -> Results:
        part, profile = self._instance(Kind.GPU_INSTANCE, instance)
        info = abi.GpuInstanceInfo(
            device=self._handles.of(Kind.CARD, part.device),
            id=geometry.instance_id(self._silicon.hardware, part),
            profile_id=geometry.profile_id(self._silicon.hardware, profile),
            placement=abi.Placement(part.units[0], profile.size),
        )
        return [info]

    @answers("nvmlGpuInstanceDestroy")
    def destroy_gpu_instance(self, instance: int) -> Results:
        with _refusals_as_statuses():
            self._silicon.destroy_slice(self._handles.slice(Kind.GPU_INSTANCE, instance).slice, only_if_empty=True)
        return []

    @answers("nvmlGpuInstanceGetComputeInstanceProfileInfo", "nvmlGpuInstanceGetComputeInstanceProfileInfoV")
    def compute_profile(self, instance: int, constant: int, engines: int, version: int | None = None) -> Results:
        if engines != _SHARED_ENGINES or constant >= _COMPUTE_PROFILES:
            raise NvmlError(Status.INVALID_ARGUMENT)
        _, profile = self._filled_by(instance, constant)
        fields = {"id": constant, "slices": profile.compute, "instances": 1}
        fields |= geometry.engines(self._silicon.hardware, profile)
        if version is None:
            return [abi.ComputeProfileInfo(**fields)]
        return [_versioned(abi.ComputeProfileInfoV2, version, profile, fields)]

    @answers("nvmlGpuInstanceCreateComputeInstance")
    def create_compute_instance(self, instance: int, profile_id: int) -> Results:
        part, _ = self._filled_by(instance, profile_id)
        with _refusals_as_statuses():
            self._silicon.make_compute_instance(part.slice)
        return [self._handle(Kind.COMPUTE_INSTANCE, part)]

    @answers("nvmlGpuInstanceGetComputeInstances")
    def compute_instances(self, instance: int, profile_id: int) -> Results:
        part, _ = self._filled_by(instance, profile_id)
        exists = self._silicon.has_compute_instance(part.slice)
        return counted([self._handle(Kind.COMPUTE_INSTANCE, part)] if exists else [])

    @answers("nvmlGpuInstanceGetComputeInstanceById")
    def compute_instance_by_id(self, instance: int, instance_id: int) -> Results:
        part = self._handles.slice(Kind.GPU_INSTANCE, instance)
        if instance_id != geometry.COMPUTE_INSTANCE_ID or not self._silicon.has_compute_instance(part.slice):
            raise NvmlError(Status.NOT_FOUND)
        return [self._handle(Kind.COMPUTE_INSTANCE, part)]

    @answers("nvmlComputeInstanceGetInfo_v2")
    def compute_instance_info(self, instance: int) -> Results:
        part, profile = self._instance(Kind.COMPUTE_INSTANCE, instance)
        info = abi.ComputeInstanceInfo(
            device=self._handles.of(Kind.CARD, part.device),
            gpu_instance=self._handle(Kind.GPU_INSTANCE, part),
            id=geometry.COMPUTE_INSTANCE_ID,
            profile_id=geometry.compute_profile_id(profile),
            placement=abi.Placement(0, profile.compute),
        )
        return [info]

    @answers("nvmlComputeInstanceDestroy")
    def destroy_compute_instance(self, instance: int) -> Results:
        with _refusals_as_statuses():
            self._silicon.destroy_compute_instance(self._handles.slice(Kind.COMPUTE_INSTANCE, instance).slice)
        return []

    def _card(self, device: int) -> Device:
        card = self._handles.card(device)
        if not self._silicon.hardware.has("placements"):
            raise NvmlError(Status.NOT_SUPPORTED)
        return card

    def _slices(self, device: int) -> list[Part]:
        card = self._card(device)
        return [part for part in self._silicon.slices if part.device == card.id]

    def _most_devices(self) -> int:
        return len({start for profile in self._silicon.hardware.profiles for start in profile.starts})

    def _mig_device(self, device: int) -> Part:
        _, part = self._handles.device(device)
        if part is None:
            raise NvmlError(Status.NOT_SUPPORTED)
        return part

    def _profile(self, device: int, profile_id: int) -> Profile:
        self._card(device)
        hardware = self._silicon.hardware
        for profile in hardware.profiles:
            if geometry.profile_id(hardware, profile) == profile_id:
                return profile
        raise NvmlError(Status.NOT_SUPPORTED)

    def _instance(self, kind: Kind, instance: int) -> tuple[Part, Profile]:
        part = self._handles.slice(kind, instance)
        return part, geometry.profile_of(self._silicon.hardware, part)

    def _filled_by(self, instance: int, compute_profile_id: int) -> tuple[Part, Profile]:
        """A GPU instance, if that compute profile is the one that fills it. Smaller ones are not offered."""
        part, profile = self._instance(Kind.GPU_INSTANCE, instance)
        if compute_profile_id != geometry.compute_profile_id(profile):
            raise NvmlError(Status.NOT_SUPPORTED)
        return part, profile

    def _handle(self, kind: Kind, part: Part) -> Handle:
        return Handle(self._handles.of(kind, part.slice))
