"""Seeded properties of our own parsers: what is written is read back, and nothing else ends in a traceback."""

import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_saved_files import WORDS, same
from written_runs import passes

from conformance.dialects.api import nvidia, parse_version
from conformance.faults.points import Point
from conformance.files import bundled
from conformance.files.documents import read_document
from conformance.files.hardware import HardwareFile
from conformance.files.histories import dump_history, load_history
from conformance.files.syntax import yaml_data
from conformance.files.syntax.editing import EditedYaml
from conformance.model.errors import UsageError
from conformance.model.grant import Part
from conformance.proxy.writes import InterceptionKind
from conformance.targets.spec.placeholders import fill, names_in
from conformance.targets.spec.schema import TargetFile

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=HealthCheck)
words = st.sampled_from(WORDS.split()) | st.text("ab #:-'\"\\\n\t\x85é😀", max_size=6)
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.sampled_from([0.5, -1e-7, 1.5e300]) | words
trees = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=8)
names = st.text("abz09-./", min_size=1, max_size=8)
PIECES = [*"[]{}:,-#&*!|>'\"?%\t\n \0", "", "---\n", "<<: ", "&a ", "*a", "!!int ", "null", "9" * 5000, "\xa0", "1e400"]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + draw(st.integers(0, 12)) :]
    return text


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "file"


@seeded
@given(st.dictionaries(words, trees))
def test_yaml_that_we_write_means_the_same_to_us_and_to_pyyaml(data):
    text = yaml_data.dump(data)
    assert same(yaml_data.as_kubernetes(text, ""), [data])
    assert same(yaml.safe_load(text), data)


@pytest.mark.parametrize(("name", "model"), [("targets/neuron", TargetFile), ("hardware/a30", HardwareFile)])
@seeded
@given(st.data())
def test_a_damaged_file_is_read_or_refused_by_name(file, name, model, data):
    text = data.draw(damaged((bundled.FIXTURES / f"{name}.yaml").read_text()))
    file.write_bytes(text.encode())
    try:
        assert isinstance(read_document(file, model), model)
    except UsageError as error:
        assert str(error).startswith(f"{file}: ")
    with suppress(UsageError):
        json.dumps(yaml_data.as_kubernetes(text, ""), allow_nan=False)


HISTORY = passes("vgpu").events
STORED = dump_history(HISTORY, trial="t")


@seeded
@given(damaged(STORED) | st.just(STORED))
def test_a_damaged_history_is_read_or_refused_by_line(file, text):
    file.write_bytes(text.encode())
    try:
        events = load_history(file)
    except UsageError as error:
        assert text != STORED
        assert str(error).startswith((f"{file}: line ", f"{file}: schema_version"))
    else:
        assert text != STORED or events == HISTORY


entries = st.dictionaries(st.sampled_from("abc"), words, min_size=1)


@seeded
@given(st.lists(entries, max_size=3), st.sampled_from([True, False, None]), entries, st.data())
def test_edits_of_the_text_are_those_of_the_data(items, flow, new, data):
    text = "# mine\n" + yaml_data.dump({"list": items, "last": "x"}, default_flow_style=flow)
    edited = EditedYaml(text.encode(), "list", if_empty="")
    gone = data.draw(st.sets(st.sampled_from(range(len(items))))) if items else set()

    edited.remove(gone)
    edited.append({"z": "z"})
    edited.update(0, new)

    first, *rest = [*(item for index, item in enumerate(items) if index not in gone), {"z": "z"}]
    assert yaml_data.as_typed(edited.content(), "") == [{"list": [first | new, *rest], "last": "x"}]
    assert edited.content().startswith(b"# mine\n")


@seeded
@given(
    st.lists(st.lists(st.builds(Part, names, memory=st.integers(0, 2**40), compute=st.integers(0, 100))), min_size=1)
)
def test_a_record_of_slots_is_read_back(slots):
    text = ";".join("".join(f"{p.device},NVIDIA,{p.memory},{p.compute}:" for p in slot) for slot in slots)
    assert nvidia.parse_slots(text) == [tuple(slot) for slot in slots]


@seeded
@given(st.text("a1,:;- ", max_size=30))
def test_a_garbled_record_keeps_each_container_in_its_slot(text):
    assert len(nvidia.parse_slots(text)) == text.count(";") + 1


@seeded
@given(st.sampled_from(["refuse", "lose-reply", "kill"]), names, names, st.integers(1, 10**6))
def test_a_point_is_read_back(kind, component, resource, number):
    point = Point(InterceptionKind(kind), component, "POST", resource, number)
    assert Point.parse(str(point)) == point


@seeded
@given(st.tuples(st.integers(1, 99), st.integers(0, 99), st.integers(0, 99)), st.sampled_from(["", "-rc.1", "+a.2.3"]))
def test_a_version_is_found_among_other_words(version, suffix):
    assert parse_version(f"built with go1.22.1, version: v{'.'.join(map(str, version))}{suffix}") == version


@seeded
@given(st.text("a${} ", max_size=12))
def test_a_filled_value_is_never_filled_again(value):
    assert fill("<${a}> $${a}", lambda _: value) == f"<{value}> ${{a}}"
    assert list(names_in(value.replace("$", "").replace("{", "$${"))) == []
