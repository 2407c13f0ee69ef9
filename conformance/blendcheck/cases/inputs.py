"""A tool's inputs at every depth, each with what has been learnt about it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from blendcheck.cases import binding, paths, values
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.errors import Untested
from blendcheck.model.vocabulary import OBJECT, Kind, kind_of, stem

LEFT_OUT = object()
MAX_INPUTS = 2000
MAX_OPTIONAL_DEPTH = 3


@dataclass(eq=False)
class Input:
    path: jsontree.Path  # through the first item of each list
    node: dict[str, Any]
    phrase: str  # its key, with that of its table where this says more: `bones_name`
    kind: Kind | None
    needed: bool
    parts: list["Input"]  # of a table, or of the tables in a list. What is chosen for it is then how many there are.
    blame: Counter[str] = field(default_factory=Counter)  # by the repr of each value tried
    offered: list[Any] = field(default_factory=list)  # by refusals, the handler's source and earlier calls
    values: list[Any] | None = None
    chosen: Any = LEFT_OUT

    @property
    def key(self) -> str:
        return jsontree.key_of(self.path)

    @property
    def is_list(self) -> bool:
        return self.node.get("type") == "array"

    @property
    def is_switch(self) -> bool:
        return "enum" in self.node or self.node.get("type") == "boolean"

    @property
    def is_fixed(self) -> bool:
        return self.needed and len(self.node.get("enum", ())) == 1

    @property
    def is_free_text(self) -> bool:
        return self.node.get("type", "string") == "string" and not (self.parts or self.node.keys() & {"enum", "const"})

    @property
    def texts(self) -> list[str]:
        return [text for _, text in jsontree.strings(self.chosen)]


def of(tool: Tool) -> list[Input]:
    """The top-level inputs. Raises `Untested` if the schema requires more of them than the limit."""
    return _parts(tool, schemas.at(tool.schema, ()), (), count())


def reachable(inputs: list[Input]) -> Iterator[Input]:
    """The inputs whose tables are in the call, outer ones first."""
    for item in inputs:
        yield item
        if item.chosen is not LEFT_OUT:
            yield from reachable(item.parts)


def everything(inputs: list[Input]) -> Iterator[Input]:
    for item in inputs:
        yield item
        yield from everything(item.parts)


def _parts(tool: Tool, table: dict[str, Any], path: jsontree.Path, counter: Iterator[int]) -> list[Input]:
    required, properties = table.get("required", []), table.get("properties", {})
    depth = sum(isinstance(part, str) for part in path)
    keys = list(dict.fromkeys([*(properties if depth < MAX_OPTIONAL_DEPTH else ()), *required]))
    parts = []
    for key in keys:
        if next(counter) > MAX_INPUTS or depth > schemas.MAX_DEPTH:
            raise Untested(f"its inputSchema goes past the limit of {MAX_INPUTS:,} inputs, {schemas.MAX_DEPTH} deep")
        node = schemas.plain(properties.get(key), tool.schema)
        is_list = node.get("type") == "array"
        inner = schemas.plain(schemas.item(node, 0), tool.schema) if is_list else node
        within = (*path, key, 0) if is_list else (*path, key)
        inside = _parts(tool, inner, within, counter) if inner.get("properties") else []
        phrase = _phrase(jsontree.key_of(path), key)
        # An empty table says nothing, and nor does a call without the one table that holds all the inputs.
        is_first = bool(path) and not required and key == keys[0]
        needed = key in required or is_first or (bool(inside) and len(keys) == 1) or _is_unwise_to_omit(tool, key, node)
        kind = None if inside else binding.kind_for(tool, phrase, node)
        parts.append(Input((*path, key), node, phrase, kind, needed, inside))
    return parts


def _phrase(table: str, key: str) -> str:
    outer = kind_of(table)
    if outer and not stem(key):
        return f"{table}_{key}"
    return table if outer and outer.type and kind_of(key) == OBJECT else key


def _is_unwise_to_omit(tool: Tool, key: str, node: dict[str, Any]) -> bool:
    """A default path could lie outside the scratch folder, and a default size could take minutes."""
    default = node.get("default")
    if paths.is_path(key, node):
        return bool(default or paths.WRITES_FILES & set(tool.words))
    return values.is_costly(tool, key) or (key == "name" and not default and bool(binding.MAKING & set(tool.words)))
