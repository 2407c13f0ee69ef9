"""A finding: one rule that one call broke, with its evidence."""

import hashlib
import json
from typing import Any, Literal, NotRequired, TypedDict, get_args

from blendcheck.model.change import Change, shape
from blendcheck.model.trace import Source

Severity = Literal["fail", "warn"]
Origin = Literal["call", "bad-input", "injected-fault"]
Harm = Literal["crash", "lost-data", "wrong-result", "undo", "debris", "naming", "reply"]
HARMS: tuple[Harm, ...] = get_args(Harm)  # worst first


class Call(TypedDict):
    tool: str
    arguments: dict[str, Any]


class Finding(TypedDict):
    rule: str  # a stable id, such as "undo.no-step"
    severity: Severity
    harm: Harm
    cause: str  # the same words wherever the same thing is wrong
    title: str  # what is wrong here
    origin: Origin  # what provoked it
    fix: str
    fingerprint: NotRequired[str]
    call: NotRequired[Call]
    compared: NotRequired[Call]  # the other call, where a comparison of two proves it
    at: NotRequired[Source]
    via: NotRequired[list[Source]]  # the server's frames that led to `at`, innermost first
    changes: NotRequired[list[Change]]
    left: NotRequired[bool]  # The changes are what was left behind, and not what differs between two results.
    detail: NotRequired[str]  # preformatted lines: a golden diff, or a chain to replay
    faults: NotRequired[list[int]]  # the numbers of the fault points that cause it
    code: NotRequired[str]  # the error code that the call got
    key: NotRequired[str]  # the input, ref key or error code that the finding is about
    transaction: NotRequired[bool]  # A transaction around the dispatcher would clear it.
    known: NotRequired[bool]  # The baseline lists it.
    rerun: NotRequired[str]


def fingerprint(found: Finding) -> str:
    """Equal for the same fault of one tool. Lines, values and wording have no part in it.

    Debris is told apart by its kinds of change, and lost data by exactly what was lost.
    """
    changes = found.get("changes", []) if found.get("left") else []
    if found["harm"] == "lost-data":
        evidence = {change["path"] for change in changes if change["op"] == "removed"}
    elif found["harm"] == "debris":
        evidence = {f"{change['op']} {shape(change)}" for change in changes}
    else:
        evidence = set()
    parts = json.dumps([found["origin"], found.get("key", ""), sorted(evidence)])
    return f"{found['rule']}:{hashlib.sha256(parts.encode()).hexdigest()[:8]}"
