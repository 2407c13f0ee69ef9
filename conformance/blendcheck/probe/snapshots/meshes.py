"""Reads geometry, the same way whether or not it is being edited."""

from typing import Any

import bpy

from blendcheck.model.change import OPTIONAL_ATTRIBUTE
from blendcheck.probe.snapshots import bulk, refs, shapes, weights
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.scratch import scratch_data
from blendcheck.probe.snapshots.values import Attribute, Bulk, Geometry, make

_TOPOLOGY = frozenset({".edge_verts", ".corner_vert", ".corner_edge"})
_SELECTION = (".select", ".uv_select", ".vs.", ".es.")
_GREASE_PENCIL = "GreasePencilv3" if hasattr(bpy.types, "GreasePencilv3") else "GreasePencil"
_OTHER_GEOMETRY = ("Curves", "PointCloud", "GreasePencilDrawing", _GREASE_PENCIL)
_FREESTYLE_IS_APART = "use_freestyle_mark" in bpy.types.MeshEdge.bl_rna.properties

_value_readers: dict[str, bulk.ColumnReader] = {}
unweighted: set[Any] = set()  # the data of objects, none of which has a vertex group; `capture` keeps it current


def _value_reader(attribute: Any) -> bulk.ColumnReader:
    props = attribute.bl_rna.properties["data"].fixed_type.properties
    prop = next(props[name] for name in ("value", "vector", "color") if name in props)
    return _value_readers.setdefault(attribute.data_type, bulk.ColumnReader(prop))


def _attributes(owner: Any) -> tuple[dict[str, Bulk], dict[str, Attribute], dict[str, Attribute]]:
    """Topology, data and selection."""
    topology, data, selection = {}, {}, {}
    for attribute in owner.attributes.values():
        name, data_type, items = refs.name(attribute), attribute.data_type, attribute.data
        if data_type == "STRING":
            data[name] = Attribute(attribute.domain, data_type, [item.value for item in items])
            continue
        values = (_value_readers.get(data_type) or _value_reader(attribute)).read(items, len(items))
        if name in _TOPOLOGY:
            topology[name] = values
        elif name.startswith(_SELECTION):
            # Without `.selection`, all is selected. Blender 5.0 can leave a `.select_edge` of another type, unfilled.
            if (data_type == "BOOLEAN" and 1 in values.data) or name == ".selection":
                selection[name] = make(Attribute, (attribute.domain, data_type, values))
        elif not (OPTIONAL_ATTRIBUTE.fullmatch(name) and _is_zero(values)):
            data[name] = make(Attribute, (attribute.domain, data_type, values))
    return topology, data, selection


def _is_zero(values: Bulk) -> bool:
    return values.data == bytes(len(values.data))


@special(*(f"{owner}.attributes" for owner in _OTHER_GEOMETRY), label="")
def _elements(owner: Any) -> Geometry:
    return Geometry((0, 0, 0), *_attributes(owner))


def _geometry(mesh: Any, weighted: bool) -> Geometry:
    topology, data, selection = _attributes(mesh)
    faces = mesh.polygons
    sizes = len(mesh.vertices), len(mesh.edges), len(faces)
    topology["loop_start"] = bulk.column(faces, "MeshPolygon", "loop_start")
    topology = {name: values for name, values in topology.items() if values.data}
    if not sizes[0]:
        data.pop("position", None)
    if _FREESTYLE_IS_APART:
        for name, domain, items, owner in (
            ("edge", "EDGE", mesh.edges, "MeshEdge"),
            ("face", "FACE", faces, "MeshPolygon"),
        ):
            if not _is_zero(marks := bulk.column(items, owner, "use_freestyle_mark")):
                data[f"freestyle_{name}"] = Attribute(domain, "BOOLEAN", marks)
    for layer in getattr(mesh, "skin_vertices", ()):
        for name in ("radius", "use_root", "use_loose"):
            data[f".skin_{name}"] = Attribute("POINT", "SKIN", bulk.column(layer.data, "MeshSkinVertex", name))
    if weighted:
        data.update(weights.of_mesh(mesh))
    return Geometry(sizes, topology, data, selection)


@special("Mesh.attributes", label="")
def _mesh(mesh: Any) -> Geometry:
    weighted = mesh not in unweighted
    if not mesh.is_editmode:
        return _geometry(mesh, weighted)
    import bmesh

    # A mesh made in `bpy.data`, even for a moment, would change what the next undo step records.
    with scratch_data() as scratch:
        copy = scratch.meshes.new("")
        edited = bmesh.from_edit_mesh(mesh).copy()
        edited.to_mesh(copy)
        edited.free()
        geometry = _geometry(copy, weighted)
    if mesh.shape_keys and geometry.sizes[0]:
        basis = shapes.edited(mesh).shape(mesh.shape_keys.reference_key)
        geometry.attributes["position"] = Attribute("POINT", "FLOAT_VECTOR", basis)
    return geometry


@special("Mesh.default_color", label=".attributes.default_color_name")
def _default_color(mesh: Any) -> str:
    return str(mesh.attributes.default_color_name)


@special("Mesh.active_color", label=".attributes.active_color_name", context=True)
def _active_color(mesh: Any) -> str:
    return str(mesh.attributes.active_color_name)


@special("Mesh.active_face", label=".polygons.active", context=True)
def _active_face(mesh: Any) -> int:
    return int(mesh.polygons.active)


@special(
    *(f"{owner}.active_attribute" for owner in ("Mesh", *_OTHER_GEOMETRY)),
    label=".attributes.active_index",
    context=True,
)
def _active_attribute(owner: Any) -> Any:
    attributes = owner.attributes
    if bpy.app.version >= (5, 1) and getattr(attributes.active, "name", None) == "position":
        return -1  # as edit mode would leave it
    return attributes.active_index


@special("Lattice.weights", label="")
def _lattice_weights(lattice: Any) -> Geometry:
    return Geometry((0, 0, 0), {}, {} if lattice in unweighted else weights.of_lattice(lattice), {})


def _manual_texture_space(name: str) -> None:
    @special(*(f"{owner}.{name}" for owner in ("Mesh", "Curve", "MetaBall")))
    def read(data: Any) -> Any:
        return None if data.use_auto_texspace else getattr(data, name)[:]


_manual_texture_space("texspace_location")
_manual_texture_space("texspace_size")
