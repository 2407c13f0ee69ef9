"""Derives the other good calls that a schema offers: each choice, flag and unused input, and none."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from blendcheck.cases import hazards
from blendcheck.cases.draft import Draft
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.session.observation import Observation

MAX_VARIANTS = 10


class Variant(NamedTuple):
    what: str  # how it differs from its case
    case: Case
    fits_schema: bool = True


def derive(case: Case, good: Observation, seed: int) -> Iterator[Variant]:
    tool = good.tool
    keys = [key for key in tool.properties if hazards.may_vary(tool, key)]
    optional = [key for key in keys if key in case.arguments and key not in tool.required]
    plain = {key: value for key, value in case.arguments.items() if key not in optional}
    in_turns = chain.from_iterable(zip_longest(*(_others(tool, key, case.arguments) for key in keys)))
    found = [("no optional input", plain)] if optional else []
    left_out = Draft(tool, good.before.entities, seed).additions(case.arguments)
    found += [(f"the optional {key}", case.arguments | {key: values[0]}) for key, values in left_out.items()]
    for what, arguments in (*found, *islice(filter(None, in_turns), MAX_VARIANTS)):
        yield Variant(what, case.model_copy(update={"arguments": arguments}))


def _others(tool: Tool, key: str, arguments: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    node = schemas.at(tool.schema, (key,))
    for value in node.get("enum") or ([True, False] if node.get("type") == "boolean" else []):
        if value not in (None, arguments.get(key, node.get("default"))) and not hazards.in_name(str(value)):
            yield f"{key} = {value!r}", arguments | {key: value}
