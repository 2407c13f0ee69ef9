"""Turns names into Blender data, or refuses with the right code. Names are resolved anew on every call."""

from itertools import islice

from .blender import Struct, bpy
from .contract import Code, Json, ToolError, invalid
from .schema import NAME_BYTES
from .transaction import Transaction


def optional(tx: Transaction, items: Struct, name: str) -> Struct | None:
    item = tx.get(items, name)
    return item if tx.alive(item) else None


def named(tx: Transaction, items: Struct, name: str, code: Code) -> Struct:
    item = optional(tx, items, name)
    if item is None:
        some = [other.name for other in islice(filter(tx.alive, items), 20)]
        raise ToolError(code, f"{code.value.capitalize()}: {name!r}. Names in use include {some}.")
    return item


def any_object(tx: Transaction, name: str) -> Struct:
    return named(tx, bpy.data.objects, name, Code.OBJECT_NOT_FOUND)


def editable_object(tx: Transaction, name: str) -> Struct:
    return editable(any_object(tx, name))


def typed_object(tx: Transaction, name: str, kind: str) -> Struct:
    obj = any_object(tx, name)
    if obj.type != kind:
        raise ToolError(Code.WRONG_TYPE, f"{name!r} is of type {obj.type}, and this needs type {kind}.")
    return obj


def editable_rig(tx: Transaction, name: str) -> Struct:
    rig = editable(typed_object(tx, name, "ARMATURE"))
    editable(rig.data)
    return rig


def editable(datablock: Struct) -> Struct:
    """Blender lets Python edit linked data, and forgets the edit when the file is next opened."""
    if datablock.library or datablock.override_library:
        raise ToolError(Code.LINKED_DATA, f"{datablock.name!r} comes from a library. Edit it in its own file.")
    return datablock


def require_bone(tx: Transaction, rig: Struct, name: str, code: Code = Code.BONE_NOT_FOUND) -> None:
    if rig.type != "ARMATURE" or not tx.bones.exists(rig.data, name):
        raise ToolError(code, f"{rig.name!r} has no bone {name!r}. object_inspect lists its bones.")


def target(tx: Transaction, refs: Json) -> tuple[Struct, str | None]:
    """The object and bone name of an `{objectName, boneName?}` argument."""
    if "objectName" not in refs:
        raise invalid("A boneName needs the objectName of its armature.")
    obj = any_object(tx, refs["objectName"])
    if "boneName" in refs:
        require_bone(tx, obj, refs["boneName"])
    return obj, refs.get("boneName")


def owner(tx: Transaction, obj: Struct, bone_name: str | None) -> Struct:
    """What holds the transform and the constraints: the object, or one of its pose bones."""
    return obj if bone_name is None else pose_bone(tx, obj, bone_name)


def pose_bone(tx: Transaction, rig: Struct, name: str) -> Struct:
    require_bone(tx, rig, name)
    tx.bones.flush()
    return rig.pose.bones[name]


def require_free(tx: Transaction, items: Struct, name: str, code: Code = Code.INVALID_PARAMS) -> None:
    """Make sure that Blender will use `name` as it is, with no `.001` and nothing cut off."""
    if len(name.encode()) > NAME_BYTES:
        raise invalid(f"A new name must be at most {NAME_BYTES} bytes of UTF-8, not {len(name.encode())}.")
    if not tx.claim_name(items, name):
        raise ToolError(code, f"The name {name!r} is taken. Choose another, or use what exists.")


def material(tx: Transaction, name: str) -> Struct:
    return named(tx, bpy.data.materials, name, Code.MATERIAL_NOT_FOUND)


def scene(tx: Transaction, name: str | None) -> Struct:
    return bpy.context.scene if name is None else named(tx, bpy.data.scenes, name, Code.SCENE_NOT_FOUND)
