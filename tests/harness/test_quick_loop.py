"""`--changed` and `--last-failed` run less, and give the verdicts of a full run."""

import shutil

import pytest

from blendcheck.run.progress import bar

CHOSEN = ("--tool=move_object", "--tool=nudge_in_place", "--tool=create_no_*", "--check=undo-step", "--check=rollback")
EVERYTHING = {"move_object", "nudge_in_place", "create_no_push"}


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


def ran(outcome):
    return {result["tool"] for result in outcome.results() if "carried" not in result}


def verdicts(outcome):
    return [{key: result[key] for key in ("tool", "check", "status", "message")} for result in outcome.results()]


@pytest.fixture
def zoo(project):
    """A copy of the add-on, which has been checked once."""
    zoo = shutil.copytree(project.specimens / "zoo", project.folder / "zoo")
    project.configure(addon="zoo", tools="correct broken")
    assert ran(project.check(*CHOSEN, "--changed", "-n2")) == EVERYTHING
    return zoo


def test_only_what_an_edit_can_affect_is_run_again(project, zoo):
    failed = project.check(*CHOSEN, "--last-failed")
    assert [(result["tool"], result["status"]) for result in failed.results()] == [
        ("create_no_push", "fail"),
        ("nudge_in_place", "fail"),
    ]

    # One handler is mended, and a line is added to a function above another that fails.
    edit(zoo / "broken" / "undo_step.py", "with step(push=False) as", "with step() as")
    edit(
        zoo / "broken" / "rollback.py",
        "        obj = find(objectName)\n",
        "        obj = find(objectName)\n        pass\n",
    )
    quick = project.check(*CHOSEN, "--changed")
    assert ran(quick) == {"create_no_push"}
    assert quick.having("fail") == {"nudge_in_place": {"rollback"}}
    assert verdicts(quick) == verdicts(project.check(*CHOSEN))


@pytest.mark.long
def test_in_doubt_everything_is_run_again(project, zoo):
    edit(zoo / "kit.py", "    setattr(target, attribute, value)", "    setattr(target, attribute, value)  # edited")
    assert ran(project.check(*CHOSEN, "--changed")) == {"move_object"}
    edit(zoo / "kit.py", "TOOLS = {}", "TOOLS = dict()")
    assert ran(project.check(*CHOSEN, "--changed")) == EVERYTHING
    (zoo / "presets.json").write_text("{}")
    assert ran(project.check(*CHOSEN, "--changed")) == EVERYTHING
    assert ran(project.check(*CHOSEN, "--changed")) == set()
    assert ran(project.check(*CHOSEN, "--changed", "--seed=1")) == EVERYTHING


def test_the_bar_tells_the_time_left():
    assert bar(25, 100, 30, "move_object") == "[#####---------------] 25/100, about 1:30 left  move_object"
