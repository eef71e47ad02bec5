"""NVML's numbers for the MIG profiles and placements of a hardware table.

A GPU instance profile has two. A program asks about it by its *constant*, such as NVML_GPU_INSTANCE_PROFILE_1_SLICE,
and learns its *id*, which `nvidia-smi` prints and every other call takes.
"""

from conformance.model.grant import Part
from conformance.model.hardware import Hardware, Profile
from conformance.node.nvml.abi import Status
from conformance.node.nvml.calls import NvmlError
from conformance.node.nvml.products import product

COMPUTE_INSTANCE_ID = 0
"""A GPU instance holds at most one compute instance, which fills it."""

_BY_COMPUTE = {1: 0, 2: 1, 3: 2, 4: 3, 7: 4, 8: 5, 6: 6}
_MEDIA_BY_COMPUTE = {1: 7, 2: 8}
_ONE_SLICE_WITH_MORE_MEMORY = 9
_IDS = {(8, 8): 0, (7, 8): 0, (4, 4): 5, (3, 4): 9, (2, 2): 14, (1, 2): 15, (1, 1): 19}
"""By eighths of the card's compute and memory: a quarter has one id, whether the card has four slices or eight."""
_MEDIA_IDS = {(4, 4): 6, (1, 1): 20, (2, 2): 21}
_FIRST_SPARE_ID = 100
_USABLE = {10240: 9856, 20480: 19968, 40960: 40192, 81920: 80384}
"""What the driver leaves of so many MiB. Of other amounts it leaves 95%."""


def constant(hardware: Hardware, profile: Profile) -> int | None:
    """None if NVML has no name for such a shape."""
    if profile.media:
        return _MEDIA_BY_COMPUTE.get(profile.compute)
    if profile.compute == 1 and any(other.compute == 1 and other.size < profile.size for other in hardware.profiles):
        return _ONE_SLICE_WITH_MORE_MEMORY
    return _BY_COMPUTE.get(profile.compute)


def profile_id(hardware: Hardware, profile: Profile) -> int:
    def usual(shape: Profile) -> int | None:
        if 8 % hardware.units:
            return None
        scale = 8 // hardware.units
        return (_MEDIA_IDS if shape.media else _IDS).get((shape.compute * scale, shape.size * scale))

    position = hardware.profiles.index(profile)
    found = usual(profile)
    return _FIRST_SPARE_ID + position if found is None or found in map(usual, hardware.profiles[:position]) else found


def compute_profile_id(profile: Profile) -> int:
    """Of the compute instance that fills the profile. It is that one's constant too."""
    return _BY_COMPUTE.get(profile.compute, _FIRST_SPARE_ID)


def profile_of(hardware: Hardware, part: Part) -> Profile:
    profile = hardware.profile(part.profile)
    if profile is None:
        raise NvmlError(Status.NOT_FOUND)
    return profile


def instance_id(hardware: Hardware, part: Part) -> int:
    """The driver counts the whole card as 0, its halves as 1 and 2, its quarters from 3, and so on."""
    start, size = part.units[0], len(part.units)
    pieces, rest = divmod(hardware.units, size)
    if rest or start % size or pieces.bit_count() != 1:
        return 2 * hardware.units - 1 + start
    return pieces - 1 + start // size


def instance_ids(hardware: Hardware) -> set[int]:
    """Every id that a GPU instance can have."""
    places = {tuple(range(start, start + shape.size)) for shape in hardware.profiles for start in shape.starts}
    return {instance_id(hardware, Part("", units=units)) for units in places}


def most_instances(profile: Profile) -> int:
    return 1 if profile.media else len(profile.starts)


def mebibytes(hardware: Hardware, profile: Profile) -> int:
    unit = hardware.memory // hardware.units
    return _USABLE.get(unit * profile.size, unit * 95 // 100 * profile.size)


def engines(hardware: Hardware, profile: Profile) -> dict[str, int]:
    """The fields that NVML's descriptions of a profile and of a MIG device have in common."""
    has_media = profile.media or profile.size == hardware.units
    return {
        "multiprocessors": product(hardware.model).multiprocessors * profile.compute,
        "copy_engines": profile.compute,
        "decoders": max(profile.size // 2, has_media),
        "jpeg_engines": has_media,
        "optical_flow_engines": has_media,
    }
