"""A Hypothesis strategy for a tool's valid arguments."""

from typing import Any

from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema

from blendcheck.cases import binding, paths
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.trace import Entity

# Where a schema sets no bound. A large count or level can take minutes.
MAX_NUMBER = 100
MAX_INTEGER = 6
MAX_ITEMS = 4
_TEXT = st.text(st.characters(categories=["L", "N"], include_characters=" _"), min_size=1, max_size=12)


def valid_arguments(tool: Tool, entities: list[Entity]) -> st.SearchStrategy[dict[str, Any]]:
    """They fit the schema, their names are of things in `entities`, and their paths lie in the scratch folder."""

    def of(key: str, given: Any, depth: int) -> st.SearchStrategy[Any]:
        node = schemas.plain(given, tool.schema)
        if depth > schemas.MAX_DEPTH:
            return st.nothing()
        if node.keys() & {"enum", "const"}:
            return st.sampled_from(node["enum"] if "enum" in node else [node["const"]])
        if node.get("type") == "array":
            return array(key, node, depth + 1)
        if node.get("type") == "object" or "properties" in node:
            inner = {name: of(name, child, depth + 1) for name, child in node.get("properties", {}).items()}
            required = {name: inner.pop(name, _TEXT) for name in node.get("required", ())}
            return st.fixed_dictionaries(required, optional=inner)
        if paths.is_path(key, node):
            return st.sampled_from(paths.candidates(tool, key, node))
        kind = binding.kind_for(tool, key, node)
        if kind and not binding.is_new(tool, key, kind):
            names = sorted({entity["name"] for entity in filter(kind.admits, entities)})
            return st.sampled_from(names) if names else _TEXT
        return _scalar(node)

    def array(key: str, node: dict[str, Any], depth: int) -> st.SearchStrategy[Any]:
        least = node.get("minItems", 1)
        sizes = st.integers(least, min(node.get("maxItems", least + MAX_ITEMS), least + MAX_ITEMS))
        return sizes.flatmap(
            lambda size: st.tuples(*(of(key, schemas.item(node, n), depth) for n in range(size))).map(list)
        )

    return of("", tool.schema | {"type": "object"}, 0).filter(lambda found: not schemas.violation(tool.schema, found))


def _scalar(node: dict[str, Any]) -> st.SearchStrategy[Any]:
    kind = node.get("type", "string")
    if kind in ("integer", "number"):
        low, span = (0, MAX_INTEGER) if kind == "integer" else (-MAX_NUMBER, 2 * MAX_NUMBER)
        if (high := node.get("maximum", node.get("exclusiveMaximum"))) is not None:
            low = min(low, high - span)
        low = node.get("minimum", node.get("exclusiveMinimum", low))
        node = {"minimum": low, "maximum": low + span} | node
    elif kind == "string" and not node.keys() & {"pattern", "format"}:
        return _TEXT
    keywords = {keyword: value for keyword, value in node.items() if keyword not in ("$defs", "definitions")}
    return from_schema(keywords).filter(lambda value: not paths.leaves_folder(value))
