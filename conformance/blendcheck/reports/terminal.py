"""The report as text: the findings or, if they are many, their causes; then the tools and a summary."""

from collections import defaultdict
from collections.abc import Iterator

from blendcheck.model.report import PROBLEMS, Cause, Report, Result, tested_something
from blendcheck.model.text import clip, count, printable
from blendcheck.reports import findings, matrix
from blendcheck.reports.causes import example_of

MAX_FINDINGS = 12  # With more, the causes are told instead.
MAX_CAUSES_IN_FULL = 5
MAX_CAUSE_LINES = 20
MAX_FALSE_CLAIMS = 5
MAX_TOOL_LINES = 40
WIDTH = 108  # of a row's text


def render(report: Report, verbose: bool = False) -> str:
    told = list(findings.blocks([result for result in report["results"] if result["status"] in PROBLEMS]))
    in_full = verbose or len(told) <= MAX_FINDINGS
    parts = [*(told if in_full else _by_cause(report)), _false_claims(report, in_full)]
    if verbose or (in_full and len(report["tools"]) <= MAX_TOOL_LINES):
        parts.append("\n".join(_tool_lines(report)))
    else:
        parts.append("\n".join(_skipped(report)))
    verdict = "FAILED" if matrix.has_failed(report) else "OK"
    tally = ", ".join(f"{number:,} {status}" for status, number in matrix.tally(report).items())
    if not tested_something(report["results"]):
        tally = f"nothing was tested; {tally}"
    if carried := sum("carried" in result for result in report["results"]):
        tally += f" ({carried:,} carried over)"
    summary = f"{matrix.scope(report)}\n{'INTERRUPTED' if report.get('interrupted') else verdict}: {tally}"
    return "\n\n".join(filter(None, [*parts, summary]))


def _by_cause(report: Report) -> Iterator[str]:
    causes, results = report["causes"], report["results"]
    for number, cause in enumerate(causes[:MAX_CAUSES_IN_FULL], 1):
        yield _cause_block(number, cause, results)
    lines = [
        f"{number:>2}. {cause['severity'].upper()} {cause['title']}  ({_extent(cause)})"
        for number, cause in enumerate(causes[MAX_CAUSES_IN_FULL:][:MAX_CAUSE_LINES], MAX_CAUSES_IN_FULL + 1)
    ]
    if rest := causes[MAX_CAUSES_IN_FULL + MAX_CAUSE_LINES :]:
        lines.append(f"    and {count(len(rest), 'more cause')}")
    for status in ("error", "untested", "fail"):  # These results have no finding, and so no cause.
        tools = dict.fromkeys(it["tool"] for it in results if it["status"] == status and not it["findings"])
        if tools:
            label = "STALE IN THE BASELINE" if status == "fail" else status.upper()
            lines.append(clip(f"{label}, {count(len(tools), 'tool')}: {', '.join(tools)}", WIDTH + 12))
    lines.append("--verbose prints every finding, and --tool NAME those of one tool.")
    yield "\n".join(map(printable, lines))


def _cause_block(number: int, cause: Cause, results: list[Result]) -> str:
    _, example = example_of(cause, results)
    at = cause.get("at") or example.get("at")
    rows: list[findings.Row] = [
        ("tools", [", ".join(cause["tools"])]),
        ("example", [findings.call_line(example["call"])] if "call" in example else []),
        ("", [example["title"]] if example["title"] != cause["title"] else []),
        findings.changes_row(example, 1),
        ("fix at" if "at" in cause else "at", [findings.place_line(at)] if at else []),
        ("fix", [cause["fix"]]),
    ]
    rows = [(label, [clip(line, WIDTH) for line in lines]) for label, lines in rows]
    rows.append(("rerun", [example["rerun"]] if "rerun" in example else []))
    return findings.block(f"{number:>2}. {cause['severity'].upper()} {cause['title']}  ({_extent(cause)})", rows)


def _extent(cause: Cause) -> str:
    clears = f"; fixing it clears {count(cause['clears'], 'failure')}" if cause["clears"] else ""
    return f"{cause['harm']}, {count(len(cause['tools']), 'tool')}{clears}"


def _false_claims(report: Report, in_full: bool) -> str:
    false = [claim for claim in report.get("claims", ()) if claim["verdict"] == "false"]
    shown = false if in_full else false[:MAX_FALSE_CLAIMS]
    lines = [f"FALSE CLAIM  {claim['tool']}  {claim['quote']!r}: {clip(claim['observed'])}" for claim in shown]
    if len(shown) < len(false):
        lines.append(f"and {count(len(false) - len(shown), 'more false claim')}")
    return "\n".join(map(printable, lines))


def _tool_lines(report: Report) -> Iterator[str]:
    width = min(40, max(len(printable(tool["name"])) for tool in report["tools"]))
    rows = {row.tool["name"]: row for row in matrix.rows(report)}
    for tool in report["tools"]:
        cells = rows[tool["name"]].cells
        results = [result for cell in cells.values() for result in cell.results]
        status = results[0]["status"]
        checks = [check for check in report["checks"] if check in cells and cells[check].status == status]
        if status == "skip":
            note = tool.get("skipped") or results[0]["message"]
        elif status == "pass":
            points = sum(len(result.get("points", ())) for result in results)
            note = f"{count(len(checks), 'check')}, {count(points, 'fault point')}"
        elif status == "untested" and not tool["exercised"]:
            note = "no call succeeded"
        else:
            note = ", ".join(checks)
        yield f"{status:<9}{printable(tool['name']):<{width}}  {printable(clip(note))}"


def _skipped(report: Report) -> Iterator[str]:
    by_reason = defaultdict(list)
    for tool in report["tools"]:
        if "skipped" in tool:
            by_reason[tool["skipped"]].append(tool["name"])
    for reason, names in by_reason.items():
        yield printable(f"skipped, {reason}: {clip(', '.join(names), 200)}")
