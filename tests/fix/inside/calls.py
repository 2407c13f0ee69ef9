"""One call at a time: what a failure leaves, and what a success pushes."""

import bpy
import pytest
from edits import EDITS, MODES, fail_after, labels, look, perform, since, start, undoable_since

from blendcheck.commands.fixing.transaction import Transactions
from blendcheck.probe import history

wrap = Transactions().wrap


@pytest.mark.parametrize("redo", [False, True], ids=["top", "redo"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("edit", EDITS)
def test_a_failure_leaves_nothing(edit, mode, redo):
    start(mode, redo, unpushed=True)
    before, steps = look(), history.read()
    for stop in range(len(EDITS[edit]) + 1):
        with pytest.raises(LookupError):
            wrap(edit, fail_after)(EDITS[edit][:stop])
        assert (stop, since(before)) == (stop, [])
        assert history.read() == steps
    while history.move("undo"):
        look()
    while history.move("redo"):
        look()


@pytest.mark.parametrize("redo", [False, True], ids=["top", "redo"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("edit", EDITS)
def test_a_success_is_one_step(edit, mode, redo):
    start(mode, redo)
    before, steps = look(), labels()[0]
    wrap("do_it", perform)(EDITS[edit])
    after = look()
    assert labels() == ([*steps, "Mine" if edit == "pushes" else "Do it"], [])
    history.move("undo")
    assert undoable_since(before) == []
    history.move("redo")
    assert undoable_since(after) == []


@pytest.mark.parametrize("redo", [False, True], ids=["top", "redo"])
@pytest.mark.parametrize("mode", MODES)
def test_a_read_adds_no_step(mode, redo):
    start(mode, redo, unpushed=True)
    before, steps, held = look(), history.read(), bpy.data.objects["Light"]
    assert wrap("count", lambda: len(bpy.data.objects))() == 11
    assert since(before) == []
    assert history.read() == steps
    assert held.name == "Light"
