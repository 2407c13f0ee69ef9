"""The config's tables that say how to call tools and how to read their replies."""

import re
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from blendcheck.model.text import suggest

Mode = Literal["object", "edit", "edit-armature", "pose"]
OTHER_MODES: tuple[Mode, ...] = ("edit", "edit-armature", "pose")
GENERATED = "generated"  # the name of a generated case
OPERATION_MARK = ":"  # between the name of a tool and the choice that picks one of its operations


def whole_of(name: str) -> str:
    """The listed tool that an operation such as `manage_layer:ADD` belongs to. Any other name stands for itself."""
    return name.partition(OPERATION_MARK)[0]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggest(key, cls.model_fields)}")
        return table


class Command(Table):
    command: str
    params: dict[str, JsonValue] = {}


class Case(Table):
    """A start state and a call to make in it."""

    name: str = ""
    fixture: str = ""
    mode: Mode | None = None
    setup: list[Command] = []
    arguments: dict[str, JsonValue] = {}
    equals: list[Command] = []
    fails: bool | str = False
    variants: bool = False


class ToolSettings(Table):
    cases: list[Case] = []
    skip: str | None = Field(default=None, min_length=1)
    undo: Literal["step", "none", "history"] = "step"
    intends: list[str] = []

    @model_validator(mode="after")
    def _one_good_case(self) -> Self:
        if self.cases and all(case.fails for case in self.cases):
            raise ValueError("every case has `fails`; add one that succeeds")
        return self


class Gateway(Table):
    """One tool that stands in front of many: `tool({name: ..., arguments: ...})`."""

    tool: str
    name: str = "name"
    arguments: str = "arguments"
    catalog: Command


class Dialect(Table):
    """Where a server that does not use the envelope puts things. Paths are dotted keys; "" is the whole reply."""

    success: str | None = None
    error: str | None = None
    error_text: re.Pattern[str] | None = None
    code: str | None = None
    names: str = ""
