"""A guess at a tool's arguments. Each input takes its best value that has drawn the least blame."""

import random
import string
from collections import Counter
from itertools import islice
from typing import Any

from blendcheck.cases import binding, hazards, inputs, prose, values
from blendcheck.cases.inputs import LEFT_OUT, Input
from blendcheck.cases.scenes import Scene
from blendcheck.cases.values import FRESH
from blendcheck.client import schema_limits
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.errors import Untested
from blendcheck.model.trace import Entity
from blendcheck.model.vocabulary import is_plural

WHOLES = ("object", "material", "collection", "scene", "annotation", "node_group")  # bound after their parts
MAX_ADDITIONS = 12
MAX_FILLED = 6
RANK_COST = 3  # how much blame a value takes before the next best is preferred to it
HUNCH, CLUE = 4, 10  # the blame for a refusal that names no input, and for one that does


class Draft:
    def __init__(self, tool: Tool, scene: Scene, seed: int) -> None:
        self.tool, self.scene, self._seed = tool, scene, seed
        self.random = random.Random(f"{seed} {tool.name}".encode(errors="replace"))
        self._inputs = inputs.of(tool)
        self._tried: list[dict[str, Any]] = []
        self._was_filled = False

    @property
    def inputs(self) -> list[Input]:
        """Those that the last arguments held, or could have held."""
        return list(inputs.reachable(self._inputs))

    def move_to(self, scene: Scene) -> None:
        """Start again in another scene, knowing what the refusals have said."""
        self.scene, self._tried, self._was_filled = scene, [], False
        for item in inputs.everything(self._inputs):
            item.blame = Counter({value: CLUE for value, blame in item.blame.items() if blame >= CLUE})
            if item.kind:
                item.blame = Counter({repr(LEFT_OUT): item.blame[repr(LEFT_OUT)]})

    def lookups(self) -> list[Input]:
        """The inputs that must name something which is there already."""
        found, waiting = [], list(self._inputs)
        for item in waiting:
            if item.needed or item.blame[repr(LEFT_OUT)] >= CLUE:
                waiting += item.parts
                found += [item] if item.kind and not binding.is_new(self.tool, item.phrase, item.kind) else []
        return found

    def next_arguments(self) -> dict[str, Any] | None:
        for _ in range(40):
            self._choose(self._inputs, [])
            if (arguments := self._table(self._inputs)) not in self._tried:
                self._tried.append(arguments)
                return arguments
            self.vary()
        return None

    def additions(self, arguments: dict[str, Any]) -> dict[jsontree.Path, list[Any]]:
        """Values for the optional inputs that `arguments` leaves out, other than choices and flags."""
        present = dict(jsontree.walk(arguments))
        everything = list(inputs.everything(self._inputs))
        given = [present.get(item.path) for item in everything if item.kind]
        bound = [entity for entity in self.scene.entities if entity["name"] in given]
        found: dict[jsontree.Path, list[Any]] = {}
        for item in everything:
            is_absent = item.path not in present and isinstance(present.get(item.path[:-1]), dict)
            if (
                len(found) < MAX_ADDITIONS
                and is_absent
                and not item.is_switch
                and hazards.may_vary(self.tool, item.key)
            ):
                options = self._options(item, bound)
                if item.parts:
                    self._choose(item.parts, bound)
                    found[item.path] = [self._value(item, options[0])]
                elif options:
                    fresh = self._fresh(item)
                    found[item.path] = options[:1] + [fresh] * (fresh in options[1:])
        return found

    def blame(self, item: Input, amount: int) -> None:
        item.blame[repr(item.chosen)] += amount

    def vary(self) -> None:
        """Move on with no clue as to which input is at fault. Early inputs that were left out come first."""
        items = [item for item in self.inputs if item.needed or not hazards.steers_the_call(item.key)]
        items = [item for item in items if not item.is_fixed]
        if items and not self._fill(items):
            weights = [
                1 + bool(item.kind) + 3 * (item.chosen is LEFT_OUT) / (1 + rank / 4) for rank, item in enumerate(items)
            ]
            self.blame(self.random.choices(items, weights)[0], HUNCH)

    def _fill(self, items: list[Input]) -> bool:
        """Give the optional inputs values, once in each scene: many servers publish every input as optional."""
        absent = [item for item in items if item.chosen is LEFT_OUT and not item.is_switch]
        absent = [] if self._was_filled else [item for item in absent if _may_be_needed(item)]
        self._was_filled = True
        for item in absent[:MAX_FILLED]:
            self.blame(item, HUNCH)
        return bool(absent)

    def _choose(self, parts: list[Input], bound: list[Entity]) -> None:
        bound = bound.copy()
        leaves = []
        for item in inputs.reachable(parts):  # A table is chosen before the walk looks inside it.
            self._pick(item, bound) if item.parts else leaves.append(item)
        for item in sorted(
            leaves, key=lambda item: (not item.kind, bool(item.kind and item.kind.name in WHOLES), len(item.path))
        ):
            self._pick(item, bound)
            if item.kind:
                named = [entity for entity in self.scene.entities if entity["name"] in item.texts]
                bound += filter(item.kind.admits, named)

    def _pick(self, item: Input, bound: list[Entity]) -> None:
        """Leaving an optional input out is its first value."""
        item.chosen = LEFT_OUT
        if item.needed or item.blame:
            options = [*([] if item.needed else [LEFT_OUT]), *item.offered, *self._options(item, bound)]
            costs = [item.blame[repr(option)] + RANK_COST * rank for rank, option in enumerate(options)]
            item.chosen = options[costs.index(min(costs))] if options else LEFT_OUT

    def _table(self, parts: list[Input]) -> dict[str, Any]:
        return {item.key: self._value(item, item.chosen) for item in parts if item.chosen is not LEFT_OUT}

    def _value(self, item: Input, chosen: Any) -> Any:
        if not item.parts:
            return chosen
        table = self._table(item.parts)
        if not item.is_list:
            return table
        if chosen * sum(1 for _ in jsontree.walk(table)) > schema_limits.MAX_NODES:
            raise Untested(f"its inputSchema asks for a value past the limit of {schema_limits.MAX_NODES:,} parts")
        return [table, *(_another(item.parts, table, number) for number in range(1, chosen))]

    def _options(self, item: Input, bound: list[Entity]) -> list[Any]:
        if item.parts:
            least, most = max(1, int(item.node.get("minItems", 1))), item.node.get("maxItems", 3)
            return [size for size in (2, 1, 3) if least <= size <= most] or [least] if item.is_list else [1]
        if not item.kind:
            if item.values is None:
                item.values = list(islice(values.candidates(self.tool, item.key, item.node, self._seed), 40))
            found = [self._fresh(item) if value == FRESH else value for value in item.values]
            sockets = binding.sockets(item.key, self.scene, bound) if item.is_free_text else []
            return [*sorted(sockets, key=lambda name: name not in found[:2])[:4], *found]
        hints = f"{prose.documentation(self.tool, item.key, item.node)} {self.tool.description[:200]}"
        beside = {other.kind for other in self._inputs if other.kind and other.kind != item.kind}
        things = binding.names(self.tool, item.phrase, item.kind, self.scene, bound, hints, beside)
        existing = list(dict.fromkeys(entity["name"] for entity in things))[:8]
        if item.is_list or (is_plural(item.key) and "type" not in item.node):
            return [existing[: max(2, int(item.node.get("minItems", 0)))], *([name] for name in existing)]
        if is_plural(item.key) and not binding.is_new(self.tool, item.phrase, item.kind):
            return [",".join(existing[:2]), *existing]
        if binding.is_new(self.tool, item.phrase, item.kind):
            return [self._fresh(item), *existing]
        return (
            [*existing[:2], self._fresh(item), *existing[2:]]
            if binding.may_be_new(self.tool, item.kind)
            else [*existing, self._fresh(item)]
        )

    def _fresh(self, item: Input) -> str:
        """A name that nothing has. Each input gets another, so that a lookup or a refusal shows whose it is."""
        taken = {entity["name"] for entity in self.scene.entities}
        taken |= {text for step in self.scene.start.setup for _, text in jsontree.strings(step.params)}
        free = [name for letter in ("", *string.ascii_uppercase) if (name := FRESH + letter) not in taken] or [FRESH]
        texts = [other for other in inputs.everything(self._inputs) if other.is_free_text]
        texts.sort(key=lambda other: not (other.kind and binding.is_new(self.tool, other.phrase, other.kind)))
        return free[texts.index(item) % len(free) if item in texts else 0]


def _may_be_needed(item: Input) -> bool:
    """A number that is left out has a sensible default, unless that is a zero which only fills the place."""
    if item.node.get("type") in ("integer", "number"):
        return bool(item.node.get("default") == 0)
    return bool(item.kind) or not item.node.get("default")


def _another(parts: list[Input], table: dict[str, Any], number: int) -> dict[str, Any]:
    """A further item for a list of tables, with names of its own and its numbers moved on."""
    other = table.copy()
    for item in parts:
        value: Any = table.get(item.key)
        if isinstance(value, str) and value.startswith(FRESH):
            other[item.key] = f"{value}{number + 1}"
        elif type(value) in (int, float) and value + number <= item.node.get(
            "maximum", 1 if type(value) is float else 1e9
        ):
            other[item.key] = value + number
        elif isinstance(value, list) and len(value) == 3 and "color" not in item.key and type(value[0]) in (int, float):
            other[item.key] = [value[0] + number, *value[1:]]
    return other
