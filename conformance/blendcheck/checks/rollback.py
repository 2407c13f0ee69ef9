"""Wherever Blender fails during a call, nothing is left behind."""

from collections import Counter
from typing import Literal

from blendcheck import debris
from blendcheck.config import Case
from blendcheck.errors import Lost, Skip, Untested
from blendcheck.lab import Lab
from blendcheck.observation import Observation
from blendcheck.report import FaultPoint, Finding
from blendcheck.study import Study
from blendcheck.text import count
from blendcheck.tool import Tool
from blendcheck.trace import Point
from blendcheck.verdict import Verdict, finding, loss, place


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    lab, seen = study.lab, study.observe(tool, case)
    if seen.replaced_file:
        raise Skip("it opens another file")
    whole = seen if seen.is_repeat and lab.is_current(seen) else lab.run(tool, case)
    return sweep(lab, case, whole, exhaustive=study.options.exhaustive, only=study.options.fault)


def fault_points(seen: Observation) -> list[Point]:
    """The call's operations up to its commit: the last push, and the removals just before it."""
    points = list(seen.trace["points"])
    pushes = [index for index, point in enumerate(points) if point["effect"] == "push"]
    del points[pushes[-1] if pushes else len(points) :]
    while points and points[-1]["effect"] == "removal":
        points.pop()
    return points


def sweep(lab: Lab, case: Case, whole: Observation, *, exhaustive: bool, only: int | None = None) -> Verdict:
    """Try the fault points of `whole`, the case's undisturbed call."""
    points = fault_points(whole)
    if not points and not (whole.changes and whole.trace["points"]):
        raise Skip(
            "its changes are not made by the add-on's own code"
            if whole.changes
            else "it has no operation that could fail"
        )
    if only is not None and not 0 < only <= len(points):
        raise Skip(f"it has {count(len(points), 'fault point')}, so there is no number {only}")

    hits = Counter(point["key"] for point in points)
    tried: list[FaultPoint] = []
    merged: dict[object, Finding] = {}
    for number, point in enumerate(points, 1):
        if number != only and not (only is None and (exhaustive or point["hit"] in (1, 2, hits[point["key"]]))):
            continue
        try:
            trial = lab.run(whole.tool, case, fault=point)
            if not trial.trace["fired"] or _only_broke_cleanup(point, trial, whole):
                continue
            found = _swallowed(lab, case, trial, whole) if trial.reply.ok else debris.left_by(lab, trial)
        except Lost as error:
            found, trial = loss(error), None
        tried.append({**point["stack"][0], "number": number, "outcome": _outcome(found)})
        if found:
            found |= {"origin": "injected-fault", "faults": []}
            found |= place(point)
            merged.setdefault(debris.signature(found), found)["faults"].append(number)
        if trial is None:  # The states to compare with have gone with that Blender.
            break
    if points and not tried and not all(point["cleanup"] for point in points):
        raise Untested("no fault fired: the call takes another path each time it is made")
    return Verdict(list(merged.values()), f"clean at {count(len(tried), 'fault point')}", points=tried)


def _only_broke_cleanup(point: Point, trial: Observation, whole: Observation) -> bool:
    """A `finally` or `with` block puts back what a call borrowed. If the block itself fails, no tool can."""
    work = {change["path"] for change in whole.changes}
    left = {change["path"] for change in trial.changes}
    return point["cleanup"] and bool(left) and not (left & work or trial.steps_added or trial.reply.ok)


def _swallowed(lab: Lab, case: Case, trial: Observation, whole: Observation) -> Finding | None:
    """A call that gets past a fault must still do all of its work."""
    missing = lab.contrast(whole, trial, lambda: lab.run(whole.tool, case))
    fix = "report the failure and roll back, or say in `warnings` what was not done"
    cause = "a fault is swallowed: the call reports success with different data"
    return finding(trial, cause, changes=missing, fix=fix, severity="warn") if missing else None


def _outcome(found: Finding | None) -> Literal["clean", "leak", "swallowed"]:
    return "clean" if not found else "leak" if found["severity"] == "fail" else "swallowed"
