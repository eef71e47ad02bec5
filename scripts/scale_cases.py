"""The usual topology and ten times that, for the benchmark. Each notes what the worker itself has spent."""

import resource
import time

from conformance import Lab, Vgpu, case


def fill_nodes(lab: Lab, nodes: int) -> None:
    before = time.process_time()
    for _ in range(nodes - 1):
        lab.add_node()
    pods = lab.fill(Vgpu(lab.hardware.memory // 4))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    spent = time.process_time()
    cpu = f"{spent:.2f} s of CPU ({spent - before:.2f} s after the first node)"
    lab.note(f"{nodes} nodes, {len(pods)} pods: {cpu}, {megabytes} MB")


@case("scale", variant="usual", on="t4")
def test_usual(lab: Lab) -> None:
    """Two nodes fill."""
    fill_nodes(lab, 2)


@case("scale", variant="tenfold", on="t4")
def test_tenfold(lab: Lab) -> None:
    """Twenty nodes fill."""
    fill_nodes(lab, 20)
