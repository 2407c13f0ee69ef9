"""Sets what each description claims beside what a `check` run observed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from blendcheck.checks.annotations import NOT_READ_ONLY
from blendcheck.checks.failure_modes import UNDOCUMENTED
from blendcheck.client.tool import failure_modes
from blendcheck.model.change import describe
from blendcheck.model.report import Refusal, Report, Result
from blendcheck.model.vocabulary import words
from blendcheck.run import wording
from blendcheck.run.drafts import draft
from blendcheck.run.evidence import Claim, Evidence, Judgement, disproved_by
from blendcheck.scoring.claims import promises, promises_no_change
from blendcheck.scoring.sentences import sentences


def annotate(report: Report) -> None:
    """Add `claims` and `drafts`."""
    names = set(report["toolNames"])
    results: dict[str, list[Result]] = defaultdict(list)
    for result in report["results"]:
        results[result["tool"]].append(result)
    report["claims"], report["drafts"] = [], []
    for tool in report["tools"]:
        evidence, others = Evidence(tool, results[tool["name"]]), names - {tool["name"]}
        claims = [
            Claim(tool=tool["name"], claim=claim, verdict=verdict, quote=quote, observed=observed)
            for claim, quote, (verdict, observed) in _judge(evidence, others)
        ]
        report["claims"] += map(dict, claims)
        if drafted := draft(evidence, claims, others):
            report["drafts"].append(drafted)


def _judge(evidence: Evidence, other_tools: set[str]) -> Iterator[tuple[str, str, Judgement]]:
    made = dict(promises(evidence.description, other_tools))
    if evidence.annotations.get("readOnlyHint"):
        made.setdefault("read-only", "readOnlyHint: true")
    if {"undo", "redo"} & set(words(evidence.tool["name"])):  # "Takes back one undo step" promises none of its own.
        made.pop("one-undo-step", None)
    for claim, quote in made.items():
        if claim == "read-only":
            yield claim, quote, _read_only(evidence)
        else:
            yield claim, quote, evidence.one_undo_step() if claim == "one-undo-step" else evidence.all_or_nothing()
    yield from (("error-code", quote, judgement) for quote, judgement in _error_codes(evidence))
    yield from (("refusal", quote, judgement) for quote, judgement in _refusals(evidence))


def _read_only(evidence: Evidence) -> Judgement:
    if against := evidence.failures({NOT_READ_ONLY.id}):
        return disproved_by(against[0])
    if changes := evidence.tool["changes"]:
        return "false", f"a call changes the scene: {', '.join(map(describe, changes[:2]))}"
    return ("true", "no call changed any data") if evidence.tool["exercised"] else ("unchecked", "no call succeeded")


def _error_codes(evidence: Evidence) -> Iterator[tuple[str, Judgement]]:
    """Each documented code, from the description or the handler's docstring, and then each that the table lacks."""
    reached = dict.fromkeys(failure_modes(evidence.description), False)
    for result in evidence.results:
        for code, was_reached in result.get("codes", {}).items():
            reached[code] = reached.get(code, False) or was_reached
    for code, was_reached in reached.items():
        row = evidence.row_of(code)
        against = evidence.not_as_written(code) + (evidence.debris_with(code) if promises_no_change(row) else [])
        seen: Judgement = ("true", "a bad call got this code") if was_reached else ("unchecked", "no call reached it")
        yield f"{code} — {row}" if row else code, disproved_by(against[0]) if against else seen
    for found in {found["key"]: found for found in evidence.failures({UNDOCUMENTED.id})}.values():
        yield f"Failure modes: {', '.join(reached)}", disproved_by(found)


def _refusals(evidence: Evidence) -> Iterator[tuple[str, Judgement]]:
    """Each other line that says that a refusal which this run met changes nothing. Drafts write such lines."""
    table = failure_modes(evidence.description)
    for _, sentence in sentences(evidence.description):
        opening = re.split(r"[\s:`*]+", sentence.lstrip("`*"))[0]
        if opening in table or not promises_no_change(sentence):
            continue
        met = [refusal for refusal in evidence.tool.get("refusals", ()) if _is_about(sentence, opening, refusal)]
        if against := evidence.debris_with(opening):
            yield sentence, disproved_by(against[0])
        elif unclean := next((refusal for refusal in met if refusal["left"] or refusal["stepsAdded"]), None):
            left = ", ".join(map(describe, unclean["left"][:2])) or "an undo step"
            yield sentence, ("false", f"given {unclean['given']}, a failed call leaves {left}")
        elif met:
            yield sentence, ("true", "each such call was refused cleanly")


def _is_about(sentence: str, opening: str, refusal: Refusal) -> bool:
    if refusal["code"]:
        return refusal["code"] == opening
    return bool(re.search(rf"\b{re.escape(wording.cause_of(refusal))}(?:[,;]| or )", sentence))
