"""A call gives the user's mode back, and from edit or pose mode it does the same as ever, or refuses cleanly."""

import re
from collections.abc import Iterator

from blendcheck import debris
from blendcheck.checks import undo_step
from blendcheck.config import Case, Mode
from blendcheck.errors import Lost, Skip
from blendcheck.lab import Lab
from blendcheck.observation import Observation, data_only
from blendcheck.report import Finding
from blendcheck.study import Study
from blendcheck.tool import Tool
from blendcheck.verdict import Verdict, finding, loss
from blendcheck.vocabulary import OBJECT

OTHER_MODES: tuple[Mode, ...] = ("edit", "edit-armature", "pose")


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    good = study.observe(tool, case)
    if good.replaced_file or study.config.settings(tool.name).undo == "history":
        raise Skip("it replaces the whole state on purpose")
    findings = {found["cause"]: found for found in _silent_switch(good)}
    tried = []
    for mode in OTHER_MODES:
        try:
            found_here = list(_from_mode(study.lab, tool, case.model_copy(update={"mode": mode})))
        except Skip:
            continue
        except Lost as error:
            found_here = [loss(error)]
        tried.append(mode)
        for found in found_here:
            findings.setdefault(found["cause"], found | {"title": f"from {mode} mode, {found['title']}"})
    return Verdict(list(findings.values()), f"right from {', '.join(['object', *tried])} mode")


def _from_mode(lab: Lab, tool: Tool, case: Case) -> Iterator[Finding]:
    lab.reset(case)
    seen = lab.call(tool, case.arguments)
    if not seen.reply.ok:
        if left := debris.left_by(lab, seen):
            yield left
        return
    yield from _silent_switch(seen)
    if not (seen.changes or seen.steps_added) and tool.seems_read_only:
        return
    undo_failures = [found for found in undo_step.judge(lab, seen) if found["severity"] == "fail"]

    lab.reset(case, stay_out=True)  # the same selection, in object mode
    control = lab.call(tool, case.arguments)
    if not control.reply.ok:
        return
    if (wrong := data_only(lab.diff(control.after, seen.after))) and _is_repeatable(lab, case, control):
        fix = "leave the mode, do the work and go back; or refuse"
        yield finding(seen, "the result differs from the one in object mode", changes=wrong, fix=fix)
    elif undo_failures:
        lab.reset(case, stay_out=True)
        if not any(found["severity"] == "fail" for found in undo_step.judge(lab, lab.call(tool, case.arguments))):
            yield from undo_failures  # Otherwise the mode is not to blame, and `undo-step` reports it.


def _is_repeatable(lab: Lab, case: Case, control: Observation) -> bool:
    lab.reset(case, stay_out=True)
    return not data_only(lab.diff(control.after, lab.call(control.tool, case.arguments).after))


def _silent_switch(seen: Observation) -> Iterator[Finding]:
    before, after = seen.before.mode, seen.after.mode
    if before.split("_")[0] == after.split("_")[0] or _sets_modes(seen.tool):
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
        title = f"the call leaves Blender in {after} mode, not {before}, and does not say so"
        yield finding(
            seen,
            "the call changes the mode and does not say so",
            title,
            fix="restore the mode, or say so in `warnings`",
        )


def _sets_modes(tool: Tool) -> bool:
    """`enter_sculpt_mode` does; `set_material_blend_mode` does not."""
    return (
        "mode" in tool.words
        and bool({"enter", "exit", "set", "switch", "toggle"} & set(tool.words))
        and tool.subject in (None, OBJECT)
    )
