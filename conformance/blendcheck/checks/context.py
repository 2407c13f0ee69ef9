"""A call gives the user's mode back, and from edit or pose mode it does the same as ever, or refuses cleanly."""

import re
from collections.abc import Iterator

from blendcheck.cases.study import Study
from blendcheck.checks import undo_step
from blendcheck.checks.rules import debris
from blendcheck.checks.verdict import Verdict, finding, loss
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case, Mode
from blendcheck.model.change import shape
from blendcheck.model.errors import Lost, Skip
from blendcheck.model.report import Finding
from blendcheck.model.vocabulary import OBJECT
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

OTHER_MODES: tuple[Mode, ...] = ("edit", "edit-armature", "pose")
_SWITCHING = re.compile(
    r"\b(enter|exit|leave|set|switch|toggle|change)\b( to| object| edit| pose| sculpt| \w+ paint| interaction)* mode\b"
    r"|\bmode (set|switch|toggle|change)\b|\b(enter|exit|leave) \w+ mode\b"
)


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    good = study.observe(tool, case)
    if good.replaced_file or study.config.settings(tool.name).undo == "history":
        raise Skip("it replaces the whole state on purpose")
    findings = {found["cause"]: found for found in _silent_switch(good)}
    tried = []
    controls: dict[bool, Observation] = {}
    for mode in OTHER_MODES:
        try:
            found_here = list(_from_mode(study.session, tool, case.model_copy(update={"mode": mode}), controls))
        except Skip:
            continue
        except Lost as error:
            found_here = [loss(error)]
        tried.append(mode)
        for found in found_here:
            findings.setdefault(found["cause"], found | {"title": f"from {mode} mode, {found['title']}"})
    return Verdict(list(findings.values()), f"right from {', '.join(['object', *tried])} mode")


def _from_mode(session: Session, tool: Tool, case: Case, controls: dict[bool, Observation]) -> Iterator[Finding]:
    """`controls` keeps the calls from object mode. The two modes of an armature select alike, so they share one."""
    seen = session.run(tool, case)
    if not seen.reply.ok:
        if left := debris.left_by(session, seen):
            yield left
        return
    yield from _silent_switch(seen)
    if not (seen.changes or seen.steps_added) and tool.seems_read_only:
        return
    undo_failures = undo_step.failures(session, seen)

    def in_object_mode() -> Observation:
        session.reset(case, stay_out=True)
        return session.call(tool, case.arguments)

    on_mesh = case.mode == "edit"
    if on_mesh not in controls or not session.is_current(controls[on_mesh]):
        controls[on_mesh] = in_object_mode()
    control = controls[on_mesh]
    if not control.reply.ok:
        return
    earlier_again = in_object_mode if control.after.number < seen.after.number else lambda: session.run(tool, case)
    if wrong := session.contrast(control, seen, earlier_again):
        fix = "leave the mode, do the work and go back; or refuse"
        yield finding(seen, "the result differs from the one in object mode", changes=wrong, fix=fix)
    elif undo_failures and not undo_step.failures(session, in_object_mode()):
        yield from undo_failures  # Otherwise the mode is not to blame, and `undo-step` reports it.


def _silent_switch(seen: Observation) -> Iterator[Finding]:
    before, after = seen.before.mode, seen.after.mode
    left = [
        change for change in seen.changes if shape(change) == "context.objects[].mode" and change["after"] == "OBJECT"
    ]
    if (before == after and (before == "OBJECT" or not left)) or _sets_modes(seen.tool):
        return
    if (
        any(change["path"] == "context.active_object" and change["after"] is None for change in seen.changes)
        and seen.gone
    ):
        return  # The object that was in the mode has been deleted.
    name = after.split("_")[0].lower()
    said = rf"{name}[ _-]?mode|\bmode\W{{1,4}}(is |to |now )*{name}|\b(left|leaves|exited|exits) \w+ mode"
    promised = rf"\b(leaves|stays|remains|ends|switches|returns)\b[^.]*\b{name} mode"
    if not (
        re.search(said, seen.reply.everything, re.IGNORECASE)
        or re.search(promised, seen.tool.description, re.IGNORECASE)
    ):
        what = (
            f"leaves Blender in {after} mode, not {before}," if before != after else "takes an object out of its mode"
        )
        yield finding(
            seen,
            "the call changes the mode and does not say so",
            f"the call {what} and does not say so",
            changes=left,
            fix="restore the mode, or say so in `warnings`",
        )


def _sets_modes(tool: Tool) -> bool:
    """`enter_sculpt_mode` does; `set_rotation_mode` does not."""
    return bool(_SWITCHING.search(" ".join(tool.words))) and tool.subject in (None, OBJECT)
