"""The docs are current, their links lead somewhere, and their examples run."""

import json
import os
import re
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import get_args

import pytest
from markdown_it import MarkdownIt

from conformance import steps
from conformance.catalogue.finding import catalogue
from conformance.dialects import api
from conformance.model.verdict import Breach
from conformance.targets.spec.loading import load_target, read_target_file, shipped_targets

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def links(page):
    inlines = (
        child
        for token in MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text())
        for child in token.children or ()
    )
    addresses = (child.attrGet("href") or child.attrGet("src") for child in inlines)
    return [address for address in addresses if address and "://" not in address]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_pages_made_from_the_code_are_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    pages = import_module("reference_pages").pages()
    stale = [path for path, text in pages.items() if (DOCS / path).read_text() != text]
    assert stale == [], "run: python scripts/reference_pages.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for address in links(page):
        path, _, anchor = address.partition("#")
        there = page.parent / path if path else page
        assert there.exists(), address
        assert not anchor or anchor in anchors(there), address


def test_the_readme_leads_to_every_page():
    linked = {ROOT / address.partition("#")[0] for address in links(ROOT / "README.md")}
    assert set(PAGES[1:]) - linked == set()


def test_the_page_of_the_dialect_api_has_all_of_it_and_nothing_of_the_labs():
    page = "".join((DOCS / "reference" / name).read_text() for name in ("dialect-api.md", "case-api.md"))
    members = {*vars(api.Dialect), *api.Dialect.__annotations__}
    names = [*api.__all__, *(name for name in members if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"^(## |\| `){name}\b", page, re.MULTILINE)] == []
    assert "kubelet_restarted" not in page


def test_the_page_of_the_case_api_has_every_step_and_nothing_of_the_labs():
    page = (DOCS / "reference" / "case-api.md").read_text()
    names = [name for step in get_args(steps.Step) for name in (step.__name__, *(each.name for each in fields(step)))]
    assert [name for name in ["play", *names] if not re.search(rf"\| `{name}\b", page)] == []
    assert [value for value in get_args(steps.Ending) + get_args(steps.Change) if repr(value) not in page] == []
    assert re.findall(r"`(harness|can_submit|containers_of)\b", page) == []


def test_every_kind_of_violation_is_explained():
    page = (DOCS / "how-it-works.md").read_text()
    assert [kind for kind in Breach if f"| `{kind}` |" not in page] == []


@pytest.mark.parametrize("name", shipped_targets())
def test_a_shipped_caveat_names_a_case(name):
    known = {word for case in catalogue() for word in (case.id, case.name)}
    assert {caveat.case for caveat in read_target_file(name)[1].caveats} <= known


def test_the_examples_of_target_files_are_valid(tmp_path):
    (whole,) = blocks("tutorial.md", "yaml")
    _, extending, caveats = blocks("targets.md", "yaml")
    (tmp_path / "slow.yaml").write_text(extending)
    text = whole.replace("settings:\n", "settings:\n  webhook_policy: {default: Ignore}\n") + caveats
    (tmp_path / "acme.yaml").write_text(text)

    target = load_target(str(tmp_path / "acme.yaml"), {"binary": "true"})

    assert read_target_file(str(tmp_path / "slow.yaml"))[1].period == 10
    assert target.version == "1.10"
    assert len(target.caveats("node-reboot/target-down", "vgpu")) == 1


@pytest.mark.cluster
def test_the_tutorial_leads_to_a_pass_a_fail_and_a_paused_failure(tmp_path):
    (tmp_path / "acme.yaml").write_text(blocks("tutorial.md", "yaml")[0])
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    typed = blocks("tutorial.md", "console")[0].replace("$ ", "")
    shell = {"cwd": tmp_path, "env": {**env, "SHELL": "/bin/sh"}, "input": typed, "capture_output": True, "text": True}

    done = [subprocess.run(["sh", "-ec", commands], check=False, **shell) for commands in blocks("tutorial.md", "sh")]

    assert [each.returncode for each in done] == [0, 0, 0, 1, 1], done
    assert "pod waiter waits for" in done[-1].stdout
    assert "no free device fits" in done[-1].stdout.partition("Events:")[2]
    (result,) = json.loads((tmp_path / "reports/latest/report.json").read_text())["results"]
    assert [violation["kind"] for violation in result["violations"]] == ["starved"]


@pytest.mark.cluster
def test_the_examples_of_a_case_pass(conformance, tmp_path):
    (tmp_path / "test_mine.py").write_text(
        "\n\n".join(blocks("writing-a-case.md", "python") + blocks("batch.md", "python"))
    )
    others = ["--case=reused-name", "--case=gang-over-limit", "--family=vgpu"]

    outcome = conformance(*blocks("writing-a-case.md", "sh")[0].split()[1:], *others)

    assert (outcome.status, list(outcome.verdicts.values())) == (0, ["pass"] * 3), outcome
