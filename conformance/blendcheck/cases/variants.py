"""Derives the other good calls that a schema offers: each choice, flag and unused input, and none."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from blendcheck.cases import hazards, inputs
from blendcheck.cases.draft import Draft
from blendcheck.cases.inputs import Input
from blendcheck.cases.scenes import Scene
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.session.observation import Observation

MAX_VARIANTS = 10


class Variant(NamedTuple):
    what: str  # how it differs from its case
    case: Case
    fits_schema: bool = True


def derive(case: Case, good: Observation, seed: int) -> Iterator[Variant]:
    tool = good.tool
    present = dict(jsontree.walk(case.arguments))
    given = [item for item in inputs.everything(inputs.of(tool)) if isinstance(present.get(item.path[:-1]), dict)]
    varied = [item for item in given if hazards.may_vary(tool, item.key)]
    optional = [item.key for item in varied if item.path == (item.key,) and item.key not in tool.required]
    plain = {key: value for key, value in case.arguments.items() if key not in optional}
    in_turns = chain.from_iterable(zip_longest(*(_others(item, present) for item in varied)))
    found = [("no optional input", plain)] if plain != case.arguments else []
    left_out = Draft(tool, Scene(case, good.before.entities), seed).additions(case.arguments)
    for path, values in left_out.items():
        found.append((f"the optional {jsontree.show(path)}", jsontree.replaced(case.arguments, path, values[0])))
    for what, arguments in (*found, *islice(filter(None, in_turns), MAX_VARIANTS)):
        yield Variant(what, case.model_copy(update={"arguments": arguments}))


def _others(item: Input, present: dict[jsontree.Path, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    node = item.node
    for value in node.get("enum") or ([True, False] if node.get("type") == "boolean" else []):
        if value not in (None, present.get(item.path, node.get("default"))) and not hazards.in_name(str(value)):
            yield f"{jsontree.show(item.path)} = {value!r}", jsontree.replaced(present[()], item.path, value)
