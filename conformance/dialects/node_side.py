from conformance.dialects.api import NodeSide

__all__ = ["NodeSide"]
