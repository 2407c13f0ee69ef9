"""One call, and everything that Blender showed about it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from blendcheck.client.connection import Strays
from blendcheck.client.reply import Reply
from blendcheck.client.tool import Tool, failure_modes
from blendcheck.model import jsontree
from blendcheck.model.change import Change, is_context
from blendcheck.model.finding import Call
from blendcheck.model.trace import Entity, History, Source, Trace, UndoStep
from blendcheck.model.vocabulary import CONTRACT_KINDS, Kind, is_name, kind_of, spells, words


@dataclass(frozen=True, eq=False)
class State:
    """A snapshot that the probe holds under `number`, with what checks often ask of it."""

    launch: int  # which of the session's Blender processes holds it
    number: int
    history: History
    mode: str
    entities: list[Entity]


class Use(NamedTuple):
    """A name in a call's arguments or refs, and the thing that it stands for."""

    path: jsontree.Path
    name: str
    entity: Entity | None

    @property
    def key(self) -> str:
        return jsontree.key_of(self.path)


def data_only(changes: list[Change]) -> list[Change]:
    return [change for change in changes if not is_context(change)]


def without_suffix(name: str) -> str:
    return re.sub(r"[._]\d{3,}$", "", name)


def find(name: str, key: str, entities: list[Entity], subject: Kind | None = None) -> Entity | None:
    """The entity that `name` means under `key`. A key with no kind of its own takes the tool's subject first."""
    named = [entity for entity in entities if entity["name"] == name]
    if kind := kind_of(key):
        return next(filter(kind.admits, named), None)
    of_subject = filter(subject.admits, named) if subject else ()
    return next(chain(of_subject, named), None)


@dataclass(frozen=True, eq=False)
class Observation:
    tool: Tool
    arguments: dict[str, Any]
    reply: Reply
    before: State
    after: State
    changes: list[Change]
    files: list[Change]  # to the files that its arguments name
    trace: Trace
    replaced_file: bool
    strays: Strays
    is_repeat: bool  # The tool had succeeded before, so whatever it sets up on first use was there.

    @property
    def call(self) -> Call:
        return {"tool": self.tool.name, "arguments": self.arguments}

    @cached_property
    def given(self) -> list[str]:
        """Every string in the arguments."""
        return [text for _, text in jsontree.strings(self.arguments)]

    @cached_property
    def data_changes(self) -> list[Change]:
        return data_only(self.changes)

    @property
    def is_only_for_the_interface(self) -> bool:
        """Whether all that it does is to the interface or the preferences."""
        points = self.trace["points"]
        return bool(points) and not self.changes and not any(point["inFile"] for point in points)

    @property
    def only_walks_the_history(self) -> bool:
        """Whether it succeeds, and undo or redo is all that it does to the file."""
        operations = {point["name"] for point in self.trace["points"] if point["inFile"]}
        return self.reply.ok and bool(operations) and operations <= {"ed.undo", "ed.redo"}

    @property
    def steps_added(self) -> list[UndoStep]:
        return [step for step in self.after.history["applied"] if step not in self.before.history["applied"]]

    @property
    def steps_lost(self) -> list[UndoStep]:
        """Steps that were undone. The oldest ones, which a full stack drops, do not count."""
        before, after = self.before.history["applied"], self.after.history["applied"]
        oldest = next((index for index, step in enumerate(before) if step in after), 0)
        return [step for step in before[oldest:] if step not in after]

    @property
    def redo_steps_lost(self) -> list[UndoStep]:
        """Steps that could be redone before the call, and that have left the history."""
        history = self.after.history
        return [step for step in self.before.history["undone"] if step not in (*history["applied"], *history["undone"])]

    @cached_property
    def made(self) -> list[Entity]:
        return _only_in(self.after.entities, self.before.entities)

    @cached_property
    def gone(self) -> list[Entity]:
        return _only_in(self.before.entities, self.after.entities)

    def touched(self, name: str) -> bool:
        """Whether a change is to something of this name, or mentions it."""
        quoted = json.dumps(name, ensure_ascii=False)
        return any(
            quoted in text or text == name for change in self.changes for _, text in jsontree.strings(dict(change))
        )

    @cached_property
    def new_names(self) -> list[Use]:
        """The arguments that named something new."""
        uses = []
        for path, name in self._name_arguments:
            made = [item for item in self.made if name in (item["name"], without_suffix(item["name"]))]
            key = jsontree.key_of(path)
            entity = find(made[0]["name"], key, made, self.tool.subject) if made else None
            # `Cube.001` from a key that names a kind is a copy of the Cube that was looked up.
            if entity and (entity["name"] == name or not kind_of(key)):
                uses.append(Use(path, name, entity))
        return uses

    @cached_property
    def lookups(self) -> list[Use]:
        """The arguments that named something already there."""
        new = [use.path for use in self.new_names]
        found = (
            Use(path, name, find(name, jsontree.key_of(path), self.before.entities, self.tool.subject))
            for path, name in self._name_arguments
            if path not in new
        )
        return [use for use in found if use.entity]

    @cached_property
    def refs(self) -> list[Use]:
        """The names that the reply hands to the next tool.

        An envelope marks them. In another dialect, a value is one if it names what the call made, or if its key
        plainly spells the kind of thing that it names. So is a value that names nothing, if its key is that of a
        name, or if it stands where the name of what the call made belongs.
        """
        refs = []
        for path, name in jsontree.strings(self.reply.refs):
            key = jsontree.key_of(path)
            if key != path[0]:
                continue
            pools = (self.made, self.after.entities, self.gone)
            entity = next(filter(None, (find(name, key, pool, self.tool.subject) for pool in pools)), None)
            if self.reply.enveloped or self._is_plainly_a_ref(key, name, entity):
                refs.append(Use(path, name, entity))
        return refs

    def _is_plainly_a_ref(self, key: str, name: str, entity: Entity | None) -> bool:
        if not name or not is_name(key) or "data" in words(key):
            return False
        if entity:
            return entity in self.made or spells(key, entity["kind"])
        if any(other["name"] == name for other in (*self.before.entities, *self.after.entities)):
            return False  # It is the name of something, though not of the kind that the key suggests.
        kind = kind_of(key)
        if kind and words(key)[-1] == "name" and spells(key, kind.name) and self.changes:
            return True
        mentioned = {text for _, text in jsontree.strings(self.reply.body)}
        made = [item for item in self.made if item["kind"] in CONTRACT_KINDS]
        is_silent_on_what_it_made = not any(item["name"] in mentioned for item in self.made)
        return is_silent_on_what_it_made and not name.isupper() and any(spells(key, item["kind"]) for item in made)

    @cached_property
    def documented_failures(self) -> dict[str, str]:
        """From the description, else from the docstring of the function that handled the call."""
        functions = sorted(self.trace["functions"], key=lambda function: self.tool.handler_name not in function["name"])
        texts = (self.tool.description, *(function["docstring"] for function in functions))
        return next(filter(None, map(failure_modes, texts)), {})

    def rebound(self, refs: list[Use], name: str | None = None) -> dict[str, Any]:
        """This call's arguments, with another call's refs for its lookups and `name` for what it makes."""
        arguments = self.arguments
        offered = {ref.entity["kind"]: ref.name for ref in reversed(refs) if ref.entity}
        for use in self.lookups:
            if use.entity and use.entity["kind"] in offered:
                arguments = jsontree.replaced(arguments, use.path, offered.pop(use.entity["kind"]))
        for use in self.new_names if name else ():
            if use.name == self.new_names[0].name:
                arguments = jsontree.replaced(arguments, use.path, name)
        return arguments

    @property
    def handler_stack(self) -> list[Source]:
        """Where to look when no one line is to blame, followed by the frames that led there."""
        stack = self.trace["points"][0]["stack"] if self.trace["points"] else []
        return [self.own_function, *stack[1:]] if self.own_function else stack

    @property
    def own_function(self) -> Source | None:
        """The start of the first function that ran and has the tool's name in its own."""
        return next(
            (function["at"] for function in self.trace["functions"] if self.tool.handler_name in function["name"]), None
        )

    @property
    def handler(self) -> Source | None:
        return next(iter(self.handler_stack), None)

    @property
    def _name_arguments(self) -> list[tuple[jsontree.Path, str]]:
        looked_up = {lookup["name"] for lookup in self.trace["lookups"]}
        texts = jsontree.strings(self.arguments)
        return [(path, text) for path, text in texts if text in looked_up or is_name(jsontree.key_of(path))]


def _only_in(entities: list[Entity], others: list[Entity]) -> list[Entity]:
    known = {(other["kind"], other["name"], *other["owners"]) for other in others}
    return [entity for entity in entities if (entity["kind"], entity["name"], *entity["owners"]) not in known]
