"""Turns a report into what the HTML page shows: texts that are ready to read, and cut to a size that fits."""

import json
from collections import Counter, defaultdict
from typing import Any, cast

from blendcheck.model.change import describe
from blendcheck.model.finding import Call, Finding
from blendcheck.model.report import PROBLEMS, Cause, Report, Result
from blendcheck.model.text import clip, printable
from blendcheck.model.trace import Source
from blendcheck.reports import matrix
from blendcheck.reports.causes import example_of
from blendcheck.reports.flows import flows
from blendcheck.reports.own_lines import OwnLines, stack_of
from blendcheck.reports.upgrade import upgraded
from blendcheck.scoring import report as scoring

MAX_CHANGES = 50
Data = dict[str, Any]

_WHY_NO_FINDING = {
    "error": "blendcheck itself failed. Open a cell for the reason.",
    "fail": "These fail with no finding, as when a baseline lists a failure that has gone.",
    "untested": "Untested is not a pass. Open a cell to see why the rule could not be put to the test.",
}


def page_data(report: Report | scoring.ScoreReport) -> Data:
    data: Data = {
        "name": report["server"].get("name", ""),
        "isCheck": "results" in report,
        "marks": matrix.MARKS,
        "problems": PROBLEMS,
        **{part: [] for part in ("checks", "causes", "flows", "tally", "unexplained")},
    }
    if "results" in report:
        checked = upgraded(cast(Report, report))
        data |= _check(checked)
        score = cast(scoring.ScoreReport | None, checked.get("score"))
    else:
        score = report
        tools: list[Data] = [
            {"name": tool["name"], "description": tool.get("description"), "cells": {}} for tool in score["tools"]
        ]
        data |= {"scope": scoring.method_of(score), "tools": tools}
    if score:
        _add_scores(data, score)
    return cast(Data, _visible(data))


def _check(report: Report) -> Data:
    own_lines = OwnLines(report)
    drafts = {draft["tool"]: _draft(draft) for draft in report.get("drafts", ())}
    claims = defaultdict(list)
    for claim in report.get("claims", ()):
        claims[claim["tool"]].append(claim)
    tools = [
        {
            "name": tool["name"],
            "description": tool["definition"].get("description") or "",
            "skipped": tool.get("skipped"),
            "claims": claims[tool["name"]],
            "draft": drafts.get(tool["name"]),
            "cells": {check: [_result(result, own_lines) for result in cell.results] for check, cell in cells.items()},
        }
        for tool, cells in matrix.rows(report)
    ]
    bare = Counter(result["status"] for result in report["results"] if not result["findings"])
    return {
        "version": report["server"].get("version", ""),
        "outcome": _outcome(report),
        "scope": matrix.scope(report),
        "tally": list(matrix.tally(report).items()),
        "checks": report["checks"],
        "tools": tools,
        "causes": [_cause(cause, report["results"], own_lines) for cause in report["causes"]],
        "unexplained": [
            {"status": status, "total": bare[status], "why": _WHY_NO_FINDING[status]}
            for status in PROBLEMS
            if bare[status] and status in _WHY_NO_FINDING
        ],
        "flows": flows(report),
    }


def _outcome(report: Report) -> tuple[str, str]:
    if report.get("interrupted"):
        return "error", "Interrupted"
    return ("fail", "Failed") if matrix.has_failed(report) else ("pass", "Passed")


def _cause(cause: Cause, results: list[Result], own_lines: OwnLines) -> Data:
    result, found = example_of(cause, results)
    return {
        **{key: cause.get(key) for key in ("id", "title", "severity", "tools", "checks", "fix", "at")},
        "cells": [(results[number]["tool"], results[number]["check"]) for number in cause["results"]],
        "example": _finding(found, result["tool"], own_lines),
    }


def _result(result: Result, own_lines: OwnLines) -> Data:
    shown: Data = {"status": result["status"], "case": result["case"]}
    if result["findings"]:
        shown["findings"] = [_finding(found, result["tool"], own_lines) for found in result["findings"]]
    else:
        shown["message"] = result["message"]
    if points := result.get("points"):
        shown["points"] = [{**point, **_source(point)} for point in points]
    return shown


def _finding(found: Finding, tool: str, own_lines: OwnLines) -> Data:
    changes = found.get("changes", [])
    shown: Data = {
        **{key: found.get(key) for key in ("severity", "title", "fix", "left", "rerun")},
        "call": _call(found["call"]) if "call" in found else None,
        "compared": _call(found["compared"]) if "compared" in found else None,
        "faults": clip(", ".join(map(str, found.get("faults", ())))),
        "changes": [(change["op"], describe(change)) for change in changes[:MAX_CHANGES]],
        "more": changes[MAX_CHANGES:] and f"and {len(changes) - MAX_CHANGES:,} more, in the JSON report",
        "detail": clip(found.get("detail", ""), 20_000),
    }
    if stack := stack_of(found):
        own = own_lines.among(stack, tool)
        shown["at"] = _source(own)
        shown["inside"] = _source(stack[0]) if own != stack[0] else None
        shown["stack"] = list(map(_source, stack)) if stack[1:] else None
    return {key: value for key, value in shown.items() if value}


def _call(call: Call) -> str:
    return f"{call['tool']} {clip(json.dumps(call['arguments'], ensure_ascii=False), 4000)}"


def _source(source: Source) -> Data:
    return {"file": source["file"], "line": source["line"], "code": clip(source["code"])}


def _draft(draft: Data) -> Data:
    annotations = json.dumps(draft["annotations"], ensure_ascii=False) if draft["annotations"] else ""
    return {"description": draft["description"], "annotations": annotations, "diff": draft["diff"]}


def _add_scores(data: Data, score: scoring.ScoreReport) -> None:
    by_name = {tool["name"]: tool for tool in score["tools"]}
    for tool in data["tools"]:
        if own := by_name.get(tool["name"]):
            tool["score"] = {key: value for key, value in own.items() if key not in ("description", "hash")}
    data["serverScore"] = score["server"]["score"]
    data["foreign"] = scoring.FOREIGN
    data["dimensions"] = [
        {"key": key, "title": title, "heading": scoring.HEADINGS[key]} for key, title in scoring.DIMENSIONS.items()
    ]
    data["scoreLines"] = [
        f"{scoring.summary_of(score['server'])}. {scoring.method_of(score)}.",
        *scoring.coherence_lines(score["server"]),
        *(f"✕ {shortfall}" for shortfall in scoring.shortfalls(score)),
    ]


def _visible(value: object) -> object:
    """Spell out control characters, which could hide or reorder the text around them."""
    if isinstance(value, str):
        if value.isprintable():
            return value
        return "\n".join(printable(line.expandtabs(4)) for line in value.splitlines())
    if isinstance(value, dict):
        return {key: _visible(item) for key, item in value.items()}
    return list(map(_visible, value)) if isinstance(value, list | tuple) else value
