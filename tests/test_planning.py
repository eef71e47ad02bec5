"""From the arguments to a plan, with no cluster."""

import ast
from argparse import ArgumentParser
from dataclasses import FrozenInstanceError, fields
from pathlib import Path

import pytest
from written_runs import CASE, ONE

from conformance.backends.local.backend import Local
from conformance.cli import hunt, run
from conformance.files import bundled
from conformance.model.abilities import Ability
from conformance.model.errors import UsageError
from conformance.report.model import Trial
from conformance.running import planning
from conformance.running.backends import BACKENDS, check_fit
from conformance.running.options import Options, declare_options
from conformance.running.plan import Plan
from conformance.targets.spec.loading import load_target

HEAD = """
schema_version: 1
name: mine
identity: {organization: o, project: p, version: "1"}
dialect: stock
families: [neuron]
"""


@pytest.fixture(autouse=True)
def no_programs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Local, "prepare", lambda *_: {})


def parser():
    made = ArgumentParser()
    declare_options(made.add_argument, "run")
    return made


def parsed(*arguments):
    return Options.parsed(parser().parse_args(arguments))


def plan_of(*arguments):
    return planning.plan_run(parsed(*arguments), ["conformance", "run", *arguments])


def test_each_flag_is_a_field_with_the_same_default():
    of_run, of_hunt = ArgumentParser(), ArgumentParser()
    run.declare(of_run)
    hunt.declare(of_hunt)
    flags = {*vars(of_run.parse_args([])), *vars(of_hunt.parse_args([]))}
    # The search and the debugging are the commands' own, and no part of a plan.
    assert flags - {"minutes", "dimension", "pause", "pdb"} == {field.name for field in fields(Options)} - {
        "typed",
        "family_files",
    }
    assert Options.parsed(of_hunt.parse_args([])).known == ()
    assert parsed() == Options()


def test_options_cannot_change():
    options = parsed("--case=a", "--set=k=v=w", "--shard=2/3")
    assert {options} == {Options(case=("a",), set=(("k", "v=w"),), shard=(2, 3))}
    with pytest.raises(FrozenInstanceError):
        options.seed = 2


def test_pytest_and_the_command_give_the_same_options():
    arguments = [*ONE, "--set=a=b", "--values=v.yaml", "--repeat=2", "--cluster=kind", "--keep", "--shard=1/2"]
    config = pytest.Config.fromdictargs({}, ["-pconformance.plugin", "-pno:pytest-kind", *arguments])
    assert Options.parsed(config.option) == parsed(*arguments) != Options()


@pytest.mark.parametrize(
    "bad", ["--jobs=0", "--repeat=1.5", "--timeout-scale=nan", "--set=a", "--set==a", "--shard=3/2", "--cluster=k3s"]
)
def test_a_bad_value_names_its_flag(bad, capsys):
    with pytest.raises(SystemExit):
        parsed(bad)
    assert f"argument {bad.partition('=')[0]}:" in capsys.readouterr().err


def test_the_setup_arguments_give_the_same_setup_and_no_selection():
    setup = ["--target=t", "--set=a=b c", "--chart=c", "--values=v", "--values=w", "--cluster=kind", "--seed=7"]
    setup += ["--kubernetes=1.33", "--node-image=n", "--workload-image=i", "--timeout-scale=2.5", "--cases=mine"]
    assert parsed(*parsed(*setup, *ONE, "--repeat=3", "--out=o", "--keep").setup_arguments()) == parsed(*setup)
    assert parsed("--seed=1", "--target=reference").setup_arguments() == []


def test_every_case_is_tried_once_before_any_is_repeated():
    trials = plan_of("--case", CASE, "--family=mig", "--family=vgpu", "--repeat=2").trials
    assert [trial.attempt for trial in trials] == [1, 1, 2, 2]
    assert set(trials) == {Trial(case=CASE, family=f, attempt=n) for f in ("mig", "vgpu") for n in (1, 2)}


def test_the_levels_and_the_shards_each_divide_the_whole():
    whole = sorted(map(str, plan_of().trials))
    shards = [plan_of(f"--shard={index}/3") for index in (1, 2, 3)]
    for parts in (shards, [plan_of("--level=core"), plan_of("--level=extended")]):
        assert sorted(str(trial) for part in parts for trial in part.trials) == whole
    assert len({plan.shard.selection for plan in shards}) == 1
    assert plan_of("--shard=1/3", "--repeat=2").shard.selection != shards[0].shard.selection


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--case=completed-pod"], "the nearest is 'completed-pod-release'"),
        ([*ONE, "--level=extended"], "nothing to run"),
        ([*ONE, "--shard=1/2"], "more shards than the 1 chosen"),
        (["--cases=nowhere"], "--cases nowhere: there is no such file"),
        (["--failed=nowhere"], "nowhere: No such file"),
    ],
)
def test_a_mistake_shows_in_planning(arguments, words):
    with pytest.raises(UsageError, match=words):
        plan_of(*arguments)


def test_a_worker_gets_the_same_plan():
    plan = plan_of(*ONE, "--set=mutant=", "--kubernetes=1.33", "--write-known-failures=known.yaml")
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize("containers", [False, True])
@pytest.mark.parametrize("namespaces", [False, True])
def test_a_target_fits_by_abilities_alone(monkeypatch, containers, namespaces):
    def fits(tail):
        Path("t.yaml").write_text(HEAD + tail)
        target = load_target("t.yaml", {})
        try:
            check_fit(target, "local")
        except UsageError:
            return False
        return True

    offered = {Ability.CONTAINERS: containers, Ability.NAMESPACES: namespaces}
    monkeypatch.setattr(Local, "abilities", frozenset(filter(offered.get, offered)))
    assert fits("")
    assert fits("pods: {manifests: [m.yaml]}") == containers
    assert fits("listens_everywhere: true") == namespaces


def lines_that_test_a_name(source):
    """The lines that compare something with a back end's name, look one up by it, or key a table by the names."""

    def names_in(*nodes):
        leaves = [leaf for node in nodes for leaf in getattr(node, "elts", [node])]
        return {leaf.value for leaf in leaves if isinstance(leaf, ast.Constant)} & BACKENDS.keys()

    for node in ast.walk(ast.parse(source)):
        match node:
            # "kind" is also a field of every Kubernetes object, so `"kind" in obj` tests no name.
            case ast.Compare(ops=[ast.In() | ast.NotIn()]):
                found = names_in(*node.comparators)
            case ast.Compare():
                found = names_in(node.left, *node.comparators)
            case ast.MatchValue():
                found = names_in(node.value)
            case ast.Dict():
                found = names_in(*node.keys) - {"kind"}
            case ast.Subscript(value=ast.Name(id="BACKENDS")):
                found = names_in(node.slice)
            case _:
                continue
        if found:
            yield node.lineno


def test_nobody_tests_the_name_of_a_back_end():
    assert list(lines_that_test_a_name('a == "kind"\nb in ("local",)\n{"local": 1}\nBACKENDS["kind"]\no["kind"]')) == [
        1,
        2,
        3,
        4,
    ]
    files = {*bundled.PACKAGE.rglob("*.py"), *bundled.CASES.glob("*.py")} - {bundled.PACKAGE / "running/backends.py"}
    assert [f"{file}:{line}" for file in files for line in lines_that_test_a_name(file.read_text())] == []


@pytest.mark.parametrize(
    ("arguments", "claimed"),
    [
        ([], False),
        (["--case=turnover"], False),
        (["--case=large-cluster"], True),
        (["--case=large-cluster", "--case=turnover", "--shard=1/2"], True),
        (["--case=large-cluster", "--case=turnover", "--shard=2/2"], True),
    ],
)
def test_naming_the_large_case_claims_its_feature_in_every_shard(arguments, claimed):
    assert ("large-clusters" in plan_of(*arguments).target.features("vgpu")) == claimed
