"""Acts are data: their sentences can change, and those of earlier formats are read into the same data."""

import copy
import json
import pickle
from pathlib import Path

import pytest
from stored_runs import unpack, write_lines

from conformance.catalogue import manifest
from conformance.catalogue.outline import first_missing
from conformance.files import bundled, earlier_histories
from conformance.files.documents import read_yaml
from conformance.files.histories import dump_history, load_history
from conformance.model import history as h
from conformance.model.acts import Act, Mark, Verb, steps_in
from conformance.model.deadlines import Deadlines
from conformance.model.share import Container, Vgpu
from conformance.report.bundle.reproducer import Reproducer
from conformance.report.folder import read_run

EARLIER = read_yaml(bundled.FIXTURES / "earlier-steps.yaml")
FILED = Path(__file__).parents[1] / "reports"


def reword(monkeypatch):
    """Each verb gets the sentence of another, which would mislead whoever read it."""
    told = list(dict.fromkeys([*(verb for verb in Verb if verb.sentence), *map(Verb, EARLIER)]))
    sentences = [verb.sentence for verb in told]
    for verb, sentence in zip(told, [*sentences[7:], *sentences[:7]], strict=True):
        monkeypatch.setattr(verb, "sentence", sentence)
    earlier_histories._patterns.cache_clear()
    manifest.numbered.cache_clear()


def read(tmp_path, *lines, version=2):
    header = {"format": "conformance-history", "schema_version": version, "trial": "t"}
    write_lines(tmp_path / "history.jsonl", [header, *lines])
    return load_history(tmp_path / "history.jsonl")


@pytest.mark.parametrize("name", ["hami", "dra", "part-1"])
def test_rewording_every_act_changes_no_answer_of_verify(suite, monkeypatch, name):
    unpack(name)
    run = read_run(Path(name))
    answer, first = suite("verify", name), run.trials()[0]
    told = list(map(str, steps_in(run.history(first))))

    reword(monkeypatch)

    assert all(old != str(act) for old, act in zip(told, steps_in(run.history(first)), strict=True))
    assert suite("verify", name) == answer
    for trial in run.trials():
        run.history_file(trial).write_text(dump_history(run.history(trial), trial=trial.removeprefix("trials/")))
    assert suite("verify", name) == answer


def test_reworded_acts_meet_the_outlines_of_catalogues_2_and_3(monkeypatch):
    reword(monkeypatch)
    run, met = read_run(FILED / "kubernetes-dra/v1.34.3-catalogue-2"), 0
    for result in run.report.results:
        if result.verdict == "pass":
            history = run.history(result.evidence)
            for catalogue in map(manifest.numbered, (2, 3)):
                if catalogue.cases[result.name].revision == result.revision:
                    outline = catalogue.outline(result.name, result.family)
                    assert first_missing(outline, history) is None, result.title
                    met += bool(outline)
    assert met > 200


def test_rewording_changes_no_command_of_a_reproducer(monkeypatch):
    history = [Act(Verb.EXPECT_WAITING, names=("a",), at=1), Act(Verb.EXPECT_RUNNING, names=("a",), at=2)]
    requests = [Act(Verb.CREATE_OBJECT, "a", kind="Pod", manifest={})]

    def commands():
        return [line for line in Reproducer(history, requests, Deadlines()).commands.split("\n") if "kubectl" in line]

    before = commands()
    reword(monkeypatch)
    assert (commands(), len(before)) == (before, 4)


@pytest.mark.parametrize(("verb", "sentence"), EARLIER.items(), ids=list(EARLIER))
def test_each_earlier_sentence_is_read_as_its_own_verb_with_its_fields(tmp_path, verb, sentence):
    given = {"name": "a-1", "names": ("a-1", "b"), "node": "node-b", "device": "GPU-1", "kind": "pods", "amount": 7}
    words = given | {"names": "a-1, b", "asks": " for 1 card", "in_namespace": ""}
    fields = {key: value for key, value in given.items() if f"{{{key}}}" in sentence}
    assert read(tmp_path, {"event": "Step", "text": sentence.format(**words)}) == [Act(Verb(verb), **fields)]


@pytest.mark.parametrize("number", [1, 2])
def test_every_line_of_an_earlier_outline_is_known(number):
    outlines = [outline for entry in manifest.numbered(number).entries for outline in entry.outlines.values()]
    marks = {mark for outline in outlines for mark in outline}
    assert Mark(act=Verb.SUBMIT, name="holder-N") in marks
    assert Verb.OTHER not in {mark.act for mark in marks}


def test_an_earlier_pod_asks_for_what_its_own_creation_shows(tmp_path):
    submit = {"event": "Step", "text": "submit pod a for whatever"}
    created = json.loads(dump_history([h.PodCreated("u", "a", (Container(Vgpu(5)),))], trial="t").split("\n")[1])
    acts = steps_in(read(tmp_path, submit, submit, created))
    assert [act.containers for act in acts] == [(), (Container(Vgpu(5)),)]


def test_an_unknown_earlier_step_is_still_told(tmp_path):
    assert list(map(str, read(tmp_path, {"event": "Step", "text": "dust {node}"}))) == ["dust {node}"]


def test_earlier_actions_become_requests(tmp_path):
    common = {"kind": "Pod", "name": "a", "namespace": "ns"}
    lines = [
        {"format": "conformance-actions", "schema_version": 1},
        {"at": 1, "what": "create", **common, "manifest": {"kind": "Pod"}, "containers": []},
        {"at": 2, "what": "fail", **common, "manifest": None, "containers": ["main-0"]},
    ]
    write_lines(tmp_path / "actions.jsonl", lines)
    assert load_history(tmp_path / "actions.jsonl") == [
        Act(Verb.CREATE_OBJECT, **common, manifest={"kind": "Pod"}, at=1),
        Act(Verb.EXIT_CONTAINERS, **common, names=("main-0",), amount=1, at=2),
    ]


def test_a_faults_verb_is_copied_and_sent_to_a_worker_by_its_value():
    verb = Verb("power-off")
    assert verb.__reduce_ex__(pickle.HIGHEST_PROTOCOL) == (Verb, ("power-off",))
    assert copy.deepcopy(verb) is pickle.loads(pickle.dumps(verb)) is verb
