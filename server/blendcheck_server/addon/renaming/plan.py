"""The strings that mention a bone's old or new name, each with the value it should end up with."""

import re
from collections import Counter

from .. import find
from ..blender import Struct, bpy
from ..transaction import Transaction


class Plan:
    def __init__(self, tx: Transaction, armature: Struct, old: str, new: str, with_refs: bool) -> None:
        self.tx, self.armature, self.old, self.new = tx, armature, old, new
        self.objects = [obj for obj in bpy.data.objects if tx.alive(obj)]
        holders = [obj for obj in self.objects if obj.type == "ARMATURE" and old in obj.data.bones]
        self.rigs = [obj for obj in holders if obj.data == armature and with_refs]
        # Rivals are other rigs that have a bone of the same name.
        self.rivals = [obj for obj in holders if obj.data != armature]
        self.old_key, self.new_key = bone_key(old), bone_key(new)
        self.counts: Counter[str] = Counter()
        self._strings: list[tuple[Struct, str, str, str]] = []

    def is_ours(self, datablock: Struct | None) -> bool:
        return any(datablock in (rig, rig.data) for rig in self.rigs)

    def note(self, kind: str, owner: Struct, attribute: str, wanted: str) -> None:
        current = getattr(owner, attribute)
        if wanted != current:
            find.editable(owner.id_data)
            self.counts[kind] += 1
        self._strings.append((owner, attribute, current, wanted))

    def note_name(self, kind: str, owner: Struct, attribute: str, ours: bool) -> None:
        """An attribute that holds a bare bone or vertex group name."""
        current = getattr(owner, attribute, None)
        if current in (self.old, self.new):
            self.note(kind, owner, attribute, self.new if ours else current)

    def note_path(self, kind: str, owner: Struct, root: Struct | None) -> None:
        """A `data_path` that counts from the datablock `root`."""
        path = owner.data_path

        def follow(match: re.Match[str]) -> str:
            try:
                ours = root is not None and self.is_ours(root.path_resolve(path[: match.end()]).id_data)
            except ValueError:
                ours = False
            return self.new_key if ours else self.old_key

        if self.mentioned_in(path):
            self.note(kind, owner, "data_path", re.sub(re.escape(self.old_key), follow, path))

    def mentioned_in(self, path: str) -> bool:
        return self.old_key in path or self.new_key in path

    def store(self, forward: bool) -> None:
        for owner, attribute, before, after in self._strings:
            value = after if forward else before
            if getattr(owner, attribute) != value:
                setattr(owner, attribute, value)


def bone_key(name: str) -> str:
    return f'bones["{bpy.utils.escape_identifier(name)}"]'
