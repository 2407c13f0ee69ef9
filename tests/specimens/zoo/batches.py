"""A correct batch, and broken ones."""

import bpy

from .kit import NAME, TOOLS, Refusal, step, tool

COMMAND = {"type": "object", "properties": {"command": NAME, "params": {"type": "object"}}, "required": ["command"]}
BATCH = {"commands": {"type": "array", "items": COMMAND}}
BATCHABLE = ("create_empty", "create_armature", "create_cube", "bone_add", "move_object", "hide_objects", "stamp_new")


def resolve(value, done, key, deep=True, by_key=True, last=False, by_ref=True):
    if isinstance(value, dict) and "$step" in value:
        refs = done[-1 if last else value["$step"]]
        if by_ref and "ref" in value:
            return refs[value["ref"]]
        return (by_key and refs.get(key)) or next(iter(refs.values()))
    return [resolve(item, done, key, by_ref=by_ref) for item in value] if deep and isinstance(value, list) else value


def run_all(commands, **quirks):
    done = []
    for command in commands:
        if command["command"] not in BATCHABLE:
            raise Refusal("FAILED", "no such command")
        params = {key: resolve(value, done, key, **quirks) for key, value in command["params"].items()}
        done.append(TOOLS[command["command"]]["handler"](**params))
    return {}


@tool(BATCH)
def batch(commands):
    with step():
        return run_all(commands)


@tool(BATCH)
def batch_many_steps(commands):
    return run_all(commands)


@tool(BATCH)
def batch_partial(commands):
    refusal = None
    with step():
        try:
            run_all(commands)
        except Refusal as error:
            refusal = error
    if refusal:
        raise refusal
    return {}


@tool(BATCH)
def batch_shallow(commands):
    with step():
        return run_all(commands, deep=False)


@tool(BATCH)
def batch_primary_only(commands):
    with step():
        return run_all(commands, by_key=False)


@tool(BATCH)
def batch_last_step(commands):
    with step():
        return run_all(commands, last=True)


@tool(BATCH)
def batch_ignoring_ref(commands):
    with step():
        return run_all(commands, by_ref=False)


@tool(BATCH)
def batch_marking(commands):
    with step() as on_failure:
        run_all(commands)
        on_failure(bpy.context.scene.pop, "batched", None)
        bpy.context.scene["batched"] = True
        return {}
