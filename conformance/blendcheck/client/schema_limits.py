"""Refuses a schema that is malformed, or too large to follow, before anything else reads it."""

import re
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

MAX_NODES = 50_000
MAX_NESTING = 64
MAX_PATTERN = 10_000

_NUMBER = (int, float)
_SHAPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("enum", "anyOf", "oneOf", "allOf", "prefixItems"), (list,)),
    **dict.fromkeys(("properties", "patternProperties", "dependentSchemas"), (dict,)),
    **dict.fromkeys(("minimum", "maximum", "multipleOf", "minItems", "maxItems", "minLength", "maxLength"), _NUMBER),
    **dict.fromkeys(("minProperties", "minContains"), _NUMBER),
    **dict.fromkeys(("$ref", "pattern"), (str,)),
    "type": (str, list),
    "required": (list, bool),  # Draft 3 marks each property.
    "items": (dict, list, bool),
}
_TABLES = ("properties", "patternProperties", "dependentSchemas")
_SAME_VALUE = ("anyOf", "oneOf", "allOf", "not", "if", "then", "else", "dependentSchemas")
_INNER_VALUE = (
    *("properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
)
_PATTERN_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


class _Refused(Exception):
    pass


def problem(schema: dict[str, Any], *, to_fill: bool) -> str | None:
    """Why the schema cannot be used, as the end of a sentence. With `to_fill`, values must be made for it too."""
    try:
        _Measure(schema, to_fill).size(schema, 0, ())
    except _Refused as refusal:
        return str(refusal)
    return None


def target(root: dict[str, Any], reference: str) -> Any:
    """What a `$ref` within the document points to, or None."""
    node: Any = root if reference.partition("/")[0] == "#" else None
    for part in unquote(reference).split("/")[1:]:
        table = dict(zip(map(str, range(len(node))), node, strict=True)) if isinstance(node, list) else node
        node = table.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(table, dict) else None
    return node


class _Measure:
    def __init__(self, root: dict[str, Any], to_fill: bool) -> None:
        self._root, self._to_fill = root, to_fill
        self._sizes: dict[int, float] = {}  # by node, so that each is walked once

    def size(self, node: Any, depth: int, same_value: tuple[int, ...]) -> float:
        """How many nodes it has with its references written out. `same_value` holds the nodes that led here."""
        if not isinstance(node, dict):
            return 1
        if id(node) in same_value:
            raise _Refused("has a $ref that leads back to itself")
        if id(node) in self._sizes:
            return self._sizes[id(node)]
        if depth > MAX_NESTING:
            raise _Refused(f"is nested deeper than the limit of {MAX_NESTING} levels")
        _check_keywords(node)
        self._sizes[id(node)] = 1  # what a recursive reference counts for
        beside = [*_children(node, _SAME_VALUE), *([target(self._root, node["$ref"])] if "$ref" in node else [])]
        size = 1 + sum(self.size(child, depth + 1, (*same_value, id(node))) for child in beside)
        size += sum(self.size(child, depth + 1, ()) for child in _children(node, _INNER_VALUE))
        if size > MAX_NODES:
            raise _Refused(f"goes past the limit of {MAX_NODES:,} nodes once each $ref is written out")
        for keyword in ("minItems", "minContains", "minLength", "minProperties") if self._to_fill else ():
            size *= max(1, node.get(keyword) or 1)
            if size > MAX_NODES:
                raise _Refused(f"asks for a value past the limit of {MAX_NODES:,} parts ({keyword}: {node[keyword]:g})")
        self._sizes[id(node)] = size
        return size


def _children(node: dict[str, Any], keywords: tuple[str, ...]) -> Iterator[Any]:
    for keyword in keywords:
        if value := node.get(keyword):
            yield from value.values() if keyword in _TABLES else value if isinstance(value, list) else [value]


def _check_keywords(node: dict[str, Any]) -> None:
    for keyword, value in node.items():
        shapes = _SHAPES.get(keyword)
        if not shapes or (value is None and keyword in ("properties", "required")):
            continue
        names = value if keyword in ("type", "required") and isinstance(value, list) else []
        is_sound = isinstance(value, shapes) and all(isinstance(name, str) for name in names)
        if not is_sound or (shapes == _NUMBER and not abs(value) <= sys.float_info.max):
            raise _Refused(f"is not valid JSON Schema: {keyword} cannot be {value!r:.60}")
    for pattern in (node.get("pattern", ""), *node.get("patternProperties", ())):
        if len(pattern) > MAX_PATTERN or _unrolled_length(pattern) > MAX_PATTERN:
            raise _Refused(f"has a pattern past the limit of {MAX_PATTERN:,} characters, counting repeats")


def _unrolled_length(pattern: str) -> int:
    """The regex engine writes counted repeats out, so a short pattern can fill the memory."""
    groups = [[0]]  # for each open group, the lengths of its parts
    for token in _PATTERN_TOKEN.finditer(pattern):
        if token[1]:
            groups[-1][-1] = min(groups[-1][-1] * max(1, int(token[1].lstrip("0")[:9] or 0)), MAX_PATTERN + 1)
        elif token[0] == "(":
            groups.append([0])
        else:
            length = sum(groups.pop()) if token[0] == ")" and len(groups) > 1 else 1
            groups[-1].append(length)
    return sum(map(sum, groups))
