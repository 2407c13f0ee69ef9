"""A tool as the server describes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from blendcheck.client import schema_limits, schemas
from blendcheck.model.vocabulary import Kind, kinds_in, words

READING_VERBS = {"get", "list", "describe", "inspect", "info", "status", "query", "find", "search", "show", "read"}
CHANGING_VERBS = {
    "set",
    "add",
    "create",
    "delete",
    "remove",
    "clear",
    "update",
    "replace",
    "apply",
    "or",
    "and",
    "show",
    *("ensure", "move", "assign", "make", "put", "rename", "attach", "toggle", "reset", "insert"),
}


class Route(NamedTuple):
    """How the call of an operation is put into a call of the tool that stands in front of it."""

    tool: str
    name: str | None = None  # the key for the operation's name, unless its arguments hold that already
    arguments: str | None = None  # the key for its arguments, unless they stand beside the name
    steps: str | None = None  # the key for a list, of which the call is the only item
    entry: str = ""  # the name by which a gateway knows the operation


@dataclass(frozen=True, eq=False)
class Tool:
    definition: dict[str, Any]
    route: Route | None = None  # by which it is called, if it is not in tools/list
    discovered: Mapping[str, Any] = field(default_factory=dict)  # from the add-on, for inputs that are not published
    whole: "Tool | None" = None  # the listed tool, if this is one of its operations
    choice: str = ""  # the value of the input that picks this operation, if there is such an input
    obstacle: str = ""  # why it cannot be checked, other than for its schemas

    @property
    def name(self) -> str:
        return str(self.definition["name"])

    @property
    def description(self) -> str:
        return "\n".join(filter(None, (self.definition.get("description"), self.discovered.get("description"))))

    @property
    def handler_name(self) -> str:
        """The name that the function which handles it is likely to have."""
        return self.whole.name if self.whole and self.choice else self.name

    @cached_property
    def problem(self) -> str | None:
        """Why it cannot be checked, such as a schema that is past the limits."""
        for key in ("inputSchema", "outputSchema"):
            if found := schema_limits.problem(self.definition.get(key) or {}, to_fill=key == "inputSchema"):
                return f"its {key} {found}"
        return self.obstacle or None

    @cached_property
    def schema(self) -> dict[str, Any]:
        """Empty if the tool has a `problem`, so that no code has to follow such a schema."""
        return {} if self.problem else {**self.definition, **self.discovered}.get("inputSchema") or {}

    @cached_property
    def properties(self) -> dict[str, Any]:
        return dict(schemas.at(self.schema, ()).get("properties", {}))

    @cached_property
    def required(self) -> list[str]:
        return list(schemas.at(self.schema, ()).get("required", ()))

    @cached_property
    def words(self) -> list[str]:
        return words(self.name)

    @cached_property
    def subject(self) -> Kind | None:
        """The kind of thing that its name says it is about."""
        return next(iter(kinds_in(self.name)), None)

    def request(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The name and arguments that go on the wire."""
        if not (route := self.route):
            return self.name, arguments
        call = {route.arguments: arguments} if route.arguments else arguments
        call = call | {route.name: route.entry} if route.name else call
        return route.tool, {route.steps: [call]} if route.steps else call

    def hint(self, name: str) -> bool | None:
        hints: dict[str, bool] = self.definition.get("annotations") or {}
        return hints.get(f"{name}Hint")

    @property
    def seems_read_only(self) -> bool:
        if self.choice and reads(words(self.choice)):  # The hints are those of all the operations together.
            return True
        if self.hint("readOnly") is not None:
            return bool(self.hint("readOnly"))
        return reads(self.words)

    @property
    def may_change(self) -> bool:
        """Whether its name or its hints are those of a tool that changes the scene, at least sometimes."""
        hints = (self.hint(name) for name in ("readOnly", "destructive", "idempotent"))
        hinted = any(hint is not None for hint in hints) and not self.hint("readOnly")
        return hinted or bool({*CHANGING_VERBS, "link", "parent", "select"} & set(self.words))

    @property
    def is_batch(self) -> bool:
        return "batch" in self.words and "commands" in self.properties


def reads(name: list[str]) -> bool:
    """Whether the words of a name promise only to read."""
    return bool(
        {name[0], name[-1]} & READING_VERBS or {"get", "inspect", "list"} & set(name)
    ) and not CHANGING_VERBS & set(name)


def failure_modes(text: str) -> dict[str, str]:
    """The `Failure modes:` table in a description or docstring: what each code's line says."""
    table = re.split(r"(?im)failure modes[^\w\n]*(?::|$)", text, maxsplit=1)[1:]
    rows = re.split(r"(?:^|(?<=[\n.;]))[ \t*•|-]*[`*]*([A-Z][A-Z0-9_]{2,})[`*]*[ \t]*(?:[—–:|]|--? )", "".join(table))  # noqa: RUF001
    return {code: " ".join(line.split()) for code, line in zip(rows[1::2], rows[2::2], strict=True)}
