"""An author's tests of the tools in zoo/later.py. They pass with and without a window."""


def test_a_later_timer_sees_the_scene_evaluated(blendcheck):
    blendcheck.load("stage")
    blendcheck.call("move_and_look_later", {"objectName": "Cube", "location": [1, 2, 3]})
    assert blendcheck.call("report", {}).refs["seen"] == [[1, 2, 3]]


def test_a_timer_that_is_registered_after_each_load_runs_once(blendcheck):
    for fixture in ("stage", "empty", "stage"):
        blendcheck.load(fixture)
    assert blendcheck.call("report", {}).refs["beats"] == 1
