"""Feature gates come and go, and a component will not start with one that its version does not have."""

from collections.abc import Sequence
from pathlib import Path

from conformance.model.deadlines import Seconds
from conformance.process.tools import ToolError, output_of


def absent(gates: Sequence[str], kube_scheduler: Path) -> list[str]:
    """The program is asked, as its help leaves out the stable and the deprecated. All components share one list."""
    if not gates or _takes(gates, kube_scheduler):
        return []
    return [gate for gate in gates if not _takes([gate], kube_scheduler)]


def _takes(gates: Sequence[str], program: Path) -> bool:
    try:
        output_of(
            [program, f"--feature-gates={','.join(f'{gate}=true' for gate in gates)}", "--version"],
            seconds=Seconds.PROGRAM_QUERY,
        )
    except ToolError as error:
        # Any other complaint will be made again, and shown, when the cluster starts.
        return "unrecognized feature gate" not in str(error)
    return True
