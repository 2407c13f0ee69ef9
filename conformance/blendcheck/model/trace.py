"""What the probe sees in Blender, in the form that crosses to the harness."""

from typing import TypedDict

FAULT_MESSAGE = "fault injected by blendcheck"


class Source(TypedDict):
    file: str  # relative to the add-on's folder
    line: int
    code: str


class Point(TypedDict):
    """One Blender operation. `key` and `hit` find it again in another run of the same call."""

    key: str
    hit: int
    effect: str  # change, removal or push
    cleanup: bool  # whether it runs for a `finally` block or at the end of a `with` block
    stack: list[Source]  # innermost first


class Function(TypedDict):
    name: str
    docstring: str
    at: Source


class Trace(TypedDict):
    fired: bool
    points: list[Point]
    offThread: list[Source]
    functions: list[Function]  # of the add-on, in the order in which they ran
    sites: list[int]  # the add-on's calls and stores that ran, for `faults.find_literal`
    onMain: bool  # whether any of them ran on the main thread


class UndoStep(TypedDict):
    id: str
    label: str


class History(TypedDict):
    """The undo stack as the user meets it."""

    applied: list[UndoStep]
    undone: list[UndoStep]


class Entity(TypedDict):
    """Something that a tool can look up by name."""

    kind: str
    name: str
    type: str  # MESH for a mesh object, BEVEL for a modifier; else empty
    owners: list[str]  # the names that lead to it: a bone's armature objects, a node's material
    uid: int  # a datablock's session_uid, which a rename keeps; else 0
