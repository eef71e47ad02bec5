"""A build between releases: which protocol it gets, and with what `compare` orders it."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from test_causes import THREE, release, rows_of
from test_dialects import hami
from written_runs import CASE, starves

from conformance.dialects.api import protocol_in
from conformance.model.builds import precedes, rank
from conformance.model.errors import UsageError
from conformance.targets.spec.loading import load_target

DESCRIBED = "v2.8.0-401-g9e75c87f"
"""A commit of HAMi's between v2.9.0 and v2.10.0, whose branch lacks the tag v2.9.0."""
PSEUDO = "v2.8.1-0.20260810063448-9e75c87f46c3"
UNVERSIONED = "v0.0.0-20260810063448-9e75c87f46c3"
BETWEEN = [DESCRIBED, f"{DESCRIBED}-dirty", PSEUDO, UNVERSIONED, "v2.8.0-dirty", "v2.8.0+401.g9e75c87f", "v2.8.0-dev"]
BETWEEN += ["v2.10.0-dev", "v2.8.0-9e75c87f", "9e75c87f", "86234211", "master", "release-v2.8", "fix-2.8"]
CHANGED, UNORDERED = "What a newer release fixed or broke", "Runs that cannot be ordered"


def test_candidates_and_releases_have_one_order():
    names = [
        "2.9",
        "v2.9.1",
        "v2.10.0-alpha.1",
        "v2.10.0-beta",
        "v2.10.0-rc2",
        "v2.10.0-rc.3",
        "v2.10.0-rc10",
        "v2.10.0",
    ]
    assert all(precedes(older, newer) and not precedes(newer, older) for older, newer in combinations(names, 2))
    assert sorted(names, key=rank, reverse=True) == names[::-1]


@pytest.mark.parametrize("name", BETWEEN)
def test_a_build_between_releases_has_no_order_with_a_later_tag_or_its_like(name):
    for other in ["v2.8.1", "v2.9.0", *BETWEEN]:
        assert not precedes(name, other)
        assert not precedes(other, name)


@pytest.mark.parametrize(
    ("older", "newer", "certain"),
    [
        ("v2.8.0", DESCRIBED, True),
        ("v2.7.1", DESCRIBED, True),
        ("v2.8.0", PSEUDO, True),
        ("v2.8.0-rc.1", "v2.8.0-rc.1.0.20260810063448-9e75c87f46c3", True),
        ("v2.8.0", "v2.8.0-rc.1.0.20260810063448-9e75c87f46c3", False),
        ("v2.8.0", "v2.8.0-dirty", True),
        ("v2.8.0", "v2.8.0+acme", False),
        ("v2.8.0-0-g07543402", "v2.9.0", True),
        ("v2.8.0-3-g07543402", DESCRIBED, False),
        ("2.8", "v2.8.0", False),
        ("v0.19.2 over v2.9.0", "v0.19.2 over v2.10.0", True),
        ("v0.19.1 over v2.10.0", "v0.19.2 over v2.9.0", False),
        ("v0.19.2 over v2.9.0", f"v0.19.2 over {DESCRIBED}", False),
    ],
)
def test_only_a_certain_order_counts(older, newer, certain):
    assert (precedes(older, newer), precedes(newer, older)) == (certain, False)


@pytest.mark.parametrize("name", BETWEEN)
def test_a_build_between_releases_must_name_its_protocol(name):
    with pytest.raises(UsageError, match=rf"settings.version: {re.escape(name)} is no release.*--set protocol="):
        hami(name)

    target = hami(name, protocol="v2.10.0")

    assert (target.version, protocol_in(target.settings)) == (name, (2, 10, 0))
    assert target.features("vgpu") == hami("v2.10.0").features("vgpu")
    assert "init-containers" in target.features("vgpu")
    assert "gets the protocol of v2.10.0" in target.notes[0]


@pytest.mark.parametrize(
    ("name", "protocol", "warned"),
    [
        ("v2.9.0", (2, 9, 0), False),
        ("v2.9.0-rc2", (2, 9, 0), False),
        ("v2.10.0-15-g9e75c87f", (2, 10, 0), True),
        ("v2.10.0-dirty", (2, 10, 0), True),
        ("v2.11.0-dev", (2, 10, 0), True),
        ("v2.11.0", (2, 10, 0), True),
    ],
)
def test_a_release_and_a_build_after_the_newest_need_no_protocol(name, protocol, warned):
    target = hami(name)
    assert (protocol_in(target.settings), bool(target.notes)) == (protocol, warned)


@pytest.mark.parametrize(
    ("name", "protocol", "said"),
    [
        (DESCRIBED, "v2.7.1", "is no older than v2.8.0"),
        ("v2.10.0", "v2.8.0", "is the release v2.10.0"),
        ("master", "master", "'master' is no release"),
    ],
)
def test_a_protocol_that_cannot_be_is_refused(name, protocol, said):
    with pytest.raises(UsageError, match=f"settings.protocol: .*{said}"):
        hami(name, protocol=protocol)


def test_the_name_that_a_program_gives_itself_is_held_to_the_same(tmp_path):
    (program := tmp_path / "scheduler").write_text(f"#!/bin/sh\necho Version: {DESCRIBED.replace('2.8', '1.12')}\n")
    program.chmod(0o755)
    with pytest.raises(UsageError, match="--set protocol=RELEASE"):
        load_target("volcano", {"scheduler": str(program), "controller": "true", "source": str(tmp_path)})


def test_compare_orders_no_runs_that_cannot_be_ordered(suite):
    release(suite, "v2.8.0", {})
    release(suite, "v2.9.0", {})
    release(suite, DESCRIBED, {CASE: starves})

    said = suite("compare", "v2.9.0", DESCRIBED, "--format=markdown")
    assert (said.status, rows_of(said, CHANGED)) == (0, [])
    assert rows_of(said, UNORDERED) == [["reference v2.9.0", DESCRIBED]]

    said = suite("compare", "v2.8.0", "v2.9.0", DESCRIBED, "--format=markdown")
    assert [row[:2] for row in rows_of(said, CHANGED)] == [
        [f"reference v2.8.0 to {DESCRIBED}", "**broke**"],
        ["reference v2.8.0 to v2.9.0", "none"],
    ]


def test_a_base_is_the_older_run_whatever_the_names(suite):
    suite.run("last", "--set=release=master", *THREE)
    suite.run("tonight", "--set=release=master", *THREE, stories={CASE: starves})

    said = suite("compare", "--base=last", *Path().glob("[lt]*t"), "--format=markdown")
    assert said.status == 1
    assert [row[:2] for row in rows_of(said, CHANGED)] == [
        ["reference master (last) to reference master (tonight)", "**broke**"]
    ]
    assert suite("compare", "--base=tonight", "last").status == 0
    assert suite("compare", "--base=last", "last").status == 2
