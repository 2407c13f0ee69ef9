"""Reads vertex weights, as three arrays with a place for each entry: vertex, group and weight."""

from itertools import chain
from typing import Any

import numpy as np

from blendcheck.probe.snapshots import dna, memory, reuse
from blendcheck.probe.snapshots.values import Attribute, Bulk

Entries = tuple[Any, Any, Any]

MANY_VERTICES = 1000  # Fewer vertices do not repay learning how Blender lays out its structs.
_WEIGHT_LAYER = 2  # CD_MDEFORMVERT. Saved files hold this number, so it cannot change.


def of_mesh(mesh: Any) -> dict[str, Attribute]:
    entries = from_memory(mesh) if len(mesh.vertices) >= MANY_VERTICES else None
    if entries is None:
        return _by_group(*from_rna(mesh.vertices))
    raw = b"".join(column.tobytes() for column in entries)
    return dict(reuse.read_once("weights", raw, lambda: _by_group(*entries)))


def of_lattice(lattice: Any) -> dict[str, Attribute]:
    return _by_group(*from_rna(lattice.points))


def from_rna(points: Any) -> Entries:
    found = [(index, entry.group, entry.weight) for index, point in enumerate(points) for entry in point.groups]
    vertices, groups, weights = np.fromiter(chain.from_iterable(found), "d", len(found) * 3).reshape(-1, 3).T
    return vertices, groups.astype(int), weights


def from_memory(mesh: Any) -> Entries | None:
    """The same as `from_rna`, by the pointers that RNA itself follows. None if it finds no weights there."""
    mesh_type = dna.dtype("Mesh", "vdata.layers", "vdata.totlayer")
    layer_type = dna.dtype("CustomDataLayer", "type", "data")
    vertex_type = dna.dtype("MDeformVert", "dw", "totweight")
    entry_type = dna.dtype("MDeformWeight", "def_nr", "weight")
    if any(dtype is None for dtype in (mesh_type, layer_type, vertex_type, entry_type)):
        return None
    [(address, layer_count)] = memory.array(mesh.as_pointer(), mesh_type, 1)
    layers = memory.array(address, layer_type, layer_count)
    address = next((data for kind, data in layers if kind == _WEIGHT_LAYER), 0)
    lists = memory.array(address, vertex_type, len(mesh.vertices))
    counts = np.where(lists["dw"] != 0, lists["totweight"], 0)
    if not counts.any():
        return None
    vertices = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    places = np.arange(len(vertices)) - np.repeat(np.cumsum(counts) - counts, counts)  # each in its vertex's list
    addresses = np.repeat(lists["dw"], counts) + (places * entry_type.itemsize).astype(np.uintp)
    entries = memory.scattered(addresses, entry_type)
    return vertices, entries["def_nr"], entries["weight"]


def _by_group(vertices: Any, groups: Any, weights: Any) -> dict[str, Attribute]:
    """Each vertex group as rows of vertex and weight."""
    if not len(groups):
        return {}
    is_small = groups.min() >= 0 and groups.max() < 2**16  # numpy sorts 16-bit numbers several times faster.
    order = np.argsort(groups.astype(np.uint16) if is_small else groups, kind="stable")
    groups, rows = groups[order], np.column_stack((vertices[order], weights[order]))
    starts = np.flatnonzero(np.diff(groups)) + 1
    return {
        f".weights[{group}]": Attribute("POINT", "WEIGHTS", Bulk("d", 2, part.tobytes()))
        for group, part in zip(groups[[0, *starts]], np.split(rows, starts), strict=True)
    }
