"""`conformance hunt` with a predicate in the place of its workers: findings as case files, `--known` and `--shard`."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import paper_bugs as bugs
import pytest
from paper_hunts import Bug, outcome_of, recipe_of, scenario

from conformance.catalogue.finding import cases_in
from conformance.cli import hunt
from conformance.model.verdict import Breach
from conformance.scenarios.dimensions import traits_of
from conformance.scenarios.steps import Idle
from conformance.search import case_files
from conformance.search.jobs import Job
from conformance.search.reading import assigned
from conformance.search.search import Finding
from conformance.search.shrinking import Shrinker

ROOT = Path(__file__).parent.parent


def finding_of(steps, features=(), recipe=None):
    job = Job(recipe or recipe_of("names"))
    outcome = outcome_of(job, steps, Bug(lambda so_far: [] if so_far == steps else None))
    return Finding(job.recipe, replace(outcome, features=features), Shrinker(steps, ()), replays=[True, False, True])


def written(folder, finding):
    Path(folder).mkdir(parents=True, exist_ok=True)
    file = Path(folder, case_files.file_name(finding.outcome.result.case))
    file.write_text(case_files.render(finding))
    return file


@pytest.mark.parametrize(
    ("hardware", "features"), [("2xt4", ("quota", "sidecars")), ("inf2.24xlarge", ("sidecars",)), ("a30", ())]
)
def test_a_finding_is_a_case_and_a_known_cause(tmp_path, hardware, features):
    recipe = recipe_of("shapes", "quantities", "faults", "writes", "names", hardware=hardware)
    file = written(tmp_path / "findings", finding_of(steps := scenario(recipe), features, recipe))

    (case,) = cases_in(file)
    assert (case.id, case.features, case.families) == ("hunt-0-1", features, {recipe.family: hardware})
    assert tuple(runpy.run_path(str(file))["STEPS"]) == tuple(assigned(file, "STEPS")["STEPS"]) == steps
    assert "2 of 3 replays failed" in " ".join(file.read_text().split())
    for folder in (tmp_path, file.parent):
        (cause,) = case_files.read_known(folder)
        assert (cause.family, cause.kind, cause.traits) == (recipe.family, Breach.OVERCOMMIT, traits_of(steps))


def test_a_finding_passes_the_linter(tmp_path):
    for number, steps in enumerate([bugs.over_quota(0)[-1:], (Idle(),), scenario(recipe_of("shapes", hardware="a30"))]):
        written(tmp_path, finding_of(steps, ("quota",), recipe_of("names", number=number)))
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--no-cache",
        "--ignore=E501",
        "--config=pyproject.toml",
        tmp_path,
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_failure_before_any_step_is_a_case_too(tmp_path):
    finding = finding_of((Idle(),))
    finding.outcome = replace(finding.outcome, steps=())
    assert len(cases_in(written(tmp_path, finding))) == len(list(case_files.read_known(tmp_path))) == 1


def test_a_known_finding_with_no_trait_stands_only_for_its_own_hardware(tmp_path):
    finding = finding_of((Idle(),))
    finding.outcome = replace(finding.outcome, steps=())
    written(tmp_path, finding)

    (known,) = case_files.read_known(tmp_path)

    assert known.explains(finding.recipe, finding.outcome)
    assert not known.explains(replace(finding.recipe, hardware="8xl40s"), finding.outcome)


class PaperPool:
    """Stops the hunt, as Ctrl-C does, once it has explored enough and nothing is left to shrink or replay."""

    def __init__(self, scenarios):
        self.explored, self._scenarios, self._jobs = [], scenarios, []

    @property
    def busy(self):
        return len(self._jobs)

    def start(self, job):
        self._jobs.append(job)

    def drop(self, job):
        self._jobs.remove(job)

    def outcomes(self, seconds):
        if len(self.explored) >= 12 and all(job.steps is None for job in self._jobs):
            raise KeyboardInterrupt
        job = self._jobs.pop(0)
        steps = job.steps
        if steps is None:
            steps = self._scenarios[len(self.explored)] if len(self.explored) < len(self._scenarios) else ()
            self.explored.append(job.recipe)
        return [(job, replace(outcome_of(job, steps, bugs.WRAPS), placements=1))]

    def close(self):
        self._jobs.clear()


@pytest.fixture
def hunting(suite, monkeypatch):
    def run(*arguments, scenarios=()):
        pool = PaperPool(scenarios)
        monkeypatch.setattr(hunt, "Pool", lambda *_: pool)
        return suite("hunt", "--family=vgpu", "--jobs=4", *arguments), pool.explored

    return run


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def test_ctrl_c_keeps_a_finding_and_the_next_hunt_knows_it(hunting):
    said, _ = hunting("--out=first", scenarios=[bugs.wraps(0)])
    assert said.status == 130, said
    (file,) = Path("first/findings").glob("*.py")
    assert len(runpy.run_path(str(file))["STEPS"]) == 1

    said, _ = hunting("--out=second", "--known=first", scenarios=[bugs.wraps(1)])
    assert f"known: {file.name}: 1 scenarios ran into it" in said.stdout
    assert not Path("second/findings").exists()


def test_shards_share_no_scenario_and_leave_none_out(hunting):
    _, whole = hunting("--out=whole", "--seed=5")
    parts = [hunting(f"--out=part-{index}", "--seed=5", f"--shard={index}/3")[1][:4] for index in (1, 2, 3)]
    assert sorted((recipe for part in parts for recipe in part), key=lambda recipe: recipe.number) == whole


@pytest.mark.parametrize(
    "known",
    [
        "out/findings",
        "link",
        "out/../out/findings",
        "out",
        "linked",
    ],
)
def test_known_findings_inside_the_output_are_refused_and_kept(hunting, known):
    hunting("--out=out", scenarios=[bugs.wraps(0)])
    Path("link").symlink_to("out/findings")
    Path("linked").mkdir()
    Path("linked/test_old.py").symlink_to(next(Path("out/findings").glob("*.py")).absolute())
    before = contents()
    said, _ = hunting("--out=out", "--known", known)
    assert (said.status, "--known" in said.stderr, "choose another folder" in said.stderr) == (2, True, True), said
    assert contents() == before


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("STEPS = [", "STEPS = [[", "cannot load it: SyntaxError"),
        ("STEPS = [", "STEPS = []\nSTEPS += [", "STEPS: line 7: only a plain assignment can be read"),
        ("steps.Idle()", "steps.Nap()", "STEPS[0]: there is no step or share 'steps.Nap'"),
        ("steps.Idle()", "steps.Idle(turns=2)", "STEPS[0]: Idle() got an unexpected keyword argument 'turns'"),
        ("steps.Idle()", "steps.Idle(rounds=1 + 1)", "STEPS[0].rounds: a finding is read and not run"),
        ("steps.Idle()", "*[steps.Idle()]", "STEPS[0]: a finding is read and not run"),
        pytest.param("steps.Idle()", f"steps.Idle(0x{'f' * 9000})", "STEPS[0]: a number is too large", id="number"),
        pytest.param("steps.Idle()", "-" * 100_000 + "1", "cannot load it", id="deep"),
        pytest.param("steps.Idle()", "1," * 2**20, "it is larger than", id="large"),
        ("FINDING =", "OTHER =", "FINDING: is missing"),
        ('"format": 1', '"format": 2', "FINDING.format: 2 is none of 1"),
        ('"family": "vgpu"', '"family": "tpu"', "FINDING.family: 'tpu' is none of"),
        ('"kind": "overcommit"', '"kind": []', "FINDING.kind: [] is none of"),
        ('"hardware": ', '"hardware": 4, "was": ', "FINDING.hardware: expected the name of a node"),
        ("steps.Idle()", "'idle'", "STEPS: expected a list of steps"),
        ("steps.Idle()", "steps.Submit('a', 5)", "STEPS[0].parts: "),
        ("steps.Idle()", "steps.Submit('a', ('big',))", "STEPS[0].parts"),
        ("steps.Idle()", "steps.Fault('flood')", "STEPS[0].kind: "),
    ],
)
def test_a_bad_known_finding_is_named_with_its_field(hunting, old, new, words):
    file = written("known", finding_of((Idle(),)))
    file.write_text(file.read_text().replace(old, new))
    said, _ = hunting("--out=out", "--known=known")
    assert (said.status, f"{file}: {words}" in said.stderr) == (2, True), said
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("FINDING =", "CODE\nFINDING =", 130),
        ("(lab: Lab)", "(lab: Lab, other=CODE)", 130),
        ("steps.Idle()", "CODE", 2),
        ("steps.Idle()", "steps.Idle(CODE)", 2),
        ("steps.Idle()", "steps.Heal(**CODE)", 2),
        ("steps.Idle()", 'steps.End(f"{CODE}")', 2),
        ('"format": 1', '"format": CODE', 2),
    ],
)
def test_nothing_in_a_known_finding_is_run(hunting, old, new, status):
    file = written("known", finding_of((Idle(),)))
    file.write_text(file.read_text().replace(old, new.replace("CODE", "open('ran', 'w').close()")))
    said, _ = hunting("--out=out", "--known=known")
    assert (said.status, Path("ran").exists()) == (status, False), said


def test_the_findings_of_an_earlier_release_open_whole(tmp_path):
    released = ROOT / "tests/released/findings"
    for sample in released.glob("*.py.txt"):
        (file := tmp_path / sample.stem).write_text(sample.read_text())
        assert assigned(file, "STEPS")["STEPS"] == runpy.run_path(str(file))["STEPS"]
    assert {
        cause.name: {
            "family": cause.family,
            "kind": cause.kind,
            "hardware": cause.hardware,
            "traits": sorted(cause.traits),
        }
        for cause in case_files.read_known(tmp_path)
    } == json.loads((released / "read.json").read_text())


@pytest.mark.parametrize("known", ["absent", "file"])
def test_known_must_be_a_folder(hunting, known):
    Path("file").touch()
    said, _ = hunting("--known", known)
    assert (said.status, f"--known {known}: there is no such folder" in said.stderr) == (2, True)
