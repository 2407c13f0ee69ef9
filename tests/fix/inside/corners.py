"""What a transaction must get right beyond ordinary edits, and what it says when it cannot."""

from types import SimpleNamespace

import bpy
import pytest
from edits import EDITS, artist_edit, fail_after, labels, look, only, perform, since, start, undoable_since
from scene import FIXTURES, enter, leave, load

from blendcheck.commands.fixing.transaction import NotRolledBack, Transactions, reports_failure
from blendcheck.probe import history

wrap = Transactions().wrap
with_and_without_redo = pytest.mark.parametrize("redo", [False, True], ids=["top", "redo"])


def assert_rolls_back(lines, call=wrap):
    before, steps = look(), history.read()
    with pytest.raises(LookupError, match="no such thing"):
        call("edit", fail_after)(lines)
    assert since(before) == []
    assert history.read() == steps


def walk_history():
    for direction in ("undo", "redo"):
        while history.move(direction):
            look()


@with_and_without_redo
def test_a_success_keeps_the_same_datablocks(redo):
    start(redo=redo)
    held = [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.scenes]
    for edit in ("move", "bevel", "property", "nodes", "key"):
        wrap(edit, perform)(EDITS[edit])
    assert all(block.name for block in held)


@pytest.mark.parametrize(
    "result",
    [
        {"error": "No"},
        {"status": "error"},
        {"ok": False},
        '{"success": false}',
        "Error: no",
        {"CANCELLED"},
        (False, "No"),
        {"isError": True},
        SimpleNamespace(success=False),
        SimpleNamespace(success=True, data={"error": "No"}),
        {"success": True, "data": {"error": "No"}},
    ],
)
def test_an_error_value_rolls_back_and_is_returned(result):
    start()
    before, steps = look(), history.read()
    assert wrap("edit", lambda: perform(EDITS["add"]) or result)() is result
    assert (since(before), history.read()) == ([], steps)


@pytest.mark.parametrize(
    "result",
    [
        None,
        False,
        "Errors: 0",
        {"error": None},
        {"error": 0.01},
        {"ok": True, "error": "minor"},
        [1],
        "3",
        (True, "Done"),
        SimpleNamespace(success=True),
    ],
)
def test_other_values_are_successes(result):
    assert not reports_failure(result)


@with_and_without_redo
def test_a_pose_that_is_not_keyed_survives(redo):
    start(redo=redo)
    animated = next(obj for obj in bpy.data.objects if obj.animation_data and obj.animation_data.action)
    look()
    animated.location.x = 42
    assert_rolls_back([f"O['{animated.name}'].keyframe_insert('scale')", "C.scene.frame_set(9)", *EDITS["remove"]])


@with_and_without_redo
def test_what_undo_leaves_alone_comes_back(redo):
    start(redo=redo)
    assert_rolls_back(
        [
            "C.scene.cursor.location.x = 4",
            "C.tool_settings.mesh_select_mode = (False, False, True)",
            "C.window.scene = D.scenes['Backstage']",
        ]
    )


@with_and_without_redo
def test_linked_data(redo):
    start()
    link = (
        f"with D.libraries.load({str(FIXTURES / 'rig.blend')!r}, link=True) as (_, wanted): wanted.objects = ['Gaze']"
    )
    place = "C.scene.collection.objects.link(O['Gaze'])"
    if redo:
        history.move("undo")
    assert_rolls_back([link, place])
    wrap("link", perform)([link, place])
    if redo:
        artist_edit("Second")
        history.move("undo")
    before = look()
    with pytest.raises(LookupError):
        wrap("edit", lambda name: fail_after([f"O['{name}'].location.x = 5", *EDITS["remove"]]))("Gaze")
    assert since(before) == []
    walk_history()


def test_new_parts_that_nobody_pushed_outrank_the_redo_steps():
    start(redo=True)
    perform([*EDITS["add"], "O['Floor'].modifiers.new('Mine', 'BEVEL')", *EDITS["bone"], *EDITS["marker"]])
    assert_rolls_back([*EDITS["add"], *EDITS["move"]])
    before = look()
    with pytest.raises(NotRolledBack, match=r"no such thing.*redo steps are gone.*'Edit \(failed\)'"):
        wrap("edit", fail_after)(
            ["D.materials['Paint'].node_tree.links.clear()", "D.materials.remove(D.materials['Metal'])"]
        )
    for _ in range(2):  # The flag that a copy gets matters only in a library override.
        assert [line for line in undoable_since(before) if "is_override_data" not in line] == []
        walk_history()


def test_a_failure_may_point_to_what_a_redo_step_removes():
    start()
    wrap("remove", perform)(["D.objects.remove(O['Light'])"])
    history.move("undo")
    assert_rolls_back(["O['Cube'].constraints.new('TRACK_TO').target = O['Light']"])
    walk_history()
    assert "Light" not in bpy.data.objects


def test_new_datablocks_that_nobody_pushed_survive_with_the_redo_steps():
    start(redo=True)
    perform(
        [*EDITS["add"], *EDITS["unused"], "D.texts.new('Notes').write('one\\ntwo')", "C.object.parent = O['Floor']"]
    )
    assert_rolls_back(EDITS["boolean"])
    assert_rolls_back(EDITS["nodes"])


def test_redo_steps_that_remove_a_scene_go_before_the_data_does():
    start()
    wrap("remove", perform)(["D.scenes.remove(D.scenes['Backstage'])"])
    history.move("undo")
    assert_rolls_back(EDITS["move"])
    before = look()
    with pytest.raises(NotRolledBack, match="the data is as it was, but the redo steps are gone"):
        wrap("edit", fail_after)(EDITS["boolean"])
    assert (since(before), labels()) == ([], (["Original", "First"], []))
    walk_history()


@with_and_without_redo
def test_changed_pixels_are_reported(redo):
    start(redo=redo)
    with pytest.raises(NotRolledBack, match="pixels of 'Grid'"):
        wrap("paint", fail_after)(["D.images['Grid'].pixels[0] = 0.5"])


def test_a_full_stack_keeps_its_oldest_step():
    start()
    for number in range(40):
        artist_edit(f"Edit {number}")
    assert_rolls_back(EDITS["boolean"])


@pytest.mark.parametrize(("name", "value"), [("use_global_undo", False), ("undo_steps", 0), ("undo_steps", 2)])
def test_it_rolls_back_whatever_the_preferences(name, value):
    start()
    preferences = bpy.context.preferences
    old = getattr(preferences.edit, name)
    setattr(preferences.edit, name, value)
    preferences.is_dirty = False
    try:
        assert_rolls_back(EDITS["boolean"])
        assert (getattr(preferences.edit, name), preferences.is_dirty) == (value, False)
    finally:
        setattr(preferences.edit, name, old)


def test_the_first_call_after_a_load_can_be_undone():
    before = load("studio")
    with pytest.raises(LookupError):
        wrap("edit", fail_after)(EDITS["boolean"])
    assert since(before) == []
    wrap("edit", perform)(EDITS["boolean"])
    assert history.move("undo")
    assert undoable_since(before) == []


def test_a_tool_that_undoes_still_works():
    start()
    wrap("undo", perform)(["ops.ed.undo()"])
    assert labels() == (["Original"], ["First"])
    wrap("redo", perform)(["ops.ed.redo()"])
    assert labels() == (["Original", "First"], [])


@with_and_without_redo
def test_a_handler_that_rolls_back_by_undo_does_not_undo_the_artist(redo):
    start(redo=redo, unpushed=True)
    assert_rolls_back(["ops.ed.undo_push(message='Before')", *EDITS["add"], "ops.ed.undo()"])


def test_steps_that_a_handler_pushes_in_edit_mode_go_with_its_failure():
    start()
    assert_rolls_back(
        [
            "only('Cube')",
            "enter('Cube', 'EDIT')",
            "ops.mesh.select_all('EXEC_DEFAULT', True, action='SELECT')",
            "ops.mesh.subdivide('EXEC_DEFAULT', True)",
        ]
    )
    walk_history()


def test_a_tool_that_opens_a_file():
    start("edit")
    wrap("open", load)("rig")
    assert bpy.context.preferences.edit.use_global_undo
    assert "Body" in bpy.data.objects
    assert not bpy.ops.ed.undo.poll()


def test_a_batch_is_one_step():
    start()
    wrap("batch", lambda: [wrap(edit, perform)(EDITS[edit]) for edit in ("add", "move")])()
    assert labels() == (["Original", "First", "Batch"], [])


def test_a_call_from_edit_mode_runs_in_object_mode_and_gives_the_mode_back():
    start("edit")
    wrap("add", perform)(EDITS["add"])
    assert (bpy.context.mode, bpy.context.object.name, len(bpy.context.object.data.vertices)) == (
        "EDIT_MESH",
        "Cube",
        8,
    )


def test_commands_that_are_about_the_mode():
    call = Transactions(direct={"look"}, own_mode={"edit"}).wrap
    start("edit")
    assert call("look", lambda: bpy.context.mode)() == "EDIT_MESH"
    assert_rolls_back(["ops.mesh.select_all(action='SELECT')", "ops.mesh.subdivide()"], call)
    call("edit", leave)()
    assert bpy.context.mode == "OBJECT"


@with_and_without_redo
@pytest.mark.parametrize("mode", ["SCULPT", "WEIGHT_PAINT", "VERTEX_PAINT", "TEXTURE_PAINT"])
def test_sculpt_and_paint_modes(mode, redo):
    start()
    only("Cube")
    enter("Cube", mode)
    leave()
    history.push("Select")
    if redo:
        artist_edit("Second")
        history.move("undo")
    enter("Cube", mode)
    assert_rolls_back([*EDITS["add"], *EDITS["move"]])
    wrap("add", perform)(EDITS["add"])
    assert bpy.context.object.mode == mode
    walk_history()


def test_a_sculpt_operator_is_rolled_back_and_can_be_undone():
    start()
    remesh = ["only('Cube')", "enter('Cube', 'SCULPT')", "ops.object.voxel_remesh()", "leave()"]
    wrap("warm up", perform)([*remesh[:2], "leave()"])
    before = look()
    assert_rolls_back(remesh)
    wrap("remesh", perform)(remesh)
    while labels()[0][-1] != "Warm up":  # Blender itself pushes a step for this operator.
        history.move("undo")
    assert undoable_since(before) == []
    walk_history()


def test_with_dynamic_topology_a_failure_says_that_it_stays():
    start()
    wrap("sculpt", perform)(["only('Cube')", "enter('Cube', 'SCULPT')", "ops.sculpt.dynamic_topology_toggle()"])
    assert bpy.context.object.use_dynamic_topology_sculpting
    with pytest.raises(NotRolledBack, match="dynamic topology"):
        wrap("edit", fail_after)(EDITS["move"])
    wrap("leave", leave)()
    walk_history()
