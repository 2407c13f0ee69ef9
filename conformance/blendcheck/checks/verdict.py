"""What a check returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast

from blendcheck.model.change import Change
from blendcheck.model.errors import Lost
from blendcheck.model.report import Call, FaultPoint, Finding
from blendcheck.model.trace import Point, Source
from blendcheck.session.observation import Observation


@dataclass
class Verdict:
    findings: list[Finding]
    passed: str  # what was shown, for when there are no findings
    points: list[FaultPoint] = field(default_factory=list)
    codes: dict[str, bool] = field(default_factory=dict)

    @property
    def fails(self) -> bool:
        return any(finding["severity"] == "fail" for finding in self.findings)


def finding(
    seen: Observation | Call | None,
    cause: str,
    title: str | None = None,
    *,
    fix: str,
    at: Source | Point | None = None,
    changes: list[Change] | None = None,
    detail: str | None = None,
    severity: Literal["fail", "warn"] = "fail",
) -> Finding:
    """A finding about one call. Its title defaults to its cause, and its place to the call's handler."""
    made: Finding = {"severity": severity, "cause": cause, "title": title or cause, "origin": "call", "fix": fix}
    if isinstance(seen, Observation):
        at = at or seen.handler
        seen = seen.call
    if seen:
        made["call"] = seen
    if at and "stack" in at:
        made |= place(cast(Point, at))
    elif at:
        made["at"] = at
    if changes:
        made["changes"] = changes
    if detail:
        made["detail"] = detail
    return made


def place(point: Point) -> Any:
    """Where an operation is, as the fields of a finding."""
    return {"at": point["stack"][0], "via": point["stack"][1:]}


def loss(error: Lost) -> Finding:
    """A crash, a hang or a broken connection."""
    title, _, output = str(error).partition("\n")
    return finding(
        error.call, "the call crashes or hangs", title, detail=output, fix="answer every call, and survive it"
    )
