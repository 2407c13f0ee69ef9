"""The report as text: each finding, then one line for each tool."""

from collections import Counter
from collections.abc import Iterator
from json import dumps

from blendcheck.model.change import describe
from blendcheck.model.options import CHECK_IDS
from blendcheck.model.report import FAILING, Finding, Report, Result
from blendcheck.model.text import clip, count, printable
from blendcheck.model.trace import Source

SHOWN = ("error", "fail", "untested", "warn")
MERGE_FROM = 6  # With this many tools, one cause is told once.
MAX_CHANGES = 8
MAX_TOOL_LINES = 40


def render(report: Report) -> str:
    results = report["results"]
    lies = [claim for claim in report.get("claims", ()) if claim["verdict"] == "false"]
    claims = [
        printable(f"FALSE CLAIM  {claim['tool']}  {claim['quote']!r}: {clip(claim['observed'])}") for claim in lies
    ]
    parts = [*blocks([result for result in results if result["status"] in SHOWN]), "\n".join(claims)]
    if len(report["tools"]) <= MAX_TOOL_LINES:
        parts.append("\n".join(_tool_lines(report)))
    return "\n\n".join(filter(None, [*parts, "\n".join(_summary(report))]))


def blocks(results: list[Result]) -> Iterator[str]:
    """One block for each finding. A cause that many tools share, or that all of a tool's checks hit, gets one."""
    groups: dict[tuple[str, ...], list[tuple[Result, Finding | None]]] = {}
    for result in sorted(results, key=lambda result: SHOWN.index(result["status"])):
        findings: list[Finding | None] = [*result["findings"]] or [None]
        for found in findings:
            key: tuple[str, ...]
            if found is None or found["cause"] == "the call crashes or hangs":
                key = ("tool", result["tool"], result["status"], found["title"] if found else result["message"])
            else:
                key = ("cause", result["check"], found["origin"], found["cause"])
            groups.setdefault(key, []).append((result, found))
    for key, group in groups.items():
        tools = list(dict.fromkeys(result["tool"] for result, _ in group))
        if key[0] == "tool":
            checks = list(dict.fromkeys(result["check"] for result, _ in group))
            yield _block(*group[0], also=f"{', '.join(checks[1:])}" if checks[1:] else "")
        elif len(tools) >= MERGE_FROM:
            yield _block(*group[0], also=f"{count(len(tools) - 1, 'more tool')}: {clip(', '.join(tools[1:]), 600)}")
        elif len({result["tool"] for result in results}) == 1:
            yield from (_block(result, found) for result, found in group)
        else:
            for tool in tools:
                first, *rest = (entry for entry in group if entry[0]["tool"] == tool)
                yield _block(*first, also=f"{len(rest)} more of this kind, which --tool shows" if rest else "")


def _block(result: Result, found: Finding | None, also: str = "") -> str:
    status = found["severity"] if found else result["status"]
    head = f"{status.upper()} {result['check']}  {result['tool']}" + (f"  [{result['case']}]" if result["case"] else "")
    if found and "faults" in found:
        head += f"  {len(found['faults'])} of {count(len(result.get('points', ())), 'fault point')}"
    rows = list(_rows(found)) if found else [("why", result["message"].splitlines())]
    rows.append(("also", [also] if also else []))
    lines = [f"  {'' if index else label:<10}{line}" for label, texts in rows for index, line in enumerate(texts)]
    return "\n".join(map(printable, [head, *lines]))


def _rows(found: Finding) -> Iterator[tuple[str, list[str]]]:
    yield "problem", [found["title"]]
    if "call" in found:
        yield "call", [clip(f"{found['call']['tool']} {dumps(found['call']['arguments'], ensure_ascii=False)}", 300)]
    if "at" in found:
        yield "first at" if "faults" in found else "at", [_place(found["at"])]
        yield "via", [_place(source) for source in found.get("via", [])[:2]]
    changes = found.get("changes", [])
    more = [f"and {len(changes) - MAX_CHANGES:,} more"] if changes[MAX_CHANGES:] else []
    left = found["cause"].startswith(("a failed call", "undo does not", "the call adds"))
    yield "left" if left else "differs", [*map(describe, changes[:MAX_CHANGES]), *more]
    yield "", found.get("detail", "").splitlines()[:60]
    yield "fix", [found["fix"]]
    yield "rerun", [found["rerun"]] if "rerun" in found else []


def _place(source: Source) -> str:
    return f"{source['file']}:{source['line']}  {clip(source['code'], 100)}"


def _tool_lines(report: Report) -> Iterator[str]:
    width = min(40, max(len(printable(tool["name"])) for tool in report["tools"]))
    for tool in report["tools"]:
        results = [result for result in report["results"] if result["tool"] == tool["name"]]
        checks = {
            status: [check for check in CHECK_IDS if any((r["check"], r["status"]) == (check, status) for r in results)]
            for status in (*SHOWN, "known", "pass")
        }
        status = next((status for status, found in checks.items() if found), "skip")
        points = sum(len(result.get("points", ())) for result in results)
        note = {
            "skip": tool.get("skipped") or results[0]["message"],
            "untested": "no call succeeded" if not tool["exercised"] else ", ".join(checks["untested"]),
            "pass": f"{count(len(checks['pass']), 'check')}, {count(points, 'fault point')}",
        }.get(status) or ", ".join(checks[status])
        yield f"{status:<9}{printable(tool['name']):<{width}}  {printable(clip(note))}"


def _summary(report: Report) -> Iterator[str]:
    tools = report["tools"]
    exercised, skipped = sum(tool["exercised"] for tool in tools), sum("skipped" in tool for tool in tools)
    if skipped and len(tools) > MAX_TOOL_LINES:
        for reason in dict.fromkeys(tool["skipped"] for tool in tools if "skipped" in tool):
            names = ", ".join(tool["name"] for tool in tools if tool.get("skipped") == reason)
            yield printable(f"skipped, {reason}: {clip(names, 600)}")
    yield (
        f"{count(len(tools), 'tool')} ({exercised} exercised{f', {skipped} skipped' if skipped else ''}) and "
        f"{count(report['faultPoints'], 'fault point')} on Blender {report['blender']}, in {report['seconds']:.1f} s"
    )
    statuses: Counter[str] = Counter(result["status"] for result in report["results"])
    tally = ", ".join(
        f"{statuses[status]:,} {status}" for status in (*SHOWN, "known", "pass", "skip") if statuses[status]
    )
    yield f"{'FAILED' if any(statuses[status] for status in FAILING) else 'OK'}: {tally}"
