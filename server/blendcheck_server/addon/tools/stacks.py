"""Tools for an object's modifiers and constraints."""

from .. import find, parts
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..schema import choice, new_name, text
from ..transaction import Transaction
from .params import OBJECT, other_object, settings

MODIFIERS = "ARMATURE ARRAY BEVEL BOOLEAN DECIMATE MIRROR SHRINKWRAP SIMPLE_DEFORM SMOOTH SOLIDIFY SUBSURF TRIANGULATE"
CONSTRAINTS = (
    "COPY_LOCATION COPY_ROTATION COPY_SCALE COPY_TRANSFORMS DAMPED_TRACK IK LIMIT_LOCATION LIMIT_ROTATION TRACK_TO"
)


@tool(
    "Set modifier",
    Effect.EDITS,
    params={
        "objectName": OBJECT,
        "modifierName": new_name("The modifier to change, or the name for a new one."),
        "type": choice("Needed to add a modifier, which only a mesh can take.", MODIFIERS.split()),
        "settings": settings('{"levels": 2} or {"width": 0.05}'),
        "target": other_object("The object it works with, such as the cutter of a BOOLEAN."),
    },
    refs=["modifierName", "objectName"],
    data="The modifier's `type`, `settings` and `target` after the call",
    failures=[
        Code.OBJECT_NOT_FOUND,
        (Code.MODIFIER_NOT_FOUND, "unknown name without type"),
        (Code.WRONG_TYPE, "object, target or name unsuitable"),
        Code.BONE_NOT_FOUND,
        Code.LINKED_DATA,
    ],
    idempotent=True,
)
def modifier_set(
    tx: Transaction,
    object_name: str,
    modifier_name: str,
    type: str | None = None,
    settings: Json | None = None,
    target: Json | None = None,
) -> Result:
    """Add a modifier to the end of a mesh's stack, or change an existing one, as one undo step.

    Use it for non-destructive modelling; to bind a rig use mesh_skin instead. Give `type` to add. `settings`
    overwrites only the values named, and refuses out-of-range ones rather than clamping. Returns refs.modifierName
    and all current settings.
    """
    obj = find.editable(find.typed_object(tx, object_name, "MESH") if type else find.any_object(tx, object_name))
    stack = obj.modifiers
    modifier = parts.obtain(
        tx, stack, modifier_name, type, Code.MODIFIER_NOT_FOUND, lambda: tx.add(stack, modifier_name, type)
    )
    if target:
        parts.aim(tx, modifier, target)
    parts.configure(tx, modifier, settings)
    return Result({"modifierName": modifier.name, "objectName": obj.name}, parts.describe(tx, modifier))


@tool(
    "Set constraint",
    Effect.EDITS,
    params={
        "objectName": OBJECT,
        "boneName": text("Constrain this bone of the armature, not the object itself."),
        "constraintName": new_name("The constraint to change, or the name for a new one."),
        "type": choice("Needed to add a constraint. IK is for bones only.", CONSTRAINTS.split()),
        "settings": settings('{"influence": 0.5} or {"chain_count": 2}'),
        "target": other_object("The object, or its bone, to follow. LIMIT types take none."),
    },
    refs=["constraintName", "objectName", "boneName"],
    data="The constraint's `type`, `settings` and `target` after the call",
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.BONE_NOT_FOUND,
        (Code.CONSTRAINT_NOT_FOUND, "unknown name without type"),
        (Code.WRONG_TYPE, "owner or name unsuitable"),
        Code.LINKED_DATA,
    ],
    idempotent=True,
)
def constraint_set(
    tx: Transaction,
    object_name: str,
    constraint_name: str,
    bone_name: str | None = None,
    type: str | None = None,
    settings: Json | None = None,
    target: Json | None = None,
) -> Result:
    """Add a constraint to an object or bone, or change an existing one, as one undo step.

    Use it to track, copy or limit motion; for plain parenting use object_update instead. Give `type` to add.
    `settings` overwrites only the values named. Without a `target`, only LIMIT types act. Returns
    refs.constraintName and all current settings.
    """
    obj = find.editable_object(tx, object_name)
    stack = find.owner(tx, obj, bone_name).constraints
    if type == "IK" and bone_name is None:
        raise ToolError(Code.WRONG_TYPE, "An IK constraint works only on a bone. Give a boneName.")
    if bone_name and target == {"objectName": obj.name, "boneName": bone_name}:
        raise invalid(f"{bone_name!r} cannot be its own target.")
    constraint = parts.obtain(tx, stack, constraint_name, type, Code.CONSTRAINT_NOT_FOUND, lambda: tx.add(stack, type))
    if target:
        parts.aim(tx, constraint, target)
    parts.configure(tx, constraint, settings)
    refs = {"constraintName": constraint.name, "objectName": obj.name, **({"boneName": bone_name} if bone_name else {})}
    return Result(refs, parts.describe(tx, constraint))
