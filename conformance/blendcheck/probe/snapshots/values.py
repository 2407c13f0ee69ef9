"""What a snapshot is made of. Nothing here points into Blender, and `==` on any of it runs at C speed.

A struct is a record: a tuple of its `Layout` and then its values. A collection is a dict by name (an `OrderedDict`
where the order matters), a list by position, or None when it is empty.
"""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Record = tuple[Any, ...]
make = tuple.__new__  # `make(Ref, values)` is `Ref(*values)` in a third of the time


@dataclass(eq=False)
class Layout:
    """Names the values of every record of one type."""

    name: str
    family: str  # the RNA base type
    labels: tuple[str, ...]  # the path of each value, relative to the struct
    context: frozenset[str] = frozenset()  # labels of the values that are selection, not data


def is_record(value: Any) -> bool:
    return type(value) is tuple and bool(value) and type(value[0]) is Layout


def fields(record: Record) -> dict[str, Any]:
    """By label. Of the values with an empty label, which spell out their own paths, only the last is here."""
    return dict(zip(record[0].labels, record[1:], strict=True))


quote = json.JSONEncoder(ensure_ascii=False).encode  # `json.dumps` would make an encoder for each name


class Ref(NamedTuple):
    """Points by name at a datablock, or at a bone or node of the same datablock."""

    kind: str
    name: str
    library: str | None = None
    tail: str = ""

    @property
    def subscript(self) -> str:
        return f"[{quote(self.name)}]" if self.library is None else f"[{quote(self.name)}, {quote(self.library)}]"

    def __str__(self) -> str:
        return f"{self.kind}{self.subscript}{self.tail}"


class Channel(NamedTuple):
    """What an F-curve is known by."""

    data_path: str
    array_index: int


@dataclass(frozen=True)
class Namesake:
    """What an item is known by if its name is empty or taken. It stays the same when other items come and go."""

    name: Any
    nth: int
    index: int = field(compare=False)


class Bulk(NamedTuple):
    """An array, as raw memory."""

    code: str  # a `struct` format character
    width: int
    data: bytes | bytearray


class Column(NamedTuple):
    values: Bulk
    cast: Any  # turns a row into what the property itself gives


class Table(NamedTuple):
    """A long list of records, held by column."""

    layout: Layout
    length: int
    columns: tuple[Column, ...]


class Attribute(NamedTuple):
    domain: str
    data_type: str
    values: Bulk | list[bytes]


class Geometry(NamedTuple):
    """A mesh's elements and all that is stored on them."""

    sizes: tuple[int, int, int]  # vertices, edges, faces
    topology: dict[str, Bulk]
    attributes: dict[str, Attribute]
    selection: dict[str, Attribute]


class Exact(NamedTuple):
    """A custom property, for which 1, 1.0 and True all differ."""

    kind: str
    value: Any


class Setting(NamedTuple):
    """A value that is stored only while it is not the default."""

    value: Any
    default: Any


class Drifting(NamedTuple):
    """A bone position, which Blender rebuilds from its parents on each change of mode."""

    value: tuple[float, ...]


class Roll(NamedTuple):
    """A bone's roll. The axis stays steady at the directions where the angle does not."""

    angle: float
    axis: tuple[float, ...]


class Paths(dict[str, Any]):
    """Values by relative path."""


class Sparse(dict[str, Any]):
    """A collection in which a missing item is the same as a fresh one."""


@dataclass
class Snapshot:
    data: dict[str, dict[Ref, Record]]  # by `bpy.data` collection
    settings: Record  # of the file as a whole
    context: Record
    users: dict[Ref, int]
    uids: dict[Ref, int]
    file: str
