"""Adds, moves and deletes bones for a transaction.

Bones can only be changed in edit mode. New ones are queued, so that a batch enters it once and not once per step.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from .blender import Struct, bpy
from .contract import Json
from .properties import read, settings_of

# For each armature and bone name, the attributes to set, or None to remove the bone. `parent` holds a bone's name.
Edits = dict[Struct, dict[str, Json | None]]


class Skeletons:
    def __init__(self, on_rollback: Callable[[Callable[[], object]], None]) -> None:
        self.deleted: Edits = {}
        self._queued: Edits = defaultdict(dict)
        self._on_rollback = on_rollback

    def exists(self, armature: Struct, name: str) -> bool:
        if name in self.deleted.get(armature, ()):
            return False
        return name in self._queued.get(armature, ()) or armature.bones.get(name) is not None

    def add(self, armature: Struct, name: str, head: Any, tail: Any, parent: str | None) -> None:
        self._queued[armature][name] = {"head": head, "tail": tail, "parent": parent}

    def update(self, armature: Struct, name: str, attributes: Json) -> None:
        self.flush()
        self._apply({armature: {name: attributes}})

    def delete(self, armature: Struct, name: str) -> None:
        self.flush()
        self.deleted.setdefault(armature, {})[name] = None

    def flush(self) -> None:
        """Make the queued bones real."""
        queued, self._queued = self._queued, defaultdict(dict)
        if queued:
            self._apply(queued)

    def remove_deleted(self) -> None:
        if self.deleted:
            self._apply(self.deleted)

    def takes_along(self, owner: Struct) -> bool:
        """Whether `owner` is the pose bone of a deleted bone."""
        return isinstance(owner, bpy.types.PoseBone) and owner.name in self.deleted.get(owner.id_data.data, ())

    def _apply(self, edits: Edits) -> None:
        reselect = _remember_selection(edits)
        self._on_rollback(reselect)
        with _stand_ins(edits):
            reverse = _edit(edits)
            self._on_rollback(lambda: _restore(reverse))
        if edits is not self.deleted:  # Deleting is part of the commit, so nothing that could fail may follow it.
            reselect()


def _remember_selection(armatures: Iterable[Struct]) -> Callable[[], None]:
    """Edit mode alters which joints are selected. Before Blender 5.0, that shows outside it too."""
    flags = ("select", "select_head", "select_tail") if bpy.app.version < (5, 0) else ()
    before = [
        (armature, bone.name, flag, getattr(bone, flag))
        for armature in armatures
        for flag in flags
        for bone in armature.bones
    ]

    def reselect() -> None:
        for armature, name, flag, selected in before:
            if getattr(armature.bones[name], flag) != selected:
                setattr(armature.bones[name], flag, selected)

    return reselect


def _restore(edits: Edits) -> None:
    with _stand_ins(edits):
        _edit(edits)


@contextmanager
def _stand_ins(armatures: Iterable[Struct]) -> Iterator[None]:
    """Point the context at stand-in objects in a scratch scene.

    So a hidden rig can be edited, the artist's selection and mode are untouched, and the operators do not evaluate
    the artist's scene, however large it is.
    """
    scratch = [bpy.data.scenes.new("~scratch")]
    try:
        scene, layer = scratch[0], scratch[0].view_layers[0]
        scene.frame_current = bpy.context.scene.frame_current
        for armature in armatures:
            scratch.append(bpy.data.objects.new("~stand-in", armature))
            scene.collection.objects.link(scratch[-1])
        for stand_in in scratch[1:]:
            stand_in.select_set(True, view_layer=layer)
        layer.objects.active = active = scratch[-1]
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=active, object=active):
            yield
        bpy.data.batch_remove(scratch)
    except Exception:
        bpy.data.batch_remove(scratch)
        raise


def _edit(edits: Edits) -> Edits:
    """Make all of the edits or none, and return their reverse."""
    reverse: Edits = {}
    mirrored = [armature for armature in edits if armature.use_mirror_x]
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        reverse = {armature: _describe(armature, bones) for armature, bones in edits.items()}
        _write_and_leave(edits, mirrored)
    except Exception:
        _write_and_leave(reverse, mirrored)
        raise
    return reverse


def _write_and_leave(edits: Edits, mirrored: list[Struct]) -> None:
    for armature in mirrored:
        armature.use_mirror_x = False  # Otherwise placing "Hand.R" would move "Hand.L".
    for armature, wanted in edits.items():
        bones = {bone.name: bone for bone in armature.edit_bones}
        for name, attributes in wanted.items():
            if attributes is None and name in bones:
                armature.edit_bones.remove(bones[name])
            elif attributes is not None and name not in bones:
                bones[name] = armature.edit_bones.new(name)
        for name, attributes in wanted.items():
            for attribute, value in (attributes or {}).items():
                _store(bones[name], attribute, bones.get(value) if attribute == "parent" else value)
    for armature in mirrored:
        armature.use_mirror_x = True
    bpy.ops.object.mode_set(mode="OBJECT")


def _store(bone: Struct, attribute: str, value: Any) -> None:
    if attribute == "collections":
        for collection in value:
            collection.assign(bone)
    elif attribute == "custom":
        bone.id_properties_ensure().update(value)
    elif attribute == "palette":
        bone.color.palette = value
    else:
        setattr(bone, attribute, value)


def _describe(armature: Struct, edits: dict[str, Json | None]) -> dict[str, Json | None]:
    """The edits that would put these bones back as they are now."""
    bones = {bone.name: bone for bone in armature.edit_bones}
    return {name: _state(bones[name], edit is None) if name in bones else None for name, edit in edits.items()}


def _state(bone: Struct, in_full: bool) -> Json:
    state = {"head": bone.head[:], "tail": bone.tail[:], "parent": bone.parent and bone.parent.name}
    if in_full:
        state |= {key: read(bone, key) for key in settings_of(bone) if key not in ("name", "length", "matrix")}
        state |= {"collections": bone.collections[:], "palette": bone.color.palette}
        if bone.keys():
            state["custom"] = bone.id_properties_ensure().to_dict()
    return {**state, "use_connect": bone.use_connect}
