"""Several commands in one transaction."""

import reprlib
from typing import Any

from ..contract import REF_KEYS, Code, Json, ToolError, invalid
from ..registry import TOOLS, Effect, Result, tool
from ..schema import array, mapping, new_name, record, text
from ..transaction import Transaction

MAX_STEPS = 5000


@tool(
    "Batch",
    Effect.EDITS,
    params={
        "label": new_name("Name of the step in Blender's undo history. By default, the number of commands."),
        "commands": array(
            "The calls to make, in order.",
            record(
                "One call.",
                {
                    "command": text("Name of any tool except batch, scene_save, undo and redo."),
                    "params": mapping('That tool\'s arguments. Any value, at any depth, may be {"$step": n}.'),
                },
                required=["command"],
            ),
            1,
            MAX_STEPS,
        ),
    },
    refs=list(REF_KEYS),
    data="`steps`: each command's refs and data. On failure: the `step` index, its `command` and its `errorCode`",
    failures=[(Code.STEP_FAILED, "a command failed (data names it and why), so all are rolled back")],
)
def batch(tx: Transaction, commands: list[Json], label: str | None = None) -> Result:
    """Run up to 5,000 tool calls in order as one all-or-nothing undo step, which `label` names in the undo history.

    Use it when calls belong together; call a single tool such as object_create instead for one change, or when you
    must read a result first. In `commands`, {"$step": n} becomes the name that step n (zero-based) returned under
    that parameter's key, else its primary ref; add "ref": "objectName" to choose. Returns every step's refs in
    data.steps and the last step's in refs.
    """
    results: list[Result] = []
    for index, step in enumerate(commands):
        try:
            results.append(_run(tx, step, results))
        except Exception as error:
            cause = ToolError.of(error)
            message = f"Step {index} ({step['command']}) failed with {cause.code.name}: {cause} Nothing was changed."
            data = {"step": index, "command": step["command"], "errorCode": cause.code.name}
            raise ToolError(Code.STEP_FAILED, message, data) from error
    steps = [{"refs": result.refs, "data": result.data} if result.data else {"refs": result.refs} for result in results]
    return Result(results[-1].refs, {"steps": steps}, label=label or f"Batch of {len(commands)}")


def _run(tx: Transaction, step: Json, earlier: list[Result]) -> Result:
    command = TOOLS.get(step["command"])
    if command is None:
        raise ToolError(Code.UNKNOWN_TOOL, "There is no such tool.")
    if command.effect is Effect.SESSION or command.handler is batch:
        raise invalid(f"{command.name} cannot be part of a batch.")
    return command.bind(_resolve(step.get("params", {}), "", earlier))(tx)


def _resolve(value: Any, key: str, earlier: list[Result]) -> Any:
    """Replace each `{"$step": n}` in the value of the parameter `key`."""
    if type(value) is list:  # Each item of a plural key, such as objectNames, takes the singular ref.
        return [_resolve(item, key.removesuffix("s"), earlier) for item in value]
    if type(value) is not dict:
        return value
    if "$step" not in value:
        return {name: _resolve(item, name, earlier) for name, item in value.items()}

    index = value["$step"]
    if type(index) is not int or not 0 <= index < len(earlier) or value.keys() - {"$step", "ref"}:
        raise invalid(f'{reprlib.repr(value)} must be {{"$step": n}} for an earlier step n, with an optional "ref".')
    refs = earlier[index].refs
    if "ref" in value:
        chosen = value["ref"]
    elif key in refs:
        chosen = key
    else:
        chosen = next(iter(refs), None)  # The first ref is the primary one.
    if type(chosen) is not str or chosen not in refs:
        raise invalid(f"{reprlib.repr(value)} matches no ref. Step {index} returned {list(refs)}.")
    return refs[chosen]
