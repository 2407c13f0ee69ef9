"""The pytest API beyond what the guide's example shows."""

import shutil

import pytest

from blendcheck.model.config import BUILT_IN_FIXTURES

TESTS = """
import pytest
from hypothesis import given, settings, strategies as st

def test_any_path_and_an_edit_that_assertions_replay(blendcheck):
    blendcheck.load("scenes/mine.blend")
    blendcheck.edit('bpy.data.objects["Cube"].name = "Crate"')
    blendcheck.call("move_object", {"objectName": "Crate", "location": [1, 2, 3]}).assert_one_undo_step()
    assert blendcheck.read('{obj.name: obj.location for obj in bpy.data.objects}["Crate"]') == [1, 2, 3]
    assert blendcheck.read('bpy.data.objects["Crate"].modifiers') == ["Bevel"]

def test_the_next_test_starts_afresh(blendcheck):
    assert "Cube" in blendcheck.read("bpy.data.objects")

def test_mistakes_are_named(blendcheck):
    with pytest.raises(RuntimeError, match="KeyError.*Nope"):
        blendcheck.read('bpy.data.objects["Nope"]')
    with pytest.raises(FileNotFoundError, match="gone.blend"):
        blendcheck.load("gone.blend")

@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_names_are_of_things_in_the_scene(blendcheck, data):
    blendcheck.load("stage")
    assert blendcheck.call("hide_objects", data.draw(blendcheck.arguments("hide_objects"))).ok
"""


def test_a_test_can_load_edit_read_and_draw(project):
    (project.configure().folder / "scenes").mkdir()
    shutil.copy(BUILT_IN_FIXTURES / "stage.blend", project.folder / "scenes" / "mine.blend")
    (project.folder / "test_mine.py").write_text(TESTS)
    outcome = project.run("-q", module="pytest")
    assert (outcome.code, "4 passed" in outcome.out) == (0, True), outcome.out


def test_an_operation_goes_by_its_name_in_the_report(project):
    (project.configure(tools="shapes").folder / "test_mine.py").write_text("""
def test_it(blendcheck):
    blendcheck.edit('bpy.data.objects["Cube"].name = "Crate"')
    blendcheck.call("manage_label:name", {"objectName": "Crate", "action": "name"}).assert_one_undo_step()
    assert blendcheck.call("manage_label", {"objectName": "Crate", "action": "axes"}).changes
    blendcheck.chain("stage").call("manage_label:name", {"objectName": "Cube", "action": "name"})
""")
    outcome = project.run("-q", module="pytest")
    assert outcome.code == 0, outcome.out


@pytest.mark.long
def test_a_test_runs_on_each_blender(project):
    (project.configure().folder / "test_mine.py").write_text("""
def test_it(blendcheck, request):
    assert ".".join(map(str, blendcheck.read("bpy.app.version[:2]"))) in request.node.name
""")
    outcome = project.run("-q", *(f"--blendcheck-blender-version={it}" for it in ("4.5", "5.2")), module="pytest")
    assert (outcome.code, "2 passed" in outcome.out) == (0, True), outcome.out
