"""Looks for arguments with which a tool succeeds and changes something, learning from each refusal."""

import itertools
import json
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from blendcheck import schemas
from blendcheck.cases import binding, values
from blendcheck.config import Case
from blendcheck.errors import Untested
from blendcheck.lab import Lab
from blendcheck.observation import Observation
from blendcheck.tool import Tool
from blendcheck.trace import Entity
from blendcheck.vocabulary import Kind, is_plural, words

TRIES_PER_FIXTURE = 30
TRIES_AFTER_SUCCESS = 10  # to find a call that also changes something
WHOLES = ("object", "material", "collection", "scene", "annotation")  # bound after the parts that they own


def find_case(lab: Lab, tool: Tool, seed: int) -> Case:
    idle: Case | None = None
    refusal = "no fixture has the things that it takes"
    fixtures = lab.config.default_fixtures()
    for fixture in fixtures:
        draft = _Draft(tool, lab.reset(Case(fixture=fixture)).entities, seed)
        if not draft.can_bind() and fixture != fixtures[-1]:
            continue
        tries = TRIES_PER_FIXTURE if fixture == fixtures[-1] else TRIES_PER_FIXTURE // 3
        while tries and (arguments := draft.next_arguments()) is not None:
            tries -= 1
            case = Case(fixture=fixture, arguments=arguments)
            seen = lab.run(tool, case)
            if not seen.reply.ok:
                refusal = f"{json.dumps(arguments)} was refused: {seen.reply.summary()}"
                draft.learn(seen.reply.everything)
            elif seen.data_changes or tool.seems_read_only or lab.files.restore():
                return case
            else:
                idle, tries = idle or case, min(tries, TRIES_AFTER_SUCCESS)
                draft.vary()
    if not idle:
        raise Untested(f"no generated call succeeded, so it needs a case; the last, {refusal}")
    return idle


def compose_batch(lab: Lab, tool: Tool, others: Iterable[tuple[Case, Observation]]) -> Case:
    """A batch of up to three of the other tools' calls."""
    found: Case | None = None
    commands: list[Any] = []
    for case, seen in others:
        if seen.data_changes and not case.setup and case.fixture == (found or case).fixture:
            longer: list[Any] = [*commands, {"command": seen.tool.name, "params": case.arguments}]
            attempt = Case(fixture=case.fixture, arguments={"commands": longer})
            if lab.run(tool, attempt).reply.ok:
                found, commands = attempt, longer
        if len(commands) == 3:
            break
    if not found:
        raise Untested("no batch of the other tools' calls succeeded, so it needs a case")
    return found


@dataclass
class _Input:
    key: str
    node: dict[str, Any]
    kind: Kind | None
    given: bool
    choice: int = 0
    offered: list[Any] = field(default_factory=list)  # by refusals
    options: list[Any] | None = None


class _Draft:
    """A choice for each input, which moves on as refusals point at it."""

    def __init__(self, tool: Tool, entities: list[Entity], seed: int) -> None:
        self._tool, self._entities, self._seed = tool, entities, seed
        self._random = random.Random(f"{seed} {tool.name}")
        self._tried: list[dict[str, Any]] = []
        self._inputs: list[_Input] = []
        for key in dict.fromkeys([*tool.properties, *tool.required]):
            self._add(key, required=key in tool.required)

    def can_bind(self) -> bool:
        needed = [(item.key, item.kind) for item in self._inputs if item.given and item.kind]
        return all(
            binding.is_new(self._tool, key, kind) or any(map(kind.admits, self._entities)) for key, kind in needed
        )

    def next_arguments(self) -> dict[str, Any] | None:
        for _ in range(20):
            if (arguments := self._build()) not in self._tried:
                self._tried.append(arguments)
                return arguments
            self.vary()
        return None

    def vary(self) -> None:
        """Give an optional input, or change any."""
        absent = [item for item in self._inputs if not item.given]
        if absent and (self._random.random() < 0.7 or len(absent) == len(self._inputs)):
            (absent[0] if self._random.random() < 0.6 else self._random.choice(absent)).given = True
        elif self._inputs:
            self._random.choice([item for item in self._inputs if item.given]).choice += 1

    def learn(self, refusal: str) -> None:
        last = self._tried[-1]
        for key in _missing_keys(refusal):
            if key not in (item.key for item in self._inputs):
                return self._add(key, required=True)

        def blame(item: _Input) -> int:
            value = last.get(item.key)
            by_value = isinstance(value, str) and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", refusal)
            by_key = re.search(rf"(?i)(?<![a-z_]){'[ _]?'.join(words(item.key))}(?![a-z_])", refusal)
            return 2 * bool(by_value) + bool(by_key) * (1 if item.given else 2)

        suspects = [item for item in self._inputs if blame(item)]
        if not suspects or self._random.random() < 0.15:
            return self.vary()
        culprit = self._random.choices(suspects, [blame(item) ** 2 for item in suspects])[0]
        if not culprit.given:
            culprit.given = True
            return None
        textual = (
            isinstance(last.get(culprit.key), str) and "enum" not in culprit.node and not values.is_path(culprit.key)
        )
        offers = [
            offer for offer in values.mentioned(refusal) if offer not in (*last.values(), *last, *culprit.offered)
        ]
        if (
            textual
            and offers
            and not culprit.offered
            and (not culprit.kind or re.search(r"(?i)available|one of|valid", refusal))
        ):
            culprit.offered, culprit.choice = offers[:8], 0
        else:
            culprit.choice += 1
        return None

    def _add(self, key: str, required: bool) -> None:
        tool = self._tool
        node = schemas.at(tool.schema, (key,))
        kind = binding.kind_for(tool, key, node)
        default = node.get("default")
        # A default path could lie outside the scratch folder, and a default size could take minutes.
        risky = (values.is_path(key) and bool(default or not values.READS_FILES & set(tool.words))) or values.is_costly(
            tool, key
        )
        self._inputs.append(_Input(key, node, kind, required or risky or (key == "name" and not default)))

    def _build(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        chosen: list[Entity] = []
        for item in sorted(self._inputs, key=lambda item: bool(item.kind and item.kind.name in WHOLES)):
            if not item.given:
                continue
            options = [*item.offered, *(self._names(item, chosen) if item.kind else self._values(item))]
            if options:
                value = arguments[item.key] = options[item.choice % len(options)]
                chosen += [
                    entity
                    for entity in self._entities
                    if item.kind and item.kind.admits(entity) and entity["name"] == value
                ][:1]
        return {item.key: arguments[item.key] for item in self._inputs if item.key in arguments}

    def _names(self, item: _Input, chosen: list[Entity]) -> list[Any]:
        assert item.kind
        hints = f"{values.documentation(self._tool, item.key, item.node)} {self._tool.description[:200]}"
        things = binding.names(self._tool, item.key, item.kind, self._entities, chosen, hints)
        existing = list(dict.fromkeys(entity["name"] for entity in things))[:8]
        if item.node.get("type") == "array" or (is_plural(item.key) and "type" not in item.node):
            return [existing[:2], *([name] for name in existing)]
        return (
            [binding.FRESH, *existing]
            if binding.is_new(self._tool, item.key, item.kind)
            else [*existing, binding.FRESH]
        )

    def _values(self, item: _Input) -> list[Any]:
        if item.options is None:
            item.options = list(itertools.islice(values.candidates(self._tool, item.key, item.node, self._seed), 40))
        return item.options


def _missing_keys(refusal: str) -> list[str]:
    """Inputs that a refusal asks for. Some tools publish none in their schema."""
    asked = re.search(r"(?i)\b(?:missing|required)\b[^:'\"]*:? ?((?:\\?['\"]\w+\\?['\"](?:,? and |, )?)+)", refusal)
    return re.findall(r"\w+(?=\\?['\"](?:,| and|$))", asked[1]) if asked else []
