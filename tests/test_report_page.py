"""report.html and the comparison in a real browser."""

import shutil
from functools import partial
from pathlib import Path

import pytest
from written_runs import CASE, HOSTILE, overcommits, passes, starves, write_causes

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_the_page_explains_a_run_with_nothing_beside_it(suite, page):
    stories = {CASE: overcommits, "completed-pod-release/failed": partial(starves, words=HOSTILE)}
    suite.run("out", "--case", "founding", "--family", "vgpu", stories=stories)
    alone = Path(shutil.copy("out/report.html", "alone.html")).resolve()
    happenings = []
    for kind in ("request", "dialog", "console", "pageerror"):
        page.on(kind, lambda happening: happenings.append(happening))

    page.goto(alone.as_uri())

    assert [happening.url for happening in happenings] == [alone.as_uri()]
    assert page.get_by_role("heading", name="vgpu: not conformant").bounding_box()["y"] < 200
    overcommitted, starved, passed = (page.locator(".result").nth(index) for index in range(3))
    assert "<script>alert(1)</script>" in starved.inner_text()
    holder, waiter = (bar.bounding_box() for bar in overcommitted.locator("i.blamed").all())
    assert holder["x"] < waiter["x"] < holder["x"] + holder["width"]
    assert holder["y"] + holder["height"] <= waiter["y"]
    assert overcommitted.locator("u").first.bounding_box()["x"] == pytest.approx(waiter["x"], abs=1)
    overcommitted.get_by_text("extender.log").click()
    assert overcommitted.get_by_text("the log of completed-pod-release").is_visible()

    assert not passed.locator(".timeline").is_visible()
    page.get_by_role("link", name="pass", exact=True).first.click()
    passed.locator(".timeline").wait_for()
    assert passed.locator("i.grant").count() == 2

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


@pytest.fixture(params=[1200, 375], ids=["desktop", "phone"])
def screen(page, request):
    page.set_viewport_size({"width": request.param, "height": 800})
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") == request.param


def test_the_page_opens_with_the_bugs_and_filters_its_cases(suite, screen):
    repeated = "bound-pod-stability/repeated-call"
    chosen = (
        "--case=completed-pod-release/succeeded",
        "--case=bound-pod-stability",
        "--family=vgpu",
        "--family=neuron",
    )
    stories = {CASE: lambda family: (starves if family == "vgpu" else passes)(family), repeated: overcommits}
    suite.run("out", *chosen, stories=stories)
    write_causes("out", leak=[CASE])
    suite("merge", "out", "--out", "out")
    screen.goto(Path("out/report.html").resolve().as_uri())

    def shown(**choices):
        for name in ("Verdict", "Family", "Feature"):
            screen.get_by_label(name).select_option(label=choices.get(name.lower(), "any"))
        rows = screen.locator(".verdicts td.case:visible").all_inner_texts()
        return rows, screen.locator(".result > summary b:visible").all_inner_texts()

    assert screen.get_by_role("heading", name="What is wrong: 1 bug and 2 untraced failures").bounding_box()["y"] < 600
    assert screen.locator(".group h3").all_inner_texts()[1] == "The leak bug"
    assert list(map(len, shown())) == [3, 6]
    assert shown(verdict="fail")[0] == [CASE, repeated]
    assert shown(feature="repeated-calls") == ([repeated], [f"{repeated} [neuron]", f"{repeated} [vgpu]"])
    assert shown(verdict="fail", family="neuron") == ([repeated], [f"{repeated} [neuron]"])
    assert not screen.get_by_role("columnheader", name="vgpu").is_visible()
    assert shown(verdict="fail", family="neuron", feature="core") == ([], [])

    screen.locator(".group").get_by_role("link", name=CASE).click()
    assert screen.locator(".result:visible .why").inner_text().startswith("pod waiter has waited")


def test_the_comparison_opens_with_the_harms_and_keeps_a_rows_name_in_sight(suite, screen):
    Path("all.html").write_text(suite("compare", Path(__file__).parent.parent / "reports", "--format=html").stdout)

    screen.goto(Path("all.html").resolve().as_uri())

    assert screen.locator("h2").all_inner_texts()[:2] == ["Harms by scheduler", "What a newer release fixed or broke"]
    row = screen.locator("table").first.locator("tr").nth(1)
    row.locator("td").last.scroll_into_view_if_needed()
    name, last = row.locator("td").first.bounding_box(), row.locator("td").last.bounding_box()
    assert 0 <= name["x"] < name["x"] + name["width"] <= last["x"] < screen.viewport_size["width"]
    assert screen.locator("td.broke").first.inner_text() == "broke"
