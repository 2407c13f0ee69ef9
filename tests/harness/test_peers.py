"""What is known of four third-party servers shows in the reports that `nox -s peers` has written."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.peers
ROOT = Path(__file__).parents[2]


def report(name):
    path = ROOT / "build" / "peers" / f"{name}.json"
    if not path.exists():
        pytest.skip(f"run `nox -s peers -- {name}` first")
    return json.loads(path.read_text())


def failures(name, tool, check):
    found = (r for r in report(name)["results"] if (r["tool"], r["check"], r["status"]) == (tool, check, "fail"))
    return " ".join(result["message"] for result in found)


@pytest.mark.parametrize(
    ("name", "tool", "check", "message"),
    [
        ("blenderlens-mcp", "create_object", "refs-match", "as `name`, but tools take it as `object`"),
        ("blenderlens-mcp", "run_python", "failure-modes", 'materials["Ink"]'),
        ("blenderwright", "create_object", "undo-step", "no undo step"),
        ("blenderwright", "create_collection", "failure-modes", "unknown parent, a failed call leaves"),
        ("blenderwright", "create_object", "refs-match", "as `name`, but tools take it as `object_name`"),
        ("blenderwright", "add_modifier", "refs-match", "as `object`, but tools take it as `object_name`"),
        ("dcc-mcp-blender", "create_object", "undo-step", "no undo step"),
        ("dcc-mcp-blender", "move_object", "refs-match", "create_object returns it as `object_name`"),
        ("dcc-mcp-blender", "add_modifier", "failure-modes", "modifiers["),
        ("dcc-mcp-blender", "add_modifier", "envelope", "publishes no input"),
        ("mcp-for-blender", "execute_blender_code", "undo-step", "no undo step"),
        ("mcp-for-blender", "execute_blender_code", "failure-modes", 'materials["Ink"]'),
        ("mcp-for-blender", "execute_blender_code", "envelope", "isError: false"),
    ],
)
def test_a_known_violation_is_reported(name, tool, check, message):
    assert message in failures(name, tool, check)


def test_no_false_alarm_on_the_server_that_handles_undo_and_bad_input():
    tools = [tool["name"] for tool in report("blenderlens-mcp")["tools"] if tool["name"] != "run_python"]
    assert [
        tool for tool in tools for check in ("undo-step", "failure-modes") if failures("blenderlens-mcp", tool, check)
    ] == []


@pytest.mark.parametrize("name", ["blenderlens-mcp", "blenderwright"])
def test_most_tools_are_exercised_without_cases(name):
    tools = [tool for tool in report(name)["tools"] if "skipped" not in tool]
    assert sum(tool["exercised"] for tool in tools) >= 0.8 * len(tools)


@pytest.mark.parametrize("config", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.stem)
def test_the_config_is_short_and_the_harness_had_no_fault_of_its_own(config):
    assert len(config.read_text().splitlines()) <= 25
    assert [result for result in report(config.stem)["results"] if result["status"] == "error"] == []
