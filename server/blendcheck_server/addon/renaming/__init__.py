"""Renames a bone together with everything that refers to it by name.

Setting `bone.name` updates some references, misses others, and can rewrite another rig's. So the right value of each
is worked out first, and stored after Blender has made its own attempt. A rollback does the same in reverse.
"""

from .. import poses
from ..blender import Struct
from ..contract import Json
from ..transaction import Transaction
from .animation import plan_actions, plan_drivers
from .objects import plan_objects
from .plan import Plan


def rename_bone(tx: Transaction, rig: Struct, old: str, new: str, with_refs: bool = True) -> Json:
    """Returns how many references of each kind were updated. Without refs, all of them keep the old name."""
    tx.bones.flush()
    plan = Plan(tx, rig.data, old, new, with_refs)
    plan_objects(plan)
    plan_actions(plan)
    plan_drivers(plan)

    def restore() -> None:
        if bone := plan.armature.bones.get(new):
            bone.name = old
        plan.store(forward=False)

    with poses.kept(tx, plan.objects):
        tx.on_rollback(restore)
        plan.armature.bones[old].name = new
        plan.store(forward=True)
    return dict(plan.counts)
