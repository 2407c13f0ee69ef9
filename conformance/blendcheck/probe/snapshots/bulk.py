"""Reads long collections with `foreach_get`."""

from array import array
from functools import partial
from struct import calcsize
from typing import Any

import bpy

from blendcheck.probe.snapshots.values import Bulk, Column, make

_CODES = {"FLOAT": "f", "BOOLEAN": "?"}


class _Picky(array):  # type: ignore[type-arg]
    """Blender fills a buffer of the wrong type item by item, thirty times slower. This one refuses that."""

    def __setitem__(self, index: Any, value: Any) -> None:
        self.refused = True


class ColumnReader:
    """Reads one property of every item of a collection."""

    def __init__(self, prop: Any) -> None:
        self.name: str = prop.identifier
        self.width: int = max(1, getattr(prop, "array_length", 1))
        self.code: Any = _CODES.get(prop.type, "i")
        self.untried = "iIhHbB" if prop.type in ("INT", "ENUM") else ""
        self.size = calcsize(self.code) * self.width
        names = {item.value: item.identifier for item in prop.enum_items_static} if prop.type == "ENUM" else None
        self.cast = partial(_cast, names)

    def read(self, items: Any, length: int) -> Bulk:
        if not length:
            return Bulk("B", self.width, b"")
        if self.untried:
            self._settle(items, length)
        data = bytearray(length * self.size)
        items.foreach_get(self.name, memoryview(data).cast(self.code))
        return make(Bulk, (self.code, self.width, data))

    def column(self, items: Any, length: int) -> Column:
        return Column(self.read(items, length), self.cast)

    def _settle(self, items: Any, length: int) -> None:
        """RNA does not tell how wide an integer is, so try each width."""
        for code in self.untried:
            buffer = _Picky(code, bytes(calcsize(code) * length * self.width))
            items.foreach_get(self.name, buffer)
            if not hasattr(buffer, "refused"):
                break
        else:
            code = "i"
        self.code, self.size, self.untried = code, calcsize(code) * self.width, ""


def _cast(names: dict[int, str] | None, row: list[Any]) -> Any:
    if len(row) > 1:
        return tuple(row)
    return row[0] if names is None else names.get(row[0], "")


_readers: dict[tuple[str, str], ColumnReader] = {}


def column(items: Any, owner: str, name: str) -> Bulk:
    """Property `name` of all `items`, which are of the RNA type `owner`."""
    reader = _readers.get((owner, name))
    if reader is None:
        reader = _readers[owner, name] = ColumnReader(getattr(bpy.types, owner).bl_rna.properties[name])
    return reader.read(items, len(items))


def floats(values: Any, width: int) -> Bulk:
    """A long float array property."""
    data = bytearray(len(values) * 4)
    values.foreach_get(memoryview(data).cast("f"))
    return Bulk("f", width, data)
