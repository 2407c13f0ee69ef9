"""Each fault of the casebook is found for its own reason, and no correct twin fails."""

import json
import shutil
from pathlib import Path

import pytest

CASEBOOK = Path(__file__).parents[1] / "specimens" / "casebook"
EXPECTED = json.loads((CASEBOOK / "expected.json").read_text(encoding="utf-8"))
CHECKS = ("effect", "target", "side-effects", "integrity", "robustness")
ALL_CHECKS = [f"--check={check}" for check in CHECKS]
QUICK = ("plane_add", "uv_layer_add", "origin_set", "object_color_set", "material_create")  # one for each check


@pytest.fixture(scope="module")
def casebook(shared_project):
    shutil.copytree(CASEBOOK, shared_project.folder, dirs_exist_ok=True)
    return shared_project


@pytest.fixture(scope="module")
def quick(casebook):
    return casebook.check(*ALL_CHECKS, *(f"--tool={tool}{twin}" for tool in QUICK for twin in ("", "_v2")))


@pytest.fixture(scope="module")
def whole(casebook):
    return casebook.check(*ALL_CHECKS, "-n2")


def findings(outcome, tool):
    return [found for result in outcome.results(tool) for found in result["findings"]]


def assert_found_in_the_faulty_tool_alone(outcome, tool):
    expected = EXPECTED[tool]
    assert any(
        (found["rule"], found["severity"]) == (expected["rule"], expected["severity"])
        and expected.get("title", "") in found["title"]
        for found in findings(outcome, tool)
    ), findings(outcome, tool)
    assert not [found for found in findings(outcome, f"{tool}_v2") if found["rule"] == expected["rule"]]
    assert f"{tool}_v2" not in outcome.having("fail", "error")


@pytest.mark.parametrize("tool", QUICK)
def test_each_check_tells_a_fault_from_its_twin(quick, tool):
    assert_found_in_the_faulty_tool_alone(quick, tool)
    assert EXPECTED[tool]["rule"].partition(".")[0] in quick.having("pass", "warn")[f"{tool}_v2"]


@pytest.mark.long
@pytest.mark.parametrize("tool", EXPECTED)
def test_every_fault_of_the_casebook_is_found(whole, tool):
    assert_found_in_the_faulty_tool_alone(whole, tool)


def test_a_comparison_shows_both_calls(quick):
    found = quick.finding("plane_add", "effect")
    assert found["call"]["arguments"]["scale"] != found["compared"]["arguments"]["scale"]
    assert found["at"]["code"] == "bpy.ops.mesh.primitive_plane_add(scale=scale)"


def test_intends_excuses_the_rules_that_it_names_and_no_others(project):
    shutil.copytree(CASEBOOK, project.folder, dirs_exist_ok=True)
    config = project.folder / "blendcheck.toml"
    plain = config.read_text()
    config.write_text(f"{plain}\n[tools.'*']\nintends = ['side-effects.cur*']\n")
    outcome = project.check("--check=side-effects", "--tool=origin_set", "--tool=object_watch")
    assert outcome.having("fail") == {"object_watch": {"side-effects"}}
    assert "side-effects.cursor is intended" in outcome.results("origin_set")[0]["message"]

    config.write_text(f"{plain}\n[tools.origin_set]\nintends = ['side-effects.curser']\n")
    outcome = project.check("--check=side-effects", "--tool=origin_set")
    assert outcome.code == 2
    assert "did you mean 'side-effects.cursor'?" in outcome.err


ASSERTIONS = """
import pytest

CUBE = {"objectName": "Cube"}


@pytest.mark.parametrize(("assertion", "tool", "arguments", "problem"), [
    ("assert_takes_effect", "object_rotate", CUBE | {"rotation": [0, 0, 1]}, "turns nothing"),
    ("assert_hits_target", "uv_layer_add", CUBE, "it changes 'Bystander'"),
    ("assert_no_side_effects", "origin_set", CUBE | {"point": [1, 1, 1]}, "3D cursor"),
    ("assert_keeps_integrity", "object_color_set", CUBE | {"color": [1, 0, 0, 1]}, "saved and reopened"),
    ("assert_robust", "note_create", {"name": "Note", "body": "Hello"}, "ASCII text of that size"),
])
def test_twins(blendcheck, assertion, tool, arguments, problem):
    with pytest.raises(AssertionError, match=problem):
        getattr(blendcheck.call(tool, arguments), assertion)()
    blendcheck.load("stage")
    getattr(blendcheck.call(f"{tool}_v2", arguments), assertion)()


def test_a_warning_fails_only_if_strict(blendcheck):
    call = blendcheck.call("mesh_replace", CUBE | {"size": 2})
    call.assert_no_side_effects()
    with pytest.raises(AssertionError, match="no users"):
        call.assert_no_side_effects(strict=True)


def test_an_edit_stays_in_its_own_scene(blendcheck):
    blendcheck.load("rig")
    blendcheck.edit("bpy.data.objects['Body'].hide_render = True")
    blendcheck.call("object_color_set_v2", {"objectName": "Body", "color": [1, 0, 0, 1]}).assert_keeps_integrity()


def test_nothing_to_judge_is_no_pass(blendcheck):
    with pytest.raises(AssertionError, match="nothing to judge"):
        blendcheck.call("scene_inspect").assert_takes_effect()
"""


def test_the_checks_are_assertions_too(casebook):
    (casebook.folder / "test_assertions.py").write_text(ASSERTIONS)
    outcome = casebook.run("-q", "test_assertions.py", module="pytest")
    assert "8 passed" in outcome.out, outcome.out


@pytest.mark.long
def test_a_call_that_runs_after_its_time_out_is_a_warning(project):
    outcome = project.configure(tools="impatient").check(
        "--check=robustness", "--tool=move_late", "--tool=move_or_withdraw"
    )
    assert outcome.finding("move_late", "robustness")["rule"] == "robustness.runs-after-time-out"
    assert outcome.having("pass") == {"move_or_withdraw": {"robustness"}}


@pytest.mark.long
def test_no_twin_of_the_zoo_fails(project):
    assert project.configure().check(*ALL_CHECKS, "-n2").having("fail", "error") == {}
