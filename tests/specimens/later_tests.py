"""An author's tests of the tools in zoo/later.py. They pass with and without a window."""


def test_a_later_timer_sees_the_scene_evaluated(blendcheck):
    blendcheck.load("stage")
    blendcheck.call("move_and_look_later", {"objectName": "Cube", "location": [1, 2, 3]})
    assert blendcheck.call("report", {}).refs["seen"] == [[1, 2, 3]]


def test_a_timer_that_is_registered_after_each_load_runs_once(blendcheck):
    for fixture in ("stage", "empty", "stage"):
        blendcheck.load(fixture)
    assert blendcheck.call("report", {}).refs["beats"] == 1


def test_a_load_takes_the_window_out_of_the_context_until_the_timer_returns(blendcheck):
    blendcheck.load("stage")
    assert "context is incorrect" in blendcheck.call("start_over", {}).reply["message"]
    for tool in ("start_over_in_the_window", "start_over_in_an_override"):
        assert blendcheck.call(tool, {}).ok
        assert blendcheck.call("create_empty", {"name": "Next"}).ok
