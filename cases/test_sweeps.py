"""Many pods to a trial, in which every two values of two dimensions meet. A pod that must fit runs; no other does."""

from functools import partial

from conformance import Lab, Vgpu, case, steps
from conformance.scenarios.sweeps import base, faults, pods

SEVERAL = ["inf2.24xlarge", "2xt4", "2xa30"]
sweep = partial(case, "sweep")


@sweep(variant="quantities", adapts_to="device")
def test_quantities(lab: Lab) -> None:
    """Zero, one, all, one more and odd counts are each granted as asked, or refused."""
    base.sweep(lab, pods.quantities("zero", "small", "odd", "all", "more", "compute", "cards"))


# A trial ends at its first violation, so each amount that can wrap has one of its own.
@sweep(variant="wide-counts", adapts_to="device")
def test_wide_counts(lab: Lab) -> None:
    """A count at the edges of 32 bits is refused."""
    base.sweep(lab, pods.quantities("wide", only=lambda share: share.count > 1))


@sweep(variant="wide-memory", on="t4", adapts_to="device")
def test_wide_memory(lab: Lab) -> None:
    """Memory with a suffix, or at the edges of 32 bits, is granted as asked, or refused."""
    base.sweep(lab, pods.quantities("suffix", "wide", only=lambda s: isinstance(s, Vgpu) and s.count == 1 > s.compute))


@sweep(variant="wide-compute", on="t4", adapts_to="device")
def test_wide_compute(lab: Lab) -> None:
    """Compute at the edges of 32 bits is taken for all of a card's, or refused."""
    lab.needs_measure("compute")
    base.sweep(lab, pods.quantities("wide", only=lambda share: isinstance(share, Vgpu) and share.compute > 0))


@sweep(variant="percentages", on="t4", feature="memory-percentage", adapts_to="device")
def test_percentages(lab: Lab) -> None:
    """Any percentage of a card is granted and charged as that much, or refused."""
    base.sweep(lab, pods.quantities("percent"))


@sweep(variant="plain-containers", on=SEVERAL, adapts_to="device", faults="target-down")
def test_plain_containers(lab: Lab) -> None:
    """Containers without a device, in any number, role and order, change nothing of what a pod gets and is charged."""
    base.sweep(lab, pods.shapes("mmM", "iisM", "smMm"))


@sweep(variant="device-containers", on=SEVERAL, feature="multi-container", adapts_to="device", faults="target-down")
def test_device_containers(lab: Lab) -> None:
    """Each of several containers gets its own share, on whichever devices have room."""
    base.sweep(lab, pods.shapes("MM", "MmMM"))


@sweep(variant="init-containers", on=SEVERAL[:2], feature="init-containers", adapts_to="device", faults="target-down")
def test_init_containers(lab: Lab) -> None:
    """Init containers with shares, before plain or device containers, are charged what runs at once."""
    base.sweep(lab, pods.shapes("IiIM", "Im"))


@sweep(variant="sidecars", on=SEVERAL, feature="sidecars", adapts_to="device", faults="target-down")
def test_sidecars(lab: Lab) -> None:
    """Native sidecars with shares are charged beside the containers after them."""
    base.sweep(lab, pods.shapes("SiM", "SSm"))


@sweep(variant="quotas", on="2xt4", feature="quota", adapts_to="device", adds_nodes=1)
def test_quotas(lab: Lab) -> None:
    """A quota of any size holds to the MiB, over cards and nodes, and for its own namespace alone."""
    base.sweep(lab, pods.quota_edges("one", "cards", zero=True))


@sweep(
    variant="quotas-over-containers", on="2xt4", feature=["quota", "multi-container"], adapts_to="device", adds_nodes=1
)
def test_quotas_over_containers(lab: Lab) -> None:
    """A quota counts all the containers of a pod together."""
    base.sweep(lab, pods.quota_edges("containers"))


@sweep(variant="endings", on=["inf2.24xlarge", "t4", "a30"], adapts_to="device", faults="bind-held")
def test_endings(lab: Lab) -> None:
    """However a pod is deleted, at whatever stage and under whatever name, its share comes back then and no sooner."""
    base.sweep(lab, pods.endings)


@sweep(
    variant="faults",
    on=["inf2.24xlarge", "t4", "a30"],
    adapts_to="device",
    faults=["bind-held", "cut-off", "target-down"],
    adds_nodes=1,
)
def test_faults(lab: Lab) -> None:
    """The free pool is right after pods have ended, and a bind has hung, while the target was down or cut off."""
    base.sweep(lab, faults.faults)


@sweep(variant="measures", on="2xt4", adapts_to="device", faults="target-down")
def test_measures(lab: Lab) -> None:
    """A share of several cards takes compute and a slot of each, also as the target reads it back after a restart."""
    lab.needs_measure("compute")
    base.sweep(lab, pods.measures("cards", "cards"))


@sweep(
    variant="measures-over-containers", on="2xt4", feature="multi-container", adapts_to="device", faults="target-down"
)
def test_measures_over_containers(lab: Lab) -> None:
    """Each container of a pod takes compute and a slot of its own, also where they share a card."""
    lab.needs_measure("compute")
    base.sweep(lab, pods.measures("two", "three"))


@sweep(variant="neighbours", on=["inf2.8xlarge", "2xt4", "2xa30"], adapts_to="device", adds_nodes=1)
def test_neighbours(lab: Lab) -> None:
    """A pod's end frees its own share, and not the like one on another device or node."""
    base.sweep(lab, pods.neighbours)


@sweep(variant="selections", on="mixed", feature=["selection", "selection-by-id"], adapts_to="node")
def test_selections(lab: Lab) -> None:
    """Where a pod has two lists of allowed or barred models or cards, both hold."""
    base.sweep(lab, pods.selections)


@sweep(variant="owners", on=SEVERAL, adapts_to="device")
def test_owners(lab: Lab) -> None:
    """Pods of one controller each get the share that they ask for themselves."""
    base.sweep(lab, pods.owners)


@sweep(variant="node-selectors", on=["inf2.8xlarge", "t4", "a30"], adapts_to="device", adds_nodes=1)
def test_node_selectors(lab: Lab) -> None:
    """A pod that selects a node runs there or waits, whatever is free elsewhere."""
    base.sweep(lab, pods.node_selectors)


@sweep(variant="meddling", on="2xt4", adapts_to="device", faults="scrapes", adds_nodes=1)
def test_meddling(lab: Lab) -> None:
    """Scrapes, new labels and a new node change nothing for the crowds of pods that come and go meanwhile."""
    base.sweep(lab, pods.meddling)


@sweep(variant="unrelated-quota", on="t4", feature="quota", adapts_to="device")
def test_unrelated_quota(lab: Lab) -> None:
    """A quota holds when one on other resources comes to its namespace, and when that goes."""
    base.sweep(lab, pods.other_quota(steps.Meddle("unrelated-quota")))


@sweep(variant="looser-quota", on="t4", feature="quota", adapts_to="device")
def test_looser_quota(lab: Lab) -> None:
    """Of two quotas in a namespace the tighter holds, also when the other comes later and when it goes."""
    base.sweep(lab, pods.other_quota(steps.Meddle("looser-quota")))


@sweep(variant="unheard-quotas", on="t4", feature="quota", adapts_to="device", faults=["cut-off", "target-down"])
def test_unheard_quotas(lab: Lab) -> None:
    """A quota that is set, raised or lifted while the target is cut off holds as it then is."""
    base.sweep(lab, faults.unheard_quotas)


@sweep(
    variant="unheard-nodes",
    on="2xt4",
    adapts_to="device",
    faults=["cut-off", "device-removed", "node-recreated"],
    adds_nodes=1,
)
def test_unheard_nodes(lab: Lab) -> None:
    """Nodes that join, shrink or are replaced while the target is cut off are used as they then are."""
    base.sweep(lab, faults.unheard_nodes)


@sweep(variant="refused-writes", on=["inf2.24xlarge", "t4", "2xa30"], adapts_to="device", faults="write-refused")
def test_refused_writes(lab: Lab) -> None:
    """Whichever of the target's writes for a pod is refused, the pod runs and is charged once."""
    base.sweep(lab, faults.writes("write-refused"))


@sweep(variant="lost-replies", on=["inf2.24xlarge", "t4", "2xa30"], adapts_to="device", faults="write-reply-lost")
def test_lost_replies(lab: Lab) -> None:
    """Whichever of the target's writes for a pod takes effect unanswered, the pod runs and is charged once."""
    base.sweep(lab, faults.writes("write-reply-lost"))


@sweep(
    variant="slow-allocate",
    on=["inf2.24xlarge", "t4"],
    feature="allocate-call",
    adapts_to="device",
    faults="allocate-held",
)
def test_slow_allocate(lab: Lab) -> None:
    """A pod that comes while another waits for the device plugin changes nothing of what either gets."""
    base.sweep(lab, faults.slow_allocate)


@sweep(
    variant="failed-devices",
    on=["inf2.24xlarge", "4xt4"],
    feature="device-health",
    adapts_to="node",
    faults="device-failed",
)
def test_failed_devices(lab: Lab) -> None:
    """A pod for several devices gets none that has failed, and no set with a gap where one was."""
    base.sweep(lab, faults.failed_devices)


@sweep(variant="unlike-containers", on="2xt4", feature="multi-container", adapts_to="device")
def test_unlike_containers(lab: Lab) -> None:
    """Containers that differ in memory, compute and cards each get, and are charged, their own."""
    base.sweep(lab, pods.unlike_containers(("main", "main", "main")))


@sweep(variant="unlike-init-containers", on="2xt4", feature="init-containers", adapts_to="device")
def test_unlike_init_containers(lab: Lab) -> None:
    """Init containers that are larger or smaller than what follows them each get their own."""
    base.sweep(lab, pods.unlike_containers(("init", "init", "main")))


@sweep(variant="sidecars-among-inits", on="2xt4", feature=["init-containers", "sidecars"], adapts_to="device")
def test_sidecars_among_inits(lab: Lab) -> None:
    """A native sidecar runs beside the init containers that follow it, and not beside those before it."""
    base.sweep(lab, pods.unlike_containers(("sidecar", "init", "main"), ("init", "sidecar", "main")))


@sweep(variant="copies", on="2xt4", feature="annotation-state", adapts_to="device")
def test_copies(lab: Lab) -> None:
    """A pod that comes with another's records, as from a saved manifest, gets a share of its own or waits."""
    base.sweep(lab, pods.copies)


@sweep(variant="crowd", on="t4", adapts_to="device", faults="target-down")
def test_crowd(lab: Lab) -> None:
    """From its start, a target counts the holders among more pods than one page of a list has."""
    base.sweep(lab, pods.crowd)


@sweep(variant="age", on="t4", adapts_to="device")
def test_age(lab: Lab) -> None:
    """A node stays usable, and its books right, over several of the target's longest timers."""
    base.sweep(lab, pods.age)


@sweep(variant="refused-reads", on=["t4", "2xa30"], adapts_to="device", faults="read-refused")
def test_refused_reads(lab: Lab) -> None:
    """Whichever of the target's reads for a pod is refused, the pod runs and is charged once."""
    base.sweep(lab, faults.writes("read-refused"))


@sweep(
    variant="unheard-failure",
    on="2xt4",
    feature="device-health",
    adapts_to="node",
    faults=["device-failed", "target-down"],
)
def test_unheard_failure(lab: Lab) -> None:
    """A device that fails or recovers while the target is down is used as it then is."""
    base.sweep(lab, faults.unheard_failure)


@sweep(
    variant="quota-over-nodes",
    on="t4",
    feature="quota",
    adapts_to="device",
    faults=["bind-held", "cordon"],
    adds_nodes=1,
)
def test_quota_over_nodes(lab: Lab) -> None:
    """A quota counts its own namespace alone, on closed nodes too and in a race, until its limit is edited away."""
    base.sweep(lab, faults.quota_over_nodes)


@sweep(variant="slow-start", on=SEVERAL, adapts_to="device", faults="slow-start")
def test_slow_start(lab: Lab) -> None:
    """A target that starts grants nothing by half its picture, whether pods, nodes or the rest are listed last."""
    base.sweep(lab, faults.slow_start)


@sweep(variant="lagging-watches", on=SEVERAL, adapts_to="device", faults="lagging")
def test_lagging_watches(lab: Lab) -> None:
    """A target counts what it has granted, although its watches have not yet shown it."""
    base.sweep(lab, faults.lagging_watches)
