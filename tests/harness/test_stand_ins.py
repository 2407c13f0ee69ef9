"""What stands in for the event loop when Blender has no window. test_in_a_window.py holds it to the real one."""

import json
import shutil
import sys
import time
from contextlib import closing

import pytest

from blendcheck.model.config import load
from blendcheck.session.host import Host

QUICK = ("--tool=move_object", "--check=undo-step")


def test_timers_behave_as_blenders_own(project):
    project.configure(addon=project.specimens / "timer_facts.py", server="url = 'http://127.0.0.1:{port}'")
    with closing(Host(load(project.folder / "blendcheck.toml"))) as host:
        host.started()
        facts, deadline = host.sandbox.work / "facts.json", time.monotonic() + 60
        while not facts.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        assert json.loads(facts.read_text()) == json.loads((project.specimens / "timer_facts.json").read_text())


def test_what_the_event_loop_does_between_timers(project):
    shutil.copy(project.specimens / "later_tests.py", project.configure(tools="correct later").folder)
    outcome = project.run("-q", "later_tests.py", module="pytest")
    assert outcome.code == 0, outcome.out


@pytest.mark.parametrize("start", ["bpy.ops.zoo.serve()", 'bpy.ops.zoo.serve_invoked("INVOKE_DEFAULT")'])
def test_a_modal_dispatcher_gets_one_message(project, start):
    start = f"start = '''bpy.app.timers.unregister(addon.bridge.pump); {start}'''"
    message = project.configure(tools="correct modal", blender=start, top="timeout = 2").refusal()
    assert "modal operator zoo.serve" in message
    assert "--window" in message


def test_a_modal_operator_that_no_call_needs_is_no_obstacle(project):
    outcome = project.configure(tools="correct modal", blender="start = 'bpy.ops.zoo.overlay()'").check(*QUICK)
    assert outcome.having("pass") == {"move_object": {"undo-step"}}, outcome


@pytest.mark.parametrize(
    ("blender", "cause"), [("", "no `blender` is on PATH"), ("version = '5.0'", "choose the wheel")]
)
def test_the_wheel_has_no_window(project, blender, cause):
    project.env["PATH"] = str(project.folder)
    message = project.configure(blender=blender).refusal("--window")
    assert "--window needs the Blender application" in message
    assert cause in message


@pytest.mark.skipif(sys.platform != "linux", reason="other systems use their desktop")
def test_a_window_needs_xvfb(project):
    project.env["PATH"] = str(project.folder)
    assert "needs Xvfb" in project.configure(blender="executable = 'blender'\nwindow = true").refusal()
