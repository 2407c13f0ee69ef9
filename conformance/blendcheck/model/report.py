"""The report of a `check` run. It is plain JSON data, and every output format is a view of it."""

from typing import Any, Literal, NotRequired, TypedDict

from blendcheck.model.change import Change
from blendcheck.model.finding import Finding, Harm, Severity
from blendcheck.model.trace import Source

SCHEMA_VERSION = 1

Status = Literal["pass", "fail", "warn", "known", "skip", "untested", "error"]
FAILING: tuple[Status, ...] = ("fail", "untested", "error")
PROBLEMS: tuple[Status, ...] = ("error", "fail", "untested", "warn")  # worst first


class FaultPoint(Source):
    number: int
    outcome: Literal["clean", "leak", "swallowed"]


class Measures(TypedDict, total=False):
    """What a check measured, beside its findings."""

    points: list[FaultPoint]  # rollback: the points that were tried
    codes: dict[str, bool]  # failure-modes: each documented code, and whether a call reached it
    steps: int  # undo-step: how many steps the call added


class Result(Measures):
    tool: str
    check: str
    case: str
    status: Status
    message: str
    findings: list[Finding]
    seconds: float
    carried: NotRequired[bool]  # --changed took it from an earlier run
    stale: NotRequired[bool]  # it fails because the baseline lists a failure that has gone


class Refusal(TypedDict):
    """A bad call that the tool refused."""

    given: str  # what was bad, such as "an unknown objectName"
    sort: str  # unknown, clash, type, item, value, schema, given or variant
    code: str | None
    message: str
    left: list[Change]  # the first few changes that it left
    stepsAdded: int


class Tool(TypedDict):
    name: str
    exercised: bool  # at least one call succeeded
    definition: dict[str, Any]  # its entry in tools/list
    returns: list[str]  # the ref keys that it was seen to return
    takes: list[str]  # the inputs with which it was seen to look something up
    changes: list[Change]  # the first few changes that its successful calls made to data
    cases: list[dict[str, Any]]  # as in the config, generated ones too
    handler: NotRequired[Source]  # where the server's function of the same name starts
    effects: NotRequired[list[str]]  # each kind of change that its successful calls made, such as "added objects[]"
    repeatChanges: NotRequired[bool]  # whether a call that was repeated changed data again, if one was
    refusals: NotRequired[list[Refusal]]
    skipped: NotRequired[str]


class Cause(TypedDict):
    """One thing that is wrong, however many tools and checks meet it."""

    id: str
    rule: str
    title: str
    harm: Harm
    severity: Severity
    tools: list[str]
    checks: list[str]
    results: list[int]  # positions in the report's results; the first holds the example
    clears: int  # how many failing results have no other cause
    fix: str
    at: NotRequired[Source]  # the one place to fix, if there is one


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
    checks: NotRequired[list[str]]  # those that ran, in order
    causes: NotRequired[list[Cause]]  # the most harmful first
    calls: NotRequired[int]  # how many tool calls the run made
    interrupted: NotRequired[bool]  # The run was stopped, so results are missing.
    score: NotRequired[dict[str, Any]]
    claims: NotRequired[list[dict[str, Any]]]
    drafts: NotRequired[list[dict[str, Any]]]


def tested_something(results: list[Result]) -> bool:
    """False for a run in which every check was skipped, untested or met a dead server."""
    return any(
        result["status"] == "pass" or any(found["rule"] != "crash" for found in result["findings"])
        for result in results
    )
