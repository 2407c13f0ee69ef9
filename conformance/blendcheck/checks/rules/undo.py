"""The rule on undo: a call that changes the scene is one labelled step, and a call that does not is none."""

import re
from functools import partial

from blendcheck.checks.rule import Rule
from blendcheck.client.tool import reads
from blendcheck.model.change import Change
from blendcheck.model.finding import Finding
from blendcheck.model.trace import Point
from blendcheck.model.vocabulary import words
from blendcheck.session import history
from blendcheck.session.history import RoundTrip
from blendcheck.session.observation import Observation, data_only
from blendcheck.session.session import Session

_rule = partial(Rule, harm="undo", transaction=True)
NO_STEP = _rule("undo.no-step", "the call adds no undo step", "end with bpy.ops.ed.undo_push(message=...)", left=True)
SEVERAL = _rule("undo.several-steps", "the call adds several undo steps", "push once, after the last change", left=True)
READING = _rule("undo.read-only-step", "a read-only call adds an undo step", "drop the push")
POLICY = _rule(
    "undo.against-policy",
    "the call adds a step against its undo policy",
    'drop the push, or `undo = "none"` from the config',
    transaction=False,
)
UNDONE = Rule("undo.undoes", "the call undoes an earlier step", "leave the user's undo history alone", "lost-data")
NOT_UNDONE = _rule("undo.incomplete", "undo does not give the state before", "push after the last change", left=True)
NO_REDO = _rule("undo.no-redo", "the step cannot be redone", "push after the last change")
NOT_REDONE = _rule("undo.redo-differs", "redo does not give the state after", "push after the last change")
UNLABELLED = _rule(
    "undo.no-label",
    "the undo step has no label of its own",
    "pass a message that tells the user what Ctrl+Z will reverse",
    severity="warn",
)

DEFAULT_LABELS = ("", "undo", "add an undo step *function may be moved*")
_FRAME_CHANGE = re.compile(r"\.frame_(set|current)\b")


def examine(session: Session, seen: Observation) -> list[Finding]:
    """Judge the call that has just succeeded. This may press undo and redo."""
    does_nothing = only_pushes(seen) and (not seen.tool.may_change or asks_to_read(seen))
    if found := count_steps(session, seen, read_only=seen.tool.seems_read_only or does_nothing):
        return [found]
    return judge_round_trip(seen, history.round_trip(session, seen)) if seen.steps_added else []


def count_steps(session: Session, seen: Observation, *, read_only: bool) -> Finding | None:
    """Judge how many steps the call that has just succeeded has added."""
    unsaved = [] if seen.steps_added else data_only(history.undoable(seen.changes))
    if seen.tool.hint("readOnly") or _only_samples_frames(seen):
        unsaved = history.unkeyed(session, unsaved)
    found = judge_count(seen, session.config.settings(seen.tool.name).undo, unsaved, read_only=read_only)
    if found and found["rule"] == SEVERAL.id and (left := history.round_trip(session, seen).left_by_undo):
        found["changes"] = left
    return found


def judge_count(seen: Observation, policy: str, unsaved: list[Change], *, read_only: bool) -> Finding | None:
    """`unsaved` holds the changes that need an undo step and have none."""
    steps, first_push = seen.steps_added, next(iter(_pushes(seen)), None)
    if seen.steps_lost:
        return UNDONE.broken_by(seen)
    if policy == "none":
        return POLICY.broken_by(seen) if steps else None
    if read_only and not seen.changes:
        return READING.broken_by(seen, at=first_push) if steps else None
    if len(steps) > 1:
        labels = ", ".join(repr(step["label"]) for step in steps)
        return SEVERAL.broken_by(seen, f"the call adds {len(steps)} undo steps: {labels}", at=first_push)
    if unsaved:
        return NO_STEP.broken_by(seen, at=next(reversed(seen.trace["points"]), None), changes=seen.changes)
    return None


def judge_round_trip(seen: Observation, trip: RoundTrip) -> list[Finding]:
    findings = []
    push = next(reversed(_pushes(seen)), None)
    if trip.left_by_undo:
        findings.append(NOT_UNDONE.broken_by(seen, at=push, changes=trip.left_by_undo))
        if "EDIT" in seen.before.mode:
            findings[0]["fix"] = "push in object mode: leave edit mode, change, push, and go back"
    elif not trip.redone:
        findings.append(NO_REDO.broken_by(seen, at=push))
    elif trip.lost_by_redo:
        findings.append(NOT_REDONE.broken_by(seen, at=push, changes=trip.lost_by_redo))
    if seen.steps_added[0]["label"].strip().lower() in DEFAULT_LABELS:
        findings.append(UNLABELLED.broken_by(seen, at=push))
    return findings


def asks_to_read(seen: Observation) -> bool:
    """Whether the call picks, of a tool's several actions, one such as "get" or "list"."""
    actions = (seen.arguments.get(key) for key in ("action", "operation", "op", "command"))
    return any(isinstance(action, str) and reads(words(action)) for action in actions)


def only_pushes(seen: Observation) -> bool:
    return len(seen.trace["points"]) == len(_pushes(seen))


def _only_samples_frames(seen: Observation) -> bool:
    points = seen.trace["points"]
    return bool(points) and all(_FRAME_CHANGE.search(point["stack"][0]["code"]) for point in points)


def _pushes(seen: Observation) -> list[Point]:
    return [point for point in seen.trace["points"] if point["effect"] == "push"]
