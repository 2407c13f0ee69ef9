"""Compares and sums up bulk data."""

from typing import Any

import numpy as np

from blendcheck.model.change import show
from blendcheck.model.text import count
from blendcheck.probe.snapshots.values import Attribute, Bulk, Geometry, Record, Table

TOLERANCE = 1e-6  # a few steps of a 32-bit float


def rows(values: Bulk) -> Any:
    return np.frombuffer(values.data, values.code).reshape(-1, values.width)


def differing(before: Bulk, after: Bulk) -> list[int] | None:
    """The rows that differ by more than float drift, or None if the shapes differ."""
    old, new = rows(before), rows(after)
    if old.shape != new.shape:
        return None
    changed = np.flatnonzero((old != new).any(axis=1))
    if before.code == "f" and len(changed):
        old, new = old[changed], new[changed]
        with np.errstate(all="ignore"):
            scale = np.maximum(1, np.nan_to_num(np.abs(old), posinf=0).max(axis=1, keepdims=True))
            same = (old == new) | (np.abs(old - new) <= TOLERANCE * scale) | (np.isnan(old) & np.isnan(new))
        changed = changed[~same.all(axis=1)]
    return list(changed.tolist())


def row(values: Bulk, index: int, cast: Any = None) -> Any:
    found = rows(values)[index].tolist()
    if cast:
        return cast(found)
    return found[0] if values.width == 1 else tuple(found)


def summary(values: Bulk) -> str:
    """Figures that do not depend on the order of the rows, nor on the last bits of a float."""
    table = rows(values)
    if values.code == "?":
        return f"{int(table.sum()):,} of {table.size:,} set"
    if not len(table):
        return "0 values"
    with np.errstate(all="ignore"):
        figures = table.min(axis=0), table.max(axis=0), table.mean(axis=0, dtype="d")
    low, high, mean = (_rounded(figure) for figure in figures)
    spread = f"all {low}" if low == high else f"from {low} to {high}, mean {mean}"
    return f"{count(len(table), 'value')} {spread}"


def moments(values: Bulk, by_row: bool = False) -> dict[str, str]:
    """For an array of points, figures that a mirror or a turn changes although the bounds and the mean stay.

    With `by_row` they depend on the order of the rows too, which only an edit in place keeps from run to run.
    """
    table = rows(values)
    if values.code != "f" or values.width not in (2, 3) or len(table) < 2:
        return {}
    with np.errstate(all="ignore"):
        points = table.astype("d")
        points -= points.mean(axis=0)
        points /= np.abs(points).max() or 1
        figures = [*(points.T @ points)[np.triu_indices(values.width)], *(points * points * points).sum(axis=0)]
        if by_row:
            figures += [*(np.linspace(0, 1, len(points)) ** 2 @ points)]
    return {"moments": show([round(float(figure) / len(points) + 3e-5, 3) for figure in figures])}


def _rounded(figure: Any) -> str:
    numbers = [round(float(number) + 3e-6, 4) for number in figure]  # the nudge keeps round numbers off the ties
    return show(numbers[0] if len(numbers) == 1 else numbers)


def records(table: Table) -> list[Record]:
    columns = ([column.cast(item) for item in rows(column.values).tolist()] for column in table.columns)
    return [(table.layout, *values) for values in zip(*columns, strict=True)]


def in_canonical_order(mesh: Geometry) -> Geometry:
    """The same mesh with its edges and faces sorted. Blender numbers those of a UV sphere differently each time."""
    topology = {name: rows(values) for name, values in mesh.topology.items()}
    if len(topology) not in (1, 4) or ".edge_verts" not in topology:
        return mesh
    edges = np.sort(topology[".edge_verts"], axis=1)
    order = {"EDGE": np.lexsort(edges.T)}
    canonical = {".edge_verts": edges[order["EDGE"]]}
    if "loop_start" in topology:
        starts, vertices = topology["loop_start"].ravel().astype(int), topology[".corner_vert"].ravel()
        if starts[0] or (np.diff(starts, append=len(vertices)) <= 0).any():  # a script can leave a mesh broken
            return mesh
        faces = [tuple(face.tolist()) for face in np.split(vertices, starts[1:])]
        order["FACE"] = np.array(sorted(range(len(faces)), key=faces.__getitem__))
        sizes = np.diff(starts, append=len(vertices))[order["FACE"]]
        canonical["loop_start"] = np.cumsum(sizes) - sizes
        order["CORNER"] = np.repeat(starts[order["FACE"]] - canonical["loop_start"], sizes) + np.arange(sizes.sum())
        canonical[".corner_vert"] = vertices[order["CORNER"]]
        corner_edges = topology[".corner_edge"].ravel()[order["CORNER"]]
        if corner_edges.min() < 0 or corner_edges.max() >= len(edges):
            return mesh
        canonical[".corner_edge"] = np.argsort(order["EDGE"])[corner_edges]

    def reordered(attribute: Attribute) -> Attribute:
        values, indices = attribute.values, order.get(attribute.domain)
        if indices is None:
            return attribute
        if isinstance(values, Bulk):
            return attribute._replace(values=values._replace(data=rows(values)[indices].tobytes()))
        return attribute._replace(values=[values[index] for index in indices])

    return Geometry(
        mesh.sizes,
        {name: Bulk("i", 1, values.astype("i").tobytes()) for name, values in canonical.items()},
        {name: reordered(attribute) for name, attribute in mesh.attributes.items()},
        {name: reordered(attribute) for name, attribute in mesh.selection.items()},
    )
