"""The refill probe: it shows a leak or an overcommit without reading the target's private state.

It deletes nothing first, because a deletion heals many leaks.
"""

from itertools import count

from conformance.audit.remainder import largest_first, units
from conformance.harness.manifests import named
from conformance.lab.lab import Lab
from conformance.lab.rig import Rig
from conformance.model import history as h
from conformance.model.share import Mig, Share


def refill(lab: Lab, rig: Rig) -> None:
    rig.recorder.record(h.ProbeBegan())
    with rig.recorder.step("refill probe"):
        if obstacle := _unsettled(rig):
            lab.note(f"the refill probe was skipped: {obstacle}")
            return
        for number in count():
            share = next(filter(lab.has_room, _candidates(lab, rig)), None)
            if share is None:
                break
            lab.start(share, f"refill-{number}")
        too_much = [share for share in _candidates(lab, rig) if not _may_fit(share, rig)]
        if too_much:
            lab.expect_waiting(lab.submit(too_much[-1], name="one-more"))
        else:
            lab.note("the refill probe asked for nothing more: what is left may fit, but need not")


def _candidates(lab: Lab, rig: Rig) -> list[Share]:
    """What the dialect can ask for, the largest first."""
    with rig.recorder.changed:
        state = rig.state
        asked = [c.share for pod in state.pods.values() if pod.grants for c in pod.containers]
        profiles = [share.profile for share in asked if isinstance(share, Mig)]
        profiles = profiles or [share.profile for share in [lab.unit] if isinstance(share, Mig)]
        shares = [
            share
            for node, hardware in state.hardware.items()
            for share in largest_first(hardware, state.held_on(node, at_most=True), profiles)
        ]
    return list(filter(lab.can_ask, shares)) or list(filter(lab.can_ask, units(lab.hardware)))


def _may_fit(share: Share, rig: Rig) -> bool:
    with rig.recorder.changed:
        return bool(rig.state.room_for(named([share]), must=False))


def _unsettled(rig: Rig) -> str | None:
    with rig.recorder.changed:
        for node, hardware in rig.state.hardware.items():
            if not rig.state.in_service(node):
                return f"{node} is out of service"
            if not all(device.healthy for device in hardware.devices):
                return f"{node} has an unhealthy device"
    return None
