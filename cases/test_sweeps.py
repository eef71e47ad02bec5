"""Many pods to a trial, in which every two values of two dimensions meet. A pod that must fit runs; no other does."""

from functools import partial

from conformance import Lab, case
from conformance.hunt import sweeps

SEVERAL = ["inf2.24xlarge", "2xt4", "2xa30"]
sweep = partial(case, "sweep")


@sweep(variant="quantities", adapts_to="device")
def test_quantities(lab: Lab) -> None:
    """Zero, one, all, one more, suffixes and the edges of 32 bits are each granted as asked, or refused."""
    sweeps.sweep(lab, sweeps.quantities(without="percent"))


@sweep(variant="percentages", on="t4", feature="memory-percentage", adapts_to="device")
def test_percentages(lab: Lab) -> None:
    """Any percentage of a card is granted and charged as that much, or refused."""
    sweeps.sweep(lab, sweeps.quantities("percent"))


@sweep(variant="plain-containers", on=SEVERAL, adapts_to="device")
def test_plain_containers(lab: Lab) -> None:
    """Containers without a device, in any number, role and order, change nothing of what a pod gets and is charged."""
    sweeps.sweep(lab, sweeps.shapes("mmM", "iisM", "smMm"))


@sweep(variant="device-containers", on=SEVERAL, feature="multi-container", adapts_to="device")
def test_device_containers(lab: Lab) -> None:
    """Each of several containers gets its own share, on whichever devices have room."""
    sweeps.sweep(lab, sweeps.shapes("MM", "MmMM"))


@sweep(variant="init-containers", on=SEVERAL[:2], feature="init-containers", adapts_to="device")
def test_init_containers(lab: Lab) -> None:
    """Init containers with shares, before plain or device containers, are charged what runs at once."""
    sweeps.sweep(lab, sweeps.shapes("IiIM", "Im"))


@sweep(variant="sidecars", on=SEVERAL, feature="sidecars", adapts_to="device")
def test_sidecars(lab: Lab) -> None:
    """Native sidecars with shares are charged beside the containers after them."""
    sweeps.sweep(lab, sweeps.shapes("SiM", "SSm"))


@sweep(variant="quotas", on="2xt4", feature="quota", adapts_to="device")
def test_quotas(lab: Lab) -> None:
    """A quota of any size holds to the MiB, over cards and nodes, and for its own namespace alone."""
    sweeps.sweep(lab, sweeps.quota_edges("one", "cards", zero=True))


@sweep(variant="quotas-over-containers", on="2xt4", feature=["quota", "multi-container"], adapts_to="device")
def test_quotas_over_containers(lab: Lab) -> None:
    """A quota counts all the containers of a pod together."""
    sweeps.sweep(lab, sweeps.quota_edges("containers"))


@sweep(variant="endings", on=["inf2.24xlarge", "t4", "a30"], adapts_to="device")
def test_endings(lab: Lab) -> None:
    """However a pod is deleted, at whatever stage and under whatever name, its share comes back then and no sooner."""
    sweeps.sweep(lab, sweeps.endings)


@sweep(variant="faults", on=["inf2.24xlarge", "t4", "a30"], adapts_to="device")
def test_faults(lab: Lab) -> None:
    """The free pool is right after pods have ended, and a bind has hung, while the target was down or cut off."""
    sweeps.sweep(lab, sweeps.faults)
