"""Runs one request as one transaction and wraps the outcome in the envelope."""

import reprlib
import traceback
from pathlib import Path

from . import tools  # noqa: F401  (Importing the tools registers them.)
from .contract import Code, Json, ToolError
from .registry import TOOLS, Effect, Result, Tool
from .schema import NAME_BYTES
from .transaction import Transaction


def answer(request: Json) -> Json:
    """Never raises: a failure of any kind becomes an envelope."""
    try:
        tool = find_tool(request["tool"])
        run, tx = tool.bind(request["arguments"]), Transaction(Path(request["folder"]))
        if tool.effect in (Effect.READS, Effect.SESSION):
            result = run(tx)
        else:
            with tx:
                result = run(tx)
                tx.commit(_label(tool, result))
    except Exception as error:
        if not isinstance(error, ToolError):
            traceback.print_exc()
        return ToolError.of(error).envelope()
    parts = {"data": result.data, "refs": result.refs, "nextSteps": list(result.next_steps), "warnings": tx.warnings}
    return {"ok": True, **{key: part for key, part in parts.items() if part}}


def find_tool(name: str) -> Tool:
    if name not in TOOLS:
        raise ToolError(Code.UNKNOWN_TOOL, f"There is no tool {reprlib.repr(name)}. There are: {', '.join(TOOLS)}.")
    return TOOLS[name]


def _label(tool: Tool, result: Result) -> str:
    if result.label:
        label = result.label
    elif result.refs:
        primary_ref = next(iter(result.refs.values()))
        label = f"{tool.title}: {primary_ref}"
    else:
        label = tool.title
    # Blender would cut a long label in the middle of a character.
    return label.encode()[:NAME_BYTES].decode(errors="ignore")
