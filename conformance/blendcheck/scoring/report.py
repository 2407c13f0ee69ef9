"""The JSON report of `blendcheck score`. Its published schema is reports/schemas/score.schema.json."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from tdqs import TOOL_DIMENSIONS, LintedTool, Tier, compute_tier, round1

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import clip, count, printable, suggest

SCHEMA_VERSION = 1
DIMENSIONS: dict[str, str] = {dimension.key: dimension.name for dimension in TOOL_DIMENSIONS}
PURPOSE, USAGE, BEHAVIOUR, PARAMETERS, CONCISENESS, COMPLETENESS = DIMENSIONS
HEADINGS = dict(zip(DIMENSIONS, ("purpose", "usage", "behaviour", "params", "concise", "complete"), strict=True))
FOREIGN = "The description is in a language that the estimate cannot judge: it reads only English. Use --judge."


class Reasons(TypedDict):
    """Why a dimension has its score. `edit` is the one change that would raise it most."""

    evidence: list[str]
    missing: list[str]
    edit: str | None


class Lint(TypedDict):
    rule: str
    severity: str
    message: str


class ToolScore(TypedDict):
    """One tool. Where `judged` is false, the estimate could not read the description, and the scores mean little."""

    name: str
    description: NotRequired[str]  # Reports of earlier releases lack it.
    tdqs: float
    tier: Tier
    judged: bool
    scores: dict[str, int]
    reasons: dict[str, Reasons]
    edit: str | None
    flags: list[str]
    lint: list[Lint]
    hash: str
    shortfall: str | None  # Why it fails a gate.


class Coherence(TypedDict):
    """How the tools work as a set. Only the judge can tell."""

    score: float
    summary: str
    overall: float


class ServerScore(TypedDict):
    """`score` is 0.6 x `mean` + 0.4 x `min` over the judged tools, and null if there are none."""

    name: str
    toolCount: int
    judgedCount: int
    score: float | None
    tier: Tier | None
    mean: float | None
    min: float | None
    shortfall: str | None
    coherence: NotRequired[Coherence]
    coherenceError: NotRequired[str]  # Why the judge gave no coherence, though it scored the tools.


class ScoreReport(TypedDict):
    schemaVersion: int
    method: Literal["estimate", "judge"]
    model: NotRequired[str]
    rubric: str
    server: ServerScore
    tools: list[ToolScore]


def lint_of(tool: LintedTool) -> list[Lint]:
    return [{"rule": found.rule, "severity": found.severity, "message": found.message} for found in tool.findings]


def roll_up(name: str, tools: Sequence[ToolScore]) -> ServerScore:
    """The description half of the rubric's server score, which `tdqs` computes only together with coherence."""
    tenths = [round(tool["tdqs"] * 10) for tool in tools if tool["judged"]]
    score = round1(6 * sum(tenths) + 4 * len(tenths) * min(tenths), 100 * len(tenths)) if tenths else None
    return {
        "name": name,
        "toolCount": len(tools),
        "judgedCount": len(tenths),
        "score": score,
        "tier": compute_tier(score) if score else None,
        "mean": round1(sum(tenths), 10 * len(tenths)) if tenths else None,
        "min": min(tenths) / 10 if tenths else None,
        "shortfall": None,
    }


def keep_only(report: ScoreReport, names: Sequence[str]) -> None:
    """Narrow the report to the named tools. The server's score is then theirs alone."""
    known = [tool["name"] for tool in report["tools"]]
    for name in names:
        if name not in known:
            raise CannotRun(f"the server has no tool {name!r}; {printable(suggest(name, known))}")
    report["tools"] = [tool for tool in report["tools"] if tool["name"] in names]
    report["server"] = roll_up(report["server"]["name"], report["tools"])


def method_of(report: ScoreReport) -> str:
    if report["method"] == "judge":
        return f"Judged by {report.get('model')} on TDQS {report['rubric']}"
    return f"An offline estimate of TDQS {report['rubric']}"


def summary_of(server: ServerScore) -> str:
    if server["score"] is None:
        return f"no score, as none of {count(server['toolCount'], 'tool')} could be judged"
    part = f"{server['judgedCount']:,} of " if server["judgedCount"] < server["toolCount"] else ""
    tools = part + count(server["toolCount"], "tool")
    return f"{server['score']} of 5, tier {server['tier']} ({tools}, mean {server['mean']}, lowest {server['min']})"


def coherence_lines(server: ServerScore) -> list[str]:
    """What the judge made of the tools as a set, if it was asked."""
    if coherence := server.get("coherence"):
        return [f"Coherence {coherence['score']}, overall {coherence['overall']}: {coherence['summary']}"]
    return [f"No coherence score, because {server['coherenceError']}"] if "coherenceError" in server else []


def apply_gates(report: ScoreReport, server_floor: float | None, tool_floor: float | None) -> None:
    """Mark what falls short. A tool that could not be judged never passes a gate."""
    score = report["server"]["score"]
    if server_floor and score and score < server_floor:
        report["server"]["shortfall"] = f"the server scores {score}, under {server_floor:g}"
    for tool in report["tools"]:
        if not tool["judged"] and (server_floor or tool_floor):
            tool["shortfall"] = "could not be judged"
        elif tool_floor and tool["tdqs"] < tool_floor:
            tool["shortfall"] = f"scored under {tool_floor:g}"


def shortfalls(report: ScoreReport) -> list[str]:
    """One line for each way in which the report fails its gates."""
    names: dict[str, list[str]] = {}
    for tool in report["tools"]:
        if tool["shortfall"]:
            names.setdefault(tool["shortfall"], []).append(tool["name"])
    lines = [f"{count(len(tools), 'tool')} {why}: {clip(', '.join(tools))}" for why, tools in names.items()]
    return [line for line in (report["server"]["shortfall"], *lines) if line]
