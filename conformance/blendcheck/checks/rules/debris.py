"""The rule that every failed call shares: it leaves nothing behind."""

import re
from functools import partial

from blendcheck.checks.rule import Rule
from blendcheck.model.change import Change, shape
from blendcheck.model.finding import Finding
from blendcheck.model.removals import removals
from blendcheck.session import history
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

_leaving = partial(Rule, harm="debris", left=True, transaction=True)
CONTEXT = _leaving(
    "debris.context", "a failed call leaves another mode or selection", "restore the mode, selection and active object"
)
UNUSED = _leaving("debris.unused", "a failed call leaves unused data", "on failure, remove the new data too")
MADE = _leaving(
    "debris.made",
    "a failed call leaves what it made",
    "validate first, and on failure remove everything that the call made",
)
VALUES = _leaving(
    "debris.values", "a failed call leaves values changed", "validate first, and on failure restore the old values"
)
GEOMETRY = _leaving(
    "debris.geometry",
    "a failed call leaves the geometry changed",
    "edit a copy of the mesh, and write it back once nothing else can fail",
)
LOST = _leaving(
    "debris.lost", "a failed call loses data", "put off removals until nothing else can fail", harm="lost-data"
)
STEP = _leaving("debris.step", "a failed call adds an undo step", "push only once the call has succeeded")
UNDONE = _leaving(
    "debris.undone", "a failed call undoes an earlier step", "reverse each change; do not use undo", harm="lost-data"
)
REDO = _leaving(
    "debris.redo",
    "redo brings back half of a failed call",
    "reverse each change, instead of pushing a step and undoing it",
)
REDO_LOST = _leaving(
    "debris.redo-lost",
    "a failed call destroys the steps that could be redone",
    "push nothing until the call has succeeded",
    harm="lost-data",
)
FILE = _leaving(
    "debris.file",
    "a failed call cuts short or removes a file that was there",
    "write to a new file, and move it into place once it is whole",
    harm="lost-data",
    transaction=False,
)
RULES = (REDO_LOST, FILE, CONTEXT, UNUSED, MADE, VALUES, GEOMETRY, LOST, STEP, UNDONE, REDO)

# Which row of a panel's list is highlighted. Blender moves it when an item is added, and not back on removal.
_HIGHLIGHT = re.compile(
    r"context\..*(\.(modifiers|constraints|nodes|vertex_groups|uv_layers|attributes|\w*collections|nla_tracks|slots)"
    r"\b.*active\w*|\.(nodes|nla_tracks)\[.*\.select|\.active_\w*index)"
)


def left_by(session: Session, failed: Observation) -> Finding | None:
    """Judge the call that has just failed. This may press redo."""
    return judge(failed, []) or judge(failed, history.brought_back_by_redo(session, failed))


def judge(failed: Observation, redone: list[Change]) -> Finding | None:
    """What a failed call left behind, if anything. `redone` is what pressing redo then brought back."""
    if spoiled := list(filter(_is_spoiled, failed.files)):
        return FILE.broken_by(failed, changes=spoiled)
    if left := without_highlights(failed.changes):
        return _diagnose(failed, left)
    if failed.steps_added:
        return STEP.broken_by(failed, f"a failed call adds the undo step {failed.steps_added[0]['label']!r}")
    if failed.steps_lost:
        return UNDONE.broken_by(failed, f"a failed call undoes the user's step {failed.steps_lost[-1]['label']!r}")
    if redone:
        return REDO.broken_by(failed, changes=redone)
    return REDO_LOST.broken_by(failed) if failed.redo_steps_lost else None


def _is_spoiled(file: Change) -> bool:
    """A file that was written anew to its end may be a few bytes shorter."""
    return file["op"] != "added" and (file["after"] or 0) < 0.9 * file["before"]


def without_highlights(changes: list[Change]) -> list[Change]:
    return [change for change in changes if not _HIGHLIGHT.fullmatch(change["path"])]


def signature(found: Finding) -> object:
    """Equal for findings that leave exactly the same debris."""
    return found["cause"], tuple(sorted((change["op"], change["path"]) for change in found.get("changes", ())))


def _diagnose(failed: Observation, left: list[Change]) -> Finding:
    data = failed.data_changes
    if not data:
        return CONTEXT.broken_by(failed, changes=left)
    if all(change["op"] == "added" and change.get("users") == 0 for change in data):
        kind = shape(data[0]).removesuffix("[]").replace("meshes", "mesh").removesuffix("s")
        return UNUSED.broken_by(failed, changes=left, fix=f"on failure, remove the new {kind} data too")
    if all(shape(change).startswith(("meshes[].topology", "meshes[].attributes")) for change in data):
        return GEOMETRY.broken_by(failed, changes=left)
    if removals(data):
        return LOST.broken_by(failed, changes=left)
    return (MADE if any(change["op"] == "added" for change in data) else VALUES).broken_by(failed, changes=left)
