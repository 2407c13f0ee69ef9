"""The `@tool` declaration: the one source of a tool's description, schemas, annotations and failure modes."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, partial
from typing import Any

from . import schema
from .blender import bpy
from .contract import REF_KEYS, Code, Json, ToolError

OLDEST_BLENDER = (4, 3)


class Effect(Enum):
    READS = auto()
    ADDS = auto()  # It is one undo step, and loses nothing.
    EDITS = auto()  # It is one undo step, and may overwrite or delete.
    SESSION = auto()  # It acts on the file or the undo history, so it adds no step and cannot be batched.


@dataclass(frozen=True)
class Result:
    refs: Json = field(default_factory=dict)  # The primary ref comes first.
    data: Json = field(default_factory=dict)
    next_steps: Sequence[str] = ()
    label: str = ""  # This names the undo step. The default is the tool's title and its primary ref.


Handler = Callable[..., Result]


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    effect: Effect
    handler: Handler
    input_schema: Json
    refs: Sequence[str]
    data: str
    failures: dict[Code, str]
    idempotent: bool
    needs: tuple[int, int]

    def bind(self, arguments: Any) -> Handler:
        """Check the arguments, and return the handler with all but its transaction filled in."""
        if bpy.app.version < self.needs:
            wanted = ".".join(map(str, self.needs))
            raise ToolError(Code.BLENDER_TOO_OLD, f"{self.name} needs Blender {wanted}, not {bpy.app.version_string}.")
        checked = schema.check(self.input_schema, arguments, "")
        return partial(self.handler, **{_snake_case(key): value for key, value in checked.items()})

    def definition(self) -> Json:
        """This tool's entry in `tools/list`."""
        paragraphs = [" ".join(part.split()) for part in (self.handler.__doc__ or "").split("\n\n")]
        table = [f"{code.name} — {outcome}" for code, outcome in self.failures.items()]
        return {
            "name": self.name,
            "title": self.title,
            "description": "\n\n".join([*paragraphs, "\n".join(["Failure modes:", *table])]),
            "inputSchema": self.input_schema,
            "outputSchema": self._output_schema(),
            "annotations": {
                "readOnlyHint": self.effect is Effect.READS,
                "destructiveHint": self.effect in (Effect.EDITS, Effect.SESSION),
                "idempotentHint": self.idempotent or self.effect is Effect.READS,
                "openWorldHint": False,
            },
        }

    def _output_schema(self) -> Json:
        """Only `ok` is required, because some clients validate failures against this too."""
        string = {"type": "string"}
        strings = {"type": "array", "items": string}
        refs = {key: {**(strings if key.endswith("s") else string), "description": REF_KEYS[key]} for key in self.refs}
        properties = {
            "ok": {"type": "boolean"},
            "data": {"type": "object", "description": self.data},
            "refs": {"type": "object", "properties": refs, "description": "Names to pass on under the same keys"},
            "nextSteps": strings,
            "warnings": strings,
            "errorCode": string,
            "message": string,
        }
        return {"type": "object", "properties": properties, "required": ["ok"]}


TOOLS: dict[str, Tool] = {}


def tool(
    title: str,
    effect: Effect,
    *,
    params: dict[str, Json],
    refs: Sequence[str] = (),
    data: str = "Details of a failure, if any",
    failures: Sequence[Code | tuple[Code, str]] = (),
    idempotent: bool = False,
    needs: tuple[int, int] = OLDEST_BLENDER,
) -> Callable[[Handler], Handler]:
    """Declare a tool. The handler gives its name, its description (the docstring) and its defaults.

    The handler takes the transaction, then each of `params` in snake_case. One without a default is required.
    A failure is a code, or a code with a cause more exact than the registry's.
    """

    def declare(handler: Handler) -> Handler:
        signature = inspect.signature(handler).parameters
        defaults = {key: signature[_snake_case(key)].default for key in params}
        required = [key for key, default in defaults.items() if default is inspect.Parameter.empty]
        properties = {
            key: spec if key in required or defaults[key] is None else {**spec, "default": defaults[key]}
            for key, spec in params.items()
        }
        inputs = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}

        causes = dict(entry if isinstance(entry, tuple) else (entry, entry.value) for entry in failures)
        if needs > OLDEST_BLENDER:
            causes[Code.BLENDER_TOO_OLD] = f"needs {needs[0]}.{needs[1]}"
        causes.setdefault(Code.INVALID_PARAMS, Code.INVALID_PARAMS.value)
        table = {code: f"{cause}; nothing changes" for code, cause in causes.items()}
        table[Code.BLENDER_ERROR] = "unexpected error; " + (
            "rolled back" if effect in (Effect.ADDS, Effect.EDITS) else "nothing changes"
        )
        name = handler.__name__
        TOOLS[name] = Tool(name, title, effect, handler, inputs, refs, data, table, idempotent, needs)
        return handler

    return declare


@cache
def _snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)
