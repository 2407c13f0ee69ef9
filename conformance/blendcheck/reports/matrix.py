"""A `check` report as a table of tools by checks, and the summary lines that all views share."""

from collections import Counter, defaultdict
from typing import NamedTuple

from blendcheck.model.report import FAILING, Report, Result, Status, Tool, tested_something
from blendcheck.model.text import count

# Worst first. Each status has a mark of its own, so that colour is never the only sign.
MARKS: dict[Status, str] = {
    "error": "E",
    "fail": "✕",
    "untested": "?",
    "warn": "!",
    "known": "k",
    "pass": "✓",
    "skip": "·",
}
_RANK = {status: rank for rank, status in enumerate(MARKS)}


class Cell(NamedTuple):
    status: Status  # of its worst case
    results: list[Result]


class Row(NamedTuple):
    tool: Tool
    cells: dict[str, Cell]


def rows(report: Report) -> list[Row]:
    """Tools by their worst status, and otherwise in the server's order."""
    cells: dict[str, dict[str, Cell]] = defaultdict(dict)
    for result in sorted(report["results"], key=lambda result: _RANK[result["status"]]):
        cells[result["tool"]].setdefault(result["check"], Cell(result["status"], [])).results.append(result)
    return sorted(
        (Row(tool, cells[tool["name"]]) for tool in report["tools"]),
        key=lambda row: min((_RANK[cell.status] for cell in row.cells.values()), default=len(_RANK)),
    )


def tally(report: Report) -> dict[Status, int]:
    counts = Counter(result["status"] for result in report["results"])
    return {status: counts[status] for status in MARKS if counts[status]}


def has_failed(report: Report) -> bool:
    return any(result["status"] in FAILING for result in report["results"]) or not tested_something(report["results"])


def scope(report: Report) -> str:
    exercised = sum(tool["exercised"] for tool in report["tools"])
    skipped = sum("skipped" in tool for tool in report["tools"])
    reached = f"{exercised:,} exercised" + (f", {skipped:,} skipped" if skipped else "")
    return (
        f"{count(len(report['tools']), 'tool')} ({reached}) and "
        f"{count(report['faultPoints'], 'fault point')} on Blender {report['blender']}, in {report['seconds']:.1f} s"
    )
