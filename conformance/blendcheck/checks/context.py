"""A call gives the user's mode back, and from edit or pose mode it does the same as ever, or refuses cleanly."""

import re
from collections.abc import Iterator

from blendcheck.checks.rule import Rule, crash
from blendcheck.checks.rules import debris, undo
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures, first_of_each_cause
from blendcheck.client.tool import Tool
from blendcheck.model.case import OTHER_MODES, Case
from blendcheck.model.change import shape
from blendcheck.model.errors import Lost, Skip
from blendcheck.model.finding import Finding
from blendcheck.model.vocabulary import OBJECT
from blendcheck.session.compare import contrast
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

DIFFERS = Rule(
    "mode.result-differs",
    "the result differs from the one in object mode",
    "leave the mode, do the work and go back; or refuse",
    transaction=True,
)
SWITCHED = Rule(
    "mode.switched",
    "the call changes the mode and does not say so",
    "restore the mode, or say so in `warnings`",
    "debris",
    transaction=True,
)
_SWITCHING = re.compile(
    r"\b(enter|exit|leave|set|switch|toggle|change)\b( to| object| edit| pose| sculpt| \w+ paint| interaction)* mode\b"
    r"|\bmode (set|switch|toggle|change)\b|\b(enter|exit|leave) \w+ mode\b"
)


def check(subject: Subject) -> Verdict:
    good = subject.observe()
    if good.replaced_file or subject.walks_the_history:
        raise Skip("it replaces the whole state on purpose")
    findings = list(silent_switch(good))
    tried = []
    controls: dict[bool, Observation] = {}
    for mode in OTHER_MODES:
        case = subject.case.model_copy(update={"mode": mode})
        try:
            found_here = list(_from_mode(subject.session, subject.tool, case, controls))
        except Skip:
            continue
        except Lost as error:
            found_here = [crash(error)]
        tried.append(mode)
        findings += (found | {"title": f"from {mode} mode, {found['title']}"} for found in found_here)
    return Verdict(first_of_each_cause(findings), f"right from {', '.join(['object', *tried])} mode")


def _from_mode(session: Session, tool: Tool, case: Case, controls: dict[bool, Observation]) -> Iterator[Finding]:
    """`controls` keeps the calls from object mode. The two modes of an armature select alike, so they share one."""
    seen = session.run(tool, case)
    if not seen.reply.ok:
        if left := debris.left_by(session, seen):
            yield left
        return
    yield from silent_switch(seen)
    if not (seen.changes or seen.steps_added) and tool.seems_read_only:
        return
    undo_failures = failures(undo.examine(session, seen))

    def in_object_mode() -> Observation:
        session.reset(case, stay_out=True)
        return session.call(tool, case.arguments)

    on_mesh = case.mode == "edit"
    if on_mesh not in controls or not session.is_current(controls[on_mesh]):
        controls[on_mesh] = in_object_mode()
    control = controls[on_mesh]
    if not control.reply.ok:
        return
    wrong = contrast(
        session, control, seen, repeat_control=in_object_mode, repeat_other=lambda: session.run(tool, case)
    )
    if wrong:
        yield DIFFERS.broken_by(seen, changes=wrong)
    elif undo_failures and not failures(undo.examine(session, in_object_mode())):
        yield from undo_failures  # Otherwise the mode is not to blame, and `undo-step` reports it.


def silent_switch(seen: Observation) -> Iterator[Finding]:
    before, after = seen.before.mode, seen.after.mode
    left = [
        change for change in seen.changes if shape(change) == "context.objects[].mode" and change["after"] == "OBJECT"
    ]
    is_same_mode = before == after and (before == "OBJECT" or not left)
    if is_same_mode or _sets_modes(seen.tool) or _deleted_the_active_object(seen) or _tells_of_mode(seen):
        return
    what = f"leaves Blender in {after} mode, not {before}," if before != after else "takes an object out of its mode"
    yield SWITCHED.broken_by(seen, f"the call {what} and does not say so", changes=left)


def _deleted_the_active_object(seen: Observation) -> bool:
    deactivated = any(change["path"] == "context.active_object" and change["after"] is None for change in seen.changes)
    return deactivated and bool(seen.gone)


def _tells_of_mode(seen: Observation) -> bool:
    name = seen.after.mode.split("_")[0].lower()
    said = (
        rf"(?<![a-z])({name}[ _-]?mode|mode\W{{1,4}}(is |to |now )*{name}|(left|leaves|exited|exits) \w+ mode)(?![a-z])"
    )
    promised = rf"\b(leaves|stays|remains|ends|switches|returns)\b[^.]*\b{name} mode\b"
    return bool(
        re.search(said, seen.reply.everything, re.IGNORECASE)
        or re.search(promised, seen.tool.description, re.IGNORECASE)
    )


def _sets_modes(tool: Tool) -> bool:
    """`enter_sculpt_mode` does; `set_rotation_mode` does not."""
    return bool(_SWITCHING.search(" ".join(tool.words))) and tool.subject in (None, OBJECT)
