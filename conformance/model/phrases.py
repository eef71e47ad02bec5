"""Kubernetes gives some facts only in the text of a message."""

from enum import StrEnum


class KubernetesSays(StrEnum):
    """Every phrase that the audit looks for. A run masks no secret inside one, so that `verify` still finds it."""

    WEBHOOK_FAILED = "failed calling webhook"
    """The API server got no answer from a webhook."""
    WEBHOOK_PANICKED = "denied the request: panic"
    """controller-runtime recovered from a panic in a webhook."""
    PLUGIN_REFUSED = "rpc error"
    """A device plugin answered the kubelet with an error."""
    NO_CDI_FILE = "unresolvable CDI devices"
    """The container runtime found no CDI file for a device."""
