"""Reading and validating the JSON Schemas that servers publish."""

from itertools import islice
from typing import Any

from blendcheck.client import schema_limits, validation
from blendcheck.model import jsontree
from blendcheck.model.errors import Untested
from blendcheck.model.text import clip

MAX_DEPTH = 8


def violation(schema: dict[str, Any], value: Any) -> str | None:
    """Why `value` breaks `schema`, if it does. A remote `$ref` is never fetched. Raises `Untested` past the limits."""
    try:
        error = validation.best_error(schema, value)
    except Untested:
        raise
    except Exception as broken:
        return clip(f"the schema itself cannot be used: {broken}")
    return error and clip(f"{jsontree.show(tuple(error.absolute_path)) or 'top level'}: {error.message}")


def plain(schema: Any, root: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """One schema node with its `$ref` followed, and its first alternative other than null merged in."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return {}
    node = dict(schema)
    for keyword, shape in (("required", list), ("examples", list), ("properties", dict), ("description", str)):
        if not isinstance(node.get(keyword), shape):
            node.pop(keyword, None)
    if isinstance(reference := node.pop("$ref", None), str):
        node = plain(schema_limits.target(root, reference), root, depth + 1) | node
    for keyword in ("anyOf", "oneOf", "allOf"):
        options = (plain(option, root, depth + 1) for option in node.pop(keyword, ()))
        for option in islice(
            (item for item in options if item.get("type") != "null"), None if keyword == "allOf" else 1
        ):
            node = _merged(option, node)
    if isinstance(node.get("type"), list):
        node["type"] = next((name for name in node["type"] if name != "null"), "null")
    return node


def _merged(option: dict[str, Any], node: dict[str, Any]) -> dict[str, Any]:
    merged = option | node
    if "properties" in option:
        merged["properties"] = option["properties"] | node.get("properties", {})
    if "required" in option:
        merged["required"] = list(dict.fromkeys([*node.get("required", ()), *option["required"]]))
    return merged


def item(node: dict[str, Any], index: int) -> Any:
    """The schema of an array's item, for tuples of either draft too."""
    fixed = node.get("prefixItems") or node.get("items")
    if isinstance(fixed, list):
        return fixed[index] if index < len(fixed) else {}
    return fixed


def at(root: dict[str, Any], path: jsontree.Path) -> dict[str, Any]:
    """The schema of the value at `path`."""
    node = plain(root, root)
    for part in path:
        inner = item(node, part) if isinstance(part, int) else node.get("properties", {}).get(part)
        node = plain(inner, root)
    return node


def definitions(root: dict[str, Any]) -> dict[str, Any]:
    """What a part of a schema needs beside it to stand alone."""
    return {keyword: root[keyword] for keyword in ("$defs", "definitions") if keyword in root}


def is_open_table(node: dict[str, Any]) -> bool:
    """Whether it is an object whose keys are not given."""
    return node.get("type") == "object" and not node.get("properties")
