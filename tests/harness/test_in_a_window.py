"""The Blender application as `executable`, with and without --window.

Needs Xvfb and Blender 4.5 or later, on PATH or in BLENDCHECK_WINDOW_BLENDER. server/setup_window.sh provides them.
"""

import json
import os
import shutil
import time
import tomllib
from pathlib import Path

import pytest
import tomli_w

from blendcheck.model.config import REFERENCE_ROOT
from blendcheck.sandbox.sandbox import Sandbox
from blendcheck.session.display import open_display

pytestmark = pytest.mark.window

SPECIMENS = Path(__file__).parents[1] / "specimens"
BLENDER = os.environ.get("BLENDCHECK_WINDOW_BLENDER") or shutil.which("blender")
EXECUTABLE = f"executable = '{BLENDER}'"
NO_PIXELS = "GALLIUM_NOOP = 1"  # Mesa then paints nothing, which makes a redraw several times quicker.
QUICK = ("--tool=move_object", "--check=undo-step")


@pytest.fixture(autouse=True)
def _needs_blender():
    assert BLENDER and shutil.which("Xvfb"), __doc__


def configure(project, tools, blender="", variables=NO_PIXELS):
    env = f"env = {{ ZOO_PORT = '{{port}}', ZOO_TOOLS = '{tools}', {variables} }}"
    return project.configure(blender=f"{EXECUTABLE}\n{env}\n{blender}")


@pytest.fixture(params=["true", "false"])
def either(project, request):
    """With and without namespaces."""
    return configure(project, "correct", f"[sandbox]\nnamespaces = {request.param}")


@pytest.mark.parametrize("flags", [(), ("--window",)])
def test_the_application_runs_with_and_without_namespaces(either, flags):
    either.env["DISPLAY"] = "the user's own"
    outcome = either.check("--tool=move_object", "--check=rollback", *flags)
    assert (outcome.code, outcome.report["faultPoints"]) == (0, 1), outcome


def test_a_user_who_is_not_root_gets_a_window_from_the_blender_on_the_path(project):
    (project.folder / "blender").symlink_to(BLENDER)
    project.env["PATH"] = f"{project.folder}{os.pathsep}{os.environ['PATH']}"
    outcome = project.with_namespaces(privileged=False).configure().check(*QUICK, "--window")
    assert (outcome.code, outcome.err.count("note:")) == (0, 0), outcome


def test_a_display_that_the_config_names_needs_no_xvfb(project):
    (project.folder / "Xvfb").symlink_to(shutil.which("false"))
    project.env["PATH"] = f"{project.folder}{os.pathsep}{os.environ['PATH']}"
    assert "the virtual display did not start" in configure(project, "correct").refusal("--window")
    with Sandbox() as desktop:
        display = ", ".join(f"{name} = '{value}'" for name, value in open_display(desktop).items())
        configure(project, "correct", "[sandbox]\nnetwork = true", variables=display)
        assert project.check(*QUICK, "--window").code == 0


def test_the_display_ends_with_a_run_that_is_killed(either):
    def has_display():
        return any("Xvfb" in str(left) for left in either.leftovers())

    with either.start("check", "--window") as run:
        wait_for(has_display)
        run.kill()
    wait_for(lambda: not either.leftovers())


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_viewport_tools_are_checked_only_in_a_window(project):
    broken = {"create_in_view_unpushed", "move_gliding_unpushed"}
    correct = {"create_in_view", "move_gliding", "get_viewport_size"}
    flags = ["--check=undo-step", *(f"--tool={tool}" for tool in broken | correct)]
    configure(project, "correct viewport", variables="LP_NUM_THREADS = 2")
    assert project.check(*flags).having("untested").keys() == broken | correct
    outcome = project.check(*flags, "--window", "--changed")
    assert (outcome.having("fail").keys(), outcome.having("pass").keys()) == (broken, correct)
    rerun = outcome.finding("move_gliding_unpushed", "undo-step")["rerun"]
    assert project.check(*rerun.split()[2:]).having("fail").keys() == {"move_gliding_unpushed"}


@pytest.mark.parametrize(
    ("start", "flags"), [("serve()", ["--window"]), ('serve_invoked("INVOKE_DEFAULT")', ["--window", "-n2"])]
)
def test_a_modal_dispatcher_is_checked_like_any_other(project, start, flags):
    start = f"start = '''bpy.app.timers.unregister(addon.bridge.pump); bpy.ops.zoo.{start}'''"
    tools = ("--tool=move_object", "--tool=move_not_restored", "--tool=create_no_push")
    configure(project, "correct broken modal", start)
    outcome = project.check(*tools, "--check=undo-step", "--check=rollback", *flags)
    assert outcome.having("fail", "warn", "untested", "error") == {
        "move_not_restored": {"rollback"},
        "create_no_push": {"undo-step"},
    }
    assert len(outcome.results("move_object", "rollback")[0]["points"]) == 1


def test_the_pytest_option_gives_an_authors_tests_a_window(project):
    tests = (project.specimens / "later_tests.py").read_text()
    tests += "def test_window(blendcheck): assert blendcheck.read('bpy.context.screen.areas[0].regions[0].width') < 640"
    (configure(project, "correct later").folder / "test_later.py").write_text(tests)
    outcome = project.run("-q", "--blendcheck-window", module="pytest")
    assert "4 passed" in outcome.out


def test_blenders_own_timers_give_the_facts_that_the_stand_in_is_held_to(project):
    with Sandbox() as sandbox:
        command = [BLENDER, "--factory-startup", "--python", str(project.specimens / "timer_facts.py")]
        sandbox.spawn("Blender", command, open_display(sandbox))
        wait_for((facts := sandbox.work / "facts.json").exists)
        assert json.loads(facts.read_text()) == json.loads((project.specimens / "timer_facts.json").read_text())


def verdicts(outcome):
    return {
        (result["tool"], result["check"], result["case"]): (result["status"], {it["rule"] for it in result["findings"]})
        for result in outcome.report["results"]
    }


@pytest.mark.parametrize(
    "folder", [REFERENCE_ROOT, SPECIMENS, SPECIMENS / "casebook"], ids=["reference", "zoo", "casebook"]
)
def test_verdicts_are_the_same_with_and_without_a_window(project, folder):
    config = tomllib.loads((folder / "blendcheck.toml").read_text())
    config["blender"]["executable"] = BLENDER
    config["blender"]["env"] |= tomllib.loads(NO_PIXELS)
    (project.folder / "blendcheck.toml").write_text(tomli_w.dumps({"folder": str(folder), **config}))
    project.patience = 3600
    headless = verdicts(project.check("-n2"))
    assert "pass" in {status for status, _ in headless.values()}
    assert verdicts(project.check("-n2", "--window")) == headless
