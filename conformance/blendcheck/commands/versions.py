"""Makes one report of the runs on several Blenders."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

from blendcheck.model.report import Report, Result, Tool
from blendcheck.model.text import count, printable
from blendcheck.reports.causes import find_causes
from blendcheck.run.profile import merge as merge_tool

MAX_SHOWN = 30

Job = tuple[str, str, str]  # tool, check and case
Outcomes = list[tuple[list[str], Result | None]]  # each outcome of a job, and the Blenders that had it


def merge(reports: list[Report]) -> Report:
    """A result that all share is told once. Where they differ, each outcome's case names its Blenders."""
    results: list[Result] = []
    for outcomes in _outcomes(reports).values():
        for blenders, result in outcomes:
            if result and len(outcomes) > 1:
                result = result.copy()
                result["case"] = f"{result['case']} on {' and '.join(blenders)}".strip()
            results += [result] if result else []
    tools: dict[str, list[Tool]] = defaultdict(list)
    for tool in (tool for report in reports for tool in report["tools"]):
        tools[tool["name"]].append(tool)
    whole = reports[0].copy()
    whole["blender"] = " and ".join(report["blender"] for report in reports)
    whole["toolNames"] = sorted({name for report in reports for name in report["toolNames"]})
    whole["tools"] = [reduce(merge_tool, tools[name]) for name in sorted(tools)]
    whole["checks"] = list(dict.fromkeys(check for report in reports for check in report["checks"]))
    whole["results"], whole["causes"] = results, find_causes(results)
    whole["faultPoints"] = sum(report["faultPoints"] for report in reports)
    whole["calls"] = sum(report["calls"] for report in reports)
    if any(report.get("interrupted") for report in reports):
        whole["interrupted"] = True
    return whole


def differences(reports: list[Report]) -> str:
    """For the terminal: the results that depend on the Blender."""
    lines = list(_difference_lines(reports))
    title = f"Blender {' and '.join(report['blender'] for report in reports)}"
    if not lines:
        return f"{title} agree on every result."
    rest = [f"  and {len(lines) - MAX_SHOWN} more"] * (len(lines) > MAX_SHOWN)
    return "\n".join([f"{title} differ on {count(len(lines), 'result')}:", *lines[:MAX_SHOWN], *rest])


def _difference_lines(reports: list[Report]) -> Iterator[str]:
    for (tool, check, case), outcomes in _outcomes(reports).items():
        if len(outcomes) > 1:
            told = (f"{result['status'] if result else 'not run'} on {' and '.join(on)}" for on, result in outcomes)
            yield printable(f"  {tool}  {check}{f' [{case}]' if case else ''}: {', '.join(told)}")


def _outcomes(reports: list[Report]) -> dict[Job, Outcomes]:
    # An entry of the baseline is stale only if no Blender needs it.
    stale = [{_job(it) for it in report["results"] if it.get("stale")} for report in reports]
    everywhere = set.intersection(*stale)
    runs = [
        {_job(it): it for it in report["results"] if _job(it) in everywhere or not it.get("stale")}
        for report in reports
    ]
    found: dict[Job, Outcomes] = {}
    for key in sorted({key: None for run in runs for key in run}, key=lambda key: key[0]):
        groups: dict[object, tuple[list[str], Result | None]] = {}
        for report, run in zip(reports, runs, strict=True):
            result = run.get(key)
            outcome = result and (result["status"], frozenset(it["fingerprint"] for it in result["findings"]))
            groups.setdefault(outcome, ([], result))[0].append(report["blender"])
        found[key] = list(groups.values())
    return found


def _job(result: Result) -> Job:
    return result["tool"], result["check"], result["message"] if result.get("stale") else result["case"]
