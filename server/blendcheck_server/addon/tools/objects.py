"""Tools for objects."""

from collections.abc import Sequence

from .. import find, geometry
from ..contract import Code
from ..registry import Effect, Result, tool
from ..schema import choice, integer, new_name, text, vector
from ..transaction import Transaction

PAGE = 200


@tool(
    "Create object",
    Effect.ADDS,
    params={
        "name": new_name("Name for the new object, unique in the file."),
        "type": choice(
            "A mesh primitive, an empty, an armature without bones, a camera or a point light.", geometry.OBJECT_TYPES
        ),
        "location": vector("World position [x, y, z] in metres, with Z up."),
    },
    refs=["objectName"],
    failures=[Code.OBJECT_EXISTS],
)
def object_create(tx: Transaction, name: str, type: str, location: Sequence[float] = (0, 0, 0)) -> Result:
    """Create one mesh primitive, empty, armature, camera or light in the current scene, as one undo step.

    Use it to start an asset. For a rig whose bones you already know, use armature_create_with_bones instead; to
    change an existing object, use object_update. `name` is used exactly, never suffixed with .001. A mesh `type` is
    2 metres across, centred on `location`, with UVs and no material. Selection and mode stay as they were. Returns
    refs.objectName for later calls.
    """
    obj = geometry.new_object(tx, name, type)
    obj.location = location
    return Result({"objectName": obj.name}, next_steps=["bone_add"] if type == "ARMATURE" else [])


@tool(
    "List objects",
    Effect.READS,
    params={
        "type": choice("Only objects of this type.", ["MESH", "ARMATURE", "EMPTY", "CAMERA", "LIGHT", "CURVE"]),
        "sceneName": text("Scene to list, from scene_inspect. By default the current one."),
        "offset": integer("How many objects to skip.", 0, 10_000_000),
    },
    refs=["objectNames"],
    data="`objects` (objectName and type of each), `total`, and `nextOffset` while more remain",
    failures=[Code.SCENE_NOT_FOUND],
)
def object_list(tx: Transaction, type: str | None = None, scene_name: str | None = None, offset: int = 0) -> Result:
    """List the names and types of a scene's objects, hidden ones included, sorted by name.

    Use it first, to find the objectName that other tools take. For one object's bones, modifiers or materials use
    object_inspect instead; for materials, actions and collections use scene_inspect. `type` filters before paging.
    Returns up to 200 objects in refs.objectNames; when data.nextOffset is present, pass it as `offset` for the next
    page. Changes nothing and adds no undo step.
    """
    scene = find.scene(tx, scene_name)
    found = sorted((obj.name, obj.type) for obj in scene.objects if tx.alive(obj) and type in (None, obj.type))
    page = found[offset : offset + PAGE]
    data = {"objects": [{"objectName": name, "type": kind} for name, kind in page], "total": len(found)}
    if offset + PAGE < len(found):
        data["nextOffset"] = offset + PAGE
    return Result({"objectNames": [name for name, _ in page]}, data)
