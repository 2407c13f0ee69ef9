"""Wherever Blender fails during a call, nothing is left behind."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from blendcheck.cases.study import Study
from blendcheck.checks.rules import debris
from blendcheck.checks.verdict import Verdict, finding, loss, place
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.model.report import FaultPoint, Finding
from blendcheck.model.text import count
from blendcheck.model.trace import Point
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    if study.observe(tool, case).replaced_file:
        raise Skip("it opens another file")
    return sweep(
        study.session, _paths(study, tool, case), exhaustive=study.options.exhaustive, only=study.options.fault
    )


def _paths(study: Study, tool: Tool, case: Case) -> Iterator[tuple[Case, Observation]]:
    """The case's undisturbed call, then that of each variant which reaches another operation."""
    reached = set[str]()

    def warm(call: Case, seen: Observation) -> tuple[Case, Observation]:
        reached.update(point["key"] for point in seen.trace["points"])
        return call, study.warm(call, seen)

    yield warm(case, study.observe(tool, case))
    for variant, seen in study.variants(tool, case):
        if any(point["key"] not in reached for point in fault_points(seen)):
            yield warm(variant, seen)


def fault_points(seen: Observation) -> list[Point]:
    """The call's operations up to its commit: the last push, and the removals just before it."""
    points = list(seen.trace["points"])
    pushes = [index for index, point in enumerate(points) if point["effect"] == "push"]
    del points[pushes[-1] if pushes else len(points) :]
    while points and points[-1]["effect"] == "removal":
        points.pop()
    return points


def sweep(
    session: Session, calls: Iterable[tuple[Case, Observation]], *, exhaustive: bool, only: int | None = None
) -> Verdict:
    """Try the fault points of each undisturbed call, numbered throughout, until one of the calls has a finding."""
    points: list[Point] = []
    tried: list[FaultPoint] = []
    merged: dict[object, Finding] = {}
    first = None
    for case, whole in calls:
        first, own = first or whole, fault_points(whole)
        hits = Counter(point["key"] for point in own)
        chosen = {
            number: point
            for number, point in enumerate(own, len(points) + 1)
            if number == only or (only is None and (exhaustive or point["hit"] in (1, 2, hits[point["key"]])))
        }
        points += own
        for number, found in _trials(session, case, whole, chosen):
            tried.append({**chosen[number]["stack"][0], "number": number, "outcome": _outcome(found)})
            if found:
                found |= {"origin": "injected-fault", "faults": []}
                found |= place(chosen[number])
                merged.setdefault(debris.signature(found), found)["faults"].append(number)
        if merged:
            break
    assert first
    if not points and not (first.changes and first.trace["points"]):
        raise Skip(
            "its changes are not made by the add-on's own code"
            if first.changes
            else "it has no operation that could fail"
        )
    if only is not None and not 0 < only <= len(points):
        raise Skip(f"it has {count(len(points), 'fault point')}, so there is no number {only}")
    if points and not tried and not all(point["cleanup"] for point in points):
        raise Untested("no fault fired: the call takes another path each time it is made")
    return Verdict(list(merged.values()), f"clean at {count(len(tried), 'fault point')}", points=tried)


def _trials(
    session: Session, case: Case, whole: Observation, points: dict[int, Point]
) -> Iterator[tuple[int, Finding | None]]:
    for number, point in points.items():
        try:
            trial = session.run(whole.tool, case, fault=point)
            if trial.trace["fired"] and not _only_broke_cleanup(point, trial, whole):
                yield (
                    number,
                    _swallowed(session, case, trial, whole) if trial.reply.ok else debris.left_by(session, trial),
                )
        except Lost as error:
            yield number, loss(error)
            return  # The states to compare with have gone with that Blender.


def _only_broke_cleanup(point: Point, trial: Observation, whole: Observation) -> bool:
    """A `finally` or `with` block puts back what a call borrowed. If the block itself fails, no tool can."""
    work = {change["path"] for change in whole.changes}
    left = {change["path"] for change in trial.changes}
    return point["cleanup"] and bool(left) and not (left & work or trial.steps_added or trial.reply.ok)


def _swallowed(session: Session, case: Case, trial: Observation, whole: Observation) -> Finding | None:
    """A call that gets past a fault must still do all of its work."""
    missing = session.contrast(whole, trial, lambda: session.run(whole.tool, case))
    fix = "report the failure and roll back, or say in `warnings` what was not done"
    cause = "a fault is swallowed: the call reports success with different data"
    return finding(trial, cause, changes=missing, fix=fix, severity="warn") if missing else None


def _outcome(found: Finding | None) -> Literal["clean", "leak", "swallowed"]:
    return "clean" if not found else "leak" if found["severity"] == "fail" else "swallowed"
