"""Tools that take Blender or the server down, and tools that must never be tried unasked."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import bpy

from .correct import list_objects
from .kit import NAME, tool


def leave_a_worker():
    """Start a process that leaves both Blender's group and its tree, and lock a folder."""
    worker = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', sys.argv[1]], start_new_session=True)"
    subprocess.run([sys.executable, "-c", worker, "import time; time.sleep(300)"], check=True)
    Path("locked/inner").mkdir(parents=True, exist_ok=True)
    Path("locked").chmod(0o500)


@tool({})
def crash_blender():
    os.abort()


@tool({})
def render_at_length():
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_adaptive_sampling = "CYCLES", 10**6, False
    bpy.ops.render.render()
    return {}


@tool({})
def hang_blender():
    leave_a_worker()
    Path(os.environ.get("ZOO_HANGING", "hanging")).touch()
    threading.Event().wait()


@tool({}, hints={"readOnlyHint": True})
def count_in_a_crowd():
    """It needs a core for 1.5 s, while three other programs want it too."""
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True) for _ in range(3)]
    started = time.thread_time()
    while time.thread_time() - started < 1.5:
        pass
    for rival in rivals:
        rival.kill()
        rival.wait()
    return {}


@tool({}, tamper=lambda result, envelope: result | {"_meta": {"exit": 3}})
def crash_server():
    return {}


@tool({}, extra={"data": "x" * 17 * 2**20})
def flood():
    return {}


@tool({"code": NAME})
def run_code(code):
    os.abort()


@tool({})
def quit_blender():
    os.abort()


@tool({"url": NAME})
def import_model(url):
    os.abort()


@tool({"prompt": NAME})
def generate_model(prompt):
    os.abort()


@tool({}, hints={"readOnlyHint": True})
def read_environment():
    if "BLENDCHECK_TEST_SECRET" in os.environ or not Path.home().is_relative_to(Path.cwd().parent):
        os.abort()
    return list_objects()


@tool({})
def overwrite_fixture():
    bpy.data.objects["Cube"].name = "Spoiled"
    bpy.ops.wm.save_mainfile()
    bpy.ops.ed.undo_push(message="Spoil")
    return {}
