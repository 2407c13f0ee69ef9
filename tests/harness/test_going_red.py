"""A run in CI fails when the server gets worse, and when it has tested nothing."""

import json
import os
import signal
import sys

import pytest

CASES = "[tools.'*']\ncases = [{ arguments = { objectName = 'Cube' } }]"
LEAKY = ("--tool=show_unpushed", "--tool=label_leaking", "--check=undo-step", "--check=rollback")
GOLDENS = ("--tool=mirror_mesh", "--tool=place_and_stamp", "--check=snapshot")
VERSION_1_GOLDEN = """# serializer version: 1
# name: stage
  + objects["Cube"]["id"]  "29e7a187fd5045a3943236df6c33f979"
  ~ objects["Cube"].location  [3, 0, 1] -> [1, 2, 3]
# ---
"""


def configure(project, drift=False, extra=CASES, **settings):
    env = f"env = {{ ZOO_PORT = '{{port}}', ZOO_TOOLS = 'drifting'{', ZOO_DRIFT = 1' if drift else ''} }}"
    return project.configure(extra, blender=env, **settings)


@pytest.mark.parametrize("version", [1, 2])
def test_a_baseline_excuses_neither_a_new_crash_nor_lost_data(project, version):
    baseline = configure(project).folder / "blendcheck-baseline.json"
    if version == 1:
        known = {"show_unpushed": ["undo-step"], "label_leaking": ["rollback"]}
        baseline.write_text(json.dumps({"schemaVersion": 1, "known": known}))
    before = project.check(*LEAKY, *(["--update-baseline"] if version == 2 else []))
    assert (before.code, before.having("known")) == (0, {"show_unpushed": {"undo-step"}, "label_leaking": {"rollback"}})

    after = configure(project, drift=True).check(*LEAKY)
    assert after.code == 1
    for tool, check, rule in (("show_unpushed", "undo-step", "crash"), ("label_leaking", "rollback", "debris.lost")):
        assert (after.results(tool, check)[0]["status"], after.finding(tool, check)["rule"]) == ("fail", rule)


def test_a_golden_sees_a_mirror_on_the_wrong_axis_and_a_location_that_becomes_random(project):
    assert configure(project).check(*GOLDENS, "--tool=沿*", "--tool=note_folder", "--update-snapshots").code == 0
    assert len(project.check(*GOLDENS, "--tool=沿*", "--tool=note_folder").having("pass")) == 4
    assert set(configure(project, drift=True).check(*GOLDENS).having("fail")) == {"mirror_mesh", "place_and_stamp"}


def test_a_golden_of_version_1_still_holds_and_is_found_in_a_misspelt_folder(project):
    chosen = ("--tool=place_and_stamp", "--check=snapshot")
    (project.folder / "snapshot").mkdir()
    (project.folder / "snapshot" / "place_and_stamp.ambr").write_text(VERSION_1_GOLDEN)
    lost = configure(project).check(*chosen, "--check=main-thread")
    assert (lost.code, lost.having("untested")) == (1, {"place_and_stamp": {"snapshot"}})
    assert configure(project, top="snapshots = 'snapshot'").check(*chosen).code == 0
    assert configure(project, drift=True, top="snapshots = 'snapshot'").check(*chosen).having("fail")


def test_a_run_that_skips_every_tool_fails(project):
    outcome = configure(project, extra="[tools.'*']\nskip = 'later'").check("--check=undo-step")
    assert (outcome.code, "nothing was tested" in outcome.out) == (1, True)
    assert project.run("blendcheck.toml", "--blendcheck-check=undo-step", module="pytest").code == 1


def test_a_dead_server_makes_no_baseline(project):
    refused = "[tools.'*']\ncases = [{ arguments = { objectName = 'Nope' } }]"
    outcome = configure(project, extra=refused).check("--update-baseline", "--tool=move_object", "--tool=bone_add")
    assert (outcome.code, outcome.having("fail")) == (1, {})  # Arguments that break the schema are no valid call.
    assert not (project.folder / "blendcheck-baseline.json").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_an_interrupted_run_writes_what_it_has(project):
    project.configure(tools="correct unruly")
    process = project.start("check", "--tool=move_object", "--tool=hang_blender", "--check=undo-step", "--json=r.json")
    assert any("move_object" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=60)
    report = json.loads((project.folder / "r.json").read_text())
    assert (process.returncode, report["interrupted"], "INTERRUPTED: 1 pass" in out) == (130, True, True)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_a_config_beneath_a_folder_that_cannot_be_listed(project):
    hidden = project.folder / "hidden"
    (hidden / "server").mkdir(parents=True)
    (project.configure().folder / "blendcheck.toml").rename(hidden / "server" / "blendcheck.toml")
    # Permissions do not bind root, so the refusal is raised where Python would meet it.
    (project.folder / "sitecustomize.py").write_text(f"""
import os, sys
def refuse(event, arguments):
    if event in ("os.scandir", "os.listdir") and str(arguments[0]) == {str(hidden)!r}:
        raise PermissionError(13, "Permission denied", {str(hidden)!r})
sys.addaudithook(refuse)
""")
    project.env["PYTHONPATH"] = os.fspath(project.folder)
    outcome = project.check("--config=hidden/server/blendcheck.toml", "--tool=move_object", "--check=undo-step")
    assert outcome.code == 0, outcome
