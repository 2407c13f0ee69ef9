"""Looks after what a change affects besides its target: what shares it, what it used, and what pointed at it."""

from collections.abc import Iterator

from .blender import Struct, bpy, datablock_kinds
from .overrides import curves_acting_on
from .transaction import Transaction


def warn_if_shared(tx: Transaction, obj: Struct, consequence: str) -> None:
    """For a change to the object's mesh, armature or other data."""
    if tx.users(obj.data) - obj.data.use_fake_user > 1:
        tx.warn(f"{obj.name!r} shares its data {obj.data.name!r} with other objects, which {consequence} too.")


def release(tx: Transaction, doomed: Struct) -> None:
    """Call it before deleting a datablock or a part. What only that used would otherwise be dropped by a save."""
    for used in _used_by(tx, doomed):
        # Objects and collections belong to a scene, and embedded data to its owner, so neither needs keeping.
        if tx.alive(used) and not (used.is_embedded_data or used.id_type in ("OBJECT", "COLLECTION", "KEY")):
            tx.lost_users[used] += 1
            tx.preserve(used)


def warn_if_animated(tx: Transaction, part: Struct) -> None:
    """Call it before deleting a bone, modifier, constraint or node."""
    prefix = part.path_from_id()
    if paths := sorted(
        {curve.data_path for curve in curves_acting_on(part.id_data) if curve.data_path.startswith(prefix)}
    ):
        tx.warn(f"These were animated or driven, and no longer exist: {paths}.")
    for reader in animated(tx):
        variables = (variable for curve in reader.animation_data.drivers for variable in curve.driver.variables)
        targets = [target for variable in variables for target in variable.targets if target.id == part.id_data]
        is_bone = isinstance(part, bpy.types.PoseBone)
        if any(
            target.data_path.startswith(prefix) or (is_bone and target.bone_target == part.name) for target in targets
        ):
            tx.warn(f"A driver on {reader.name!r} reads {part.name!r}, which no longer exists.")


def animated(tx: Transaction) -> Iterator[Struct]:
    """Every datablock with animation data, including node trees that are embedded in another."""
    seen = set()
    for kind in datablock_kinds():
        for owner in filter(tx.alive, getattr(bpy.data, kind)):
            for datablock in (owner, getattr(owner, "node_tree", None)):
                if getattr(datablock, "animation_data", None) and datablock not in seen:
                    seen.add(datablock)
                    yield datablock


def _used_by(tx: Transaction, item: Struct) -> Iterator[Struct]:
    """Each datablock that the item or its parts use, once for each use. An object's own data is left out."""
    for prop in item.bl_rna.properties:
        if prop.type != "POINTER" or prop.is_readonly or prop.identifier == "data":
            continue
        value = getattr(item, prop.identifier)
        # An object's active material is only another name for one of its slots.
        if isinstance(value, bpy.types.ID) and prop.identifier != "active_material":
            yield value
    yield from getattr(item, "materials", ())
    yield from (slot.material for slot in getattr(item, "material_slots", ()) if slot.link == "OBJECT")
    for part in _parts(item):
        if tx.alive(part):
            yield from _used_by(tx, part)


def _parts(item: Struct) -> Iterator[Struct | None]:
    """What is deleted along with the item, and can use a datablock."""
    for name in ("modifiers", "constraints", "nodes", "nla_tracks", "strips"):
        yield from getattr(item, name, ())
    yield getattr(item, "animation_data", None)
    yield getattr(item, "shape_keys", None)
    if isinstance(item, bpy.types.ID):
        yield getattr(item, "node_tree", None)
    if isinstance(item, bpy.types.ParticleSystemModifier):
        yield item.particle_system
    if getattr(item, "pose", None):
        yield from (constraint for bone in item.pose.bones for constraint in bone.constraints)
