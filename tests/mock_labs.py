"""The real lab and the real live shell, over a harness that only takes notes."""

from unittest.mock import MagicMock

from stories import Trial

from conformance.harness.operations import Operations
from conformance.harness.recorder import Recorder
from conformance.lab.lab import Lab
from conformance.running.live.commands import Commands


def lab_with_a_node(features=()):
    recorder, story = Recorder(), Trial("t4", features=features)
    for event in story.events:
        recorder.record(event)
    node = MagicMock(lacks_claims_driver=False)
    node.name, node.silicon.hardware = "node-a", story.hardware
    target, machines = MagicMock(), MagicMock(nodes={"node-a": node}, hardware=story.hardware)
    target.observer.silicon = {"node-a": node.silicon}
    operations = Operations(target, machines, MagicMock(), MagicMock(), MagicMock(recorder=recorder))
    return Lab(operations, seed=1), recorder


def commands_for(lab):
    return Commands(lab, MagicMock(operations=lab._ops, waiter=lab._ops.waiter), MagicMock())
