import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

KEY = {"name": "Key", "location": [0, -4, 5], "targetName": "Cube"}


def test_spotlight_add(blendcheck, snapshot):
    blendcheck.load("stage")
    call = blendcheck.call("spotlight_add", KEY)

    assert call.refs == {"objectName": "Key", "constraintName": "Track To"}
    assert call.diff == snapshot
    call.assert_one_undo_step()
    call.assert_rolls_back()


def test_an_unknown_target_leaves_no_light(blendcheck):
    blendcheck.load("stage")
    blendcheck.call("spotlight_add", KEY | {"targetName": "Nope"}).assert_refused("OBJECT_NOT_FOUND")


def test_the_light_points_at_a_wheel_that_the_artist_has_moved(blendcheck):
    blendcheck.build("""
        for name in ("Car", "Wheel"):
            bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, None))
        bpy.data.objects["Wheel"].parent = bpy.data.objects["Car"]
    """)
    call = blendcheck.call("spotlight_add", {"name": "Key", "location": [4, 0, 3], "targetName": "Wheel"})
    blendcheck.edit('bpy.data.objects["Car"].location.x = 4')

    assert blendcheck.read('bpy.data.objects["Wheel"].matrix_world.translation') == [4, 0, 0]
    beam = blendcheck.read('-bpy.data.objects["Key"].matrix_world.col[2].xyz')
    assert beam == pytest.approx([0, 0, -1], abs=1e-5)
    call.assert_rolls_back()


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_valid_call_puts_the_light_where_it_was_asked_to(blendcheck, data):
    blendcheck.load("stage")
    arguments = data.draw(blendcheck.arguments("spotlight_add"))
    call = blendcheck.call("spotlight_add", arguments)

    if call.ok:
        light = f"bpy.data.objects[{call.refs['objectName']!r}]"
        assert blendcheck.read(f"{light}.location") == pytest.approx(arguments["location"], abs=1e-4)
    else:
        call.assert_refused("OBJECT_EXISTS")
