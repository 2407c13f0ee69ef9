"""The half of `sweep.py` that runs in Blender. It finds properties by a walk of its own, which knows none of the
snapshot's rules."""

import json
import os
import random
import sys
import warnings
from collections import deque
from contextlib import suppress
from pathlib import Path

import bpy

from blendcheck.probe.snapshots import weights
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff

INTERFACE = {"screens", "window_managers", "workspaces"}
# These lead out of the file, to what Blender shares between all files.
NOT_DATA = {"rna_type", "depsgraph", "project", "keying_sets_all", "type_info", "selected_studio_light"}
FRESH_EVERY = 150  # changes pile up, so that each costs one snapshot; the file is reopened this often


def targets():
    """The address of each writable property, once per type and per collection or pointer that leads to that type."""
    found, visited, queue = {}, set(), deque([((), "")])
    while queue:
        address, via = queue.popleft()
        struct = resolve(address)  # reading some properties makes Blender move their neighbours in memory
        identity = (struct.as_pointer(), struct.bl_rna.identifier)
        if identity in visited:
            continue
        visited.add(identity)
        for prop in struct.bl_rna.properties:
            name = prop.identifier
            if name in NOT_DATA or (not address and name in {*INTERFACE, "all_ids"}):
                continue
            if not prop.is_readonly and not prop.is_registered and prop.type != "COLLECTION":
                found.setdefault((identity[1], via, name), address)
            if prop.type == "POINTER" and getattr(struct, name) is not None:
                queue.append(((*address, name), name))
            elif prop.type == "COLLECTION":
                items = getattr(struct, name)
                for own in prop.srna.properties if prop.srna else ():
                    if not own.is_readonly:
                        found.setdefault((prop.srna.identifier, name, own.identifier), (*address, name))
                for index, item in zip(range(1 if len(items) > 200 else 200), items, strict=False):
                    if item is not None:
                        queue.append(((*address, name, index), name))
    return [(owner, name, address) for (owner, _, name), address in found.items()]


def resolve(address):
    struct = bpy.data
    for step in address:
        struct = struct[step] if isinstance(step, int) else getattr(struct, step)
    return struct


def rna(struct):
    return struct.rna_type if isinstance(struct, bpy.types.bpy_prop_collection) else struct.bl_rna


def read(struct, name):
    value = getattr(struct, name)
    if isinstance(value, bpy.types.bpy_struct):
        return value.bl_rna.identifier, getattr(value, "name", None)
    return flat(value)


def flat(value):
    return value if isinstance(value, str | set | bytes) or not hasattr(value, "__len__") else [flat(v) for v in value]


def nudged(value, prop, step):
    if isinstance(value, list):
        return [nudged(value[0], prop, step), *value[1:]] if value else value
    if prop.type == "BOOLEAN":
        return not value
    size = 1 if prop.type == "INT" else max(0.25, abs(value) / 8)
    return max(prop.hard_min, min(prop.hard_max, value + step * size))


def candidates(struct, prop):
    value = getattr(struct, prop.identifier)
    if prop.type == "STRING":
        return [value + (b"x" if isinstance(value, bytes) else "x")]
    if prop.type == "ENUM":
        names = [item.identifier for item in prop.enum_items]
        try:
            setattr(struct, prop.identifier, {"?"} if prop.is_enum_flag else "?")
        except (TypeError, ValueError, AttributeError) as error:  # it lists the items that apply here
            names = str(error).partition("not found in")[2].split("'")[1::2] or names
        return [value ^ {name} for name in names] if prop.is_enum_flag else [name for name in names if name != value]
    if prop.type == "POINTER":
        siblings = struct if isinstance(struct, bpy.types.bpy_prop_collection) else bpy.data.user_map()
        kind = getattr(bpy.types, prop.fixed_type.identifier, ())
        others = [item for item in siblings if isinstance(item, kind) and item != value]
        return [*sorted(others, key=repr)[:3], None]
    return [nudged(flat(value), prop, step) for step in (1, -1)]


def change(struct, name):
    """Whether the property now reads differently."""
    before = read(struct, name)
    for value in candidates(struct, rna(struct).properties[name]):
        try:
            setattr(struct, name, value)
        except (TypeError, ValueError, AttributeError, RuntimeError):
            continue
        if read(struct, name) != before:
            return True
    return False


class Sweep:
    def __init__(self, file, with_blendiff):
        self.file, self.with_blendiff = file, with_blendiff
        self.saved = {}  # by property: whether a change to it survives saving
        self.idle = set()
        self.reopen()
        # Old files carry dozens of brushes, which would take most of the time though few are changed.
        tried = {resolve(address).id_data for _, _, address in targets() if address}
        self.idle = {brush.name_full for brush in bpy.data.brushes if brush not in tried}
        self.reopen()
        self.trials = [(*target, declared(rna(resolve(target[2])), target[1])) for target in targets()]
        self.reopen()  # the walk itself makes Blender load and allocate things

    def reopen(self):
        bpy.ops.wm.open_mainfile(filepath=self.file, load_ui=False, use_scripts=False)
        bpy.data.batch_remove([brush for brush in bpy.data.brushes if brush.name_full in self.idle])
        self.ours, self.theirs, self.piled = take(), self.extract(), 0

    def extract(self):
        if not self.with_blendiff:
            return None
        from blendiff.extractor.scene_extractor import SceneExtractor

        return repr(SceneExtractor.extract(bpy.context))

    def find(self, owner, name, address):
        try:
            struct = resolve(address)
            return struct if struct is not None and rna(struct).identifier == owner else None
        except (AttributeError, IndexError, TypeError):
            return None

    def trial(self, owner, name, address, label, note):
        if self.piled >= FRESH_EVERY or (self.piled and self.find(owner, name, address) is None):
            self.reopen()
        struct = self.find(owner, name, address)
        if struct is None:
            return {"outcome": "refused"}
        is_changed = change(struct, name)
        note("snapshot crashed")
        before, self.ours = self.ours, take()  # a refused change may have had effects too
        is_seen = bool(diff(before, self.ours))
        note("Blender crashed")
        theirs, self.theirs = self.theirs, self.extract()
        self.piled += 1
        if not is_changed:
            return {"outcome": "refused"}
        result = {"outcome": "seen", "blendiff": theirs != self.theirs}
        if not is_seen:
            if label not in self.saved:
                alike = [(owner, name, address), *(other for other in self.trials if other[3] == label)]
                verdicts = (self.survives_saving(*other[:3]) for other in alike)
                self.saved[label] = next((verdict for verdict in verdicts if verdict is not None), True)
            result["outcome"] = "missed" if self.saved[label] else "not saved"
        return result

    def survives_saving(self, owner, name, address):
        """None if this instance cannot tell, as when saving drops the whole datablock."""
        self.reopen()
        struct = self.find(owner, name, address)
        if struct is None:
            return None
        original, place, survives = read(struct, name), repr(struct), None
        if change(struct, name):
            copy = f"{self.file}.saved"
            bpy.ops.wm.save_as_mainfile(filepath=copy, copy=True, compress=False)
            with suppress(RuntimeError):  # it opens the file and reports what it had to repair
                bpy.ops.wm.open_mainfile(filepath=copy, load_ui=False, use_scripts=False)
            struct = self.find(owner, name, address)
            survives = read(struct, name) != original if repr(struct) == place else None
        self.reopen()
        return survives


def declared(struct_rna, name):
    """`Type.property`, for the base type that has the property."""
    while struct_rna.base and name in struct_rna.base.properties:
        struct_rna = struct_rna.base
    return f"{struct_rna.identifier}.{name}"


def main(file, journal, start, blendiff, sample, seed):
    warnings.simplefilter("ignore", DeprecationWarning)
    weights.MANY_VERTICES = 0  # so that small meshes try the path that large ones take
    sweep = Sweep(file, blendiff)
    trials = random.Random(seed).sample(sweep.trials, min(sample, len(sweep.trials))) if sample else sweep.trials
    with Path(journal).open("a", buffering=1) as lines:
        for index, (owner, name, address, label) in list(enumerate(trials))[start:]:
            entry = {"trial": index, "property": label, "address": address}

            def note(outcome, entry=entry):
                print(json.dumps(entry | {"outcome": outcome}), file=lines)

            note("Blender crashed")
            print(json.dumps(entry | sweep.trial(owner, name, address, label, note)), file=lines)
    os._exit(0)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
