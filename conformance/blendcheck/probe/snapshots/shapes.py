"""Reads shape keys, the same way whether or not their mesh is being edited."""

from functools import cache, cached_property
from itertools import chain
from typing import Any

import bpy
import numpy as np

from blendcheck.probe.snapshots import bulk, reader
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.values import Bulk


@special("ShapeKey.data")
def _shape(block: Any) -> Any:
    owner = block.id_data.user
    if isinstance(owner, bpy.types.Curve):  # its points are of mixed types
        return [reader.record(point) for point in block.data] or None
    if isinstance(owner, bpy.types.Mesh) and owner.is_editmode:
        return edited(owner).shape(block)
    return bulk.column(block.points, "ShapeKeyPoint", "co")


class EditedMesh:
    """A mesh with shape keys, in edit mode. There Python must visit each vertex, so each key is read only once."""

    def __init__(self, mesh: Any) -> None:
        import bmesh

        self._keys = mesh.shape_keys
        self._mesh = bmesh.from_edit_mesh(mesh)
        owners = (item for item in bpy.data.objects if item.data == mesh)
        self._active = max(owners, key=lambda item: item.mode == "EDIT").active_shape_key
        self._moved = _rows([vertex.co[:] for vertex in self._mesh.verts])

    def shape(self, block: Any) -> Bulk:
        """What a shape key will hold once edit mode is left."""
        if block == self._active:
            return Bulk("f", 3, self._moved.tobytes())
        shape, ancestors, parent = self._stored(block), [block], block.relative_key
        while parent not in ancestors:
            ancestors.append(parent)
            parent = parent.relative_key
        if self._keys.use_relative and self._active in ancestors and self._offsets is not None:
            shape = shape + self._offsets
        return Bulk("f", 3, shape.tobytes())

    @cached_property
    def _offsets(self) -> Any:
        """The keys that build on the edited one move with it, unless a vertex is neither an old one nor its copy."""
        start = self._stored(self._active)
        old = np.frombuffer(bulk.column(self._active.points, "ShapeKeyPoint", "co").data, "f").reshape(-1, 3)
        is_known = np.array_equal(old, start) or set(map(tuple, old.tolist())).issuperset(map(tuple, start.tolist()))
        return self._moved - start if is_known else None

    def _stored(self, block: Any) -> Any:
        layers = self._mesh.verts.layers.shape
        index = self._keys.key_blocks.find(block.name)  # a layer keeps its old name when its key is renamed
        layer = layers.get(block.name) or (layers.values()[index] if index < len(layers) else None)
        return _rows([vertex[layer][:] for vertex in self._mesh.verts]) if layer else self._moved


edited = cache(EditedMesh)  # `capture` empties it after each snapshot


def _rows(points: list[tuple[float, ...]]) -> Any:
    return np.fromiter(chain.from_iterable(points), "f", len(points) * 3).reshape(-1, 3)
