"""What NVML says of a model of card, beyond what a hardware file does."""

from dataclasses import dataclass

_TURING, _AMPERE, _ADA, _HOPPER, _BLACKWELL = 6, 7, 8, 9, 10


@dataclass(frozen=True)
class Product:
    name: str
    architecture: int = _AMPERE
    capability: tuple[int, int] = (8, 0)
    pci_device: int = 0x20B0
    multiprocessors: int = 14
    """In each compute slice."""


_KNOWN = {
    "Tesla T4": Product("Tesla T4", _TURING, (7, 5), 0x1EB8),
    "A30-24GB": Product("NVIDIA A30", pci_device=0x20B7),
    "A100-PCIE-40GB": Product("NVIDIA A100-PCIE-40GB", pci_device=0x20F1),
    "H100-80GB-HBM3": Product("NVIDIA H100 80GB HBM3", _HOPPER, (9, 0), 0x2330, multiprocessors=16),
    "L4": Product("NVIDIA L4", _ADA, (8, 9), 0x27B8),
    "L40S": Product("NVIDIA L40S", _ADA, (8, 9), 0x26B9),
    "A100-SXM4-80GB": Product("NVIDIA A100-SXM4-80GB", pci_device=0x20B2),
    "H200": Product("NVIDIA H200", _HOPPER, (9, 0), 0x2335, multiprocessors=16),
    "B200": Product("NVIDIA B200", _BLACKWELL, (10, 0), 0x2901, multiprocessors=18),
}


def product(model: str) -> Product:
    """A model that is not known is an Ampere card of that name."""
    branded = model.startswith(("NVIDIA", "Tesla", "Quadro", "GeForce"))
    return _KNOWN.get(model) or Product(model if branded else f"NVIDIA {model}")
