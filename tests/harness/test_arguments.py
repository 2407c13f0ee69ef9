"""Generated cases, for each shape of inputs that real servers have."""

import sys
import tomllib
from contextlib import closing

import pytest
import tomli_w

from blendcheck.cases import operations
from blendcheck.cases.cases import Cases
from blendcheck.model import config
from blendcheck.model.case import GENERATED
from blendcheck.model.config import REFERENCE_ROOT
from blendcheck.session.session import Session

CHANGING = {
    *("place_wrapped", "scale_unpublished", "align_pair", "polieren", "set_vector", "set_look", "place_many"),
    *("import_fbx", "tune_object", "tint_slot", "lock_bone", "play_clip", "add_project_marker", "raise_claimed"),
    *("lower_slowly", "manage_label:name", "manage_label:axes", "manage_overlay:wire", "manage_overlay:bounds"),
}


def statuses(outcome):
    return {(result["tool"], result["check"]): result["status"] for result in outcome.results()}


def tools_of(outcome):
    return {tool["name"]: tool for tool in outcome.report["tools"]}


@pytest.fixture(scope="module")
def shapes(shared_project):
    return shared_project.configure(tools="shapes").check("--check=undo-step")


@pytest.mark.parametrize("name", sorted(CHANGING))
def test_each_shape_gets_a_call_that_changes_the_scene(shapes, name):
    assert tools_of(shapes)[name]["changes"], shapes.results(name)


def test_an_operation_has_a_verdict_of_its_own(shapes):
    assert shapes.having("fail").keys() == {"manage_label:axes"}


def test_a_call_that_cannot_be_repeated_gets_a_new_name_each_time(shapes):
    assert tools_of(shapes)["keep_note"]["cases"][0]["arguments"] == {"label": "Fresh{call}"}


def test_a_bone_tool_gets_the_bone_on_which_most_depends(shapes):
    (case,) = tools_of(shapes)["lock_bone"]["cases"]
    assert (case["fixture"], case["arguments"]) == ("rig", {"objectName": "Rig", "boneName": "Spine"})


def test_a_bad_schema_leaves_only_its_own_tool_untested(shapes):
    assert shapes.having("untested", "error").keys() == {"malformed", "fanned_out"}
    assert "50,000 nodes" in shapes.results("fanned_out")[0]["message"]
    assert shapes.results("malformed")[0]["message"] == "its inputSchema is not valid JSON Schema: enum cannot be 5"


def test_a_tool_that_runs_code_is_not_called(shapes):
    assert "runs arbitrary code" in tools_of(shapes)["do_anything"]["skipped"]


def test_a_network_tool_is_judged_on_how_it_fails_only_when_the_network_is_closed(project):
    chosen = ("--tool=download_prop", "--check=failure-modes", "--check=undo-step")
    closed = project.configure(tools="shapes").check(*chosen)
    if "refuses namespaces" not in closed.err and sys.platform == "linux":
        assert closed.having("fail", "untested") == {"download_prop": {"failure-modes"}}
    opened = project.configure("[sandbox]\nnetwork = true", tools="shapes").check(*chosen)
    assert "reaches the network" in tools_of(opened)["download_prop"]["skipped"]


def test_the_search_keeps_each_place_where_a_valid_call_raised(project):
    with closing(Session(config.load(project.configure(tools="shapes").folder / "blendcheck.toml"))) as session:
        cases, tool = Cases(session, 0), session.tool("tint_slot")
        cases.get(tool, GENERATED)
        ((case, seen),) = cases.stumbles(tool)
    assert seen.trace["raised"][0]["type"] == "AttributeError"
    assert case.arguments == seen.arguments


@pytest.mark.parametrize("steps", ["", "1"])
def test_a_gateway_is_recognised_with_no_config(project, steps):
    env = f"env = {{ ZOO_PORT = '{{port}}', ZOO_TOOLS = 'gateways', ZOO_STEPS = '{steps}' }}"
    outcome = project.configure(blender=env).check("--check=undo-step")
    assert {"show_name", "show_axis", "show_bounds"} <= outcome.having("pass").keys()
    assert outcome.having("fail", "untested", "error").keys() == {"show_wire"}
    assert "runs arbitrary code" in tools_of(outcome)["run_python"]["skipped"]


def test_a_catalog_that_repeats_the_listed_tools_is_asked_once(project):
    project.configure(blender="env = { ZOO_PORT = '{port}', ZOO_TOOLS = 'gateways', ZOO_LISTED = '1' }")
    with closing(Session(config.load(project.folder / "blendcheck.toml"))) as session:
        operations.split(session)
        assert (session.calls, "execute_tool" in session.tools, "show_wire" in session.tools) == (1, False, True)


@pytest.mark.long
def test_what_was_stored_for_a_whole_tool_applies_to_its_operations(project):
    (project.folder / "blendcheck-baseline.json").write_text(
        '{"schemaVersion": 1, "known": {"manage_label": ["undo-step"]}}'
    )
    (project.folder / "snapshots").mkdir()
    (project.folder / "snapshots" / "manage_label.ambr").write_text(
        "# serializer version: 1\n# name: generated\n"
        '  call {"action": "name", "objectName": "Floor"} on stage\n  no change\n# ---\n'
    )
    settings = """
    [tools.manage_overlay]
    cases = [{ arguments = { objectName = "Cube", action = "wire" }, setup = [
        { command = "manage_label", params = { objectName = "Cube", action = "name" } },
    ] }]
    """
    chosen = ("--tool=manage_label", "--tool=manage_overlay", "--check=undo-step", "--check=snapshot")
    found = statuses(project.configure(settings, tools="shapes").check(*chosen))
    assert {key: status for key, status in found.items() if status != "skip"} == {
        ("manage_label:axes", "undo-step"): "known",
        ("manage_label:name", "undo-step"): "pass",
        ("manage_label:name", "snapshot"): "fail",
        ("manage_overlay", "undo-step"): "pass",
    }
    (project.folder / "blendcheck-baseline.json").unlink()
    project.configure("[tools.manage_label]\nundo = 'none'", tools="shapes")
    assert "manage_label:axes" not in project.check("--tool=manage_label", "--check=undo-step").having("fail")


@pytest.mark.long
def test_saved_cases_give_the_verdicts_of_the_generated_ones(project):
    names = ("scale_unpublished", "add_project_marker", "raise_claimed", "manage_label", "tune_object", "place_many")
    chosen = [f"--tool={name}" for name in names]
    generated = project.configure("[tools.'raise_*']\nundo = 'none'", tools="shapes").check(
        *chosen, "--save-cases=s.toml"
    )
    saved = project.configure((project.folder / "s.toml").read_text(), tools="shapes").check(*chosen)
    assert {result["case"] for result in saved.results()}.isdisjoint({"generated"})
    assert statuses(saved) == statuses(generated)
    assert [result["message"] for result in saved.results()] == [result["message"] for result in generated.results()]


@pytest.mark.long
def test_the_reference_server_passes_fully_exercised_with_no_cases(project):
    settings = tomllib.loads((REFERENCE_ROOT / "blendcheck.toml").read_text())
    settings["tools"] = {name: {"undo": table["undo"]} for name, table in settings["tools"].items() if "undo" in table}
    (project.folder / "blendcheck.toml").write_text(tomli_w.dumps(settings))
    outcome = project.check()
    assert (outcome.having("fail", "untested", "error"), outcome.code) == ({}, 0)
    assert all(tool["exercised"] for tool in outcome.report["tools"])
    unchanging = {tool["name"] for tool in outcome.report["tools"] if not tool["changes"]}
    assert unchanging == {"object_inspect", "object_list", "scene_inspect", "scene_save"}
