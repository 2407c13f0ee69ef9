"""Makes a call fail at each of its Blender operations, and judges what is left."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from blendcheck.checks.rule import Rule, crash, put_at
from blendcheck.checks.rules import artist, debris
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.model.case import Case
from blendcheck.model.change import Change, describe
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
Path = tuple[Case, Observation]  # a call, and what it does when nothing disturbs it


def fault_points(seen: Observation) -> list[Point]:
    """The call's operations up to its commit: the last push, and the removals just before it."""
    return _without_last_removals(seen.trace["points"][: _last_push(seen)])


def points_after_the_push(seen: Observation) -> list[Point]:
    """These are part of the commit only if the work is done by then. A tool that pushes first has its work here."""
    return _without_last_removals(seen.trace["points"][_last_push(seen) + 1 :])


def _last_push(seen: Observation) -> int:
    points = seen.trace["points"]
    return max((index for index, point in enumerate(points) if point["effect"] == "push"), default=len(points))


def _without_last_removals(points: list[Point]) -> list[Point]:
    while points and points[-1]["effect"] == "removal":
        points = points[:-1]
    return points


def sweep(session: Session, paths: Iterable[Path], *, exhaustive: bool, only: int | None = None) -> Verdict:
    """Try the fault points of each path, numbered throughout, until one of the paths has a finding."""
    points: list[Point] = []
    tried: dict[int, FaultPoint] = {}
    merged: dict[object, Finding] = {}
    swept: list[Path] = []
    for path in paths:
        swept.append(path)
        own = [*fault_points(path[1]), *points_after_the_push(path[1])]
        chosen = _choose(own, len(points) + 1, exhaustive, only)
        points += own
        for number, found in _Trials(session, *path).run(chosen):
            tried[number] = {**chosen[number]["stack"][0], "number": number, "outcome": _outcome(found)}
            if found:
                found |= {"origin": "injected-fault", "faults": []}
                put_at(found, chosen[number])
                merged.setdefault(debris.signature(found), found)["faults"].append(number)
        if failures(merged.values()):
            break
    if only is not None and not 0 < only <= len(points):
        raise Skip(f"it has {count(len(points), 'fault point')}, so there is no number {only}")
    if only is None and not failures(merged.values()):
        _require_all_seen(session, swept, any_fired=bool(tried))
    return Verdict(list(merged.values()), f"clean at {count(len(tried), 'fault point')}", {"points": [*tried.values()]})


def _choose(points: list[Point], first_number: int, exhaustive: bool, only: int | None) -> dict[int, Point]:
    """In a loop, the first two hits of a line and its last one stand for the rest."""
    hits = Counter(point["key"] for point in points)
    numbered = enumerate(points, first_number)
    if only is not None:
        return {number: point for number, point in numbered if number == only}
    return {number: point for number, point in numbered if exhaustive or point["hit"] in (1, 2, hits[point["key"]])}


def _require_all_seen(session: Session, paths: list[Path], any_fired: bool) -> None:
    """A sweep without findings is a pass only if it could reach all that the call does."""
    for case, undisturbed in paths:
        unexplained = [] if undisturbed.trace["points"] else undisturbed.changes
        if undisturbed.data_changes and not unexplained:
            unexplained = session.run(undisturbed.tool, case, audit=True).trace["unexplained"]
        if unexplained:
            raise Untested(
                f"no traced operation makes this change, so no fault can reach it: {describe(unexplained[0])}"
            )
    first = paths[0][1]
    if not any_fired and not all(point["cleanup"] for point in fault_points(first)):
        raise Untested("no fault fired: the call takes another path each time it is made")
    if not (any_fired or first.changes):
        raise Skip("it has no operation that could fail")


class _Trials:
    """The faults of one path."""

    def __init__(self, session: Session, case: Case, undisturbed: Observation) -> None:
        self._session, self._case, self._undisturbed = session, case, undisturbed
        self._after_the_push = {(point["key"], point["hit"]) for point in points_after_the_push(undisturbed)}

    def run(self, points: dict[int, Point]) -> Iterator[tuple[int, Finding | None]]:
        """Each point that counts, with its finding. The last clean one comes again if it harms an artist's history."""
        last_clean = None
        for number, point in points.items():
            try:
                trial = self._call(point)
                if not trial.trace["fired"] or self._only_broke_cleanup(point, trial):
                    continue
                if (point["key"], point["hit"]) in self._after_the_push and not self._missing_work(trial):
                    break
                found = self._swallowed(trial) if trial.reply.ok else debris.left_by(self._session, trial)
            except Lost as error:
                yield number, crash(error)
                return  # The states to compare with have gone with that Blender.
            last_clean = last_clean if found or trial.reply.ok else number
            yield number, found
        if last_clean and (
            found := artist.examine(self._session, self._undisturbed.tool, self._case, points[last_clean])
        ):
            yield last_clean, found

    def _call(self, fault: Point | None = None) -> Observation:
        return self._session.run(self._undisturbed.tool, self._case, fault)

    def _only_broke_cleanup(self, point: Point, trial: Observation) -> bool:
        """A `finally` or `with` block puts back what a call borrowed. If the block itself fails, no tool can."""
        work = {change["path"] for change in self._undisturbed.changes}
        left = {change["path"] for change in trial.changes}
        return point["cleanup"] and bool(left) and not (left & work or trial.steps_added or trial.reply.ok)

    def _missing_work(self, trial: Observation) -> list[Change]:
        return contrast(self._session, self._undisturbed, trial, repeat_control=self._call, repeat_other=self._call)

    def _swallowed(self, trial: Observation) -> Finding | None:
        """A call that gets past a fault must still do all of its work."""
        missing = self._missing_work(trial)
        return SWALLOWED.broken_by(trial, changes=missing) if missing else None


def _outcome(found: Finding | None) -> Literal["clean", "leak", "swallowed"]:
    if not found:
        return "clean"
    return "leak" if found["severity"] == "fail" else "swallowed"
