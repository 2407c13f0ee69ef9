"""Tools that `composite` must catch."""

from ..correct import (
    RIG,
    add_bones,
    new_rig,
    rig_create,
)
from ..kit import step, tool


@tool(RIG)
def rig_flat(name, bones):
    return rig_create(name, [{**bone, "parent": None} for bone in bones])


@tool(RIG)
def rig_connected(name, bones):
    with step() as on_failure:
        rig = new_rig(on_failure, name)
        add_bones(rig, bones, connect=True)
        return {"objectName": rig.name}
