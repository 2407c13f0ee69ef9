"""The extension in a real Blender window under Xvfb, with a real keyboard.

Needs Xvfb, xdotool and Blender 4.3 or later, on PATH or in BLENDCHECK_WINDOW_BLENDER. setup_window.sh provides them.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from .support import ROOT, UP, Client, environment, step, wait_for

pytestmark = pytest.mark.window

ASSET = [
    step("armature_create_with_bones", name="Hero", bones=[{"name": "Root", **UP}]),
    step("socket_add", objectName={"$step": 0}, boneName="Root", socketName="Hand"),
    step("material_create", name="Gold"),
    step("material_assign", objectName="Cube", materialName="Gold"),
    step("mesh_skin", objectName="Cube", rig={"objectName": "Hero"}),
    step("object_delete", objectName="Light"),
]


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """Yields an MCP client, and a function that presses keys in the window."""
    blender = os.environ.get("BLENDCHECK_WINDOW_BLENDER") or shutil.which("blender")
    assert blender and shutil.which("Xvfb") and shutil.which("xdotool"), __doc__
    home = tmp_path_factory.mktemp("window")
    env = {**environment(home), "WAYLAND_DISPLAY": ""}

    def run(*command):
        return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    archive = run(sys.executable, ROOT / "scripts" / "build_extension.py", home)
    run(blender, "--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
    screen = subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24"], stdout=subprocess.PIPE)
    env["DISPLAY"] = f":{int(screen.stdout.readline())}"
    program = subprocess.Popen([blender], env=env)
    try:
        with Client(home, env, "--connect", "--timeout", "5") as client:
            wait_for(lambda: client.call("object_list")["ok"], 120)
            # Escape closes the splash screen, and keys go to the editor under the pointer.
            run("xdotool", "mousemove", "400", "400", "sleep", "1", "key", "Escape", "mousemove", "410", "410")
            yield client, lambda key: run("xdotool", "sleep", "0.5", "key", key)
    finally:
        for process in (program, screen):
            process.terminate()
            process.wait()


def everything(client):
    scene = client.ok("scene_inspect")["data"]
    objects = client.ok("batch", commands=[step("object_inspect", objectName=name) for name in client.names()])
    return scene, objects["data"]


def mode(client):
    return client.ok("scene_inspect")["data"]["mode"]


@pytest.mark.parametrize("start", ["OBJECT", "EDIT_MESH"])
def test_one_ctrl_z_reverses_a_whole_batch(window, start):
    client, press = window
    # In the startup file this material's sockets are out of date, and undo would refresh them.
    client.ok("node_set", materialName="Material", inputs={"Roughness": 0.25})
    if start == "EDIT_MESH":
        press("Tab")
    wait_for(lambda: mode(client) == start)
    before = everything(client)
    client.ok("batch", label="Build the hero", commands=ASSET)
    assert (client.names(), mode(client)) == (["Camera", "Cube", "Hand", "Hero"], start)
    press("ctrl+z")
    wait_for(lambda: "Hero" not in client.names())
    assert everything(client) == before
    if start == "EDIT_MESH":
        press("Tab")
        wait_for(lambda: mode(client) == "OBJECT")


def test_one_ctrl_z_reverses_one_call_and_the_tools_share_that_history(window):
    client, press = window
    for name in ("First", "Second"):
        client.ok("object_create", name=name, type="SPHERE")
    press("ctrl+z")
    wait_for(lambda: "Second" not in client.names())
    assert "First" in client.names()
    client.ok("redo")
    assert "Second" in client.names()
    client.ok("undo")
    client.ok("undo")
    assert "First" not in client.names()


def test_a_call_does_not_interrupt_a_grab(window):
    client, press = window
    press("g")
    wait_for(lambda: client.call("object_list").get("errorCode") == "BLENDER_BUSY")
    client.refused("BLENDER_BUSY", "object_delete", objectName="Cube")
    press("Escape")
    assert "Cube" in client.names()


def test_the_interface_answers_while_calls_stream_in(window):
    client, press = window
    press("Tab")
    deadline, number = time.monotonic() + 30, 0
    while mode(client) != "EDIT_MESH":
        assert time.monotonic() < deadline
        client.ok("object_update", objectName="Camera", location=[7, -7, number := number + 0.01])
    press("Tab")
    wait_for(lambda: mode(client) == "OBJECT")


def test_a_save_works_and_newer_tools_run_or_say_what_they_need(window):
    client, _ = window
    assert Path(client.ok("scene_save", path="window.blend")["data"]["path"]).stat().st_size > 0
    reply = client.call("action_set", objectName="Cube", actionName="Go", keys=[{"frame": 1, "scale": [1, 1, 1]}])
    assert reply["ok"] or (reply["errorCode"], "4.5" in reply["message"]) == ("BLENDER_TOO_OLD", True)
