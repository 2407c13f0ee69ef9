"""What the probe sees in Blender, in the form that crosses to the harness."""

from typing import Any, TypedDict

from blendcheck.model.change import Change

FAULT_MESSAGE = "fault injected by blendcheck"
RENDERING_SIGN = ".blendcheck-rendering"  # a file in Blender's home folder


class Source(TypedDict):
    file: str  # relative to the add-on's folder, or "<exec>" for source that was run as text
    line: int
    code: str


class Point(TypedDict):
    """One Blender operation. `key` and `hit` find it again in another run of the same call."""

    key: str
    hit: int
    effect: str  # change, removal or push
    cleanup: bool  # whether it runs for a `finally` block or at the end of a `with` block
    stack: list[Source]  # innermost first
    name: str  # of the operator, function or property
    values: list[Any]  # the numbers, texts and names handed to Blender, flattened; only for a line's first few hits
    inFile: bool  # False for a store to the interface or the preferences, which neither undo nor a snapshot covers
    cancelled: bool  # An operator returned CANCELLED.


class Raised(TypedDict):
    """An exception that the server's code caught, or that ended one of its timers."""

    type: str
    message: str
    stack: list[Source]  # innermost first, up to where it was last caught
    planned: bool  # A `raise` statement of the server's own made it.
    catchAll: bool  # It was last caught by a handler for every exception.
    onMain: bool


class Lookup(TypedDict):
    """A name that the server's code looked for in one of Blender's collections."""

    collection: str  # such as "objects" or "modifiers"
    name: str
    found: bool


class Function(TypedDict):
    name: str
    docstring: str
    at: Source


class Trace(TypedDict):
    fired: bool
    points: list[Point]
    offThread: list[Source]
    functions: list[Function]  # of the server, in the order in which they ran
    sites: list[int]  # the server's calls and stores that ran, for `faults.find_literal`
    onMain: bool  # whether any of them ran on the main thread
    raised: list[Raised]
    lookups: list[Lookup]
    unexplained: list[Change]  # of an audited call: the changes that no traced operation made
    entered: list[str]  # the server's functions that have run since the last trace, as `absolute path:line`
    atStart: list[str]  # in a launch's first trace, those that ran before it
    pending: bool  # The call has left a timer that is still waiting.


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
