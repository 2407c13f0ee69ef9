"""The HTML page in headless Chromium. The reports that `nox -s peers` leaves in build/peers are opened too."""

import copy
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from blendcheck.reports import html
from blendcheck.reports.causes import find_causes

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
    context = browser.new_context(
        offline=True, viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(10_000)

    def show(report, state=""):
        file = tmp_path / "report.html"
        file.write_text(html.render(report), encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url))
        page.goto(f"{file.as_uri()}#{state}")
        return page

    yield show
    context.close()
    assert trouble == []


def rows(page):
    return page.locator("#list tbody th").all_inner_texts()


def focused(page):
    return page.evaluate("[document.activeElement.closest('tr')?.dataset.name, document.activeElement.dataset.check]")


def multiplied(report, copies, checks=None):
    """A report with many copies of each tool. With `checks`, its results are dealt out over that many checks."""
    report = copy.deepcopy(report)
    del report["claims"], report["drafts"]
    if checks:
        report["checks"] = [f"check-{number}" for number in range(checks)]
        by_tool = {
            tool["name"]: [one for one in report["results"] if one["tool"] == tool["name"]] for tool in report["tools"]
        }
        report["results"] = [
            own[number % len(own)] | {"check": check}
            for own in by_tool.values()
            for number, check in enumerate(report["checks"])
        ]
    for owner, part, key in (
        (report, "tools", "name"),
        (report, "results", "tool"),
        (report["score"], "tools", "name"),
    ):
        owner[part] = [one | {key: f"{one[key]}_{number}"} for number in range(copies) for one in owner[part]]
    report["causes"] = find_causes(report["results"])
    return report


def is_in_view(locator):
    """Whether a click in the middle of it would reach it."""
    return locator.evaluate(
        """element => {
            const box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def test_it_opens_on_the_causes(show, checked):
    page = show(checked.report)
    titles = [cause["title"].replace("`", "") for cause in checked.report["causes"]]
    *shown, last = page.locator(".cause b").all_inner_texts()
    assert (shown, last.endswith("results: untested")) == (titles, True)
    page.locator(".cause").last.click()
    assert "never_works" in rows(page)


def test_the_url_holds_the_view_and_back_works(show, checked):
    page = show(checked.report)
    page.click("[data-view=checks]")
    page.type("#search", "create")
    page.select_option("#status", "fail")
    page.click("[data-name=boastful_create] [data-check=rollback]")
    details, state = page.inner_text("#detail"), page.url.partition("#")[2]
    assert "boastful_create" in state

    page.reload()
    assert (rows(page), page.inner_text("#detail")) == (["boastful_create"], details)
    assert (page.input_value("#search"), page.input_value("#status")) == ("create", "fail")
    reordered = checked.report | {"tools": checked.report["tools"][::-1]}
    assert show(reordered, state).inner_text("#detail") == details

    page.go_back()
    assert (page.is_visible("#panel"), focused(page)) == (False, ["boastful_create", "rollback"])
    page.go_back()
    assert rows(page) == ["boastful_create", "honest_create"]
    page.go_back()
    assert len(rows(page)) == 6


def test_a_url_that_fits_nothing_opens_the_start(show, checked):
    page = show(checked.report, "view=constructor&tool=gone&cell=__proto__&cause=old&page=-9")
    assert (page.locator(".cause").count() > 0, page.is_visible("#panel")) == (True, False)


def test_a_cause_shows_its_tools_and_a_way_back(show, specimens):
    report = multiplied(specimens.report, 8)
    page = show(report)
    page.click(".cause:has-text('leaves unused data')")
    assert rows(page) == [f"rig_leaves_data_{number}" for number in range(8)]
    assert "An example, from rig_leaves_data_0" in page.inner_text("#detail")
    page.click("[data-name=rig_leaves_data_5] [data-check=rollback]")
    assert len(rows(page)) == 8
    page.click("text=All causes")
    assert page.locator(".cause").count() == len(report["causes"])


def test_a_key_with_a_finding_is_first_marked_and_linked(show, specimens):
    page = show(specimens.report, "view=refs")
    assert page.locator("#list .key").first.inner_text() == "✕ materialName"
    assert page.locator("#list .card.fail").count() == 1
    assert "1 with findings" in page.inner_text("[data-view=refs]")
    assert "A check found fault with the key" in page.inner_text(".legend")
    page.click("[data-name=materialName] .link")
    assert page.inner_text("#detail h2") == "paint_unlisted refs-match"
    assert "no tool returns the name of any material" in page.inner_text("#detail")


def test_the_filter_finds_a_warning_that_shares_a_cell_with_a_failure(show, checked):
    report = copy.deepcopy(checked.report)
    results = [result for result in report["results"] if result["check"] == "failure-modes"]
    warned = next(result for result in results if result["status"] == "warn")
    failed = next(result for result in results if result["tool"] == "boastful_create")
    failed["findings"] += warned["findings"]
    page = show(report, "view=checks")
    page.select_option("#check", "failure-modes")
    page.select_option("#status", "warn")
    assert "boastful_create" in rows(page)
    page.click("[data-name=boastful_create] .warn[data-check=failure-modes]")
    assert page.locator("#detail .card.warn").count() == 1

    page.select_option("#check", "rollback")
    assert "No tool matches the filters" in page.inner_text("#list")
    page.click("text=Clear the filters")
    assert len(rows(page)) == 6


def test_the_score_report_shows_the_description_to_edit(show, scored):
    page = show(scored.report)
    page.click("[data-name=honest_create] .edit")
    assert page.inner_text("#detail blockquote").startswith("Add an empty. It is one undo step")
    assert page.locator("#detail meter").count() == 6


def test_a_draft_is_a_diff_and_can_be_copied(show, checked):
    page = show(checked.report, "view=scores&tool=boastful_create")
    assert page.locator(".draft .removed").first.inner_text() == "- Add a mesh. It is one undo step, all or nothing."
    page.click("text=Copy description")
    [draft] = [draft for draft in checked.report["drafts"] if draft["tool"] == "boastful_create"]
    assert page.evaluate("navigator.clipboard.readText()") == draft["description"]


@pytest.mark.parametrize("size", [(420, 800), (640, 400)], ids=["420 px", "200% zoom"])
def test_a_small_window_keeps_the_names_and_the_details_readable(show, specimens, size):
    page = show(multiplied(specimens.report, 10, checks=18), "view=checks")
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.evaluate("list.scrollLeft = list.scrollWidth")
    assert page.evaluate("list.scrollLeft") > 0
    assert all(is_in_view(name) for name in page.locator("tbody th button").all()[:3])
    page.evaluate("list.scrollTop = 300")
    assert is_in_view(page.locator("thead th").last)
    page.locator("tbody .fail").first.click()
    assert page.locator("#panel").bounding_box() == {"x": 0, "y": 0, "width": size[0], "height": size[1]}
    assert page.evaluate("panel.scrollWidth <= panel.clientWidth")
    page.click("#close")
    for view in ("causes", "scores", "refs"):
        page.click(f"[data-view={view}]")
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.evaluate("list.scrollWidth <= list.clientWidth")
    assert page.locator(".side code").first.bounding_box()["height"] >= 12


def test_the_keyboard_goes_from_a_claim_to_its_details_and_back(show, checked):
    page = show(checked.report, "view=claims")
    claim = page.locator("#list .link").nth(2)
    claim.press("Enter")
    page.keyboard.press("Tab")
    assert page.evaluate("panel.contains(document.activeElement)")
    page.keyboard.press("Escape")
    assert claim.evaluate("link => link === document.activeElement")


def test_escape_from_a_cause_returns_to_its_place_in_the_list(show, checked):
    page = show(checked.report)
    cause = page.locator(".cause").nth(2)
    cause.press("Enter")
    assert page.is_visible("#panel")
    page.keyboard.press("Escape")
    assert cause.evaluate("button => button === document.activeElement")


def test_the_keyboard_alone_is_enough_for_the_table(show, checked):
    page = show(checked.report, "view=checks")
    page.keyboard.press("/")
    page.keyboard.type("boastful")
    for key in ("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert focused(page) == ["boastful_measure", "undo-step"]
    assert page.inner_text("#detail h2") == "boastful_measure undo-step"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "panel"
    page.keyboard.press("Escape")
    assert focused(page) == ["boastful_measure", "undo-step"]


def test_a_rollback_finding_starts_at_the_tools_own_line_and_marks_debris_as_bad(show, specimens):
    page = show(specimens.report, "view=checks&tool=rig_leaves_data&cell=rollback")
    own, helper = page.locator("#detail .source").all_inner_texts()[:2]
    assert ("rollback.py" in own, "rig = new_object(" in own, "kit.py" in helper) == (True, True, True)
    colour = "element => getComputedStyle(element).color"
    debris = page.locator("#detail .diff code").first
    assert debris.inner_text().startswith('+ armatures["')
    assert debris.evaluate(colour) == page.locator("#detail .badge.fail").first.evaluate(colour)


def test_a_rerun_command_from_the_page_reproduces_its_finding(show, checked, tmp_path):
    page = show(checked.report, "view=checks&tool=boastful_create&cell=rollback")
    assert page.locator("#detail > .strip .point").all_inner_texts() == ["✓1", "✕2", "✕3"]
    card = page.locator("#detail .card").first
    card.locator("[data-copy]").click()
    program, *arguments = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    subprocess.run(
        [sys.executable, "-m", program, *arguments, f"--json={tmp_path / 'again.json'}"], capture_output=True
    )
    [result] = json.loads((tmp_path / "again.json").read_bytes())["results"]
    [again] = result["findings"]
    [first] = [
        one for one in checked.report["results"] if (one["tool"], one["check"]) == ("boastful_create", "rollback")
    ]
    assert (again["fingerprint"], again["title"]) == (
        first["findings"][0]["fingerprint"],
        card.locator("h4").inner_text(),
    )


def test_a_report_of_the_first_release_has_every_view(show, first_release):
    page = show(first_release)
    page.click(".cause:has-text('leaves unused data')")
    page.click("[data-name=boastful_create] [data-check=rollback]")
    assert page.locator("#detail .diff .fail").first.inner_text() == '+ meshes["Fresh"]  (0 users)'
    for view in ("checks", "scores", "claims", "refs"):
        page.click(f"[data-view={view}]")
        assert "honest_create" in page.inner_text("#list")


@pytest.mark.parametrize(("run", "view"), [("checked", "checks"), ("scored", "scores")])
def test_markup_stays_text(show, run, view, request):
    page = show(request.getfixturevalue(run).report, f"view={view}")
    for button in page.locator("[data-name^='x<'] button").all():
        button.click()
        page.reload()
        assert "<img src=x" in page.inner_text("#detail h2")
        assert page.locator("img").count() == 0
    assert page.is_visible("#panel")
    assert page.title().endswith("blendcheck")


@pytest.mark.parametrize(("scheme", "page_is_light"), [("light", True), ("dark", False)])
def test_it_follows_the_colour_scheme(show, checked, scheme, page_is_light):
    page = show(checked.report)
    page.emulate_media(color_scheme=scheme)
    paper, ink = page.evaluate(
        "['backgroundColor', 'color'].map(name => +getComputedStyle(document.body)[name].match(/\\d+/)[0])"
    )
    assert (paper > 200, ink > 200) == (page_is_light, not page_is_light)


def test_2000_tools_are_drawn_a_page_at_a_time(show, specimens):
    page = show(multiplied(specimens.report, 400, checks=18), "view=checks&tool=create_empty_399&cell=check-1")
    assert (page.inner_text("#shown"), len(rows(page))) == ("2,000 of 2,000 tools", 200)
    assert is_in_view(page.locator("[data-name=create_empty_399] [aria-current]"))
    page.keyboard.press("Escape")
    assert focused(page) == ["create_empty_399", "check-1"]
    page.click("text=Previous")
    assert "page 9 of 10" in page.inner_text("#bar")
    page.fill("#search", "nudge_in_place_123")
    assert rows(page) == ["nudge_in_place_123"]


@pytest.mark.parametrize("file", PEERS, ids=lambda file: file.stem)
def test_a_third_party_run(show, file):
    report = json.loads(file.read_bytes())
    page = show(report, "view=checks")
    assert set(rows(page)) <= {tool["name"] for tool in report["tools"]}
    assert len(rows(page)) == min(200, len(report["tools"]))
    for result in [result for result in report["results"] if result["findings"]][:100]:
        page.evaluate("state => go(state, true)", {"tool": result["tool"], "cell": result["check"]})
        assert all(found["rerun"] in page.text_content("#detail") for found in result["findings"])
    for view in ("causes", "scores", "refs"):
        page.click(f"[data-view={view}]")
        assert page.inner_text("#list")
