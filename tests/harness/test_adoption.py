"""Baselines, goldens, saved cases and the pytest interfaces, as a project would use them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPO = Path(__file__).parents[2]


def test_a_baseline_fails_only_new_and_stale_entries(project):
    project.configure(tools="correct broken")
    baseline = project.folder / "known.json"
    baseline.write_text('\ufeff{"schemaVersion": 1, "known": {"create_echo": ["refs-resolve"]}}\r\n', encoding="utf-8")
    common = ("--check=undo-step", "--baseline=known.json", "--tool=create_no_push")
    recorded = project.check(*common, "--update-baseline")
    assert recorded.code == 0
    fingerprint = recorded.finding("create_no_push", "undo-step")["fingerprint"]
    stored = json.loads(baseline.read_text())
    assert stored["known"] == {"create_echo": {"refs-resolve": ["*"]}, "create_no_push": {"undo-step": [fingerprint]}}

    stored["known"]["create_empty"] = {"undo-step": [fingerprint]}
    baseline.write_text(json.dumps(stored))
    outcome = project.check(*common, "--tool=create_two_pushes", "--tool=create_empty", "-n2")
    assert outcome.code == 1
    assert outcome.having("known") == {"create_no_push": {"undo-step"}}
    assert set(outcome.having("fail")) == {"create_two_pushes", "create_empty"}
    assert "no longer fails" in outcome.out


def test_a_damaged_baseline_is_refused_and_kept(project):
    (project.folder / "known.json").write_text("<<<<<<< HEAD")
    assert "not valid JSON" in project.configure().refusal("--baseline=known.json", "--update-baseline")
    assert (project.folder / "known.json").read_text() == "<<<<<<< HEAD"


def test_a_refused_case_is_untested_and_fails_the_run(project):
    project.configure("[tools.move_object]\ncases = [{ arguments = { objectName = 'Nope', location = [0, 0, 0] } }]")
    outcome = project.check("--tool=move_object", "--check=rollback")
    assert (outcome.code, outcome.having("untested")) == (1, {"move_object": {"rollback"}})
    assert outcome.report["tools"][0]["exercised"] is False


@pytest.mark.long
def test_generated_cases_repeat_by_seed_and_can_be_saved_as_config(project):
    chosen = ("--tool=bone_add", "--tool=hide_objects", "--tool=modifier_add", "--check=undo-step", "--seed=3")
    generated = project.configure().check(*chosen, "--save-cases=cases.toml")
    assert generated.having("pass").keys() == {"bone_add", "hide_objects", "modifier_add"}
    assert project.check(*chosen, "-n2").report["tools"] == generated.report["tools"]
    pinned = project.configure((project.folder / "cases.toml").read_text()).check(*chosen)
    arguments = [[tool["cases"][0]["arguments"] for tool in run.report["tools"]] for run in (generated, pinned)]
    assert arguments[0] == arguments[1]
    assert "generated" not in {result["case"] for result in pinned.results()}


def test_goldens_survive_windows_line_ends_and_an_update_keeps_other_files(project):
    project.configure("[tools.move_object]\ncases = [{ arguments = { objectName = 'Cube', location = [1, 2, 3] } }]")
    chosen = ("--tool=move_object", "--check=snapshot")
    golden, notes = (project.folder / "snapshots" / name for name in ("move_object.ambr", "notes.txt"))
    notes.parent.mkdir()
    notes.write_text("mine")
    project.check(*chosen, "--update-snapshots")
    assert '~ objects["Cube"].location  [3, 0, 1] -> [1, 2, 3]' in golden.read_text()
    golden.write_bytes(b"\xef\xbb\xbf" + golden.read_bytes().replace(b"\n", b"\r\n"))
    assert project.check(*chosen).having("pass") == {"move_object": {"snapshot"}}
    assert notes.read_text() == "mine"


def test_the_guide_example_passes_as_pytest_items_and_through_the_api(project):
    shutil.copytree(REPO / "examples" / "composite", project.folder, dirs_exist_ok=True)
    outcome = project.run("--blendcheck", "--blendcheck-json=report.json", "-v", module="pytest")
    assert outcome.code == 0, outcome.out
    assert "blendcheck.toml::spotlight_add::composite[stage] PASSED" in outcome.out
    assert "test_spotlight_add PASSED" in outcome.out
    assert outcome.having("fail", "warn", "untested") == {}


def test_the_guide_shows_the_example_as_it_is():
    sources = "".join(path.read_text(encoding="utf-8") for path in (REPO / "examples" / "composite").glob("*.*"))
    guide = (REPO / "docs" / "composites.md").read_text(encoding="utf-8")
    blocks = [block.partition("\n")[2] for block in guide.split("```")[1::2] if block.startswith(("python", "toml"))]
    assert blocks
    assert [block for block in blocks if block not in sources] == []


def test_the_api_assertions_fail_on_broken_tools(project):
    (project.configure(tools="correct broken").folder / "test_mine.py").write_text("""
import pytest

def test_all(blendcheck):
    blendcheck.load("stage")
    blendcheck.call("create_empty", {"name": "Mine"})
    with pytest.raises(AssertionError, match="adds 2 undo steps"):
        blendcheck.call("create_two_pushes", {"name": "A"}).assert_one_undo_step()
    with pytest.raises(AssertionError, match="empty_display_size"):
        blendcheck.call("move_not_restored", {"objectName": "Mine", "location": [1, 1, 1]}).assert_rolls_back()
    with pytest.raises(AssertionError, match="hide_render"):
        blendcheck.call("hide_as_it_goes", {"objectNames": ["Mine", "Nope"]}).assert_refused()
    with pytest.raises(AssertionError, match="added no undo step"):
        blendcheck.call("list_objects").assert_one_undo_step()
    assert {"Mine", "A"} < set(blendcheck.call("list_objects").refs["objectNames"])
""")
    outcome = project.run("-q", module="pytest")
    assert (outcome.code, "1 passed" in outcome.out) == (0, True), outcome.out


def test_help_and_the_idle_plugin_import_nothing_heavy():
    script = """
import sys, contextlib, blendcheck.plugin
from blendcheck.cli import COMMANDS, main
for command in ([], *([name] for name in COMMANDS)):
    with contextlib.suppress(SystemExit):
        main([*command, "--help"])
sys.exit(sorted({"mcp", "bpy", "pydantic", "hypothesis", "jsonschema"} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
