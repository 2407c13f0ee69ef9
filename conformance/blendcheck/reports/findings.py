"""Findings as blocks of text, for the terminal, Markdown, JUnit and pytest."""

from collections import defaultdict
from collections.abc import Iterator
from json import dumps

from blendcheck.model.change import describe
from blendcheck.model.finding import Call, Finding
from blendcheck.model.report import PROBLEMS, Result
from blendcheck.model.text import clip, count, printable
from blendcheck.model.trace import Source
from blendcheck.reports.causes import cause_id

MAX_CHANGES = 8
MAX_DETAIL_LINES = 60
Row = tuple[str, list[str]]  # a label and its lines


def blocks(results: list[Result]) -> Iterator[str]:
    """One block for each finding. What several of a tool's checks run into, such as a crash, is told once."""
    groups: dict[tuple[str, ...], list[tuple[Result, Finding | None]]] = defaultdict(list)
    for number, result in enumerate(sorted(results, key=lambda result: PROBLEMS.index(result["status"]))):
        if not result["findings"]:
            groups[result["tool"], result["status"], result["message"]].append((result, None))
        for position, found in enumerate(result["findings"]):
            if found.get("known") and result["status"] != "known":
                continue
            own = found["title"] if found["rule"] == "crash" else f"{number} {position}"
            groups[result["tool"], cause_id(found), own].append((result, found))
    for (result, first), *rest in groups.values():
        others = dict.fromkeys(other["check"] for other, _ in rest if other["check"] != result["check"])
        yield block(heading(result, first), [*rows(result, first), ("also", [", ".join(others)] if others else [])])


def heading(result: Result, found: Finding | None) -> str:
    status = found["severity"] if found else result["status"]
    head = f"{status.upper()} {result['check']}  {result['tool']}" + (f"  [{result['case']}]" if result["case"] else "")
    if found and "faults" in found:
        head += f"  {len(found['faults'])} of {count(len(result.get('points', ())), 'fault point')}"
    return head


def block(head: str, labelled: list[Row]) -> str:
    lines = [f"  {'' if index else label:<10}{line}" for label, texts in labelled for index, line in enumerate(texts)]
    return "\n".join(map(printable, [head, *lines]))


def rows(result: Result, found: Finding | None) -> Iterator[Row]:
    if not found:
        yield "why", result["message"].splitlines()
        return
    yield "problem", [found["title"]]
    yield "call", [call_line(found["call"])] if "call" in found else []
    yield "against", [call_line(found["compared"])] if "compared" in found else []
    if "at" in found:
        yield "first at" if "faults" in found else "at", [place_line(found["at"])]
        yield "via", [place_line(source) for source in found.get("via", [])[:2]]
    yield changes_row(found, MAX_CHANGES)
    yield "", found.get("detail", "").splitlines()[:MAX_DETAIL_LINES]
    yield "fix", [found["fix"]]
    yield "rerun", [found["rerun"]] if "rerun" in found else []


def changes_row(found: Finding, limit: int) -> Row:
    changes = found.get("changes", [])
    more = [f"and {len(changes) - limit:,} more"] if changes[limit:] else []
    return "left" if found.get("left") else "differs", [*map(describe, changes[:limit]), *more]


def call_line(call: Call) -> str:
    return clip(f"{call['tool']} {dumps(call['arguments'], ensure_ascii=False)}", 300)


def place_line(source: Source) -> str:
    return f"{source['file']}:{source['line']}  {clip(source['code'], 100)}"
