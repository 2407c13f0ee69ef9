"""Tools for scenes and collections."""

from .. import find
from ..blender import Struct, bpy
from ..contract import Code, ToolError
from ..document import DOCUMENT
from ..registry import Effect, Result, tool
from ..schema import array, text
from ..transaction import Transaction
from .params import OBJECT, SCENE

MAX_OBJECTS = 10_000


@tool(
    "Inspect scene",
    Effect.READS,
    params={"sceneName": SCENE},
    refs=["sceneName"],
    data="`file`, `mode`, frame range, `collections`, and the file's `materials`, `actions` and `scenes`",
    failures=[Code.SCENE_NOT_FOUND],
)
def scene_inspect(tx: Transaction, scene_name: str | None = None) -> Result:
    """Read an overview of a scene: its file, frame range and collections, and every material, action and scene.

    Use it first, to find the materialName, actionName, collectionName or sceneName that other tools take. It only
    counts objects: for their names use object_list instead, and for one object's details use object_inspect.
    `sceneName` chooses the frames and collections, while materials and actions are those of the whole file,
    unassigned ones included. Changes nothing and adds no undo step. Returns refs.sceneName.
    """
    scene = find.scene(tx, scene_name)
    data = {
        "file": DOCUMENT.path or None,
        "mode": bpy.context.mode,
        "frames": {"start": scene.frame_start, "end": scene.frame_end, "current": scene.frame_current},
        "fps": scene.render.fps / scene.render.fps_base,
        "objectCount": sum(map(tx.alive, scene.objects)),
    }
    for key, ref, items in (
        ("collections", "collectionName", scene.collection.children_recursive),
        ("materials", "materialName", bpy.data.materials),
        ("actions", "actionName", bpy.data.actions),
        ("scenes", "sceneName", bpy.data.scenes),
    ):
        data[key] = [{ref: item.name} for item in filter(tx.alive, items)]
    return Result({"sceneName": scene.name}, data, ["object_list"])


@tool(
    "Move to collection",
    Effect.EDITS,
    params={
        "objectNames": array("The objects to move, as object_list returns them.", OBJECT, 0, MAX_OBJECTS),
        "collectionName": text("Where they go; a new name is at most 63 bytes. By default the top of the scene."),
        "sceneName": SCENE,
    },
    refs=["collectionName", "objectNames"],
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.SCENE_NOT_FOUND,
        (Code.IN_USE, "collection is outside this scene"),
        Code.LINKED_DATA,
    ],
    idempotent=True,
)
def collection_move(
    tx: Transaction, object_names: list[str], collection_name: str | None = None, scene_name: str | None = None
) -> Result:
    """Move objects into a collection, creating it if it is missing, as one undo step.

    Use it to organise a scene; to make one object follow another, use object_update instead. `objectNames` leave
    their other collections in this scene, keep their transforms, and do not take their children along. An empty
    list only creates `collectionName`. Returns refs.collectionName and refs.objectNames.
    """
    scene = find.editable(find.scene(tx, scene_name))
    objects = [find.any_object(tx, name) for name in dict.fromkeys(object_names)]
    homes = list(dict.fromkeys([scene.collection, *scene.collection.children_recursive]))
    destination = scene.collection if collection_name is None else _collection(tx, homes, collection_name)
    for obj in objects:
        if destination.objects.get(obj.name) != obj:
            tx.link(destination.objects, obj)
        for home in homes:
            if home != destination and home.objects.get(obj.name) == obj:
                tx.unlink(find.editable(home).objects, obj)
    refs = {"collectionName": destination.name} if collection_name else {}
    return Result({**refs, "objectNames": [obj.name for obj in objects]}, label=f"Move to {destination.name}")


def _collection(tx: Transaction, homes: list[Struct], name: str) -> Struct:
    collection = find.optional(tx, bpy.data.collections, name)
    if collection is None:
        find.require_free(tx, bpy.data.collections, name)
        collection = tx.create(bpy.data.collections, name)
        homes[0].children.link(collection)
    elif collection not in homes:
        raise ToolError(Code.IN_USE, f"The collection {name!r} is not in this scene. Choose another name or scene.")
    return find.editable(collection)
