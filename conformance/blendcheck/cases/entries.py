"""Reads the entries of a gateway's catalog, however it spells out their inputs."""

import re
from typing import Any

from blendcheck.cases import prose
from blendcheck.client.listing import is_definition
from blendcheck.model import jsontree
from blendcheck.model.vocabulary import schema_of_type

NAME_KEYS = ("name", "tool", "tool_name", "operation", "op", "command", "id")
SUMMARY_KEYS = ("description", "summary", "doc")
INPUT_KEYS = ("inputSchema", "input_schema", "schema", "parameters", "params", "arguments", "args")
# What the words about an input say of its type. The first that matches counts.
PROSE_TYPES: dict[str, dict[str, Any]] = {
    r"\[ ?x ?, ?y ?, ?z ?\]": {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3},
    r"\brgba?\b": {"type": "array", "items": {"type": "number"}},
    r"\b(list|array) of\b": {"type": "array"},
    r"\bbool(ean)?\b|^(true|false)$": {"type": "boolean"},
    r"\b(json|value) object\b|\{": {"type": "object"},
    r"\b(integer|index)\b|^[1-9]\.\.\d+\b": {"type": "integer"},
    r"\d\.\.\d|\b(number|float)\b": {"type": "number"},
    r"\b(string|name|path|filename|enum)\b": {"type": "string"},
}


def in_catalog(body: Any, name_key: str) -> dict[str, dict[str, Any]]:
    """The entries by name: the longest list of tables that have one, or the longest table that is keyed by them."""
    found: list[dict[str, Any]] = [{}]
    for path, value in jsontree.walk(body):
        if set(path) & set(INPUT_KEYS):
            continue
        if isinstance(value, list):
            found.append({name: item for item in value if (name := _name_of(item, name_key))})
        elif isinstance(value, dict) and all(map(_is_described, value.values())):
            found.append({name: item if isinstance(item, dict) else {"summary": item} for name, item in value.items()})
    return max(found, key=len)


def has_inputs(entry: Any) -> bool:
    return isinstance(entry, dict) and any(isinstance(entry.get(key), dict | list) for key in INPUT_KEYS)


def definition(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """The entry as `tools/list` would give it."""
    if is_definition(entry):
        return entry | {"name": name}
    summary = next((entry[key] for key in SUMMARY_KEYS if isinstance(entry.get(key), str)), "")
    given: Any = next((entry[key] for key in INPUT_KEYS if isinstance(entry.get(key), dict | list)), {})
    return {"name": name, "description": summary, "inputSchema": _schema(given)}


def _name_of(item: Any, name_key: str) -> str | None:
    names = (item.get(key) for key in (name_key, *NAME_KEYS)) if _is_described(item) and isinstance(item, dict) else ()
    return next((name for name in names if isinstance(name, str)), None)


def _is_described(item: Any) -> bool:
    if isinstance(item, dict):
        return has_inputs(item) or bool(item.keys() & set(SUMMARY_KEYS))
    return isinstance(item, str) and " " in item


def _schema(given: dict[str, Any] | list[Any]) -> dict[str, Any]:
    if isinstance(given, list):
        given = {str(item.get("name") if isinstance(item, dict) else item): item for item in given}
    elif given.get("type") == "object" or (
        isinstance(given.get("properties"), dict) and "type" not in given["properties"]
    ):
        return given
    inputs = {
        key: _from_table(item) if isinstance(item, dict) else _from_prose(str(item)) for key, item in given.items()
    }
    return {
        "type": "object",
        "properties": {key: node for key, (node, _) in inputs.items()},
        "required": [key for key, (_, is_required) in inputs.items() if is_required],
    }


def _from_table(item: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The schema of an input such as `{type: "list[float]", required: true}`, and whether it is required."""
    node = schema_of_type(str(item.get("type", ""))) | {
        key: item[key] for key in ("description", "default") if key in item
    }
    choices = next((item[key] for key in ("enum", "choices", "options") if isinstance(item.get(key), list)), None)
    return node | ({"enum": choices} if choices else {}), item.get("required") is True


def _from_prose(text: str) -> tuple[dict[str, Any], bool]:
    """The same for an input such as `"optional [x,y,z]"`, which is required unless it says otherwise."""
    node = next((node for pattern, node in PROSE_TYPES.items() if re.search(pattern, text.lower())), {})
    if re.match(r"\w+\|\w+", text):
        node = {"type": "string", "enum": prose.enumerated(text.split()[0])}
    return node | {"description": text}, not re.search(r"(?i)optional|default|\b(if|for)\b", text)
