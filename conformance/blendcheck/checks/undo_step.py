"""A call that changes the scene is one labelled undo step, and a call that does not is none."""

import re

from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool, reads
from blendcheck.model.case import Case
from blendcheck.model.change import Change, is_outside_undo
from blendcheck.model.errors import Skip
from blendcheck.model.report import Finding
from blendcheck.model.requests import scene
from blendcheck.model.trace import Point
from blendcheck.model.vocabulary import words
from blendcheck.session.observation import Observation, State, data_only
from blendcheck.session.session import Session

DEFAULT_LABELS = ("", "undo", "add an undo step *function may be moved*")
_FRAME_CHANGE = re.compile(r"\.frame_(set|current)\b")


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    first = study.observe(tool, case)
    if study.config.settings(tool.name).undo == "history":
        raise Skip("it moves through the undo history on purpose")
    if first.replaced_file:
        raise Skip("it opens another file, which starts a new undo history")
    seen = study.again(tool, case)  # A second call, since the first may set up a history of the server's own.
    findings = judge(study.session, seen)
    for variant, _ in study.variants(tool, case):
        if any(found["severity"] == "fail" for found in findings):
            break
        other = study.session.run(tool, variant)
        findings += (
            failures(study.session, other) if other.reply.ok and (other.data_changes or _asks_to_read(other)) else []
        )
    if not (findings or seen.changes or tool.seems_read_only or not seen.trace["points"]):
        raise Skip("this case changes nothing, so it shows nothing about undo")
    return Verdict(findings, f"one step, {seen.steps_added[0]['label']!r}" if seen.steps_added else "no step, rightly")


def judge(session: Session, seen: Observation) -> list[Finding]:
    """Judge the call that has just succeeded. This may press undo and redo."""
    read_only = seen.tool.seems_read_only or (only_pushes(seen) and (not seen.tool.may_change or _asks_to_read(seen)))
    return miscounted(session, seen, read_only) or (_irreversible(session, seen) if seen.steps_added else [])


def _asks_to_read(seen: Observation) -> bool:
    """Whether the call picks, of a tool's several actions, one such as "get" or "list"."""
    actions = (seen.arguments.get(key) for key in ("action", "operation", "op", "command"))
    return any(isinstance(action, str) and reads(words(action)) for action in actions)


def only_pushes(seen: Observation) -> bool:
    return len(seen.trace["points"]) == len(_pushes(seen))


def failures(session: Session, seen: Observation) -> list[Finding]:
    return [found for found in judge(session, seen) if found["severity"] == "fail"]


def unrestored(session: Session, expected: State) -> list[Change]:
    """How the state after an undo or a redo is wrong."""
    return _unkeyed(session, _undoable(session.diff(expected, session.state)))


def _unkeyed(session: Session, changes: list[Change]) -> list[Change]:
    """Without keyed properties, which Blender evaluates anew on undo, on redo and on a change of frame."""
    keyed = session.ask(scene.Animated()) if changes else []
    return [
        change
        for change in changes
        if not any(
            change["path"].startswith(start) and change["path"].endswith(end) and change["op"] == "changed"
            for start, end in keyed
        )
    ]


def _undoable(changes: list[Change]) -> list[Change]:
    """Without the state that Blender's undo never restores, whatever a tool does."""
    return [change for change in changes if not is_outside_undo(change)]


def miscounted(session: Session, seen: Observation, read_only: bool) -> list[Finding]:
    steps, points = seen.steps_added, seen.trace["points"]
    pushes = _pushes(seen)
    if seen.steps_lost:
        return [finding(seen, "the call undoes an earlier step", fix="leave the user's undo history alone")]
    if session.config.settings(seen.tool.name).undo == "none":
        fix = 'drop the push, or `undo = "none"` from the config'
        return [finding(seen, "the call adds a step against its undo policy", fix=fix)] if steps else []
    if not seen.changes and read_only:
        at = pushes[0] if pushes else None
        return [finding(seen, "a read-only call adds an undo step", at=at, fix="drop the push")] if steps else []
    if len(steps) > 1:
        title = f"the call adds {len(steps)} undo steps: {', '.join(repr(step['label']) for step in steps)}"
        at, fix = pushes[0] if pushes else None, "push once, after the last change"
        return [
            finding(
                seen, "the call adds several undo steps", title, at=at, changes=_left_after_undo(session, seen), fix=fix
            )
        ]
    unpushed = [] if steps else data_only(_undoable(seen.changes))
    samples = points and all(_FRAME_CHANGE.search(point["stack"][0]["code"]) for point in points)
    if _unkeyed(session, unpushed) if seen.tool.hint("readOnly") or samples else unpushed:
        at, fix = points[-1] if points else None, "end with bpy.ops.ed.undo_push(message=...)"
        return [finding(seen, "the call adds no undo step", at=at, changes=seen.changes, fix=fix)]
    return []


def _irreversible(session: Session, seen: Observation) -> list[Finding]:
    findings = []
    at = next(reversed(_pushes(seen)), None)
    if left := _left_after_undo(session, seen):
        fix = (
            "push in object mode: leave edit mode, change, push, and go back"
            if "EDIT" in seen.before.mode
            else "push after the last change"
        )
        findings.append(finding(seen, "undo does not give the state before", at=at, changes=left, fix=fix))
    elif not session.move("redo"):
        findings.append(finding(seen, "the step cannot be redone", at=at, fix="push after the last change"))
    elif lost := data_only(unrestored(session, seen.after)):
        findings.append(
            finding(seen, "redo does not give the state after", at=at, changes=lost, fix="push after the last change")
        )
    if seen.steps_added[0]["label"].strip().lower() in DEFAULT_LABELS:
        fix = "pass a message that tells the user what Ctrl+Z will reverse"
        findings.append(finding(seen, "the undo step has no label of its own", at=at, fix=fix, severity="warn"))
    return findings


def _left_after_undo(session: Session, seen: Observation) -> list[Change]:
    session.move("undo")
    return unrestored(session, seen.before)


def _pushes(seen: Observation) -> list[Point]:
    return [point for point in seen.trace["points"] if point["effect"] == "push"]
