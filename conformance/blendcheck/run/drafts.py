"""Drafts each tool's description and annotations from what a run observed.

A draft keeps the author's text. It takes out the promises that proved false, and adds what was seen and is not said.
"""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from blendcheck.checks.annotations import DESTRUCTIVE
from blendcheck.checks.rules import undo
from blendcheck.client.tool import Tool, failure_modes, reads
from blendcheck.model.report import Refusal
from blendcheck.model.vocabulary import words
from blendcheck.run import wording
from blendcheck.run.evidence import LEAVES_DEBRIS, Claim, Evidence
from blendcheck.scoring.claims import promises, promises_no_change, without_no_change, without_promise
from blendcheck.scoring.sentences import sentences
from blendcheck.scoring.words import vocabulary

HEADING = "Failure modes:"
_HEADING_LINE = re.compile(r"(?im)^.*?failure modes[^\w\n]*(?::\**|$)")
_UNDO_FACTS = {
    undo.NO_STEP.id: "It adds no undo step, so Ctrl+Z cannot take back this call alone.",
    undo.SEVERAL.id: "It adds several undo steps, so it takes several presses of Ctrl+Z.",
    undo.NOT_UNDONE.id: "Undo does not give back the whole state before the call.",
}


def draft(evidence: Evidence, claims: list[Claim], other_tools: set[str]) -> dict[str, Any] | None:
    """The tool's draft, or None if the run gives no reason to change it."""
    tool = evidence.tool
    if not tool["exercised"]:  # Its refusals may all have one cause: that no good call was found.
        return None
    old_text, old_hints = evidence.description, evidence.annotations
    text = _without_false_claims(old_text, evidence, claims, other_tools)
    facts = [fact for fact in _facts(evidence, text) if fact not in " ".join(text.split())]
    text = _with_failures(_with_facts(text, facts), evidence)
    hints = old_hints | dict(_hints(evidence, claims))
    if (text, hints) == (old_text, old_hints):
        return None
    diff = list(_diff(_lines(old_text, old_hints), _lines(text, hints)))
    return {"tool": tool["name"], "description": text, "annotations": hints, "diff": diff}


def _hints(evidence: Evidence, claims: list[Claim]) -> Iterator[tuple[str, bool]]:
    """One call can prove that a tool changes or destroys. No number of calls proves that it never does."""
    tool = evidence.tool
    is_disproved = any((claim["claim"], claim["verdict"]) == ("read-only", "false") for claim in claims)
    if is_disproved or (tool["changes"] and not evidence.annotations.get("readOnlyHint")):
        yield "readOnlyHint", False
    # An export leaves the scene alone too, but writes a file. So the name must also say that the tool reads.
    elif "readOnlyHint" not in evidence.annotations and _left_the_scene_alone(evidence) and reads(words(tool["name"])):
        yield "readOnlyHint", True
    removes_datablock = any(re.fullmatch(r"removed \w+\[\]", effect) for effect in tool.get("effects", ()))
    if removes_datablock or evidence.failures({DESTRUCTIVE.id}):
        yield "destructiveHint", True
    if tool.get("repeatChanges"):
        yield "idempotentHint", False


def _left_the_scene_alone(evidence: Evidence) -> bool:
    """A call can change nothing by chance. So it must not have tried to, nor have the name of a tool that would."""
    tool = evidence.tool
    had_operations = any(result.get("points") or result.get("steps") for result in evidence.results)
    has_harm = any(found["harm"] not in ("naming", "reply") for found in evidence.failures())
    was_traced = {"rollback", "undo-step"} <= {result["check"] for result in evidence.results}
    return was_traced and not (tool.get("effects") or had_operations or has_harm or Tool(tool["definition"]).may_change)


def _facts(evidence: Evidence, text: str) -> Iterator[str]:
    tool = evidence.tool
    said = vocabulary(f"{tool['name']} {text}")
    if undisclosed := wording.actions(tool.get("effects", []), said):
        yield f"It can also {undisclosed}."
    is_said = evidence.annotations.get("readOnlyHint") or "read-only" in dict(promises(text, set()))
    if _left_the_scene_alone(evidence) and not is_said:
        yield "It does not change the scene, and adds no undo step."
    elif "undo" not in text.lower():
        broken = evidence.failures(_UNDO_FACTS.keys())
        if broken:
            yield _UNDO_FACTS[broken[0]["rule"]]
        elif evidence.one_undo_step()[0] == "true":
            yield "It is one undo step."
    leaks = [found for found in evidence.failures(LEAVES_DEBRIS) if found["origin"] == "injected-fault"]
    if left := [change for found in leaks for change in found.get("changes", ())]:
        yield f"If Blender fails partway, {wording.aftermath(left, touches_history=False)}."
    if keys := [f"`{key}`" for key in tool["returns"] if not _says_it_returns(text, key)]:
        yield f"Returns {'names' if keys[1:] else 'the name'} under {wording.listed(keys)}."


def _says_it_returns(text: str, key: str) -> bool:
    about_the_reply = (
        sentence for heading, sentence in sentences(text) if re.search(r"(?i)return|\brefs\b", heading + sentence)
    )
    return any(_mentions(sentence, key) for sentence in about_the_reply)


def _mentions(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text))


def _without_false_claims(text: str, evidence: Evidence, claims: list[Claim], other_tools: set[str]) -> str:
    false = [claim for claim in claims if claim["verdict"] == "false"]
    # The claims hold only the first sentence that makes each promise, and a later one may repeat it.
    kinds = {claim["claim"] for claim in false}
    while promise := next((made for made in promises(text, other_tools) if made[0] in kinds), None):
        kind, sentence = promise
        is_opening = sentence == next(sentences(text))[1]
        shorter = _replaced(text, sentence, without_promise(sentence, kind, keep_the_rest=is_opening))
        if shorter == text:
            break
        text = shorter
    for claim in false:
        if claim["claim"] == "refusal":
            text = _replaced(text, claim["quote"], "")
    table = failure_modes(text)
    for code in table:
        row = evidence.row_of(code)
        if evidence.not_as_written(code):
            text = re.sub(rf"(?:[-*•] +)?[`*]*\b{code}\b[^\w\n]+{_pattern(row)}\n?", "", text, count=1)
        elif promises_no_change(row) and (state := evidence.state_after(code)) != wording.NOTHING_CHANGES:
            honest = f"{without_no_change(row)}; {state}.".removeprefix("; ")
            text = re.sub(rf"(\b{code}\b[^\w\n]+){_pattern(row)}", rf"\g<1>{_literal(honest)}", text, count=1)
    return text


def _pattern(sentence: str) -> str:
    """Matches a sentence however the description wraps it and curls its quotes."""
    spaced = r"\s+".join(map(re.escape, sentence.split()))
    return spaced.replace("'", "['\u2018\u2019]").replace('"', '["\u201c\u201d]')


def _literal(replacement: str) -> str:
    return replacement.replace("\\", "\\\\")


def _replaced(text: str, sentence: str, replacement: str) -> str:
    if replacement:
        return re.sub(_pattern(sentence), _literal(replacement), text, count=1)
    whole_line = rf"(?m:^[ \t]*(?:[-*•] +)?{_pattern(sentence)}[ \t]*$\n?)"
    return re.sub(rf"{whole_line}|(?m:^){_pattern(sentence)} *| *{_pattern(sentence)}", "", text, count=1)


def _with_facts(text: str, facts: list[str]) -> str:
    """The facts are a paragraph of their own, before the table of failure modes."""
    if not facts:
        return text
    table = re.search(r"(?i)[#*]* ?\**failure modes[^\w\n]*(?::|(?m:$))", text)
    start = table.start() if table else len(text)
    return "\n\n".join(filter(None, [text[:start].rstrip(), " ".join(facts), text[start:].lstrip()]))


def _with_failures(text: str, evidence: Evidence) -> str:
    by_code: dict[str | None, list[Refusal]] = defaultdict(list)
    for refusal in evidence.tool.get("refusals", ()):
        by_code[refusal["code"]].append(refusal)
    rows = list(_rows_without_a_code(by_code.pop(None, []), text))
    for code, refusals in by_code.items():
        if code and not _mentions(text, code):
            rows.append(f"{code} — {_causes(refusals)}; {evidence.state_after(code)}.")
    if not rows:
        return text
    # A line with no upper-case code is read as part of the line above it, so such lines go first.
    rows.sort(key=lambda row: bool(failure_modes(f"{HEADING}\n{row}")))
    if heading := _HEADING_LINE.search(text):
        rest = text[heading.end() :].lstrip(" ").removeprefix("\n")
        return "\n".join([text[: heading.end()], *rows, rest]).rstrip()
    return "\n".join([f"{text.rstrip()}\n\n{HEADING}".lstrip(), *rows])


def _rows_without_a_code(refusals: list[Refusal], text: str) -> Iterator[str]:
    """One line for each resulting state. What the schema already forbids is left out, if it is refused cleanly."""
    by_cause: dict[str, list[Refusal]] = defaultdict(list)
    for refusal in refusals:
        by_cause[wording.cause_of(refusal)].append(refusal)
    by_state: dict[str, list[Refusal]] = defaultdict(list)
    for same in by_cause.values():
        left = [change for refusal in same for change in refusal["left"]]
        state = wording.aftermath(left, any(refusal["stepsAdded"] for refusal in same))
        if state != wording.NOTHING_CHANGES or same[0]["sort"] not in ("schema", "variant", "given"):
            by_state[state] += same
    for state, same in by_state.items():
        if (row := f"- Fails on {_causes(same)}; {state}.") not in text:
            yield row


def _causes(refusals: list[Refusal]) -> str:
    telling_first = sorted(refusals, key=lambda refusal: refusal["sort"] in ("schema", "variant"))
    return wording.listed(list(dict.fromkeys(map(wording.cause_of, telling_first)))[: wording.MAX_LISTED + 1], "or")


def _lines(text: str, hints: dict[str, Any]) -> list[str]:
    return [
        *text.strip("\n").rstrip().splitlines(),
        *(f"annotations.{key}: {json.dumps(value)}" for key, value in hints.items()),
    ]


def _diff(old: list[str], new: list[str]) -> Iterator[str]:
    for tag, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if tag == 'equal' else '-'} {line}" for line in old[old_start:old_end])
        if tag != "equal":
            yield from (f"+ {line}" for line in new[new_start:new_end])
