"""Derives bad calls from a good one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

from blendcheck.client import schemas
from blendcheck.model import jsontree
from blendcheck.model.case import Case, Command
from blendcheck.model.jsontree import replaced, show
from blendcheck.model.vocabulary import is_name, words
from blendcheck.session.observation import Observation

ABSENT = "NoSuchName"
MAX_OF_A_SORT = 8
Sort = Literal["unknown", "clash", "type", "item", "value", "schema", "given"]
Mutation = tuple[str, dict[str, Any], str]  # what is wrong, the arguments, and the kind of thing concerned

# Values that Blender refuses for most things that have settings, for a free-form table.
BAD_SETTINGS = ({"no_such_property": 1}, {"name": ["not", "text"]}, {"show_viewport": "maybe"}, {"mute": "maybe"})


@dataclass(frozen=True)
class BadCall:
    sort: Sort
    what: str
    case: Case
    about: str  # the kind of thing that is unknown or clashes
    fits_schema: bool


def derive(case: Case, good: Observation) -> Iterator[BadCall]:
    sorts: dict[Sort, Iterator[Mutation]] = {
        "unknown": _unknown_names(good),
        "clash": _clashes(good),
        "type": _wrong_types(good),
        "item": _second_items(good),
        "value": chain(_same_object_twice(good), _nested_values(good)),
        "schema": _schema_violations(good),
    }
    tried = [good.arguments]
    for sort, mutations in sorts.items():
        for what, arguments, about in islice(mutations, MAX_OF_A_SORT):
            if arguments not in tried:
                tried.append(arguments)
                fits = not schemas.violation(good.tool.schema, arguments)
                yield BadCall(sort, what, case.model_copy(update={"arguments": arguments}), about, fits)
    if good.new_names:
        again = case.model_copy(update={"setup": [*case.setup, Command(command=good.tool.name, params=case.arguments)]})
        made = good.new_names[0].entity
        yield BadCall("clash", "the same call twice", again, made["kind"] if made else "", True)


def _unknown_names(good: Observation) -> Iterator[Mutation]:
    """Each name that is looked up, each that points within the call, and each optional one that was left out."""
    arguments = good.arguments
    for use in good.lookups:
        assert use.entity
        yield f"an unknown {show(use.path)}", replaced(arguments, use.path, ABSENT), use.entity["kind"]
    for use in good.new_names:
        if (
            use.entity
            and any(other.name == use.name and other.key != use.key for other in good.new_names)
            and "name" not in words(use.key)
        ):
            yield f"an unknown {show(use.path)}", replaced(arguments, use.path, ABSENT), use.entity["kind"]
    for path, table in jsontree.walk(arguments):
        for key in schemas.at(good.tool.schema, path).get("properties", ()) if isinstance(table, dict) else ():
            node = schemas.at(good.tool.schema, (*path, key))
            if key not in table and is_name(key) and key != "name" and "enum" not in node:
                value = {"string": ABSENT, "array": [ABSENT]}.get(node.get("type", ""))
                if value:
                    yield f"an unknown {show((*path, key))}", replaced(arguments, (*path, key), value), ""


def _clashes(good: Observation) -> Iterator[Mutation]:
    for use in good.new_names:
        assert use.entity
        kind, owners = use.entity["kind"], use.entity["owners"]
        for other in good.before.entities:
            if (other["kind"], other["owners"]) == (kind, owners) and other["name"] not in good.given:
                yield f"a {show(use.path)} that is taken", replaced(good.arguments, use.path, other["name"]), kind
                break


def _wrong_types(good: Observation) -> Iterator[Mutation]:
    """An object that exists, but is an empty where a mesh or a rig worked, or a mesh where an empty did."""
    others = [item for item in good.before.entities if item["kind"] == "object" and item["name"] not in good.given]
    for use in good.lookups:
        if use.entity and use.entity["kind"] == "object":
            wanted = "MESH" if use.entity["type"] == "EMPTY" else "EMPTY"
            if name := next((other["name"] for other in others if other["type"] == wanted), None):
                yield f"an object of another type as {show(use.path)}", replaced(good.arguments, use.path, name), ""


def _same_object_twice(good: Observation) -> Iterator[Mutation]:
    """An object as its own parent, target or cutter."""
    uses = [use for use in good.lookups if use.entity and use.entity["kind"] == "object"]
    if other := next((use for use in uses if use.key != uses[0].key or len(use.path) != len(uses[0].path)), None):
        what = f"the same object as {show(uses[0].path)} and {show(other.path)}"
        yield what, replaced(good.arguments, other.path, uses[0].name), ""


def _second_items(good: Observation) -> Iterator[Mutation]:
    """A list whose first item is good, so that a tool which works as it goes has started."""
    for path, items in jsontree.walk(good.arguments):
        if not (isinstance(items, list) and items):
            continue
        first, second = items[0], items[-1]
        spoiled: list[Any]
        if isinstance(first, str):
            spoiled = [ABSENT]
        elif isinstance(first, dict):
            spoiled = [first, *(replaced(second, inner, bad) for inner, bad in _spoiled_leaves(second))]
        elif isinstance(first, list):
            spoiled = [first[:1], [10**6] * len(first)]
        else:
            spoiled = [10**6] if "indices" in words(jsontree.key_of(path)) else []
        for bad in spoiled[:4]:
            yield f"a bad second item in {show(path)}", replaced(good.arguments, path, [first, bad]), ""


def _nested_values(good: Observation) -> Iterator[Mutation]:
    """Values that a schema lets through and only Blender refuses."""
    schema, arguments = good.tool.schema, good.arguments
    for key in good.tool.properties:
        node, value = schemas.at(schema, (key,)), arguments.get(key)
        if node.get("type") == "object" and not node.get("properties"):
            table = value if isinstance(value, dict) else {}
            for inner in reversed(table):
                yield f"a bad {key}.{inner}", replaced(arguments, (key, inner), "not a value"), ""
            for setting in BAD_SETTINGS:
                yield f"a bad setting in {key}", arguments | {key: table | setting}, ""
        elif isinstance(value, dict):
            for inner, bad in _spoiled_leaves(value):
                yield f"a bad {show((key, *inner))}", replaced(arguments, (key, *inner), bad), ""
    for path, value in jsontree.walk(arguments):
        node, key = schemas.at(schema, path), jsontree.key_of(path)
        if (
            isinstance(value, str)
            and len(path) == 1
            and not is_name(key)
            and "enum" not in node
            and value.replace("_", "").isalnum()
        ):
            yield f"a bad {key}", replaced(arguments, path, ABSENT), ""
        elif isinstance(value, list) and value and all(isinstance(item, int | float) for item in value):
            yield f"too few numbers in {show(path)}", replaced(arguments, path, value[:-2] or []), ""
        if isinstance(value, dict) and "head" in value and "tail" in value:
            yield f"{show((*path, 'tail'))} equal to its head", replaced(arguments, (*path, "tail"), value["head"]), ""


def _schema_violations(good: Observation) -> Iterator[Mutation]:
    arguments = good.arguments
    for key in good.tool.required[-1:]:
        yield f"no {key}", {other: value for other, value in arguments.items() if other != key}, ""
    for key, value in reversed(arguments.items()):
        wrong: Any = [[1]] if isinstance(value, str) else "not a value"
        if "enum" in schemas.at(good.tool.schema, (key,)):
            wrong = ABSENT
        yield f"a {key} of the wrong type or value", arguments | {key: wrong}, ""


def _spoiled_leaves(value: Any) -> Iterator[tuple[jsontree.Path, Any]]:
    for path, leaf in reversed(list(jsontree.walk(value))):
        if isinstance(leaf, str):
            yield path, ABSENT
        elif isinstance(leaf, list) and leaf and isinstance(leaf[0], int | float):
            yield path, leaf[:1]
        elif isinstance(leaf, int | float) and path and isinstance(path[-1], str):
            yield path, "not a value"
