"""A device plugin for NVIDIA cards, with time slicing or a fixed MIG layout. It knows its cards only through NVML."""
