"""Reads and walks Blender's undo stack."""

import ctypes
import os
import re
import sys
import tempfile
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import history as requests
from blendcheck.model.trace import History, UndoStep

_STEP = re.compile(r"^\[(.{4})\] +\d+ \{(\w+)\} type='[^']*', name='(.*?)'\r?$", re.MULTILINE | re.DOTALL)
_libc = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
_capture = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - open for the life of the process

replaced = True  # A file load has dropped the stack, and printing a missing stack crashes Blender.


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    global replaced
    replaced = True


bpy.app.handlers.load_pre.append(_on_load)


def push(label: str) -> None:
    global replaced
    bpy.ops.ed.undo_push(message=label)
    replaced = False


@answers(requests.Move)
def move(direction: requests.Direction) -> bool:
    """Press undo or redo once. False if Blender has no such step."""
    operator = getattr(bpy.ops.ed, direction)
    return bool(operator.poll() and "FINISHED" in operator())


def read() -> History:
    history: History = {"applied": [], "undone": []}
    side = history["applied"]
    for flags, address, label in [] if replaced else _STEP.findall(_printed()):
        if "S" not in flags:  # Ctrl+Z passes over Blender's own hidden steps.
            side.append(UndoStep(id=address, label=label))
        if "*" in flags:
            side = history["undone"]
    return history


def _printed() -> str:
    """The stack is only available as text that C code prints."""
    _libc.fflush(None)
    _capture.seek(0)
    _capture.truncate()
    stdout = os.dup(1)
    os.dup2(_capture.fileno(), 1)
    try:
        bpy.context.window_manager.print_undo_steps()
        _libc.fflush(None)
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
    _capture.seek(0)
    return _capture.read().decode(errors="replace")
