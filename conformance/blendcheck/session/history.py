"""Presses undo and redo after a call, and records what that shows."""

from dataclasses import dataclass

from blendcheck.model.change import Change, is_outside_undo
from blendcheck.model.requests.scene import Animated
from blendcheck.session.observation import Observation, State, data_only
from blendcheck.session.session import Session

MAX_REPEATED_UNDOS = 3


@dataclass(frozen=True)
class RoundTrip:
    """One undo and one redo, straight after a call."""

    left_by_undo: list[Change]  # how the state differs from the one before the call
    redone: bool
    lost_by_redo: list[Change]  # how the data differs from that after the call


def round_trip(session: Session, seen: Observation) -> RoundTrip:
    session.move("undo")
    if left := left_by_undo(session, seen.before):
        return RoundTrip(left, redone=False, lost_by_redo=[])
    redone = session.move("redo")
    return RoundTrip([], redone, data_only(unrestored(session, seen.after)) if redone else [])


def left_by_undo(session: Session, expected: State) -> list[Change]:
    """How the state after an undo is wrong.

    When undo brings a datablock back, Blender now and then drops a pointer to it, depending on where things lie in
    memory. That is no tool's fault, so a lost pointer counts only if further undos lose it too.
    """
    left = unrestored(session, expected)
    for _ in range(MAX_REPEATED_UNDOS):
        if not (any(map(_loses_a_pointer, left)) and session.move("redo")):
            break
        session.move("undo")
        left = unrestored(session, expected)
    return left


def _loses_a_pointer(change: Change) -> bool:
    return isinstance(change["before"], dict) and "ref" in change["before"] and change["after"] is None


def brought_back_by_redo(session: Session, failed: Observation) -> list[Change]:
    """What the redo steps that a failed call has added bring back."""
    for step in failed.after.history["undone"]:
        is_new = step not in failed.before.history["undone"]
        if is_new and session.move("redo") and (half := data_only(session.diff(failed.before, session.state))):
            return half
    return []


def unrestored(session: Session, expected: State) -> list[Change]:
    """How the state after an undo or a redo is wrong."""
    return unkeyed(session, undoable(session.diff(expected, session.state)))


def undoable(changes: list[Change]) -> list[Change]:
    """Without the state that Blender's undo never restores, whatever a tool does."""
    return [change for change in changes if not is_outside_undo(change)]


def unkeyed(session: Session, changes: list[Change]) -> list[Change]:
    """Without keyed properties, which Blender evaluates anew on undo, on redo and on a change of frame."""
    keyed = session.ask(Animated()) if changes else []

    def is_keyed(change: Change) -> bool:
        path = change["path"]
        return change["op"] == "changed" and any(path.startswith(start) and path.endswith(end) for start, end in keyed)

    return [change for change in changes if not is_keyed(change)]
