"""Replies keep the envelope and their output schema, and stdout carries only JSON-RPC."""

import contextlib
import math
import re
from collections.abc import Iterator
from typing import Any

from blendcheck.cases.study import Study
from blendcheck.checks.rollback import fault_points
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client import schemas
from blendcheck.client.reply import parse_json, text_blocks
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost
from blendcheck.model.report import Finding
from blendcheck.model.text import count
from blendcheck.session.observation import Observation

_NAME = {"type": "string"}
ENVELOPE = {
    "type": "object",
    "required": ["ok"],
    "properties": {
        "ok": {"type": "boolean"},
        "refs": {"type": ["object", "null"], "additionalProperties": {"type": ["string", "array"], "items": _NAME}},
        "nextSteps": {"type": ["array", "null"]},
        "warnings": {"type": ["array", "null"]},
        "errorCode": {"type": ["string", "null"]},
        "message": {"type": ["string", "null"]},
    },
    "if": {"properties": {"ok": {"const": False}}},
    "then": {"required": ["errorCode"], "properties": {"errorCode": {"type": "string", "minLength": 1}}},
}


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    good = study.observe(tool, case)
    calls = [good, *(seen for bad, seen, _ in study.bad_calls(tool, case) if seen and bad.fits_schema)]
    for point in fault_points(good)[:1]:
        with contextlib.suppress(Lost):  # `rollback` reports that.
            calls.append(study.session.run(tool, case, fault=point))
    findings = {found["cause"]: found for seen in reversed(calls) for found in judge(seen, bool(study.config.dialect))}
    return Verdict([*findings.values(), *_fragile_schema(tool)], f"{count(len(calls), 'call')} well answered")


def judge(seen: Observation, has_dialect: bool) -> Iterator[Finding]:
    for found in _problems(seen, has_dialect):
        if not seen.reply.ok:
            found["origin"] = "injected-fault" if seen.trace["fired"] else "bad-input"
        yield found


def _problems(seen: Observation, has_dialect: bool) -> Iterator[Finding]:
    reply = seen.reply
    if junk := "\n".join(seen.strays.junk[:5]):
        yield finding(seen, "stdout carries something other than JSON-RPC", detail=junk, fix="print to stderr")
    if seen.strays.second_reply:
        yield finding(seen, "a request gets two replies", fix="answer each id once")
    if reply.is_error == reply.ok:
        cause = "a success has isError: true" if reply.ok else "a failure has isError: false"
        yield finding(seen, cause, f"{cause}: {reply.summary()}", fix="set isError to `not ok`")
    structured = reply.result.get("structuredContent")
    if not has_dialect:
        if not reply.enveloped:
            cause = f"a {'success' if reply.ok else 'failure'} has no envelope"
            fix = "answer {ok, ...}, or describe the server's own replies in a [dialect] table"
            yield finding(seen, cause, f"{cause}: {reply.summary()}", fix=fix)
        elif problem := schemas.violation(ENVELOPE, reply.body):
            yield finding(
                seen,
                "a reply breaks the envelope",
                f"a reply breaks the envelope: {problem}",
                fix="see the contract's first rule",
            )
        elif any(isinstance(value, float) and not math.isfinite(value) for _, value in jsontree.walk(reply.body)):
            yield finding(seen, "a reply holds NaN or Infinity, which is not JSON", fix="send null or a string")
        elif structured and any(
            _is_another_envelope(parse_json(text), reply.body) for text in text_blocks(reply.result)
        ):
            yield finding(seen, "the text block and structuredContent disagree", fix="send the same envelope in both")
    if output := seen.tool.definition.get("outputSchema"):
        if structured is None and not reply.is_error:
            yield finding(
                seen, "a success has no structuredContent, though the tool has an outputSchema", fix="send it"
            )
        elif structured is not None and (problem := schemas.violation(output, structured)):
            cause = f"a {'success' if reply.ok else 'failure'} breaks the outputSchema"
            fix = "make the schema admit every reply: some clients validate errors too"
            yield finding(seen, cause, f"{cause}: {problem}", fix=fix)


def _is_another_envelope(block: Any, envelope: dict[str, Any]) -> bool:
    """The text may leave out some of `data`, or cut a text in it short, but not give another value."""
    if not (isinstance(block, dict) and "ok" in block):
        return False
    told, data = (_values(side.get("data")) for side in (block, envelope))
    return any((block.get(key) or None) != (envelope.get(key) or None) for key in ("ok", "refs", "errorCode")) or any(
        not _agree(told[path], data[path]) for path in told.keys() & data.keys()
    )


def _values(data: Any) -> dict[jsontree.Path, Any]:
    return {path: value for path, value in jsontree.walk(data) if isinstance(value, str | int | float)}


def _agree(told: Any, value: Any) -> bool:
    if isinstance(told, str) or isinstance(value, str):
        start, *cut = re.split(r"\.\.\.|…", str(told))
        return str(value).startswith(start) if cut else start == str(value)
    return told == value or any(told == round(value, digits) for digits in range(1, 16))


def _fragile_schema(tool: Tool) -> Iterator[Finding]:
    reasons = [f"a root {keyword}" for keyword in ("oneOf", "anyOf", "allOf") if keyword in tool.schema]
    for path, node in jsontree.walk(tool.schema):
        if isinstance(node, dict) and not {"default", "examples", "const"} & set(path):
            if isinstance(node.get("$ref"), str):
                reasons.append(f"a $ref at {jsontree.show(path) or 'its root'}")
            if node.get("type") == "array" and "items" not in node:
                reasons.append(f"an array without items at {jsontree.show(path)}")
    if tool.discovered:
        title = f"it publishes no inputs, but needs {', '.join(tool.required) or 'some'}"
        yield finding(None, "a tool publishes none of its inputs", title, fix="list them in its inputSchema")
    if reasons:
        cause = "some clients drop a tool with this input schema"
        fix = "use a plain object at the root, inline each $ref, and give every array `items`"
        yield finding(None, cause, f"{cause}: it has {reasons[0]}", fix=fix, severity="warn")
