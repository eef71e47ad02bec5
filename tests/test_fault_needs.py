"""What a case needs is known before a cluster starts."""

import ast
import inspect
import re
import tempfile
import textwrap
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType

import pytest
from mock_labs import lab_with_a_node

from conformance import case
from conformance.backends import protocol
from conformance.backends.kind.machine import KindMachine
from conformance.backends.local.machine import LocalMachine
from conformance.catalogue import finding
from conformance.faults import FAULTS
from conformance.files import bundled
from conformance.model.abilities import Ability, require
from conformance.model.acts import steps_in
from conformance.model.errors import CannotStageError, HarnessError, UsageError
from conformance.report.model import Report
from conformance.running import session
from conformance.running.backends import BACKENDS, Local
from conformance.running.worker import Worker
from conformance.targets import installation
from conformance.targets.abilities import abilities_of
from conformance.targets.host.processes import Processes
from conformance.targets.pods.installation import Pods
from conformance.targets.spec.loading import load_target

METHODS = {method: name for name, fault in FAULTS.items() for method in (fault.method, fault.at_once) if method}
METHODS |= {"add_garbled_node": "garbled-node", "garbled_annotations": "garbled-pod"}
ADDING = {"add_node", "add_nodes", "add_garbled_node", "AddNodes"}
ONLY_FOR_WANT_OF_ROOM = {"test_bind_always_refused", "test_container_environment"}
"""These add a node only where the first is too small, so they may run without a second."""


def words_of(function, seen):
    """The names and strings in a function, and in what it uses of cases, sweeps and dimensions."""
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
    ours = isinstance(value, FunctionType) and re.match(r"cases\.|.*\.(sweeps|dimensions)\.", value.__module__)
    # The function that plays a sweep names a fault only to ask whether the sweep had it.
    if ours and value not in seen and name != "sweep":
        yield from words_of(value, seen | {value})


def used_by(body):
    words = set(words_of(body, {body}))
    names = {word for sort, word in words if sort == "name"}
    in_steps = {word for sort, word in words if sort == "text" and word in FAULTS and FAULTS[word].begins}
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
    assert {each for each in wanted if offers(machine, wanted[each])} == BACKENDS[backend].abilities & wanted.keys()


@pytest.mark.parametrize("kind", [Processes, Pods])
def test_an_installation_has_the_protocol_of_each_ability_that_it_can_claim(kind):
    assert all(offers(kind, each) for each in (installation.Killable, installation.Standby, installation.Extender))


BARE = """
schema_version: 1
name: bare
identity: {organization: o, project: bare, version: "1"}
dialect: reference
families: [vgpu]
"""
OWN_CASES = '''
from conformance import case

@case("declared", on="t4", faults="power-cut")
def test_declared(lab):
    """It says what it needs."""

@case("undeclared", on="t4")
def test_undeclared(lab):
    """It does not."""
    lab.node.powered_off()
'''


@pytest.fixture
def planned(suite, monkeypatch, tmp_path):
    """Runs the real worker, on a back end whose clusters do not start. Returns each result by its name."""

    def start(*_):
        raise HarnessError("it was to get a cluster")

    def execute(reporter):
        cases = {each.name: each for each in finding.catalogue(reporter.plan.case_files)}
        for trial in reporter.plan.trials:
            reporter.results[trial] = Worker(reporter.plan).run(trial, cases[trial.case], print)

    def run(*arguments):
        suite("run", "--out", "out", "--family", "vgpu", *arguments)
        results = Report.model_validate_json(Path("out/report.json").read_text()).results
        return {each.name: (each.reason or each.verdict, each.message) for each in results}

    monkeypatch.setattr(tempfile, "tempdir", tempfile.tempdir)
    monkeypatch.setattr(Local, "settle_in", lambda *_: tmp_path)
    monkeypatch.setattr(Local, "start", start)
    monkeypatch.setattr(session, "execute", execute)
    return run


TRIED = ("error", "it was to get a cluster")


def test_what_the_back_end_lacks_is_unsupported_before_a_cluster_starts(planned, suite, monkeypatch):
    monkeypatch.setattr(Local, "abilities", Local.abilities - {Ability.POWER_SWITCH})
    monkeypatch.setattr(Local, "most_machines", 1)
    Path("test_own.py").write_text(OWN_CASES)
    cases = ("node-reboot/target-up", "node-added", "node-cordoned", "declared", "undeclared")
    assert planned("--cases=test_own.py", *(f"--case={name}" for name in cases)) == {
        "node-reboot/target-up": ("cannot-stage", Ability.POWER_SWITCH.value),
        "declared": ("cannot-stage", Ability.POWER_SWITCH.value),
        "node-added": ("cannot-stage", "the case needs 2 nodes, and the local cluster has room for 1"),
        "node-cordoned": TRIED,
        "undeclared": TRIED,
    }
    said = " ".join(suite("verify", "out").stdout.split())
    assert "node-reboot/target-up [vgpu]: it is required, and was not judged (cannot-stage)" in said
    assert "has no history" not in said


def test_what_the_installation_lacks_is_unsupported_before_a_cluster_starts(planned):
    Path("bare.yaml").write_text(BARE)
    cases = ("refused-bind/once", "release-while-down", "broken-watch", "reinstall-cleanup/pod-kept")
    assert planned("--target=bare.yaml", *(f"--case={name}" for name in cases)) == {
        "refused-bind/once": ("cannot-stage", Ability.BINDS.value),
        "release-while-down": ("cannot-stage", Ability.KILL.value),
        "broken-watch": ("cannot-stage", Ability.API_CALLS.value),
        "reinstall-cleanup/pod-kept": TRIED,
    }


def test_a_fault_that_was_not_declared_is_declined_before_it_acts():
    lab, recorder = lab_with_a_node()
    lab._ops.target.require = lambda needed: require(needed, present=())
    with pytest.raises(CannotStageError, match="cannot cut the power"):
        lab.node.powered_off()
    assert steps_in(recorder.so_far()) == []


@pytest.mark.parametrize("family", ["neuron", "vgpu", "mig"])
def test_the_reference_lacks_nothing_that_a_case_of_its_features_needs(family):
    target = load_target("reference", {})
    cases = [c for c, _ in bundled_cases() if family in c.families and set(c.features) <= set(target.features(family))]
    needed = {ability for each in cases for name in each.faults for ability in FAULTS[name].needs}
    assert Ability.KILL in needed
    assert needed <= abilities_of(target, family, Local.abilities)
