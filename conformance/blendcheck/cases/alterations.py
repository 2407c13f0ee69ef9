"""Derives calls that differ from a good one in one argument, and that its schema still admits."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from blendcheck.cases import hazards
from blendcheck.client import schemas
from blendcheck.model import jsontree
from blendcheck.model.change import Change
from blendcheck.model.text import clip
from blendcheck.model.trace import Entity
from blendcheck.session.observation import Observation

MAX_NUMBERS = 6
MAX_TEXTS = 2
FAR = 5.0  # beyond the range of a factor, and still cheap as a size
PLAIN_TEXT = "Other words"
FOREIGN_TEXT = "Würfel 立方体 «é»"
QUOTED_TEXT = 'Bob\'s "best" one'
LONG_NAME = "名前" * 50  # 300 bytes, which is more than any name in Blender holds
# 72 kB of three-byte characters. Whatever power of two a reader takes at a time, it splits one of them.
LONG_TEXT = "—" * 24_000 + "end"


class Alteration(NamedTuple):
    path: jsontree.Path
    value: Any
    arguments: dict[str, Any]

    @property
    def key(self) -> str:
        return jsontree.show(self.path)

    @property
    def when(self) -> str:
        size = f" ({len(self.value.encode()):,} bytes)" if isinstance(self.value, str) and self.value[40:] else ""
        return f"with `{self.key}` = {clip(json.dumps(self.value, ensure_ascii=False), 40)}{size}"


def altered(good: Observation, path: jsontree.Path, *values: Any) -> Iterator[Alteration]:
    """Each of these values that the schema admits at `path`."""
    for value in values:
        arguments = jsontree.replaced(good.arguments, path, value)
        if arguments != good.arguments and not schemas.violation(good.tool.schema, arguments):
            yield Alteration(path, value, arguments)


def renamed(good: Observation, name: str) -> dict[str, Any]:
    """The call's arguments, once the first object that it names has this name."""
    uses = [use for use in good.lookups if use.entity and use.entity["kind"] == "object"]
    arguments = good.arguments
    for use in uses:
        if use.name == uses[0].name:
            arguments = jsontree.replaced(arguments, use.path, name)
    return arguments


def numbers(good: Observation) -> Iterator[list[Alteration]]:
    """For each number and vector in the call, one or two other values."""
    found = (
        list(islice(altered(good, path, *_others(value, schemas.at(good.tool.schema, path))), 2))
        for path, value in jsontree.walk(good.arguments)
        if path and isinstance(path[-1], str) and hazards.may_vary(good.tool, path[-1])
    )
    return islice(filter(None, found), MAX_NUMBERS)


def stored_texts(good: Observation) -> Iterator[jsontree.Path]:
    """The arguments whose text the call put into the file: new names, and free text."""
    looked_up, new = ([use.path for use in uses] for uses in (good.lookups, good.new_names))
    found = (
        path
        for path, text in jsontree.strings(good.arguments)
        if text and path not in looked_up and holds(good.changes, text)
        if "enum" not in schemas.at(good.tool.schema, path) and not text.startswith("{tmp}")
        if path not in new or sum(use.name == text for use in good.new_names) == 1  # Else another one refers to it.
    )
    return islice(found, MAX_TEXTS)


def holds(changes: list[Change], text: str) -> bool:
    """Whether the changes bring this text in, as a name or as a value."""
    quoted = json.dumps(text, ensure_ascii=False)
    brought = [[change["path"] if change["op"] == "added" else "", change["after"]] for change in changes]
    tables = (node for _, node in jsontree.walk(brought) if isinstance(node, dict))
    texts = [*(found for _, found in jsontree.strings(brought)), *(key for table in tables for key in table)]
    return any(found == text or quoted in found for found in texts)


def has_all(entities: list[Entity], good: Observation) -> bool:
    """Whether all that the call looks up is among the entities, so that it is a valid call there too."""

    def identity(entity: Entity) -> tuple[object, ...]:
        return entity["kind"], entity["name"], entity["type"], *entity["owners"]

    present = set(map(identity, entities))
    named = {entity["name"] for entity in good.before.entities}.intersection(good.given)
    return named <= {entity["name"] for entity in entities} and all(
        identity(use.entity) in present for use in good.lookups if use.entity
    )


def _others(value: Any, node: dict[str, Any]) -> list[Any]:
    """Counts move by one, since a large one can take minutes. Lists of whole numbers may be indices, and stay."""
    if "enum" in node:
        return []
    if _is_number(value) and (node.get("type") == "integer" or (node.get("type") != "number" and type(value) is int)):
        return [value + 1, value - 1]
    if _is_number(value):
        return [FAR, value / 2, (value + 1) / 2]
    is_vector = isinstance(value, list) and 2 <= len(value) <= 4 and all(map(_is_number, value))
    if is_vector and (schemas.plain(schemas.item(node, 0), node).get("type") == "number" or float in map(type, value)):
        return [[item + 1.5 + index for index, item in enumerate(value)], [item / 2 + 0.0625 for item in value]]
    return []


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
