"""Answers the calls that find cards and MIG devices, and that describe them."""

import re
from ctypes import c_uint, c_ulonglong

from conformance.model.hardware import Device
from conformance.node.nvml import abi, geometry
from conformance.node.nvml.abi import Handle, Status
from conformance.node.nvml.calls import NvmlError, Results, answers, counted, text
from conformance.node.nvml.handles import Handles, Kind
from conformance.node.nvml.products import Product, product
from conformance.node.silicon import DriverError, Silicon

DRIVER_VERSION = "570.133.20"
_CUDA_VERSION = 12080
_BRAND_NVIDIA = 14
_NOT_VIRTUALIZED = 0
_PCI_VENDOR = 0x10DE
_SAME_BOARD, _SAME_HOST_BRIDGE = 0, 30
# Plugins look a card's address up in the host's sysfs, so it is one that hosts seldom use.
_FIRST_BUS, _BUSES = 0xE0, 32


def pci_address(card: Device) -> tuple[int, int, int]:
    """The domain, bus and device."""
    return 0, _FIRST_BUS + card.index % _BUSES, card.index // _BUSES


class Devices:
    def __init__(self, silicon: Silicon, handles: Handles) -> None:
        self._silicon = silicon
        self._handles = handles

    @answers("nvmlInit_v2", "nvmlInitWithFlags")
    def initialise(self, flags: int = 0) -> Results:
        return []

    @answers("nvmlSystemGetDriverVersion")
    def driver_version(self, room: int) -> Results:
        return [text(DRIVER_VERSION, room)]

    @answers("nvmlSystemGetCudaDriverVersion", "nvmlSystemGetCudaDriverVersion_v2")
    def cuda_version(self) -> Results:
        return [c_uint(_CUDA_VERSION)]

    @answers("nvmlDeviceGetCount_v2")
    def count(self) -> Results:
        return [c_uint(len(self._silicon.hardware.devices))]

    @answers("nvmlDeviceGetHandleByIndex_v2")
    def by_index(self, index: int) -> Results:
        cards = self._silicon.hardware.devices
        if index >= len(cards):
            raise NvmlError(Status.INVALID_ARGUMENT)
        return self._found(cards[index].id)

    @answers("nvmlDeviceGetHandleByUUID")
    def by_uuid(self, uuid: str) -> Results:
        try:
            self._silicon.open()
        except DriverError:
            raise NvmlError(Status.UNKNOWN) from None
        if self._silicon.hardware.device(uuid):
            return self._found(uuid)
        card = self._silicon.hardware.device(self._silicon.slice(uuid).device)
        if card is None or not self._silicon.has_compute_instance(uuid):
            raise NvmlError(Status.NOT_FOUND)
        self._handles.reachable(card.id)
        return [Handle(self._handles.of(Kind.MIG_DEVICE, uuid))]

    @answers("nvmlDeviceGetHandleByPciBusId_v2")
    def by_bus_id(self, bus_id: str) -> Results:
        match = re.fullmatch(r"(?i)(?:([0-9a-f]+):)?([0-9a-f]+):([0-9a-f]+)(?:\.0)?", bus_id)
        if not match:
            raise NvmlError(Status.INVALID_ARGUMENT)
        address = tuple(int(number, 16) for number in match.groups("0"))
        for card in self._silicon.hardware.devices:
            if pci_address(card) == address:
                return self._found(card.id)
        raise NvmlError(Status.NOT_FOUND)

    @answers("nvmlDeviceGetUUID")
    def uuid(self, device: int, room: int) -> Results:
        """A handle still names a card that is lost, as NVIDIA/k8s-device-plugin#2038 shows on real hardware."""
        if self._handles.is_a(Kind.CARD, device):
            return [text(self._handles.identity(Kind.CARD, device), room)]
        return [text(self._handles.slice(Kind.MIG_DEVICE, device).slice, room)]

    @answers("nvmlDeviceGetName")
    def name(self, device: int, room: int) -> Results:
        _, part = self._handles.device(device)
        name = self._product(device).name
        return [text(f"{name} MIG {part.profile}" if part else name, room)]

    @answers("nvmlDeviceGetIndex")
    def index(self, device: int) -> Results:
        """Indexes close up when a card goes. Minor numbers do not."""
        cards = [card.id for card in self._silicon.hardware.devices]
        card = self._handles.card(device)
        if card.id not in cards:
            raise NvmlError(Status.GPU_IS_LOST)
        return [c_uint(cards.index(card.id))]

    @answers("nvmlDeviceGetMinorNumber")
    def minor_number(self, device: int) -> Results:
        return [c_uint(self._handles.card(device).index)]

    @answers("nvmlDeviceGetTotalEccErrors")
    def ecc_errors(self, device: int, uncorrected: int, since: int) -> Results:
        """A card that has failed has had one double-bit error. Mending it clears the count."""
        return [c_ulonglong(uncorrected and not self._handles.card(device).healthy)]

    @answers("nvmlDeviceGetMemoryInfo")
    def memory(self, device: int) -> Results:
        card, part = self._handles.device(device)
        hardware = self._silicon.hardware
        whole = hardware.memory_of(card.id)
        mebibytes = geometry.mebibytes(hardware, geometry.profile_of(hardware, part)) if part else whole
        return [abi.Memory(total=mebibytes << 20, free=mebibytes << 20)]

    @answers("nvmlDeviceGetBrand")
    def brand(self, device: int) -> Results:
        self._handles.device(device)
        return [c_uint(_BRAND_NVIDIA)]

    @answers("nvmlDeviceGetVirtualizationMode")
    def virtualization(self, device: int) -> Results:
        self._handles.card(device)
        return [c_uint(_NOT_VIRTUALIZED)]

    @answers("nvmlDeviceGetArchitecture")
    def architecture(self, device: int) -> Results:
        return [c_uint(self._product(device).architecture)]

    @answers("nvmlDeviceGetCudaComputeCapability")
    def capability(self, device: int) -> Results:
        return [c_uint(number) for number in self._product(device).capability]

    @answers("nvmlDeviceGetPciInfo_v3")
    def pci_info(self, device: int) -> Results:
        card, _ = self._handles.device(device)
        domain, bus, slot = pci_address(card)
        info = abi.PciInfo(
            legacy_bus_id=f"{domain:04X}:{bus:02X}:{slot:02X}.0".encode(),
            bus_id=f"{domain:08X}:{bus:02X}:{slot:02X}.0".encode(),
            domain=domain,
            bus=bus,
            device=slot,
            device_id=self._product(device).pci_device << 16 | _PCI_VENDOR,
        )
        return [info]

    @answers("nvmlDeviceGetTopologyCommonAncestor")
    def common_ancestor(self, device: int, other: int) -> Results:
        same = self._handles.card(device).id == self._handles.card(other).id
        return [c_uint(_SAME_BOARD if same else _SAME_HOST_BRIDGE)]

    @answers(
        "nvmlDeviceGetNvLinkState",
        "nvmlDeviceGetNvLinkRemotePciInfo_v2",
        "nvmlDeviceGetNvLinkRemoteDeviceType",
        "nvmlDeviceGetGpuFabricInfo",
    )
    def nvlink(self, device: int, link: int = 0) -> Results:
        """The cards are joined only by PCI."""
        self._handles.device(device)
        raise NvmlError(Status.NOT_SUPPORTED)

    @answers("nvmlDeviceGetComputeRunningProcesses_v3")
    def compute_processes(self, device: int, room: int) -> Results:
        card, part = self._handles.device(device)
        found = []
        for process in self._silicon.processes:
            for used in dict.fromkeys(process.grant):
                if used.device != card.id or (part and used.slice != part.slice):
                    continue
                info = abi.ProcessInfo(pid=process.pid, gpu_instance=abi.NO_INSTANCE, compute_instance=abi.NO_INSTANCE)
                if used.slice:
                    info.gpu_instance = geometry.instance_id(self._silicon.hardware, used)
                    info.compute_instance = geometry.COMPUTE_INSTANCE_ID
                found.append(info)
        if len(found) > room:
            raise NvmlError(Status.INSUFFICIENT_SIZE, c_uint(len(found)))
        return counted(found)

    @answers("nvmlDeviceGetGraphicsRunningProcesses_v3")
    def graphics_processes(self, device: int, room: int) -> Results:
        """Containers only compute."""
        self._handles.device(device)
        return counted([])

    def _found(self, card_id: str) -> Results:
        self._handles.reachable(card_id)
        return [Handle(self._handles.of(Kind.CARD, card_id))]

    def _product(self, device: int) -> Product:
        card, _ = self._handles.device(device)
        return product(self._silicon.hardware.model_of(card.id))
