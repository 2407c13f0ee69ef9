"""No false differences on files that other people saved."""

import os
import shutil
from pathlib import Path

import bpy
import pytest
from scene import changes, enter, leave, lines, load

from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff
from blendcheck.probe.snapshots.contents import contents

FOLDER = Path(os.environ["BLEND_FOLDER"])
FILES = sorted(path.relative_to(FOLDER) for path in FOLDER.rglob("*.blend"))
each_file = pytest.mark.parametrize("file", FILES, ids=str)


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    return shutil.copytree(FOLDER, tmp_path_factory.mktemp("elsewhere") / "deeper", copy_function=shutil.copyfile)


@each_file
def test_against_its_copy(file, copies):
    original, copy = load(FOLDER / file), load(copies / file)
    assert diff(original, copy) == []
    assert contents(original) == contents(copy)
    assert changes(copy) == []


@each_file
def test_an_edit_and_its_undo(file, copies):
    opened = load(copies / file)
    if bpy.context.mode != "OBJECT":
        leave()
    assert lines(opened) == []
    bpy.ops.ed.undo_push()
    before = take()
    for item in bpy.data.objects:
        item.pass_index += not item.library
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.ed.undo_push()
    after = take()
    assert lines(before)
    bpy.ops.ed.undo()
    assert changes(before) == []
    bpy.ops.ed.redo()
    assert changes(after) == []


@each_file
def test_edit_mode(file, copies):
    before = load(copies / file)
    for item in bpy.context.view_layer.objects[:]:
        if (
            item.type in ("MESH", "ARMATURE", "CURVE", "FONT")
            and item.visible_get()
            and not (item.library or item.data.library)
        ):
            enter(item.name, "EDIT")
            assert lines(before) == []
            leave()
    assert lines(before) == []
