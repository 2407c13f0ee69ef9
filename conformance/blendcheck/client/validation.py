"""A JSON Schema validator that gives up in time, whatever the schema and the value."""

import functools
import json
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

import jsonschema
import referencing
import regex
from jsonschema import ValidationError

from blendcheck.model import jsontree
from blendcheck.model.errors import Untested

MAX_SECONDS = 5  # of processor time, for one value
MAX_PATTERN_SECONDS = 0.5
_deadline: ContextVar[float] = ContextVar("deadline")


def best_error(schema: dict[str, Any], value: Any) -> Any:
    """The most telling way in which `value` breaks `schema`, or None. Raises `Untested` past the limits."""
    nodes = [node for _, node in jsontree.walk(schema) if isinstance(node, dict)]
    has_tuples = any(isinstance(node.get("items"), list) for node in nodes)
    default = jsonschema.Draft7Validator if has_tuples else jsonschema.Draft202012Validator
    draft = jsonschema.validators.validator_for(schema, default=default)
    has_key_patterns = any("patternProperties" in node for node in nodes)
    validator = _bounded(draft, has_key_patterns)(_without_drafts(schema), registry=referencing.Registry())
    _deadline.set(time.thread_time() + MAX_SECONDS)
    return jsonschema.exceptions.best_match(validator.iter_errors(value))


def _without_drafts(node: Any) -> Any:
    """At a `$schema`, the library would go back to its own validator."""
    if isinstance(node, dict):
        return {key: _without_drafts(item) for key, item in node.items() if key != "$schema" or type(item) is not str}
    return list(map(_without_drafts, node)) if isinstance(node, list) else node


@functools.cache
def _bounded(draft: Any, has_key_patterns: bool) -> Any:
    """`draft` with a deadline, and with its own versions of the keywords in which the library cannot be stopped."""

    def additional_properties(validator: Any, allowed: Any, value: Any, node: dict[str, Any]) -> Any:
        keys, patterns = value if isinstance(value, dict) else (), node.get("patternProperties", ())
        matched = {key: True for key in keys if any(_matches(pattern, key) for pattern in patterns)}
        known = {"properties": matched | (node.get("properties") or {})}
        return draft.VALIDATORS["additionalProperties"](validator, allowed, value, known)

    keywords = draft.VALIDATORS | {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional_properties,
        "uniqueItems": _unique_items,
    }
    if has_key_patterns:  # The library would match them again, with no time limit.
        keywords["unevaluatedProperties"] = lambda *_: ()
    extend: Any = jsonschema.validators.extend
    return extend(draft, {keyword: _timed(check) for keyword, check in keywords.items()})


def _timed(check: Callable[..., Any]) -> Callable[..., Any]:
    def timed(*arguments: Any) -> Any:
        if time.thread_time() > _deadline.get():
            raise Untested(f"its schema takes longer than the limit of {MAX_SECONDS} s to validate one value")
        return check(*arguments)

    return timed


@_timed
def _matches(pattern: str, text: str) -> bool:
    try:
        return bool(regex.search(pattern, text, timeout=MAX_PATTERN_SECONDS))
    except TimeoutError:
        limit = f"the limit of {MAX_PATTERN_SECONDS} s"
        raise Untested(f"its schema's pattern {pattern!r:.80} takes longer than {limit} on {text!r:.80}") from None


def _pattern(_validator: Any, pattern: str, value: Any, _node: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: dict[str, Any], value: Any, _node: Any) -> Iterator[ValidationError]:
    for pattern, inner in patterns.items():
        for key in value if isinstance(value, dict) else ():
            if _matches(pattern, key):
                yield from validator.descend(value[key], inner, path=key, schema_path=pattern)


def _unique_items(_validator: Any, is_asked: bool, value: Any, _node: Any) -> Iterator[ValidationError]:
    if is_asked and isinstance(value, list) and len({json.dumps(item, sort_keys=True) for item in value}) < len(value):
        yield ValidationError("it has the same item twice")
