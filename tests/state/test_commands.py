"""`blendcheck diff` and `blendcheck snapshot`, as a user runs them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ..blender import bare_python

FIXTURES = Path(__file__).parents[2] / "fixtures" / "blend"
BUILD = """
import bpy, os, sys
def save(name): bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name), compress=False)
def load(): bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
load(); save("a.blend")
bpy.data.objects["Cube"].location.x = 4; save("b.blend")
load()
text = bpy.data.texts.new("auto.py")
text.write(f"open({os.path.abspath('ran')!r}, 'w')"); text.use_module = True
bpy.data.objects["Cube"].driver_add("scale", 0).driver.expression = "len(open(%r, 'w').name)" % os.path.abspath("ran")
save("scripted.blend")
load(); save("linking.blend")
with bpy.data.libraries.load(os.path.abspath("a.blend"), link=True, relative=True) as (_, wanted):
    wanted.meshes = ["Floor"]
bpy.data.objects["Floor"].data = wanted.meshes[0]; save("linking.blend")
bpy.data.objects["Cube"].location.x = 4; save("moved.blend")
os._exit(0)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("größe und raum")
    env = os.environ | {"BLENDER_USER_RESOURCES": str(made / "profile")}
    subprocess.run(
        [bare_python(), "-c", BUILD, FIXTURES / "stage.blend"], cwd=made, env=env, check=True, capture_output=True
    )
    (made / "ran").unlink(missing_ok=True)
    return made


def blendcheck(folder, *arguments):
    command = [sys.executable, "-m", "blendcheck", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_different_files(folder):
    inputs = {name: (folder / name).read_bytes() for name in ("a.blend", "b.blend")}
    result = blendcheck(folder, "diff", *inputs, "--json", "out/diff.json", "--python", bare_python())
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout == '~ objects["Cube"].location  [3, 0, 1] -> [4, 0, 1]\n\n1 change\n'
    report = json.loads((folder / "out" / "diff.json").read_text())
    assert report["schemaVersion"] == 1
    assert report["changes"] == [
        {"op": "changed", "path": 'objects["Cube"].location', "before": [3, 0, 1], "after": [4, 0, 1]}
    ]
    assert inputs == {name: (folder / name).read_bytes() for name in inputs}


def test_same_files_whose_scripts_never_run(folder):
    result = blendcheck(folder, "diff", "scripted.blend", "scripted.blend")
    assert (result.returncode, result.stdout) == (0, "No differences\n")
    assert not (folder / "ran").exists()


def test_a_snapshot_is_the_same_in_another_process_and_folder(folder, tmp_path):
    shutil.copy(FIXTURES / "studio.blend", tmp_path / "copy.blend")
    first = blendcheck(folder, "snapshot", FIXTURES / "studio.blend", "--json", tmp_path / "1.json")
    second = blendcheck(tmp_path, "snapshot", "copy.blend", "--json", "2.json")
    assert (first.returncode, first.stdout) == (0, second.stdout)
    assert 'objects["Target"]\n    .type = "EMPTY"\n    .location = [0, -3, 1]\n' in first.stdout
    assert ".seed" not in first.stdout  # Blender takes a force field's seed from the clock.
    assert (tmp_path / "1.json").read_text() == (tmp_path / "2.json").read_text()


def test_a_missing_library_is_reported_and_the_rest_compared(folder, tmp_path):
    shutil.copy(folder / "moved.blend", tmp_path)
    result = blendcheck(folder, "diff", "linking.blend", tmp_path / "moved.blend")
    assert "moved.blend: the linked library //a.blend is missing" in result.stderr
    assert (result.returncode, result.stdout) == (1, '~ objects["Cube"].location  [3, 0, 1] -> [4, 0, 1]\n\n1 change\n')


@pytest.mark.parametrize("kind", ["missing", "folder", "text", "truncated"])
def test_an_unreadable_file_is_named(folder, kind):
    file = folder / f"{kind}.blend"
    if kind == "folder":
        file.mkdir()
    elif kind != "missing":
        file.write_bytes(b"hello" if kind == "text" else (folder / "a.blend").read_bytes()[:50_000])
    result = blendcheck(folder, "diff", "a.blend", file.name)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"blendcheck: cannot read {file.name}: ")


def test_a_file_that_crashes_blender_is_named(folder):
    data = bytearray((folder / "a.blend").read_bytes())
    types = data.rindex(b"STRC") + 8  # the table that says how every struct in the file is laid out
    data[types : types + 4000] = b"\x7f" * 4000
    (folder / "broken.blend").write_bytes(data)
    result = blendcheck(folder, "snapshot", "broken.blend")
    assert result.returncode == 2
    assert result.stderr.startswith("blendcheck: cannot read broken.blend: ")


@pytest.mark.parametrize("target", ["a.blend", "b.blend"])
def test_a_report_never_replaces_a_blend_file(folder, target):
    before = (folder / target).read_bytes()
    result = blendcheck(folder, "snapshot", "a.blend", "--json", target)
    assert (result.returncode, (folder / target).read_bytes()) == (2, before)
    assert target in result.stderr
