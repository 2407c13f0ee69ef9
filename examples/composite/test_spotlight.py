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
