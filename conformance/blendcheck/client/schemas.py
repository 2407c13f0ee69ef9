"""Reading and validating the JSON Schemas that servers publish."""

from typing import Any

import jsonschema
import referencing

from blendcheck.model import jsontree
from blendcheck.model.text import clip

MAX_DEPTH = 8


def violation(schema: dict[str, Any], value: Any) -> str | None:
    """Why `value` breaks `schema`, if it does. A remote `$ref` is never fetched."""
    tuples = any(isinstance(node, dict) and isinstance(node.get("items"), list) for _, node in jsontree.walk(schema))
    draft = jsonschema.Draft7Validator if tuples else jsonschema.Draft202012Validator
    try:
        validator = jsonschema.validators.validator_for(schema, default=draft)(schema, registry=referencing.Registry())
        error = jsonschema.exceptions.best_match(validator.iter_errors(value))
    except Exception as broken:
        return clip(f"the schema itself cannot be used: {broken}")
    return error and clip(f"{jsontree.show(tuple(error.absolute_path)) or 'top level'}: {error.message}")


def plain(schema: Any, root: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """One schema node with its `$ref` followed, and its first alternative other than null merged in."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return {}
    node = dict(schema)
    if isinstance(reference := node.pop("$ref", None), str):
        target = jsontree.follow(root, reference.removeprefix("#").replace("/", "."))
        node = plain(target, root, depth + 1) | node
    for keyword in ("anyOf", "oneOf", "allOf"):
        options = [plain(option, root, depth + 1) for option in node.pop(keyword, ())]
        for option in [option for option in options if option.get("type") != "null"][
            : None if keyword == "allOf" else 1
        ]:
            merged = (
                {"properties": option.get("properties", {}) | node.get("properties", {})}
                if "properties" in option
                else {}
            )
            node = option | node | merged
    if isinstance(node.get("type"), list):
        node["type"] = next((name for name in node["type"] if name != "null"), "null")
    return node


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
