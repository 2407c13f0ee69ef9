"""The report of a `check` run. It is plain JSON data, and every output format is a view of it."""

from typing import Any, Literal, NotRequired, TypedDict

from blendcheck.model.change import Change
from blendcheck.model.trace import Source

SCHEMA_VERSION = 1

Status = Literal["pass", "fail", "warn", "known", "skip", "untested", "error"]
FAILING: tuple[Status, ...] = ("fail", "untested", "error")


class Call(TypedDict):
    tool: str
    arguments: dict[str, Any]


class Finding(TypedDict):
    severity: Literal["fail", "warn"]
    cause: str  # the same words wherever the same thing is wrong, so that views can group by it
    title: str  # what is wrong here
    origin: Literal["call", "bad-input", "injected-fault"]  # what provoked it
    fix: str
    call: NotRequired[Call]
    at: NotRequired[Source]
    via: NotRequired[list[Source]]  # the add-on's frames that led to `at`, innermost first
    changes: NotRequired[list[Change]]  # what was left behind, or what differs
    detail: NotRequired[str]  # preformatted lines: a golden diff, or a chain to replay
    faults: NotRequired[list[int]]  # the numbers of the fault points that cause it
    code: NotRequired[str]  # failure-modes: the error code that the call got
    rerun: NotRequired[str]


class FaultPoint(Source):
    number: int
    outcome: Literal["clean", "leak", "swallowed"]


class Result(TypedDict):
    tool: str
    check: str
    case: str
    status: Status
    message: str
    findings: list[Finding]
    seconds: float
    points: NotRequired[list[FaultPoint]]  # rollback: the points that were tried
    codes: NotRequired[dict[str, bool]]  # failure-modes: each documented code, and whether a call reached it
    stale: NotRequired[bool]  # it fails because the baseline lists a failure that has gone


class Tool(TypedDict):
    name: str
    exercised: bool  # at least one call succeeded
    definition: dict[str, Any]  # its entry in tools/list
    returns: list[str]  # the ref keys that it was seen to return
    takes: list[str]  # the inputs with which it was seen to look something up
    changes: list[Change]  # the first few changes that its successful calls made to data
    cases: list[dict[str, Any]]  # as in the config, generated ones too
    skipped: NotRequired[str]


class Report(TypedDict):
    schemaVersion: int
    blender: str
    server: dict[str, str]  # name and version
    seed: int
    seconds: float
    faultPoints: int
    toolNames: list[str]  # all that the server lists, also those that this run left out
    tools: list[Tool]
    results: list[Result]
    score: NotRequired[dict[str, Any]]
    claims: NotRequired[list[dict[str, Any]]]
