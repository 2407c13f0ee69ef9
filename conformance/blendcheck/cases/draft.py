"""A guess at a tool's arguments, which improves with each refusal."""

import itertools
import random
import re
from dataclasses import dataclass, field
from typing import Any

from blendcheck.cases import binding, hazards, values
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.trace import Entity
from blendcheck.model.vocabulary import Kind, is_plural, words

WHOLES = ("object", "material", "collection", "scene", "annotation")  # bound after the parts that they own
LEFT_OUT = object()
MAX_ADDITIONS = 12
RANK_COST = 0.3  # how much blame a value takes before the next best is preferred to it


@dataclass
class _Input:
    key: str
    node: dict[str, Any]
    kind: Kind | None
    needed: bool
    blame: dict[str, float] = field(default_factory=dict)  # by the repr of each value tried
    offered: list[Any] = field(default_factory=list)  # by refusals
    values: list[Any] | None = None
    chosen: Any = LEFT_OUT


class Draft:
    """Each input takes its best value that has drawn the least blame. Leaving an optional one out is such a value."""

    def __init__(self, tool: Tool, entities: list[Entity], seed: int) -> None:
        self._tool, self._entities, self._seed = tool, entities, seed
        self._random = random.Random(f"{seed} {tool.name}".encode(errors="replace"))
        self._tried: list[dict[str, Any]] = []
        self._inputs = [self._input(key) for key in dict.fromkeys([*tool.properties, *tool.required])]

    def can_bind(self) -> bool:
        """Whether the scene has every kind of thing that the tool must look up."""
        needed = [(item.key, item.kind) for item in self._inputs if item.needed and item.kind]
        return all(
            binding.is_new(self._tool, key, kind) or any(map(kind.admits, self._entities)) for key, kind in needed
        )

    def next_arguments(self) -> dict[str, Any] | None:
        for _ in range(40):
            if (arguments := self._build()) not in self._tried:
                self._tried.append(arguments)
                return arguments
            self.vary()
        return None

    def additions(self, arguments: dict[str, Any]) -> dict[str, list[Any]]:
        """Values for the optional inputs that `arguments` leaves out, other than choices and flags."""
        given = [arguments.get(item.key) for item in self._inputs if item.kind]
        bound = [entity for entity in self._entities if entity["name"] in given]
        found = {}
        for item in self._inputs:
            is_switch = "enum" in item.node or item.node.get("type") == "boolean"
            if item.key not in arguments and not is_switch and hazards.may_vary(self._tool, item.key):
                options = self._options(item, bound)
                found[item.key] = options[:1] + [binding.FRESH] * (binding.FRESH in options[1:])
        return dict([(key, options) for key, options in found.items() if options][:MAX_ADDITIONS])

    def vary(self) -> None:
        """Move on with no clue as to which input is at fault. Early inputs that were left out come first."""
        if self._inputs:
            weights = [1 + 3 * (item.chosen is LEFT_OUT) / (1 + rank / 4) for rank, item in enumerate(self._inputs)]
            self._blame(self._random.choices(self._inputs, weights)[0], 0.4)

    def learn(self, refusal: str) -> None:
        def suspicion(item: _Input) -> int:
            texts = [
                text
                for text in (item.chosen if isinstance(item.chosen, list) else [item.chosen])
                if isinstance(text, str)
            ]
            by_value = any(
                re.search(rf"(?<!\w){re.escape(text.removeprefix('{tmp}'))}(?!\w)", refusal) for text in texts
            )
            by_key = re.search(
                rf"(?i)(?<![a-z_]){'[ _]?'.join(words(item.key)).removesuffix('es')}(es)?(?![a-z_])", refusal
            )
            by_topic = values.is_path(item.key, item.node) and texts and "extension" in refusal.lower()
            return 2 * bool(by_value or by_topic) + bool(by_key)

        suspects = [item for item in self._inputs if suspicion(item)]
        if not suspects:
            return self.vary()
        culprit = self._random.choices(suspects, [suspicion(item) ** 2 for item in suspects])[0]
        culprit.offered += [offer for offer in self._offers(culprit, refusal) if offer not in culprit.offered][:8]
        return self._blame(culprit, 1)

    def _offers(self, item: _Input, refusal: str) -> list[Any]:
        """The values that a refusal suggests for an input."""
        if values.is_path(item.key, item.node):
            return values.paths_with(self._tool, re.findall(r"(?<![\w/])\.([a-z]\w{1,5})\b", refusal))
        listing = re.search(
            r"(?is)\b(available|one of|valid|allowed|supported|options|did you mean|known)\b.*", refusal
        )
        if not listing or "enum" in item.node or item.node.get("type", "string") not in ("string", "array"):
            return []
        offers = values.mentioned(listing[0])
        if item.kind and any(map(item.kind.admits, self._entities)):
            offers = [offer for offer in offers if any(entity["name"] == offer for entity in self._entities)]
        return [[offer] for offer in offers] if item.node.get("type") == "array" else list(offers)

    def _blame(self, item: _Input, amount: float) -> None:
        item.blame[repr(item.chosen)] = item.blame.get(repr(item.chosen), 0) + amount

    def _input(self, key: str) -> _Input:
        tool = self._tool
        node = schemas.at(tool.schema, (key,))
        default = node.get("default")
        # A default path could lie outside the scratch folder, and a default size could take minutes.
        risky = (
            values.is_path(key, node) and bool(default or values.WRITES_FILES & set(tool.words))
        ) or values.is_costly(tool, key)
        named = key == "name" and not default and binding.MAKING & set(tool.words)
        return _Input(key, node, binding.kind_for(tool, key, node), key in tool.required or risky or bool(named))

    def _build(self) -> dict[str, Any]:
        bound: list[Entity] = []
        for item in sorted(self._inputs, key=lambda item: bool(item.kind and item.kind.name in WHOLES)):
            if item.needed or item.blame:
                options = [*([] if item.needed else [LEFT_OUT]), *item.offered, *self._options(item, bound)]
                costs = [item.blame.get(repr(option), 0) + RANK_COST * rank for rank, option in enumerate(options)]
                item.chosen = options[costs.index(min(costs))] if options else LEFT_OUT
            if item.kind:
                bound += [
                    entity for entity in filter(item.kind.admits, self._entities) if entity["name"] == item.chosen
                ][:1]
        return {item.key: item.chosen for item in self._inputs if item.chosen is not LEFT_OUT}

    def _options(self, item: _Input, bound: list[Entity]) -> list[Any]:
        if not item.kind:
            if item.values is None:
                item.values = list(itertools.islice(values.candidates(self._tool, item.key, item.node, self._seed), 40))
            return item.values
        hints = f"{values.documentation(self._tool, item.key, item.node)} {self._tool.description[:200]}"
        things = binding.names(self._tool, item.key, item.kind, self._entities, bound, hints)
        existing = list(dict.fromkeys(entity["name"] for entity in things))[:8]
        if item.node.get("type") == "array" or (is_plural(item.key) and "type" not in item.node):
            return [existing[:2], *([name] for name in existing)]
        new = binding.is_new(self._tool, item.key, item.kind)
        return [binding.FRESH, *existing] if new else [*existing, binding.FRESH]
