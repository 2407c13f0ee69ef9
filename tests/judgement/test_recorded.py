"""The checks' judgement, on observations that `record.py` has saved. None of this starts Blender."""

import copy
import json
from pathlib import Path

import pytest

from blendcheck.checks import annotations, envelope
from blendcheck.checks.rules import debris, refs, undo
from blendcheck.checks.rules.spelling import spelling_of
from blendcheck.client import reply
from blendcheck.client.connection import Strays
from blendcheck.client.tool import Tool
from blendcheck.model.finding import fingerprint
from blendcheck.session.history import RoundTrip
from blendcheck.session.observation import Observation, State

LINES = Path(__file__).with_name("recorded.jsonl").read_text(encoding="utf-8").splitlines()
RECORDS = {record["seen"]["tool"]["name"]: record for record in map(json.loads, LINES)}


def observed(tool, which="seen"):
    fields = RECORDS[tool][which]
    parts = {
        "tool": Tool(fields["tool"]),
        "reply": reply.Reply(**fields["reply"]),
        "before": State(**fields["before"]),
        "after": State(**fields["after"]),
        "strays": Strays(*fields["strays"]),
    }
    return Observation(**fields | parts)


def rules(findings):
    return [found["rule"] for found in findings if found]


@pytest.mark.parametrize(("tool", "broken"), [("move_object", []), ("create_two_pushes", ["undo.several-steps"])])
def test_the_count_of_steps(tool, broken):
    assert rules([undo.judge_count(observed(tool), "step", [], read_only=False)]) == broken


@pytest.mark.parametrize(("tool", "broken"), [("move_object", []), ("move_push_first", ["undo.redo-differs"])])
def test_undo_and_redo(tool, broken):
    assert rules(undo.judge_round_trip(observed(tool), RoundTrip(**RECORDS[tool]["trip"]))) == broken


@pytest.mark.parametrize(("tool", "broken"), [("move_object", []), ("move_not_restored", ["debris.values"])])
def test_debris(tool, broken):
    assert rules([debris.judge(observed(tool, "faulted"), [])]) == broken


@pytest.mark.parametrize(("tool", "broken"), [("create_numbered", []), ("create_echo", ["refs.echoed"])])
def test_returned_names(tool, broken):
    assert rules(refs.judge(observed(tool))) == broken


@pytest.mark.parametrize(("tool", "broken"), [("move_object", []), ("strip_faces_harmless", ["hint.destructive"])])
def test_hints(tool, broken):
    assert rules(annotations.judge(observed(tool))) == broken


@pytest.mark.parametrize(("tool", "broken"), [("move_object", []), ("create_hidden_error", ["reply.hidden-error"])])
def test_replies(tool, broken):
    assert rules(envelope.judge(observed(tool), has_dialect=False)) == broken


def test_a_fingerprint_survives_a_line_shift_but_not_other_debris():
    found = debris.judge(observed("move_not_restored", "faulted"), [])
    shifted, worse = copy.deepcopy(found), copy.deepcopy(found)
    for line, finding in ((10, found), (17, shifted)):
        finding["at"] = {"file": "kit.py", "line": line, "code": "setattr(target, attribute, value)"}
    worse["changes"].append({"op": "changed", "path": 'scenes["Scene"].frame_end', "before": 1, "after": 2})
    assert fingerprint(shifted) == fingerprint(found) != fingerprint(worse)


def test_the_usual_key_is_the_one_that_most_tools_take():
    def tool(name, *keys):
        properties = {key: {"type": "string"} for key in keys}
        return Tool({"name": name, "inputSchema": {"properties": properties, "required": list(keys)}})

    takers = [tool(f"{verb}_object", "name") for verb in ("move", "turn", "scale", "hide", "show", "copy", "delete")]
    spelling = spelling_of("object", (*takers, tool("assign_material", "object", "material")))
    assert (spelling.usual, "object" in spelling.accepted) == ("name", True)


@pytest.mark.parametrize(
    ("text", "is_error", "expected"),
    [
        ('{"fit": "done", "error": 0.31}', False, (True, None)),
        ('{"success": true, "data": {"error": "no such object"}}', False, (False, None)),
        ('{"error": "no such object"}\nTry list_objects.', False, (False, None)),
        ("Error executing tool move: NOT_FOUND: no such object", True, (False, "NOT_FOUND")),
        ('Error executing tool move: {"ok": false, "errorCode": "BUSY"}', True, (False, "BUSY")),
        ("Error executing tool move: No such object", True, (False, None)),
    ],
)
def test_replies_as_people_write_them(text, is_error, expected):
    answer = reply.read({"content": [{"type": "text", "text": text}], "isError": is_error}, None)
    assert (answer.ok, answer.code) == expected
