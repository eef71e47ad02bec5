"""Dynamic Resource Allocation: kube-scheduler allocates claims, and a driver prepares what it chose."""

from conformance.dialects.dra.nvidia_driver import NvidiaDra
from conformance.dialects.dra.own_driver import Dra

__all__ = ["Dra", "NvidiaDra"]
