"""Makes a call fail at each of its Blender operations, and judges what is left."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from blendcheck.checks.rule import Rule, crash, put_at
from blendcheck.checks.rules import debris
from blendcheck.checks.verdict import Verdict
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.model.finding import Finding
from blendcheck.model.report import FaultPoint
from blendcheck.model.text import count
from blendcheck.model.trace import Point
from blendcheck.session.compare import contrast
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

SWALLOWED = Rule(
    "rollback.swallowed",
    "a fault is swallowed: the call reports success with different data",
    "report the failure and roll back, or say in `warnings` what was not done",
    severity="warn",
)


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
    for case, undisturbed in calls:
        first, own = first or undisturbed, fault_points(undisturbed)
        hits = Counter(point["key"] for point in own)
        chosen = {
            number: point
            for number, point in enumerate(own, len(points) + 1)
            if number == only or (only is None and (exhaustive or point["hit"] in (1, 2, hits[point["key"]])))
        }
        points += own
        for number, found in _trials(session, case, undisturbed, chosen):
            tried.append({**chosen[number]["stack"][0], "number": number, "outcome": _outcome(found)})
            if found:
                found |= {"origin": "injected-fault", "faults": []}
                put_at(found, chosen[number])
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
    return Verdict(list(merged.values()), f"clean at {count(len(tried), 'fault point')}", {"points": tried})


def _trials(
    session: Session, case: Case, undisturbed: Observation, points: dict[int, Point]
) -> Iterator[tuple[int, Finding | None]]:
    for number, point in points.items():
        try:
            trial = session.run(undisturbed.tool, case, fault=point)
            if trial.trace["fired"] and not _only_broke_cleanup(point, trial, undisturbed):
                yield (
                    number,
                    _swallowed(session, case, trial, undisturbed) if trial.reply.ok else debris.left_by(session, trial),
                )
        except Lost as error:
            yield number, crash(error)
            return  # The states to compare with have gone with that Blender.


def _only_broke_cleanup(point: Point, trial: Observation, undisturbed: Observation) -> bool:
    """A `finally` or `with` block puts back what a call borrowed. If the block itself fails, no tool can."""
    work = {change["path"] for change in undisturbed.changes}
    left = {change["path"] for change in trial.changes}
    return point["cleanup"] and bool(left) and not (left & work or trial.steps_added or trial.reply.ok)


def _swallowed(session: Session, case: Case, trial: Observation, undisturbed: Observation) -> Finding | None:
    """A call that gets past a fault must still do all of its work."""
    missing = contrast(
        session,
        undisturbed,
        trial,
        repeat_control=lambda: session.run(undisturbed.tool, case),
        repeat_other=lambda: session.run(undisturbed.tool, case),
    )
    return SWALLOWED.broken_by(trial, changes=missing) if missing else None


def _outcome(found: Finding | None) -> Literal["clean", "leak", "swallowed"]:
    if not found:
        return "clean"
    return "leak" if found["severity"] == "fail" else "swallowed"
