"""Seeded sequences of calls, failures, an artist's edits, undos and redos. SEEDS says how many."""

import os
import random

import bpy
import pytest
from edits import EDITS, MODES, artist_edit, fail_after, look, only, perform, since, start, undoable_since
from scene import enter, leave

from blendcheck.commands.fixing.transaction import NotRolledBack, Transactions
from blendcheck.probe import history

wrap = Transactions().wrap


class Artist:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        start()
        self.states = {self.top(): look()}  # what each undo step must bring back
        self.has_unpushed = False

    def top(self):
        return history.read()["applied"][-1]["id"]

    def note_step(self):
        self.states[self.top()] = None if self.has_unpushed and "EDIT" in bpy.context.mode else look()
        self.has_unpushed = self.states[self.top()] is None
        alive = {step["id"] for step in history.read()["applied"]}
        self.states = {step: state for step, state in self.states.items() if step in alive}

    def call(self):
        lines = self.chance.choice(list(EDITS.values()))
        before, steps = look(), history.read()
        try:
            if self.chance.random() < 0.5:
                wrap("fail", fail_after)(lines[: self.chance.randint(0, len(lines))])
            wrap("edit", perform)(lines)
        except NotRolledBack as error:
            assert "the data is as it was, but the redo steps are gone" in str(error)
            assert (lines, since(before)) == (lines, [])
            assert history.read() == steps | {"undone": []}
            return
        except (LookupError, RuntimeError, AttributeError, TypeError):  # An earlier edit may have removed its object.
            assert (lines, since(before)) == (lines, [])
            assert history.read() == steps
            return
        if history.read() == steps:
            assert (lines, undoable_since(before)) == (lines, [])
        else:
            assert history.read()["applied"][-2] == steps["applied"][-1]
            self.has_unpushed = False
            self.note_step()

    def edit(self):
        artist_edit("By hand")
        self.note_step()

    def unpushed_edit(self):
        bpy.data.objects["Spare"].location.x += 1
        self.has_unpushed = True

    def switch_mode(self):
        mode = self.chance.choice(list(MODES.values()))
        if bpy.context.mode != "OBJECT":
            leave()
        elif mode and mode[0] in bpy.context.view_layer.objects:
            only(mode[0])
            history.push("Select")
            self.has_unpushed = False
            self.note_step()
            enter(*mode)
        history.push("Toggle mode")
        self.note_step()

    def move(self):
        if history.move(self.chance.choice(["undo", "undo", "redo"])) and (expected := self.states.get(self.top())):
            # Blender's undo keeps an edit that was never pushed.
            assert [line for line in undoable_since(expected) if "Spare" not in line] == []


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("SEEDS", "0 3").split())))
def test_a_sequence_loses_nothing(seed):
    artist = Artist(seed)
    actions = [artist.call] * 5 + [artist.move] * 4 + [artist.edit, artist.unpushed_edit, artist.switch_mode]
    for _ in range(40):
        artist.chance.choice(actions)()
