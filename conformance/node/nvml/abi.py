"""NVML's return codes and structures, as a C program sees them."""

from ctypes import Structure, c_char, c_size_t, c_uint, c_ulonglong, sizeof
from enum import IntEnum
from typing import Any

Handle = c_size_t
NO_INSTANCE = 0xFFFFFFFF
"""In place of an instance's id, where the whole card is meant."""


class Status(IntEnum):
    SUCCESS = 0
    INVALID_ARGUMENT = 2
    NOT_SUPPORTED = 3
    NOT_FOUND = 6
    INSUFFICIENT_SIZE = 7
    DRIVER_NOT_LOADED = 9
    TIMEOUT = 10
    GPU_IS_LOST = 15
    IN_USE = 19
    INSUFFICIENT_RESOURCES = 23
    ARGUMENT_VERSION_MISMATCH = 25
    UNKNOWN = 999


def version_2(structure: type[Structure]) -> int:
    """What the caller puts in the `version` of such a structure."""
    return 2 << 24 | sizeof(structure)


def _unsigned(*names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint) for name in names]


_ENGINES = _unsigned("multiprocessors", "copy_engines", "decoders", "encoders", "jpeg_engines", "optical_flow_engines")
_GPU_PROFILE = [*_unsigned("id", "peer_to_peer", "slices", "instances"), *_ENGINES, ("mebibytes", c_ulonglong)]
_COMPUTE_PROFILE = [*_unsigned("id", "slices", "instances"), *_ENGINES]


class Memory(Structure):
    _fields_ = [("total", c_ulonglong), ("free", c_ulonglong), ("used", c_ulonglong)]


class PciInfo(Structure):
    _fields_ = [
        ("legacy_bus_id", c_char * 16),
        *_unsigned("domain", "bus", "device", "device_id", "subsystem_id"),
        ("bus_id", c_char * 32),
    ]


class ProcessInfo(Structure):
    _fields_ = [("pid", c_uint), ("memory", c_ulonglong), *_unsigned("gpu_instance", "compute_instance")]


class EventData(Structure):
    _fields_ = [
        ("device", Handle),
        ("type", c_ulonglong),
        ("data", c_ulonglong),
        *_unsigned("gpu_instance", "compute_instance"),
    ]


class DeviceAttributes(Structure):
    _fields_ = [*_ENGINES, *_unsigned("gpu_instance_slices", "compute_instance_slices"), ("mebibytes", c_ulonglong)]


class Placement(Structure):
    _fields_ = _unsigned("start", "size")


class GpuProfileInfo(Structure):
    _fields_ = _GPU_PROFILE


class GpuProfileInfoV2(Structure):
    _fields_ = [("version", c_uint), *_GPU_PROFILE, ("name", c_char * 96)]


class ComputeProfileInfo(Structure):
    _fields_ = _COMPUTE_PROFILE


class ComputeProfileInfoV2(Structure):
    _fields_ = [("version", c_uint), *_COMPUTE_PROFILE, ("name", c_char * 96)]


class GpuInstanceInfo(Structure):
    _fields_ = [("device", Handle), *_unsigned("id", "profile_id"), ("placement", Placement)]


class ComputeInstanceInfo(Structure):
    _fields_ = [("device", Handle), ("gpu_instance", Handle), *_unsigned("id", "profile_id"), ("placement", Placement)]
