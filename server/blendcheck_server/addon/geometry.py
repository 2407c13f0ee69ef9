"""Makes objects, and places them in the hierarchy."""

from collections.abc import Callable, Sequence
from typing import Any

from . import find
from .blender import Struct, bmesh, bpy, mathutils
from .contract import Code, Json, invalid
from .transaction import Transaction

_ROUND = {"segments": 32, "depth": 2, "cap_ends": True, "radius1": 1, "calc_uvs": True}

# Built with bmesh, since an operator would evaluate the scene and change the selection. Each is 2 metres across.
PRIMITIVES: dict[str, Callable[[Struct], object]] = {
    "CUBE": lambda shape: bmesh.ops.create_cube(shape, size=2, calc_uvs=True),
    "PLANE": lambda shape: bmesh.ops.create_grid(shape, x_segments=1, y_segments=1, size=1, calc_uvs=True),
    "SPHERE": lambda shape: bmesh.ops.create_icosphere(shape, subdivisions=3, radius=1, calc_uvs=True),
    "CYLINDER": lambda shape: bmesh.ops.create_cone(shape, radius2=1, **_ROUND),
    "CONE": lambda shape: bmesh.ops.create_cone(shape, radius2=0, **_ROUND),
}
OBJECT_TYPES = [*PRIMITIVES, "EMPTY", "ARMATURE", "CAMERA", "LIGHT"]


def new_object(tx: Transaction, name: str, kind: str) -> Struct:
    find.require_free(tx, bpy.data.objects, name, Code.OBJECT_EXISTS)
    data = _new_data(tx, name, kind)
    if kind == "ARMATURE":
        # Blender's action code crashes on a rig that has no pose yet. Swapping its data gives it one at once.
        obj = tx.create(bpy.data.objects, name, _another_armature(tx, data))
        obj.data = data
    else:
        obj = tx.create(bpy.data.objects, name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def set_parent(tx: Transaction, child: Struct, parent: Struct | None, bone_name: str | None = None) -> None:
    """The child's own transform then counts from the parent, or from the tail of the parent's bone."""
    ancestor = parent
    while ancestor is not None:
        if ancestor == child:
            raise invalid(f"{child.name!r} cannot be parented to itself or to one of its descendants.")
        ancestor = ancestor.parent
    tx.keep(child, "parent", "parent_type", "parent_bone", "matrix_parent_inverse")
    child.parent = parent
    child.parent_type = "BONE" if bone_name else "OBJECT"
    child.parent_bone = bone_name or ""


def transform(
    owner: Struct, location: Sequence[float] | None, rotation: Sequence[float] | None, scale: Sequence[float] | None
) -> Json:
    """The attributes to set on an object or pose bone. Only the rotation of its current mode has an effect."""
    values: Json = {"location": location, "scale": scale}
    if rotation is not None:
        quaternion = mathutils.Euler(rotation).to_quaternion()
        match owner.rotation_mode:
            case "XYZ":
                values["rotation_euler"] = rotation
            case "QUATERNION":
                values["rotation_quaternion"] = quaternion
            case "AXIS_ANGLE":
                values["rotation_axis_angle"] = (quaternion.angle, *quaternion.axis)
            case order:
                values["rotation_euler"] = quaternion.to_euler(order)
    return {attribute: value for attribute, value in values.items() if value is not None}


def _another_armature(tx: Transaction, armature: Struct) -> Struct:
    other = next((other for other in bpy.data.armatures if other != armature and not other.library), None)
    if other is None:
        tx.delete(other := tx.create(bpy.data.armatures, "~placeholder"))
    return other


def _new_data(tx: Transaction, name: str, kind: str) -> Any:
    match kind:
        case "EMPTY":
            return None
        case "ARMATURE":
            return tx.create(bpy.data.armatures, name)
        case "CAMERA":
            return tx.create(bpy.data.cameras, name)
        case "LIGHT":
            return tx.create(bpy.data.lights, name, "POINT")
    mesh, shape = tx.create(bpy.data.meshes, name), bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    PRIMITIVES[kind](shape)
    shape.to_mesh(mesh)
    return mesh
