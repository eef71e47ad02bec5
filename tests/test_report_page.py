"""report.html in a real browser."""

import shutil
from functools import partial
from pathlib import Path

import pytest
from written_runs import CASE, HOSTILE, overcommits, starves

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
