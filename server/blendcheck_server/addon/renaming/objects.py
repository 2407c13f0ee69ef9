"""References held by objects: parents, constraints, modifiers, vertex groups and the settings that name a group."""

from collections.abc import Iterator

from ..blender import Struct, bpy
from ..contract import Code, ToolError
from .plan import Plan

# An attribute that names a bone or a vertex group, and the attribute that says of which object.
_SUBTARGETS = [
    ("subtarget", "target"),
    ("subtarget", "object"),
    ("pole_subtarget", "pole_target"),
    ("space_subtarget", "space_object"),
    ("bone_from", "object_from"),
    ("bone_to", "object_to"),
    ("mask_tex_map_bone", "mask_tex_map_object"),
    ("texture_coords_bone", "texture_coords_object"),
    ("focus_subtarget", "focus_object"),
]


def plan_objects(plan: Plan) -> None:
    skinned = _plan_vertex_groups(plan)
    owners = {*plan.rigs, *skinned}
    for obj in plan.objects:
        plan.note_name("children", obj, "parent_bone", obj.parent in plan.rigs)
        for kind, item in _targeting(obj):
            for attribute, pointer in _SUBTARGETS:
                if hasattr(item, pointer):
                    plan.note_name(kind, item, attribute, getattr(item, pointer) in owners)
    for user in {user for obj in skinned for user in _group_users(obj)}:
        for prop in user.bl_rna.properties:
            if prop.type == "STRING" and "vertex_group" in prop.identifier:
                plan.note_name("groupSettings", user, prop.identifier, True)
    for obj in skinned:
        if any(modifier.type == "NODES" for modifier in obj.modifiers):
            plan.tx.warn(f"Check whether geometry nodes on {obj.name!r} read the vertex group {plan.old!r} by name.")


def constraints_of(obj: Struct) -> Iterator[Struct]:
    for owner in [obj, *(obj.pose.bones if obj.pose else ())]:
        yield from owner.constraints


def _targeting(obj: Struct) -> Iterator[tuple[str, Struct]]:
    for constraint in constraints_of(obj):
        for item in [constraint, *getattr(constraint, "targets", ())]:
            yield "constraints", item
    for modifier in obj.modifiers:
        yield "modifiers", modifier
    if obj.type == "CAMERA":
        yield "cameras", obj.data.dof


def _plan_vertex_groups(plan: Plan) -> list[Struct]:
    """Returns the objects whose group is renamed. Groups belong to the data, so that includes objects sharing it."""
    grouped = [obj for obj in plan.objects if plan.old in obj.vertex_groups or plan.new in obj.vertex_groups]
    ours = {obj.data for obj in grouped if any(rig in plan.rigs for rig in _drivers_of(plan, obj))}
    skinned = [obj for obj in grouped if obj.data in ours and plan.old in obj.vertex_groups]
    for obj in skinned:
        if plan.new in obj.vertex_groups:
            raise ToolError(Code.IN_USE, f"{obj.name!r} already has a vertex group {plan.new!r}. Choose another name.")
        if any(rig in plan.rivals for rig in _drivers_of(plan, obj)):
            raise ToolError(Code.IN_USE, f"Another rig also deforms {obj.name!r} through the group {plan.old!r}.")
    for data, obj in {obj.data: obj for obj in grouped}.items():
        for group in obj.vertex_groups:
            if group.name == plan.old and data in ours and data.library:
                raise ToolError(Code.LINKED_DATA, f"The vertex groups of {obj.name!r} come from a library.")
            plan.note_name("vertexGroups", group, "name", data in ours)
    return skinned


def _drivers_of(plan: Plan, obj: Struct) -> list[Struct]:
    """The rigs that deform `obj` through the bone's name or, if none does, its parent."""
    rigs = [item.object for item in obj.modifiers if item.type.endswith("ARMATURE") and plan.tx.alive(item)]
    return [rig for rig in rigs if rig in plan.rigs or rig in plan.rivals] or [obj.parent]


def _group_users(obj: Struct) -> Iterator[Struct]:
    for modifier in obj.modifiers:
        yield modifier
        for attribute in ("settings", "collision_settings"):  # Cloth and soft body keep their groups in these.
            if isinstance(nested := getattr(modifier, attribute, None), bpy.types.bpy_struct):
                yield nested
    yield from obj.particle_systems
    if shape_keys := getattr(obj.data, "shape_keys", None):
        yield from shape_keys.key_blocks
