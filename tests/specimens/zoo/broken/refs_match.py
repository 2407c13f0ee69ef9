"""Tools that `refs-match` must catch."""

import bpy

from ..correct import (
    CREATE,
    TARGET,
    create_empty,
)
from ..kit import NAME, assign, find, step, tool


@tool(CREATE)
def create_snake_key(name):
    return {"object_name": create_empty(name)["objectName"]}


@tool(CREATE)
def create_bare_key(name):
    return {"name": create_empty(name)["objectName"]}


@tool(CREATE, extra={"nextSteps": ["Try object_move."]})
def create_dead_hint(name):
    return create_empty(name)


@tool(CREATE)
def create_silent(name):
    create_empty(name)
    return {}


@tool(TARGET | {"materialName": NAME})
def paint_unlisted(objectName, materialName):
    with step() as on_failure:
        assign(on_failure, bpy.data.materials[materialName], "pass_index", len(find(objectName).name))
    return {"materialName": materialName}
