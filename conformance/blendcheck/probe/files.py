"""Reads .blend files for `blendcheck diff` and `blendcheck snapshot`."""

from typing import Any, NamedTuple

import bpy

from blendcheck.model.change import Change
from blendcheck.model.errors import CannotRun
from blendcheck.model.requests import answers
from blendcheck.model.requests import files as requests
from blendcheck.probe.snapshots import capture, refs
from blendcheck.probe.snapshots.compare import diff
from blendcheck.probe.snapshots.contents import contents
from blendcheck.probe.snapshots.values import Ref, Snapshot


class _File(NamedTuple):
    snapshot: Snapshot
    missing: set[str]  # names of libraries
    indirect: set[Ref | None]  # what is here only because a library links it


_files: list[_File] = []


@answers(requests.Version)
def version() -> str:
    return str(bpy.app.version_string)


@answers(requests.Read)
def read(path: str) -> list[str]:
    """Open a file without running its scripts, and keep its snapshot. Returns warnings."""
    earlier = bpy.context.scene.session_uid
    errors = ""
    try:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:  # also raised for a file that Blender has repaired and opened
        errors = str(error).strip().removeprefix("Error: ")
    if bpy.context.scene.session_uid == earlier:
        raise CannotRun(errors or "Blender did not open it")
    snapshot = capture.take()
    missing = [
        library for library in bpy.data.libraries if library.is_missing and refs.datablock(library) in snapshot.users
    ]
    blocks = (block for kind in refs.kinds() for block in getattr(bpy.data, kind))
    indirect = {refs.datablock(block) for block in blocks if block.is_library_indirect}
    indirect |= {refs.datablock(library) for library in bpy.data.libraries if library.parent}
    _files.append(_File(snapshot, {library.name for library in missing}, indirect))
    warnings = [f"the linked library {library.filepath} is missing, so its data is left out" for library in missing]
    if bpy.data.version[:2] > bpy.app.version[:2]:
        warnings.append("saved by Blender {}.{}; what this older one cannot read is left out".format(*bpy.data.version))
    return [*warnings, *errors.splitlines()]


@answers(requests.Compare)
def compare() -> list[Change]:
    """The last two files, without what only one of them could load from its libraries."""
    before, after = _files[-2:]
    unknown = before.missing ^ after.missing
    indirect = before.indirect | after.indirect if unknown else set()
    for blocks in (*before.snapshot.data.values(), *after.snapshot.data.values()):
        for ref in [ref for ref in blocks if ref.library in unknown or ref in indirect]:
            del blocks[ref]
    reported = {f"{Ref('libraries', name)}.is_missing" for name in unknown}
    return [change for change in diff(before.snapshot, after.snapshot) if change["path"] not in reported]


@answers(requests.Describe)
def describe() -> dict[str, Any]:
    return contents(_files[-1].snapshot)
