"""What is known of ten third-party servers shows in the reports that `nox -s peers` has written."""

import json
import tomllib
from pathlib import Path

import pytest

pytestmark = pytest.mark.peers
ROOT = Path(__file__).parents[2]
CORPUS = tomllib.loads((ROOT / "benchmarks" / "corpus.toml").read_text())
WITH_CASES = [f"{name}-with-cases" for name, server in CORPUS.items() if server.get("cases")]


def report(name):
    path = ROOT / "build" / "peers" / f"{name}.json"
    assert path.exists(), f"there is no {path}: run `nox -s peers`"
    return json.loads(path.read_text())


def results(name, status, check=None):
    return [it for it in report(name)["results"] if it["status"] == status and check in (None, it["check"])]


@pytest.mark.parametrize(
    ("name", "tool", "check", "message"),
    [
        ("blenderlens-mcp", "create_object", "refs-match", "as `name`, but tools take it as `object`"),
        ("blenderlens-mcp-with-cases", "run_python", "failure-modes", 'materials["Ink"]'),
        ("blenderwright", "create_object", "undo-step", "no undo step"),
        ("blenderwright", "create_collection", "failure-modes", "unknown parent, a failed call leaves"),
        ("blenderwright", "create_object", "refs-match", "as `name`, but tools take it as `object_name`"),
        ("blenderwright", "add_modifier", "refs-match", "as `object`, but tools take it as `object_name`"),
        ("dcc-mcp-blender", "create_object", "undo-step", "no undo step"),
        ("dcc-mcp-blender", "move_object", "refs-match", "create_object returns it as `object_name`"),
        ("dcc-mcp-blender", "add_modifier", "failure-modes", "modifiers["),
        ("dcc-mcp-blender", "add_modifier", "envelope", "publishes no input"),
        ("mcp-for-blender-with-cases", "execute_blender_code", "undo-step", "no undo step"),
        ("mcp-for-blender-with-cases", "execute_blender_code", "failure-modes", 'materials["Ink"]'),
        ("mcp-for-blender-with-cases", "execute_blender_code", "envelope", "isError: false"),
    ],
)
def test_a_known_violation_is_reported(name, tool, check, message):
    failures = (it for it in results(name, "fail", check) if it["tool"].partition(":")[0] == tool)
    assert message in " ".join(it["message"] for it in failures)


@pytest.mark.parametrize("check", ["undo-step", "failure-modes"])
@pytest.mark.parametrize("name", ["blenderlens-mcp-with-cases"])
def test_no_false_alarm_on_the_server_that_handles_undo_and_bad_input(name, check):
    assert {it["tool"] for it in results(name, "fail", check)} <= {"run_python"}
    assert len({it["tool"] for it in results(name, "pass", check) + results(name, "warn", check)}) >= 20


@pytest.mark.parametrize("name", ["blenderlens-mcp", "blenderwright"])
def test_most_tools_are_exercised_without_cases(name):
    found = report(name)
    assert sum(tool["exercised"] for tool in found["tools"]) >= 0.75 * len(found["toolNames"]) > 0


@pytest.mark.parametrize("name", [*CORPUS, *WITH_CASES])
def test_the_run_was_whole_and_the_harness_had_no_fault_of_its_own(name):
    found = report(name)
    assert not found.get("interrupted")
    assert any(tool["exercised"] for tool in found["tools"])
    assert results(name, "pass") + results(name, "fail")
    assert results(name, "error") == []
