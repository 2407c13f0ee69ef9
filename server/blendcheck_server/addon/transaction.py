"""All or nothing, in one undo step.

Each change is made through the transaction, which notes how to reverse it. A failure replays those notes backwards.
Blender's own undo is no use for that: it would discard the artist's redo steps and any edits not yet pushed.
What cannot be reversed, which is deletion, waits for the commit.
"""

import traceback
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any
from uuid import uuid4

from .blender import Struct, bpy
from .contract import Code, ToolError
from .modes import ArtistMode
from .properties import read
from .skeleton import Skeletons

INDEX_AFTER = 100  # Once a call has made this many datablocks, names are looked up in an index.


class Transaction:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # This is the client's working folder.
        self.warnings: list[str] = []
        self.bones = Skeletons(self.on_rollback)
        # For each datablock, how many of its users the commit will delete.
        self.lost_users: Counter[Struct] = Counter()
        # The actions that this call has keyed or assigned, and that Blender has not applied to their objects yet.
        self.animated: set[Struct] = set()
        self._reversals: list[Callable[[], object]] = []
        self._touched: set[Hashable] = set()
        self._index: dict[Struct, dict[str, Struct]] = {}
        self._created: list[Struct] = []
        # What the commit will delete. A part maps to the collection that holds it, and a datablock to None.
        self._deleted: dict[Struct, Struct | None] = {}
        # The names that deleted datablocks had, since each gives up its name at once.
        self._former_names: dict[Struct, str] = {}

    def __enter__(self) -> None:
        self._mode = ArtistMode()
        try:
            self._mode.leave()
            _start_history()
        except Exception:
            self._mode.restore()
            raise

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        stuck = self._roll_back() if error else []
        try:
            self.warnings += self._mode.restore()
        except RuntimeError as problem:
            self.warn(f"Blender is now in object mode: {problem}")
        if stuck:
            raise ToolError(Code.BLENDER_ERROR, f"{error} The rollback failed too, so inspect the scene: {stuck[0]!r}")

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def on_rollback(self, reversal: Callable[[], object]) -> None:
        """Note how to reverse a change that the methods below do not cover."""
        self._reversals.append(reversal)

    def set(self, owner: Struct, attribute: str, value: Any) -> None:
        before = read(owner, attribute)
        setattr(owner, attribute, value)
        if read(owner, attribute) != before:
            self.on_rollback(lambda: setattr(owner, attribute, before))

    def keep(self, owner: Struct, *attributes: str) -> None:
        """Restore these attributes on rollback. For those that Blender changes as a side effect."""
        before = {attribute: read(owner, attribute) for attribute in attributes}

        def restore() -> None:
            for attribute, value in before.items():
                if read(owner, attribute) != value:
                    setattr(owner, attribute, value)

        self.on_rollback(restore)

    def create(self, datablocks: Struct, name: str, *arguments: Any) -> Struct:
        """Make a datablock, as in `tx.create(bpy.data.meshes, "Cube")`."""
        made = datablocks.new(name, *arguments)
        self._created.append(made)
        self.on_rollback(lambda: setattr(made, "name", spare_name()))
        if len(self._created) > INDEX_AFTER and datablocks not in self._index:
            self._index[datablocks] = dict(reversed(datablocks.items()))
        self._index.get(datablocks, {})[made.name] = made
        return made

    def rename(self, datablocks: Struct, datablock: Struct, name: str) -> None:
        self.set(datablock, "name", name)
        self._index.get(datablocks, {})[name] = datablock

    def get(self, items: Struct, name: str) -> Struct | None:
        """`items.get(name)`, which searches a list, and so would make a batch that creates many things quadratic."""
        if items in self._index:
            known = self._index[items].get(name)
            if known is None or known.name == name:
                return known
        return items.get(name)  # If a local and a linked datablock share the name, this finds the local one.

    def add(self, items: Struct, *arguments: Any, **keywords: Any) -> Struct:
        """Make a part of a datablock, as in `tx.add(obj.modifiers, "Bevel", "BEVEL")`."""
        made = items.new(*arguments, **keywords)
        self.on_rollback(lambda: items.remove(made))
        return made

    def link(self, members: Struct, member: Struct) -> None:
        members.link(member)
        self.on_rollback(lambda: members.unlink(member))

    def unlink(self, members: Struct, member: Struct) -> None:
        members.unlink(member)
        self.on_rollback(lambda: members.link(member))

    def first_touch(self, key: Hashable) -> bool:
        """True once per key, for state that is costly to keep and need only be kept once."""
        fresh = key not in self._touched
        self._touched.add(key)
        return fresh

    def delete(self, item: Struct, items: Struct | None = None) -> None:
        """Delete a datablock, or a part from its `items`, at the commit. Until then `alive` says it is gone."""
        self._deleted[item] = items
        if items is None:
            self._former_names[item] = item.name
            self.set(item, "name", spare_name())

    def claim_name(self, items: Struct, name: str) -> bool:
        """Whether the name is free. A deleted part keeps its name until now, since renaming rewrites data paths."""
        holder = self.get(items, name)
        if holder in self._deleted:
            self.set(holder, "name", spare_name())
        return not self.alive(holder)

    def alive(self, item: Struct | None) -> bool:
        return item is not None and item not in self._deleted

    def evaluate(self) -> None:
        """Bring bones, poses and world matrices up to date. This takes time in proportion to the scene."""
        self.bones.flush()
        for obj in bpy.data.objects if self._deleted else ():
            if obj.parent in self._deleted:  # Later steps must see it where the commit will leave it.
                inverse = read(obj, "matrix_parent_inverse")
                self.keep(obj, "parent", "parent_type", "parent_bone", "matrix_parent_inverse")
                obj.parent, obj.matrix_parent_inverse = None, inverse
        bpy.context.view_layer.update()
        self.animated.clear()

    def apply_animation(self, obj: Struct) -> None:
        """Between single calls Blender applies new keys to the object. In a batch, call this where that matters."""
        if obj.animation_data and obj.animation_data.action in self.animated:
            self.evaluate()

    def users(self, datablock: Struct) -> int:
        """How many users the datablock will have after the commit, a fake one included."""
        return int(datablock.users - self.lost_users[datablock])

    def preserve(self, datablock: Struct | None) -> None:
        """Give a datablock that has lost its last user a fake one, or Blender would not save it."""
        if datablock and self.users(datablock) <= 0 and not datablock.library:
            self.set(datablock, "use_fake_user", True)

    def commit(self, label: str) -> None:
        self.bones.flush()
        if not (self._reversals or self._deleted or self.bones.deleted):
            return
        parts = [
            (items, item)
            for item, items in self._deleted.items()
            if items is not None and not self.bones.takes_along(items.data)
        ]
        self._warn_of_lost_references()
        self.bones.remove_deleted()
        # From here on there is no way back: only removals, then the push.
        for items, item in parts:
            items.remove(item)
        if datablocks := [item for item, items in self._deleted.items() if items is None]:
            bpy.data.batch_remove(datablocks)
        bpy.ops.ed.undo_push(message=label)
        if not (bpy.context.preferences.edit.use_global_undo and bpy.context.preferences.edit.undo_steps):
            self.warn("Undo is switched off in Blender's preferences, so this change cannot be undone.")

    def _warn_of_lost_references(self) -> None:
        """This searches the whole file, so it is done once and not for each deletion in a batch."""
        in_use = [item for item in self._former_names if item.id_type in ("OBJECT", "MATERIAL", "ACTION")]
        if not in_use:
            return
        for item, users in bpy.data.user_map(subset=in_use).items():
            # A scene or a collection only lists an object, and does not depend on it.
            names = {user.name for user in users if self.alive(user) and user.id_type not in ("SCENE", "COLLECTION")}
            if names:
                self.warn(f"{sorted(names)} used {self._former_names[item]!r}, and have lost that reference.")

    def _roll_back(self) -> list[Exception]:
        stuck = []
        if self._created:
            self._reversals.insert(0, lambda: bpy.data.batch_remove(self._created))
        for reversal in reversed(self._reversals):
            try:
                reversal()
            except Exception as error:
                traceback.print_exc()
                stuck.append(error)
        return stuck


def _start_history() -> None:
    """Without a window, Blender has no undo history after a file load, and so no step for the first undo to reach."""
    if bpy.app.background and not bpy.ops.ed.undo_history.poll():
        bpy.ops.ed.undo_push(message="Original")


def spare_name() -> str:
    return f"~{uuid4().hex}"
