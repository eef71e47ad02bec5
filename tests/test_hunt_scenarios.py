"""What a hunt and the sweeps make up: recipes, the steps of each dimension, and pairwise rows."""

import random
from dataclasses import replace
from itertools import combinations, islice, pairwise, product
from types import SimpleNamespace

import pytest
from paper_hunts import Books, recipe_of, scenario

import conformance
from conformance.devices.families import SHIPPED
from conformance.model import history as h
from conformance.model.errors import CannotStageError
from conformance.model.features import FEATURES
from conformance.model.share import Container, Vgpu
from conformance.scenarios.dimensions import DIMENSIONS, traits_of
from conformance.scenarios.dimensions.base import Draw
from conformance.scenarios.needs import needs
from conformance.scenarios.printing import source
from conformance.scenarios.steps import End, Quota, Step, Submit, containers_of, shares_of
from conformance.scenarios.sweeps import base, faults, pods
from conformance.search.generating import generate, recipes

CLAIMS = {family: [name for name in FEATURES if name != "quota" or family == "vgpu"] for family in SHIPPED}
HARDWARE = {"vgpu": "2xt4", "neuron": "inf2.24xlarge", "mig": "a30", "gpu": "4xt4-whole"}
LEADS = [(f, name) for f in SHIPPED for name, each in DIMENSIONS.items() if each.applies(f, CLAIMS[f])]
each_lead = pytest.mark.parametrize(("family", "lead"), LEADS)
# Each of these is a milder trait that takes the place of another.
MILDER = {
    "quota": {"quota of zero"},
    "target-down": {"uninstalled", "slow-start"},
    "device-failed": {"device-lost"},
    "several device containers": {"device init container", "device sidecar container"},
    "plain main container": {"plain init container", "plain sidecar container"},
}


def steps_led_by(family, lead):
    companies = [(lead,), (lead, "shapes", "quantities", "names")]
    return [step for each in companies for step in scenario(recipe_of(*each, hardware=HARDWARE[family]))]


def assert_well_formed(step, family):
    assert isinstance(step, Step)
    if isinstance(step, Submit):
        assert any(container.role == "main" for container in containers_of(step)), step
        assert {share.family for share in shares_of(step)} == {family}, step


def test_recipes_follow_from_the_seed():
    first, again, other = (list(islice(recipes(seed, CLAIMS), 50)) for seed in (1, 1, 2))
    assert first == again
    assert [recipe.dimensions for recipe in first] != [recipe.dimensions for recipe in other]
    assert [recipe.number for recipe in first] == list(range(1, 51))


def test_chosen_dimensions_lead_alone_and_batch_ones_keep_to_their_own():
    chosen = list(islice(recipes(1, CLAIMS, only=("gangs", "names")), 60))

    assert {recipe.dimensions[0] for recipe in chosen} == {"gangs", "names"}
    assert all(len({DIMENSIONS[name].batch for name in recipe.dimensions}) == 1 for recipe in chosen)


@pytest.mark.parametrize(
    ("name", "said"), [("gang", "the nearest is 'gangs'"), ("gangs", "stock claims no feature for it on")]
)
def test_a_dimension_that_cannot_lead_is_refused(conformance, name, said):
    outcome = conformance("hunt", "--target", "stock", "--dimension", name)

    assert outcome.status == 2
    assert said in outcome.stderr


def test_each_dimension_leads_on_each_family_before_any_leads_again():
    turns = [(family, name, turn) for family, name in LEADS for turn in range(DIMENSIONS[name].turns)]
    first = list(islice(recipes(3, CLAIMS), len(turns)))
    assert sorted((recipe.family, recipe.dimensions[0], recipe.turn) for recipe in first) == sorted(turns)
    assert {recipe.dimensions[0] for recipe in first[: 2 * len(SHIPPED)]} == {"idling"}
    assert all(len(set(recipe.dimensions)) == len(recipe.dimensions) for recipe in first)


def test_no_recipe_has_quotas_unless_they_are_claimed():
    assert not [recipe for recipe in islice(recipes(1, {"vgpu": []}), 100) if "quotas" in recipe.dimensions]


@each_lead
def test_a_dimension_offers_well_formed_steps(family, lead):
    steps = steps_led_by(family, lead)
    assert len(steps) > 40
    for step in steps:
        assert_well_formed(step, family)
    assert lead == "repetition" or any(trait for step in steps for trait in DIMENSIONS[lead].traits(step))


@pytest.mark.parametrize("family", SHIPPED)
def test_a_pod_stays_well_formed_however_it_is_varied(family):
    draw = Draw(Books(HARDWARE[family]).scene, random.Random(0))
    for one, other, _ in product(DIMENSIONS.values(), DIMENSIONS.values(), range(3)):
        assert_well_formed(one.vary(other.vary(draw.plain(), draw), draw), family)


@each_lead
def test_a_steps_source_gives_the_step(family, lead):
    public = {name: getattr(conformance, name) for name in conformance.__all__}
    for step in steps_led_by(family, lead):
        assert eval(source(step), public) == step


@pytest.mark.parametrize(
    ("step", "text"),
    [
        (Quota(None), "steps.Quota(None)"),
        (End("a", namespace="b"), 'steps.End("a", namespace="b")'),
        (Submit("a", (Vgpu(compute=5),)), 'steps.Submit("a", (Vgpu(compute=5),))'),
        (Submit("a", (Container(role="init"), Vgpu(0))), 'steps.Submit("a", (Container(role="init"), Vgpu(0)))'),
        (End('a"\\\n'), 'steps.End("a\\"\\\\\\n")'),
    ],
)
def test_source_is_as_one_would_write_it(step, text):
    assert source(step) == text


@pytest.mark.parametrize("family", SHIPPED)
def test_simpler_steps_run_out_and_bring_nothing_special(family):
    finished = set()

    def walk(step, way):
        assert step not in way, "a circle"
        if step not in finished:
            for simpler in {new for each in DIMENSIONS.values() for new in each.simpler(step)} - {step}:
                assert_well_formed(simpler, family)
                had, has = traits_of([step]), traits_of([simpler])
                assert all(MILDER.get(trait, set()) & had for trait in has - had), (step, simpler)
                walk(simpler, (*way, step))
            finished.add(step)

    steps = (step for of, lead in LEADS if of == family for step in steps_led_by(family, lead))
    for step in {traits_of([step]): step for step in steps if len(getattr(step, "parts", ())) < 4}.values():
        walk(step, ())


def test_a_scenario_follows_from_its_recipe():
    recipe = recipe_of("faults", "shapes", "names")
    assert scenario.__wrapped__(recipe) == scenario(recipe) != scenario(replace(recipe, number=2))


def test_no_step_needs_what_the_target_does_not_claim():
    books = Books("2xt4", features=())
    steps = list(map(books.play, generate(recipe_of("shapes", "faults", "quantities", "writes"), books.scene)))
    assert steps
    assert [step for step in steps if needs(step, books.scene.unit())] == []


def test_no_step_completes_the_traits_that_are_avoided():
    both = frozenset({"plain init container", "several device containers"})
    candidates = (recipe_of("shapes", number=number) for number in range(10))
    recipe = next(each for each in candidates if both <= traits_of(scenario(each)))
    assert len(both & traits_of(scenario(replace(recipe, avoided=(both,))))) == 1


@pytest.mark.parametrize(
    "sizes", [(1, 3, 2), (2, 3, 2), (3, 1, 3), (3, 2, 3), (3, 5, 3), (6, 3, 2), (9, 2, 2), (12, 3, 2)]
)
def test_each_two_values_meet_in_a_row(sizes):
    factors = [[f"{letter}{number}" for number in range(size)] for letter, size in zip("abc", sizes, strict=True)]
    rows = base.pairs(*factors)
    met = {pair for row in rows for pair in combinations(row, 2)}
    assert met == {pair for one, other in combinations(factors, 2) for pair in product(one, other)}
    assert len(rows) <= 1.5 * sorted(sizes)[-1] * sorted(sizes)[-2]


@pytest.mark.parametrize("family", SHIPPED)
@pytest.mark.parametrize(
    "sweep",
    [
        *(pods.quantities("zero", "more"), pods.shapes("iM", "MM"), pods.endings, pods.neighbours, pods.owners),
        *(pods.meddling, faults.faults, faults.writes("write-refused"), faults.slow_allocate, faults.unheard_nodes),
        *(pods.age, pods.crowd, faults.unheard_failure, faults.slow_start, faults.lagging_watches),
    ],
)
def test_a_sweep_is_well_formed_and_the_same_each_time(sweep, family):
    def steps():
        books = Books(HARDWARE[family])
        return list(map(books.play, sweep(Draw(books.scene, random.Random(0)))))

    first = steps()
    assert first == steps() != []
    for step in first:
        assert_well_formed(step, family)


def test_shapes_split_what_is_left_of_a_card_and_one_more_over_two_containers():
    pods = [step for number in range(5) for step in scenario(recipe_of("shapes", number=number, hardware="t4"))]
    pairs = [shares_of(pod) for pod in pods if isinstance(pod, Submit) and len(shares_of(pod)) == 2]
    sums = [first.memory + second.memory for first, second in pairs if first.memory and second.memory]

    assert any(over == most + 1 for over, most in pairwise(sums))


def test_each_lasting_ailment_idles_in_a_scenario_of_its_own():
    played = [traits_of(scenario(replace(recipe_of("idling"), turn=turn))) for turn in (0, 1)]

    assert [each & {"plugin-down", "device-failed"} for each in played] == [{"plugin-down"}, {"device-failed"}]
    assert all("idle time" in each for each in played)


def test_a_sweep_whose_lag_delayed_no_event_is_no_pass(monkeypatch):
    books, played = Books(HARDWARE["vgpu"]), []
    player = SimpleNamespace(scene=books.scene, played=played, play_all=lambda all: played.extend(map(books.play, all)))
    monkeypatch.setattr(base, "Player", lambda lab: player)

    with pytest.raises(CannotStageError, match="no watch"):
        base.sweep(None, faults.lagging_watches)

    books.scene.state.apply(h.FaultBegan(h.Disruption.LAG, "of pods"))
    base.sweep(None, faults.lagging_watches)
