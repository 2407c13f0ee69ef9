"""Replies keep the envelope and their output schema, and stdout carries only JSON-RPC."""

import contextlib
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import faults
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, first_of_each_cause
from blendcheck.client import schemas
from blendcheck.client.reply import parse_json, text_blocks
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.errors import Lost
from blendcheck.model.finding import Finding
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


_rule = partial(Rule, harm="reply")
JUNK = _rule("reply.stdout-junk", "stdout carries something other than JSON-RPC", "print to stderr")
TWICE = _rule("reply.twice", "a request gets two replies", "answer each id once")
FALSE_ERROR = _rule("reply.false-error", "a success has isError: true", "set isError to `not ok`")
HIDDEN_ERROR = _rule("reply.hidden-error", "a failure has isError: false", "set isError to `not ok`")
NO_ENVELOPE = _rule(
    "reply.no-envelope",
    "a reply has no envelope",
    "answer {ok, ...}, or describe the server's own replies in a [dialect] table",
)
BAD_ENVELOPE = _rule("reply.bad-envelope", "a reply breaks the envelope", "see the contract's first rule")
NOT_FINITE = _rule("reply.not-finite", "a reply holds NaN or Infinity, which is not JSON", "send null or a string")
TWO_STORIES = _rule(
    "reply.two-stories", "the text block and structuredContent disagree", "send the same envelope in both"
)
UNSTRUCTURED = _rule(
    "reply.unstructured", "a success has no structuredContent, though the tool has an outputSchema", "send it"
)
OFF_SCHEMA = _rule(
    "reply.off-schema",
    "a reply breaks the outputSchema",
    "make the schema admit every reply: some clients validate errors too",
)
UNPUBLISHED = _rule("schema.unpublished", "a tool publishes none of its inputs", "list them in its inputSchema")
FRAGILE = _rule(
    "schema.fragile",
    "some clients drop a tool with this input schema",
    "use a plain object at the root, inline each $ref, and give every array `items`",
    severity="warn",
)


def check(subject: Subject) -> Verdict:
    good = subject.observe()
    calls = [good, *(trial.seen for trial in subject.derived_calls() if trial.seen and trial.call.fits_schema)]
    for point in faults.fault_points(good)[:1]:
        with contextlib.suppress(Lost):  # `rollback` reports that.
            calls.append(subject.session.run(subject.tool, subject.case, fault=point))
    has_dialect = bool(subject.session.config.dialect)
    findings = first_of_each_cause(found for seen in calls for found in judge(seen, has_dialect))
    return Verdict([*findings, *_fragile_schema(subject.tool)], f"{count(len(calls), 'call')} well answered")


def judge(seen: Observation, has_dialect: bool) -> Iterator[Finding]:
    for found in (*_on_the_wire(seen), *([] if has_dialect else _envelope(seen)), *_output_schema(seen)):
        if not seen.reply.ok:
            found["origin"] = "injected-fault" if seen.trace["fired"] else "bad-input"
        yield found


def _on_the_wire(seen: Observation) -> Iterator[Finding]:
    if junk := "\n".join(seen.strays.junk[:5]):
        yield JUNK.broken_by(seen, detail=junk)
    if seen.strays.second_reply:
        yield TWICE.broken_by(seen)
    if seen.reply.is_error == seen.reply.ok and not seen.reply.is_doubtful:
        rule = FALSE_ERROR if seen.reply.ok else HIDDEN_ERROR
        yield rule.broken_by(seen, f"{rule.cause}: {seen.reply.summary()}")


def _envelope(seen: Observation) -> Iterator[Finding]:
    reply = seen.reply
    blocks = map(parse_json, text_blocks(reply.result) if reply.result.get("structuredContent") else [])
    if not reply.enveloped:
        cause = f"a {'success' if reply.ok else 'failure'} has no envelope"
        yield NO_ENVELOPE.broken_by(seen, f"{cause}: {reply.summary()}", cause=cause)
    elif problem := schemas.violation(ENVELOPE, reply.body):
        yield BAD_ENVELOPE.broken_by(seen, f"{BAD_ENVELOPE.cause}: {problem}")
    elif any(isinstance(value, float) and not math.isfinite(value) for _, value in jsontree.walk(reply.body)):
        yield NOT_FINITE.broken_by(seen)
    elif any(_is_another_envelope(block, reply.body) for block in blocks):
        yield TWO_STORIES.broken_by(seen)


def _output_schema(seen: Observation) -> Iterator[Finding]:
    schema, structured = seen.tool.definition.get("outputSchema"), seen.reply.result.get("structuredContent")
    if not schema:
        return
    if structured is None:
        if not seen.reply.is_error:
            yield UNSTRUCTURED.broken_by(seen)
    elif problem := schemas.violation(schema, structured):
        cause = f"a {'success' if seen.reply.ok else 'failure'} breaks the outputSchema"
        yield OFF_SCHEMA.broken_by(seen, f"{cause}: {problem}", cause=cause)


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
        yield UNPUBLISHED.broken_by(None, title)
    if reasons:
        yield FRAGILE.broken_by(None, f"{FRAGILE.cause}: it has {reasons[0]}")
