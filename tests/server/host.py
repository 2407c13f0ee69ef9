"""Stands in for the artist: a Blender with the add-on enabled, which also runs the Python that a test sends it."""

import contextlib
import ctypes
import json
import os
import queue
import sys
import tempfile
import threading
import traceback

import bpy

from blendcheck.model.change import describe, is_outside_undo
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff
from blendcheck_server import addon

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def load(path):
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    push()


def push():
    bpy.ops.ed.undo_push(message="Artist")


def history():
    """The real undo stack, as Blender prints it."""
    libc = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as capture:
        libc.fflush(None)
        os.dup2(capture.fileno(), 1)
        bpy.context.window_manager.print_undo_steps()
        libc.fflush(None)
        os.dup2(2, 1)
        capture.seek(0)
        return [line.rpartition("name='")[2][:-2] for line in capture if "name='" in line]


def mark():
    bpy.context.view_layer.update()
    scope["marked"] = take()


def changes(undone=False):
    """What differs from the last `mark()`, a line each. After an undo, only what undo can restore."""
    bpy.context.view_layer.update()
    found = diff(scope["marked"], take())
    return [describe(change) for change in found if not (undone and is_outside_undo(change))]


def enter(mode, *names):
    objects = bpy.context.view_layer.objects
    for obj in objects:
        obj.select_set(obj.name in names)
    objects.active = objects[names[0]]
    bpy.ops.object.mode_set(mode=mode)
    push()


def run(source):
    """Run the lines of `source`. The last one, if it starts with `=`, is an expression to return."""
    statements, _, expression = f"\n{source}".partition("\n=")
    exec(statements, scope)
    return eval(expression.strip() or "None", scope)


scope = {"bpy": bpy, "D": bpy.data, "C": bpy.context, "addon": addon}
scope |= {helper.__name__: helper for helper in (load, push, history, mark, changes, enter)}
timers = []  # Blender fires none without a window
bpy.app.timers.register = lambda function, **options: timers.append(function)
addon.register()

requests = queue.Queue()
threading.Thread(target=lambda: [*map(requests.put, sys.stdin), requests.put("")], daemon=True).start()
while True:
    timers[-1]()
    with contextlib.suppress(queue.Empty):
        line = requests.get(timeout=0.001)
        if not line:
            os._exit(0)
        try:
            reply = json.dumps({"value": run(json.loads(line))}, default=list)
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        print(reply, file=replies, flush=True)
