"""Helpers for the checks that run inside Blender, and their pytest plugin."""

import json
import os
import sys
from pathlib import Path

import bpy
import pytest

from blendcheck.model.change import describe, is_context
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff

FIXTURES = Path(__file__).parents[3] / "fixtures" / "blend"


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    code = yield
    sys.stdout.flush()
    os._exit(code)  # some Blenders crash while shutting down


def load(name):
    path = name if isinstance(name, Path) else FIXTURES / f"{name}.blend"
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    return take()


def changes(before):
    found = diff(before, take())
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    return found


def data_changes(before):
    return [change for change in changes(before) if not is_context(change)]


def lines(before):
    return [describe(change) for change in data_changes(before)]


def enter(name, mode):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]
    bpy.ops.object.mode_set(mode=mode)


def leave():
    bpy.ops.object.mode_set(mode="OBJECT")


def run(code):
    """Run a line of Python with the short names of Blender's console."""
    import bmesh

    names = {"bpy": bpy, "bmesh": bmesh, "C": bpy.context, "D": bpy.data, "enter": enter, "leave": leave}
    exec(code, names | {name.lower(): item for name, item in bpy.data.objects.items()})


def every_node(tree):
    """Add a node of each type that the tree takes."""
    for name in dir(bpy.types):
        cls = getattr(bpy.types, name)
        if isinstance(cls, type) and issubclass(cls, bpy.types.Node) and cls.is_registered_node_type():
            try:
                yield tree.nodes.new(name)
            except RuntimeError:
                continue
