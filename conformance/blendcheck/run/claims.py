"""Sets what each description claims beside what a `check` run observed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from blendcheck.checks import annotations, batch
from blendcheck.checks.failure_modes import NOT_AS_WRITTEN, UNDOCUMENTED
from blendcheck.checks.rules import debris, undo
from blendcheck.client.tool import failure_modes
from blendcheck.model.change import describe
from blendcheck.model.finding import Finding
from blendcheck.model.report import Report, Result, Tool
from blendcheck.model.vocabulary import words
from blendcheck.scoring.claims import promises, promises_no_change

Judgement = tuple[Literal["true", "false", "unchecked"], str]

# The rules whose findings disprove a claim.
_NOT_ONE_STEP = {rule.id for rule in (undo.NO_STEP, undo.SEVERAL, undo.UNDONE, undo.NOT_UNDONE)}
_LEAVES_DEBRIS = {rule.id for rule in (*debris.RULES, batch.SWALLOWED)}


def annotate(report: Report) -> None:
    """Add `claims`."""
    names = set(report["toolNames"])
    results: dict[str, list[Result]] = defaultdict(list)
    for result in report["results"]:
        results[result["tool"]].append(result)
    report["claims"] = [
        {"tool": tool["name"], "claim": claim, "verdict": verdict, "quote": quote, "observed": observed}
        for tool in report["tools"]
        for claim, quote, (verdict, observed) in _judge(tool, results[tool["name"]], names - {tool["name"]})
    ]


def _judge(tool: Tool, results: list[Result], others: set[str]) -> Iterator[tuple[str, str, Judgement]]:
    description = tool["definition"].get("description") or ""
    made = dict(promises(description, others))
    if (tool["definition"].get("annotations") or {}).get("readOnlyHint"):
        made.setdefault("read-only", "readOnlyHint: true")
    if {"undo", "redo"} & set(words(tool["name"])):  # "Takes back one undo step" promises none of its own.
        made.pop("one-undo-step", None)
    for claim, quote in made.items():
        if claim == "read-only":
            yield claim, quote, _disproved(results, {annotations.NOT_READ_ONLY.id}) or _read_only(tool)
        elif claim == "one-undo-step":
            yield claim, quote, _one_step(results)
        else:
            yield claim, quote, _disproved(results, _LEAVES_DEBRIS) or _shown(results, "rollback")
    for quote, judgement in _error_codes(failure_modes(description), results):
        yield "error-code", quote, judgement


def _failures(results: Iterable[Result]) -> Iterator[Finding]:
    return (found for result in results for found in result["findings"] if found["severity"] == "fail")


def _false(found: Finding) -> Judgement:
    provoked = "after an injected fault, " if found["origin"] == "injected-fault" else ""
    changes = ", ".join(map(describe, found.get("changes", [])[:2]))
    return "false", f"{provoked}{found['title']}{': ' if changes else ''}{changes}"


def _disproved(results: list[Result], rules: set[str]) -> Judgement | None:
    return next((_false(found) for found in _failures(results) if found["rule"] in rules), None)


def _shown(results: list[Result], check: str) -> Judgement:
    """True only if the check passed in every case in which it applied."""
    ran = [result for result in results if result["check"] == check]
    applied = [result for result in ran if result["status"] != "skip"]
    if applied and all(result["status"] == "pass" for result in applied):
        return "true", applied[0]["message"]
    why = next((result["message"] for result in applied or ran if result["status"] != "pass"), "it was not run")
    return "unchecked", f"{check}: {why.partition(chr(10))[0]}"


def _one_step(results: list[Result]) -> Judgement:
    verdict, observed = _disproved(results, _NOT_ONE_STEP) or _shown(results, "undo-step")
    if verdict == "true" and not any(result.get("steps") for result in results):
        return "unchecked", "no call added a step, and none had to"
    return verdict, observed


def _read_only(tool: Tool) -> Judgement:
    if changes := tool["changes"]:
        return "false", f"a call changes the scene: {', '.join(map(describe, changes[:2]))}"
    return ("true", "no call changed any data") if tool["exercised"] else ("unchecked", "no call succeeded")


def _error_codes(table: dict[str, str], results: list[Result]) -> Iterator[tuple[str, Judgement]]:
    """Each documented code, from the description or the handler's docstring, and then each that the table lacks."""
    reached = dict.fromkeys(table, False)
    for result in results:
        for code, was_reached in result.get("codes", {}).items():
            reached[code] = reached.get(code, False) or was_reached
    failures = list(_failures(result for result in results if result["check"] == "failure-modes"))
    for code, was_reached in reached.items():
        row = table.get(code, "")
        against = [
            found
            for found in failures
            if (found["rule"], found.get("key")) == (NOT_AS_WRITTEN.id, code)
            or (found.get("code") == code and found["rule"] in _LEAVES_DEBRIS and promises_no_change(row))
        ]
        seen: Judgement = ("true", "a bad call got this code") if was_reached else ("unchecked", "no call reached it")
        yield f"{code} — {row}" if row else code, _false(against[0]) if against else seen
    for found in {found["key"]: found for found in failures if found["rule"] == UNDOCUMENTED.id}.values():
        yield f"Failure modes: {', '.join(reached)}", _false(found)
