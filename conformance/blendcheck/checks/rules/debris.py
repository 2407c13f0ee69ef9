"""The rule that every failed call shares: it leaves nothing behind."""

import re

from blendcheck.checks.verdict import finding
from blendcheck.model.change import Change, describe
from blendcheck.model.report import Finding
from blendcheck.session.observation import Observation, data_only
from blendcheck.session.session import Session

# Which row of a panel's list is highlighted. Blender moves it when an item is added, and not back on removal.
_HIGHLIGHT = re.compile(
    r"context\..*(\.(modifiers|constraints|nodes|vertex_groups|uv_layers|attributes|\w*collections|nla_tracks|slots)"
    r"\b.*active\w*|\.(nodes|nla_tracks)\[.*\.select|\.active_\w*index)"
)


def left_by(session: Session, seen: Observation) -> Finding | None:
    """What the call that has just failed left behind, if anything."""
    if left := [change for change in seen.changes if not _HIGHLIGHT.fullmatch(change["path"])]:
        cause, fix = _diagnose(seen.data_changes)
        return finding(seen, cause, changes=left, fix=fix)
    if seen.steps_added:
        title = f"a failed call adds the undo step {seen.steps_added[0]['label']!r}"
        return finding(seen, "a failed call adds an undo step", title, fix="push only once the call has succeeded")
    if seen.steps_lost:
        title = f"a failed call undoes the user's step {seen.steps_lost[-1]['label']!r}"
        return finding(seen, "a failed call undoes an earlier step", title, fix="reverse each change; do not use undo")
    redoable = [step for step in seen.after.history["undone"] if step not in seen.before.history["undone"]]
    for _ in redoable:
        if session.move("redo") and (half := data_only(session.diff(seen.before, session.state))):
            fix = "reverse each change, instead of pushing a step and undoing it"
            return finding(seen, "redo brings back half of a failed call", changes=half, fix=fix)
    return None


def signature(found: Finding) -> object:
    """Equal for findings that leave the same debris."""
    return found["cause"], tuple(sorted((change["op"], change["path"]) for change in found.get("changes", ())))


def _diagnose(changes: list[Change]) -> tuple[str, str]:
    if not changes:
        return "a failed call leaves another mode or selection", "restore the mode, selection and active object"
    unused = [re.match(r"\+ (mesh(?=es)|\w+(?=s\[)).*\(0 users\)", describe(change)) for change in changes]
    if unused[0] and all(unused):
        return "a failed call leaves unused data", f"on failure, remove the new {unused[0][1]} data too"
    operations = {change["op"] for change in changes}
    if "removed" in operations:
        return "a failed call loses data", "put off removals until nothing else can fail"
    if "added" in operations:
        return (
            "a failed call leaves what it made",
            "validate first, and on failure remove everything that the call made",
        )
    return "a failed call leaves values changed", "validate first, and on failure restore the old values"
