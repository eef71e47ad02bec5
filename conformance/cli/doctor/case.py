"""The one case that `conformance doctor` runs. It is no part of the catalogue."""

from conformance.lab.case import case
from conformance.lab.lab import Lab


@case("doctor")
def test_doctor(lab: Lab) -> None:
    """The target starts, and one pod gets one device."""
    lab.run(name="first")
