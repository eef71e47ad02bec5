from conformance.dialects.api import Context, Dialect

__all__ = ["Context", "Dialect"]
