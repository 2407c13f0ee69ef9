"""The HTML page in headless Chromium. The reports that `nox -s peers` leaves in build/peers are opened too."""

import copy
import json
import shutil
from pathlib import Path

import pytest

from blendcheck.reports import html

pytestmark = pytest.mark.browser
PEERS = sorted((Path(__file__).parents[2] / "build/peers").glob("*.json"))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        executable = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report with no network. Any script error or request for another file fails the test."""
    trouble = []
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 800})
    context.set_default_timeout(10_000)

    def show(report):
        file = tmp_path / "report.html"
        file.write_text(html.render(report), encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.goto(file.as_uri())
        return page

    yield show
    context.close()
    assert trouble == []


def rows(page):
    return page.locator("main > section:visible tbody tr:visible th").all_inner_texts()


def focused(page):
    return page.evaluate("[document.activeElement.closest('tr')?.dataset.name, document.activeElement.dataset.check]")


def test_a_cell_opens_its_finding(show, checked):
    page = show(checked.report)
    assert len(rows(page)) == 6
    page.click("[data-name=boastful_create] [data-check=rollback]")
    assert page.locator("#detail > .strip .point").all_inner_texts() == ["✓1", "✕2", "✕3"]
    text = page.inner_text("#panel")
    assert 'boastful_create {"objectName": "Fresh"}' in text
    assert "mesh = bpy.data.meshes.new(name)" in text
    assert '+ meshes["Fresh"]  (0 users)' in text
    page.locator("#detail [data-copy]").first.click()
    assert page.evaluate("getSelection().toString()").strip().endswith("--check rollback --fault 2")


def test_the_filters_combine(show, checked):
    page = show(checked.report)
    page.fill("#search", "CREATE")
    assert rows(page) == ["boastful_create", "honest_create"]
    page.select_option("#status", label="Problems")
    assert rows(page) == ["boastful_create"]
    page.select_option("#check", "refs-match")
    assert (rows(page), page.inner_text("#shown")) == ([], "0 of 6")
    page.locator(".cause").first.click()
    assert focused(page) == ["boastful_create", "undo-step"]


def test_the_keyboard_alone_is_enough(show, checked):
    page = show(checked.report)
    page.keyboard.press("/")
    page.keyboard.type("boastful")
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert focused(page) == ["boastful_measure", "undo-step"]
    assert "the call adds no undo step" in page.inner_text("#detail")
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "panel"
    page.keyboard.press("Escape")
    assert focused(page) == ["boastful_measure", "undo-step"]
    assert page.is_visible("#overview")


def test_scores_claims_and_refs(show, checked):
    page = show(checked.report)
    page.click("[data-view=scores]")
    page.click("#scores [data-name=boastful_measure] button")
    assert page.locator("#detail meter").count() == 6
    assert "a call changes the scene" in page.inner_text("#detail")
    page.click("[data-view=claims]")
    assert page.locator("#claims .badge").first.inner_text() == "false"
    page.click("[data-view=refs]")
    label = page.get_attribute("#refs svg", "aria-label")
    assert label.startswith("objectName: returned by boastful_create, honest_create; taken by boastful_measure")


@pytest.mark.parametrize("run", ["checked", "scored"])
def test_markup_stays_text(show, run, request):
    page = show(request.getfixturevalue(run).report)
    for button in page.locator("section:visible [data-name^='x<'] button").all():
        button.click()
        assert "<img src=x" in page.inner_text("#detail h2")
        assert page.locator("img").count() == 0
    assert page.title().endswith("blendcheck")


@pytest.mark.parametrize(("scheme", "page_is_light"), [("light", True), ("dark", False)])
def test_it_follows_the_colour_scheme(show, checked, scheme, page_is_light):
    page = show(checked.report)
    page.emulate_media(color_scheme=scheme)
    paper, ink = page.evaluate(
        "['backgroundColor', 'color'].map(name => +getComputedStyle(document.body)[name].match(/\\d+/)[0])"
    )
    assert (paper > 200, ink > 200) == (page_is_light, not page_is_light)


def test_300_tools_keep_their_headings_and_fit_a_narrow_window(show, checked):
    report = copy.deepcopy(checked.report)
    del report["score"], report["claims"]
    report["tools"] = [{**tool, "name": f"{tool['name']}_{n}"} for n in range(50) for tool in report["tools"]]
    report["results"] = [{**one, "tool": f"{one['tool']}_{n}"} for n in range(50) for one in report["results"]]
    page = show(report)
    assert len(rows(page)) == 300
    top = page.locator("#checks thead th").first.bounding_box()["y"]
    page.locator("#checks tbody button").last.click()
    assert page.locator("#checks thead th").first.bounding_box()["y"] == top
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 420


@pytest.mark.parametrize("file", PEERS, ids=lambda file: file.stem)
def test_a_third_party_run(show, file):
    report = json.loads(file.read_bytes())
    page = show(report)
    assert sorted(rows(page)) == sorted(tool["name"] for tool in report["tools"])
    opened = page.evaluate(
        """[...document.querySelectorAll('#checks [data-check]:not(.skip)')].map(cell => {
            cell.click();
            return [cell.closest('tr').dataset.name + ' ' + cell.dataset.check, detail.textContent];
        })"""
    )
    panels = dict(opened)
    assert panels
    for result in report["results"]:
        for found in result["findings"]:
            assert found["rerun"] in panels[f"{result['tool']} {result['check']}"]
    page.click("[data-view=refs]")
    assert page.is_visible("#refs")
