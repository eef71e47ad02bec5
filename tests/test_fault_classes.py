"""A fault is one class, and the lab, the scenarios, the shell, the reproducers and the docs follow from it."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from mock_labs import commands_for, lab_with_a_node

from conformance.faults import FAULTS
from conformance.files import bundled
from conformance.files.documents import read_yaml
from conformance.model.acts import Verb, fault_verb, steps_in
from conformance.model.errors import CannotStageError, UsageError

ROOT = Path(__file__).parent.parent


def test_a_new_fault_is_one_class():
    done = subprocess.run([sys.executable, ROOT / "tests/new_fault.py"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    by_hand = ["freeze the kubelet of node-a", "thaw the kubelet of node-a"]
    assert json.loads(done.stdout) == {
        **dict.fromkeys(("case", "scenario", "shell"), by_hand),
        **dict.fromkeys(("in findings", "drawn", "typed"), True),
        "needs": ["node-plugin"],
        "page": [
            "`kubelet-frozen`",
            "The kubelet stands still within the block.",
            "`node.kubelet_frozen`, `Fault`",
            "`kubelet-restart`",
            "the kubelet rejects a pod; the node is NotReady, or a pod on it fails or restarts",
            "`freeze the kubelet of NODE`, then `thaw the kubelet of NODE`",
        ],
    }


def test_the_stubs_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    stubs = import_module("fault_stubs").stubs()
    assert {path: (ROOT / path).read_text() for path in stubs} == stubs, "run: python scripts/reference_pages.py"


def test_every_verb_of_an_earlier_format_still_has_its_sentence():
    stored = read_yaml(bundled.FIXTURES / "earlier-steps.yaml")
    added = ["reconnect", "catch-up", "fail-allocate", "end-fail-allocate", "end-hold-bind"]
    assert [verb for verb in [*stored, *added] if Verb(verb).sentence == verb] == []


def test_a_verb_has_one_meaning():
    with pytest.raises(TypeError, match="the verb boot is taken"):
        fault_verb("boot", "kick {node}")


def test_a_fault_with_an_end_can_be_ended_by_hand():
    blocks = [fault for fault in FAULTS.values() if fault.begins and hasattr(fault, "inject")]
    assert [
        fault.name for fault in blocks if (fault.inject.__annotations__["return"] is None) == bool(fault.ends)
    ] == []


def test_the_shell_arms_and_ends_a_fault_at_a_bind():
    lab, recorder = lab_with_a_node()
    commands = commands_for(lab)
    assert (
        commands.perform("refuse the bind of x always") == "To end it: lab end the fault: refuse the bind of x always"
    )
    with pytest.raises(UsageError, match="in force already"):
        commands.perform("refuse the bind of x always")
    commands.perform("end the fault: refuse the bind of x always")
    assert [(act.verb, act.name) for act in steps_in(recorder.so_far())] == [
        ("refuse-bind-always", "x"),
        ("end-refuse-bind-always", "x"),
    ]


@pytest.mark.parametrize(
    ("words", "error", "complaint"),
    [
        ("boot node-a", UsageError, "not in force; it begins with `lab cut the power of NODE`"),
        ("cut the power of node-z", UsageError, "there is no node 'node-z'"),
        ("let the target's watches of cats lag", UsageError, "'cats' is none of pods, nodes, others"),
        ("kill the leader", CannotStageError, "there is no standby"),
        ("leave node-a with 9999999 devices", CannotStageError, "a node has at most"),
    ],
)
def test_the_shell_refuses_before_it_acts(words, error, complaint):
    lab, recorder = lab_with_a_node()
    lab._ops.target.installation.has_standby.return_value = False
    with pytest.raises(error, match=complaint):
        commands_for(lab).perform(words)
    assert steps_in(recorder.so_far()) == []
