"""A fault that the suite does not have, as one class, and what each part of the suite then makes of it."""

import json
import random
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import get_args
from unittest.mock import Mock

from conformance.faults.injector import NodeInjector
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.acts import fault_verb, steps_in


class FrozenKubelet(NodeInjector, name="kubelet-frozen", method="kubelet_frozen", group="node"):
    """The kubelet stands still within the block."""

    begins = fault_verb("freeze-kubelet", "freeze the kubelet of {node}")
    ends = fault_verb("thaw-kubelet", "thaw the kubelet of {node}")
    needs, features = (Ability.KUBELET_RESTART,), ("node-plugin",)
    disruption = h.Disruption.KUBELET_RESTART

    @contextmanager
    def inject(self):
        with self.disrupting(self.node_name):
            with self.beginning():
                self.fired("it stands still")
            yield
            with self.ending():
                pass


def main():
    # As in the suite itself, every class is there before anything reads the list.
    sys.path.append(str(Path(__file__).parent.parent / "scripts"))
    import fault_stubs
    import faults_page
    from mock_labs import commands_for, lab_with_a_node

    from conformance import play, steps
    from conformance.model.disruptions import Excuse
    from conformance.report.bundle.manual_steps import manual_steps
    from conformance.scenarios.dimensions.faults import any_fault
    from conformance.scenarios.needs import needs

    def told(use):
        lab, recorder = lab_with_a_node(features=("node-plugin",))
        use(lab)
        assert recorder.state.excuses(Excuse.OUTAGE, "node-a", 0, recorder.now())
        assert manual_steps(recorder.so_far()) == steps_in(recorder.so_far())
        return list(map(str, steps_in(recorder.so_far())))

    def in_a_case(lab):
        with lab.node.kubelet_frozen():
            pass

    def in_the_shell(lab):
        commands = commands_for(lab)
        assert "lab freeze the kubelet of NODE" in commands.perform("help")
        assert commands.perform("freeze the kubelet of node-a") == "To end it: lab thaw the kubelet of node-a"
        commands.perform("thaw the kubelet of node-a")

    draw = Mock(chance=random.Random(1), scene=Mock(nodes=[Mock()]))
    seen = {
        "case": told(in_a_case),
        "scenario": told(lambda lab: play(lab, steps.Fault("kubelet-frozen", lasts=True))),
        "shell": told(in_the_shell),
        "needs": sorted(needs(steps.Fault("kubelet-frozen"), Mock())),
        "in findings": "kubelet-frozen" in get_args(steps.NodeFault),
        "drawn": any(any_fault(draw).kind == "kubelet-frozen" for _ in range(300)),
        "typed": "def kubelet_frozen(self)" in "".join(fault_stubs.stubs().values()),
        "page": next(row for row in faults_page.faults() if "kubelet-frozen" in row[0]),
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
