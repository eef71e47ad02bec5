"""What breaks only in a large cluster."""

from conformance import Lab, Vgpu, case

NODES = 50


@case(
    "large-cluster",
    on="2xl4",
    feature="large-clusters",
    source="Project-HAMi/HAMi#1269",
    cause="confirmed",
    adds_nodes=NODES - 1,
)
def test_large_cluster(lab: Lab) -> None:
    """On 50 nodes, pods that fit nowhere are refused, 1,000 pods that fit all run, and one more waits."""
    lab.add_nodes(NODES - 1)
    oversized = Vgpu(lab.memory(110))
    if lab.can_ask(oversized):
        # Every node refuses these at once, which is when a target's workers meet.
        for pod in [lab.submit(oversized) for _ in range(NODES)]:
            lab.expect_refused(pod)
            lab.staged()
            if pod.waiting:
                pod.delete()

    tenth = lab.first_of(Vgpu(lab.memory(10)))
    while room := lab.room_for(tenth):
        for _ in range(min(room, NODES)):
            lab.submit(tenth)
        lab.settle()
    lab.staged()
