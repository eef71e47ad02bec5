"""Trials of growing size, for the benchmark. Those that fill their nodes note what the worker itself has spent."""

import resource
import time

from conformance import Lab, Vgpu, case


def fill_nodes(lab: Lab, nodes: int) -> None:
    lab.add_nodes(nodes - 1)
    quarter = Vgpu(lab.memory(25))
    pods = [lab.submit(quarter) for _ in range(lab.room_for(quarter))]
    lab.settle()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    lab.note(f"{nodes} nodes, {len(pods)} pods: {time.process_time():.2f} s of CPU, {megabytes} MB")


@case("scale", variant="usual", on="t4")
def test_usual(lab: Lab) -> None:
    """Two nodes fill."""
    fill_nodes(lab, 2)


@case("scale", variant="tenfold", on="t4")
def test_tenfold(lab: Lab) -> None:
    """Twenty nodes fill."""
    fill_nodes(lab, 20)


@case("scale", variant="one-node", on="t4")
def test_one_node(lab: Lab) -> None:
    """A pod runs on one node, which the probe then fills twice."""
    lab.run()


@case("scale", variant="ten-nodes", on="t4")
def test_ten_nodes(lab: Lab) -> None:
    """A pod runs on one of ten nodes, which the probe then fills twice."""
    lab.add_nodes(9)
    lab.run()
