"""What a case needs is known before a cluster starts."""

import ast
import inspect
import textwrap
from importlib import import_module
from types import FunctionType, ModuleType

import pytest

from conformance import case
from conformance.backends import protocol
from conformance.backends.kind.machine import KindMachine
from conformance.backends.local.machine import LocalMachine
from conformance.faults import FAULTS
from conformance.files import bundled
from conformance.model.abilities import Ability
from conformance.model.errors import UsageError
from conformance.running.backends import BACKENDS
from conformance.targets import installation
from conformance.targets.host.processes import Processes
from conformance.targets.pods.installation import Pods

METHODS = {method: name for name, fault in FAULTS.items() for method in (fault.method, fault.at_once) if method}
METHODS |= {"add_garbled_node": "garbled-node", "garbled_annotations": "garbled-pod"}
ADDING = {"add_node", "add_nodes", "add_garbled_node", "AddNodes"}
ONLY_FOR_WANT_OF_ROOM = {"test_bind_always_refused", "test_container_environment"}
"""These add a node only where the first is too small, so they may run without a second."""


def words_of(function, seen):
    """The names and strings in a function, and in the constants and functions of cases and sweeps that it uses."""
    for node in ast.walk(_body(function)):
        match node:
            case ast.Constant(str() as word):
                yield ("text", word)
            case ast.Attribute(ast.Name(owner), name) if isinstance(function.__globals__.get(owner), ModuleType):
                yield from _used(name, getattr(function.__globals__[owner], name), seen)
            case ast.Attribute(_, name):
                yield ("name", name)
            case ast.Name(name):
                yield from _used(name, function.__globals__.get(name), seen)


def _body(function):
    return ast.Module(ast.parse(textwrap.dedent(inspect.getsource(function))).body[0].body, [])


def _used(name, value, seen):
    yield ("name", name)
    if isinstance(value, list):
        yield from (("text", getattr(each, "kind", "")) for each in value)
    ours = isinstance(value, FunctionType) and (value.__module__.startswith("cases.") or ".sweeps." in value.__module__)
    # The function that plays a sweep names a fault only to ask whether the sweep had it.
    if ours and value not in seen and name != "sweep":
        yield from words_of(value, seen | {value})


def used_by(body):
    words = set(words_of(body, {body}))
    names = {word for sort, word in words if sort == "name"}
    in_steps = {word for sort, word in words if sort == "text" and word in FAULTS and FAULTS[word].group}
    return {METHODS[name] for name in names & METHODS.keys()} | in_steps, bool(names & ADDING)


def bundled_cases():
    for file in sorted(bundled.CASES.glob("test_*.py")):
        for body in vars(import_module(f"cases.{file.stem}")).values():
            marks = getattr(body, "pytestmark", ()) if isinstance(body, FunctionType) else ()
            yield from ((mark.args[0], body) for mark in marks if mark.name == "conformance_case")


def test_each_bundled_case_declares_its_faults_and_its_further_nodes():
    found = list(bundled_cases())
    declared = {
        each.name: (set(each.faults), each.adds_nodes > 0 or body.__name__ in ONLY_FOR_WANT_OF_ROOM)
        for each, body in found
    }
    assert declared == {each.name: used_by(body) for each, body in found}
    assert declared["node-reboot/target-down"][0] == {"target-down", "power-cut"}
    assert declared["sweep/faults"] == ({"target-down", "cut-off", "bind-held"}, True)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"faults": "power-cat"}, "faults: there is no fault 'power-cat'; the nearest is 'power-cut'"),
        ({"adds_nodes": -1}, "adds_nodes: -1 is no number from 0 to 49"),
        ({"adds_nodes": "2"}, "adds_nodes: '2' is no number from 0 to 49"),
    ],
)
def test_a_wrong_declaration_is_refused(arguments, complaint):
    def body(lab):
        """A requirement."""

    with pytest.raises(UsageError, match=complaint):
        case("mine", **arguments)(body)


def offers(kind, wanted):
    return all(hasattr(kind, name) for name in vars(wanted) if not name.startswith("_"))


@pytest.mark.parametrize(("backend", "machine"), [("local", LocalMachine), ("kind", KindMachine)])
def test_a_back_end_has_the_protocol_of_each_ability_that_it_claims_and_no_other(backend, machine):
    wanted = {
        Ability.POWER_SWITCH: protocol.PowerSwitch,
        Ability.KUBELET_RESTART: protocol.KubeletControl,
        Ability.CDI: protocol.CdiRuntime,
    }
    assert {each for each in wanted if offers(machine, wanted[each])} == BACKENDS[backend].can & wanted.keys()


@pytest.mark.parametrize("kind", [Processes, Pods])
def test_an_installation_has_the_protocol_of_each_ability_that_it_can_claim(kind):
    assert all(offers(kind, each) for each in (installation.Killable, installation.Standby, installation.Extender))
