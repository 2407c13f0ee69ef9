"""Every view of a real report says what the JSON says, and keeps a server's text as text."""

import copy
import json
from collections import Counter
from html.parser import HTMLParser
from importlib.resources import files
from xml.etree import ElementTree

import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

from blendcheck.model import report as check_types
from blendcheck.model.change import Change
from blendcheck.model.finding import Finding
from blendcheck.reports import html, junit, markdown
from blendcheck.scoring import report as score_types


def schema(name):
    """Closed to other fields, so that a field missing from the schema is an error here."""

    def close(node):
        return node | {"additionalProperties": False} if "properties" in node else node

    text = (files("blendcheck.reports") / f"schemas/{name}.schema.json").read_text(encoding="utf-8")
    Draft202012Validator.check_schema(json.loads(text))
    return json.loads(text, object_hook=close)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def embedded(page):
    return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


def test_real_reports_fit_their_schemas(checked, scored):
    Draft202012Validator(schema("check")).validate(checked.report)
    Draft202012Validator(schema("score")).validate(checked.report["score"])
    Draft202012Validator(schema("score")).validate(scored.report)


@pytest.mark.parametrize(
    ("name", "part", "shape"),
    [
        ("check", None, check_types.Report),
        ("check", "tool", check_types.Tool),
        ("check", "result", check_types.Result),
        ("check", "finding", Finding),
        ("check", "cause", check_types.Cause),
        ("check", "refusal", check_types.Refusal),
        ("check", "faultPoint", check_types.FaultPoint),
        ("check", "change", Change),
        ("score", None, score_types.ScoreReport),
        ("score", "server", score_types.ServerScore),
        ("score", "tool", score_types.ToolScore),
    ],
)
def test_the_schemas_have_even_the_rare_fields(name, part, shape):
    published = schema(name)["$defs"][part] if part else schema(name)
    assert set(published["properties"]) == set(shape.__annotations__)
    assert set(published["required"]) == shape.__required_keys__ - ({"rule", "harm"} if shape is Finding else set())


def test_junit_fails_what_the_run_fails(checked):
    root = ElementTree.fromstring(checked.text("junit"))
    statuses = Counter(result["status"] for result in checked.report["results"])
    assert statuses["untested"]
    assert int(root.get("tests")) == statuses.total()
    assert int(root.get("failures")) == statuses["fail"] + statuses["untested"]
    assert int(root.get("skipped")) == statuses["skip"]
    failure = root.find(".//testcase[@classname='boastful_create'][@name='rollback[stage]']/failure")
    assert "--check rollback --fault 2" in failure.text


def test_junit_for_score_fails_what_the_gates_fail(scored):
    root = ElementTree.fromstring(scored.text("junit"))
    assert [case.get("name") for case in root.findall(".//testcase[failure]")] == ["(server)", "blank", "chinese"]


@pytest.mark.parametrize(("status", "tag"), [("known", "skipped"), ("error", "error")])
def test_the_rarer_statuses_show_in_every_view(checked, status, tag):
    report = copy.deepcopy(checked.report)
    report["results"] = [{**report["results"][0], "status": status, "message": "so it goes"}]
    report["causes"] = []
    assert "so it goes" in ElementTree.fromstring(junit.render(report)).find(f".//{tag}").get("message")
    assert f"1 {status}" in markdown.render(report)
    assert "so it goes" in html.render(report)


@pytest.mark.parametrize("run", ["checked", "scored"])
def test_markup_stays_text(run, request):
    written = request.getfixturevalue(run)
    name = "x<img src=x onerror=document.title='owned'></template></script>`|*x*&amp;\\x1b\\u202e"
    summary = Page(MarkdownIt().enable("table").render(written.text("markdown")))
    assert name in summary.text
    assert not {"img", "a", "em", "script"} & set(summary.tags)
    page = Page(written.text("html"))
    assert (page.tags["img"], page.tags["script"]) == (0, 2)
    assert name in [tool["name"] for tool in embedded(written.text("html"))["tools"]]
    assert not {"src", "href", "onerror"} & page.attributes
    assert not any(char in written.text(view) for view in written.files for char in "\x1b\u202e")


def test_markdown_has_the_findings_and_the_false_claims(checked):
    text = checked.text("markdown")
    assert "| `boastful_create` | ✅ | ❌ | ❌ | ❌ | · |" in text
    assert "--tool boastful_create --check rollback --fault 2" in text
    assert "| `boastful_measure` | `Read-only.` | `a call changes the scene" in text


def test_markdown_has_the_causes_and_the_drafts(checked):
    text = checked.text("markdown")
    assert text.index("| the call adds no undo step |") < text.index("| `boastful_create` |")
    assert "```diff\n- Add a mesh. It is one undo step, all or nothing.\n+ Add a mesh.\n" in text


def test_a_report_of_the_first_release_is_still_shown(first_release):
    assert "--tool boastful_create --check rollback --fault 2" in markdown.render(first_release)
    assert "the call adds no undo step" in [cause["title"] for cause in embedded(html.render(first_release))["causes"]]


def test_markdown_says_what_it_leaves_out(checked, monkeypatch):
    monkeypatch.setattr(markdown, "MAX_ROWS", 4)
    assert "And 2 more" in markdown.render(checked.report)
