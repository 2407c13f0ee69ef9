"""A rule, and the findings that break it."""

from dataclasses import dataclass
from typing import TypedDict, Unpack, cast

from blendcheck.model.change import Change
from blendcheck.model.errors import Lost, StillRendering
from blendcheck.model.finding import Call, Finding, Harm, Origin, Severity
from blendcheck.model.trace import Point, Source
from blendcheck.session.observation import Observation


class Evidence(TypedDict, total=False):
    """The fields of a finding that a check may give. Empty ones are left out."""

    cause: str
    fix: str
    severity: Severity
    origin: Origin
    changes: list[Change]
    compared: Call
    detail: str
    key: str


@dataclass(frozen=True)
class Rule:
    id: str  # Baselines store it, so it never changes.
    cause: str  # what is wrong, in words that fit every tool
    fix: str
    harm: Harm = "wrong-result"
    severity: Severity = "fail"
    left: bool = False  # Its changes are what a call left behind.
    transaction: bool = False  # A transaction around the dispatcher keeps it.

    def broken_by(
        self,
        call: Observation | Call | None,
        title: str | None = None,
        *,
        at: Source | Point | None = None,
        **evidence: Unpack[Evidence],
    ) -> Finding:
        """A finding about one call. Its title defaults to the cause, and its place to the call's handler."""
        found = Finding(
            rule=self.id,
            severity=self.severity,
            harm=self.harm,
            cause=self.cause,
            title=title or evidence.get("cause") or self.cause,
            origin="call",
            fix=self.fix,
        )
        if isinstance(call, Observation):
            put_at(found, call.handler_stack)
            found["call"] = call.call
            if call.reply.code:
                found["code"] = call.reply.code
        elif call:
            found["call"] = call
        put_at(found, at or [])
        flags = {"left": self.left, "transaction": self.transaction}
        found.update({name: value for name, value in {**evidence, **flags}.items() if value})  # type: ignore[typeddict-item]
        return found


def put_at(found: Finding, where: Source | Point | list[Source]) -> None:
    """Give a finding its place: a line, an operation or a stack of frames."""
    stack = where if isinstance(where, list) else cast(list[Source], where.get("stack", [where]))
    if stack:
        found["at"], found["via"] = stack[0], stack[1:]


CRASH = Rule("crash", "the call crashes or hangs", "answer every call, and survive it", "crash")
SLOW_RENDER = Rule("render.slow", "a render outlasts the time limit", "raise `timeout`", severity="warn")


def crash(error: Lost) -> Finding:
    """The finding for a crash, a hang or a broken connection."""
    if isinstance(error, StillRendering):
        return SLOW_RENDER.broken_by(error.call, str(error))
    title, _, output = str(error).partition("\n")
    return CRASH.broken_by(error.call, title, detail=output)
