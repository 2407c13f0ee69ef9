"""A tool as the server describes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from blendcheck.model.case import Gateway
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


@dataclass(frozen=True, eq=False)
class Tool:
    definition: dict[str, Any]
    gateway: Gateway | None = None  # through which it is called, if it is not in tools/list
    discovered: Mapping[str, Any] = field(default_factory=dict)  # from the add-on, for inputs that are not published

    @property
    def name(self) -> str:
        return str(self.definition["name"])

    @property
    def description(self) -> str:
        return "\n".join(filter(None, (self.definition.get("description"), self.discovered.get("description"))))

    @property
    def schema(self) -> dict[str, Any]:
        return {**self.definition, **self.discovered}.get("inputSchema") or {}

    @property
    def properties(self) -> dict[str, Any]:
        return self.schema.get("properties") or {}

    @property
    def required(self) -> list[str]:
        return self.schema.get("required") or []

    @cached_property
    def words(self) -> list[str]:
        return words(self.name)

    @cached_property
    def subject(self) -> Kind | None:
        """The kind of thing that its name says it is about."""
        return next(iter(kinds_in(self.name)), None)

    def request(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The name and arguments that go on the wire."""
        if self.gateway:
            return self.gateway.tool, {self.gateway.name: self.name, self.gateway.arguments: arguments}
        return self.name, arguments

    def hint(self, name: str) -> bool | None:
        hints: dict[str, bool] = self.definition.get("annotations") or {}
        return hints.get(f"{name}Hint")

    @property
    def seems_read_only(self) -> bool:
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
    return bool({name[0], name[-1]} & READING_VERBS) and not CHANGING_VERBS & set(name)


def failure_modes(text: str) -> dict[str, str]:
    """The `Failure modes:` table in a description or docstring: what each code's line says."""
    table = re.split(r"(?im)failure modes[^\w\n]*(?::|$)", text, maxsplit=1)[1:]
    rows = re.split(r"(?:^|(?<=[\n.;]))[ \t*•|-]*[`*]*([A-Z][A-Z0-9_]{2,})[`*]*[ \t]*(?:[—–:|]|--? )", "".join(table))  # noqa: RUF001
    return {code: " ".join(line.split()) for code, line in zip(rows[1::2], rows[2::2], strict=True)}
