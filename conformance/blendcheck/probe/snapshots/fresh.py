"""What a new thing of each type looks like, so that a diff can leave that out."""

from collections.abc import Callable
from functools import cache
from typing import Any

import bpy

from blendcheck.probe.snapshots import reader, refs
from blendcheck.probe.snapshots.scratch import scratch_data
from blendcheck.probe.snapshots.stored import rna_default
from blendcheck.probe.snapshots.values import Layout, Record, Roll, fields, is_record

_NAME = "\x01"  # no real datablock has it, so a pointer to one always shows
_OBJECT_DATA = {"EMPTY": None, "ARMATURE": "armatures", "CAMERA": "cameras", "LIGHT": "lights"}
_ARGUMENTS: dict[str, tuple[Any, ...]] = {"images": (1024, 1024), "lights": ("POINT",)}
_BLENDER_MODULES = ("bpy.types", "bpy_types", "_bpy_types")  # making an add-on's node would run the add-on
# Making one of these adds a datablock to the open file.
_LEAKY = (
    "ParticleSystemModifier",
    "GeometryNodeStringToCurves",
    "GeometryNodeInputFont",
    "CompositorNodeStringToImage",
)
_TREES = ("ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree", "TextureNodeTree")

_ANY = object()  # Blender picks the value, and picks differently from one version to the next
_HUGE = 3.4028234663852886e38
_HALF_TURN = 3.1415927410125732

# These cannot be made without edit mode or an evaluated scene, and RNA's defaults for them are not all Blender's.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "AnimVizMotionPaths": {
        "bake_location": "HEADS",
        "frame_after": 10,
        "frame_before": 10,
        "frame_end": 250,
        "frame_start": 1,
        "frame_step": 1,
        "show_keyframe_highlight": True,
        "show_keyframe_numbers": True,
    },
    "Bone": {
        "head": None,
        "tail": None,
        "roll": Roll(0.0, ()),
        "collections": set(),
        "flags": set(),
        "bbone_segments": 1,
        "bbone_x": 0.1,
        "bbone_z": 0.1,
        "display_type": "ARMATURE_DEFINED",
        "envelope_distance": 0.25,
        "envelope_weight": 1.0,
        "head_radius": 0.1,
        "tail_radius": 0.05,
        "use_cyclic_offset": True,
        "use_deform": True,
        "use_inherit_rotation": True,
        "use_local_location": True,
    },
    "BezierSplinePoint": {"co": None, "radius": 1.0},
    "FCurve": {"auto_smoothing": "CONT_ACCEL", "hide": False, "color_mode": _ANY},
    "FieldSettings": {"seed": _ANY},
    "Key": {"use_relative": True},
    "NodeSocket": {"enabled": True, "link_limit": _ANY, "display_shape": _ANY},
    "NodeTreeInterfaceItem": {"parent": "", "subtype": "NONE", "min_value": -_HUGE, "max_value": _HUGE},
    "Spline": {"type": None, "order_u": 4, "order_v": 4, "resolution_u": 12, "resolution_v": 12, "use_smooth": True},
    "SplinePoint": {"co": None, "radius": 1.0},
    "Keyframe": {
        "co": None,
        "amplitude": 0.8,
        "back": 1.70158,
        "period": 4.1,
        "interpolation": "BEZIER",
        "handle_left_type": "AUTO_CLAMPED",
        "handle_right_type": "AUTO_CLAMPED",
    },
    "ShapeKey": {"value": 0.0},
    "PoseBone": {
        "custom_shape_wire_width": 1.0,
        "lock_rotations_4d": True,
        "use_custom_shape_bone_size": True,
        **{f"ik_max_{axis}": _HALF_TURN for axis in "xyz"},
        **{f"ik_min_{axis}": -_HALF_TURN for axis in "xyz"},
    },
}


def fresh(record: Record) -> Record:
    """A new struct of the same type."""
    layout: Layout = record[0]
    values = fields(record)
    made = _made(layout.name, layout.family, values.get(".type"), values.get(".node_tree") is not None)
    if made and made[0] is layout:
        adjusted: Record = _with_picked_values(made, record)
        return adjusted
    parts = {label: fresh(values[label]) for label in _owned(layout) if is_record(values.get(label))}
    defaults = _defaults(layout) | parts | (fields(made) if made else {})
    return (layout, *(values[label] if defaults.get(label) is _ANY else defaults.get(label) for label in layout.labels))


def _with_picked_values(made: Any, real: Any) -> Any:
    """`made`, with those values of `real` that Blender picks, in its parts too. A force field's seed is the time."""
    if not (is_record(made) and is_record(real) and made[0] is real[0]):
        return made
    layout: Layout = made[0]
    known = _DEFAULTS.get(layout.name, {})
    parts = zip(layout.labels, made[1:], real[1:], strict=True)
    return (
        layout,
        *(was if known.get(label[1:]) is _ANY else _with_picked_values(new, was) for label, new, was in parts),
    )


@cache
def _owned(layout: Layout) -> frozenset[str]:
    """The parts that are always there."""
    props = _properties(layout)
    return frozenset(label for label, prop in props.items() if prop.is_never_none or label in (".color", ".custom"))


def _properties(layout: Layout) -> dict[str, Any]:
    cls = getattr(bpy.types, layout.name, None)
    return {f".{prop.identifier}": prop for prop in cls.bl_rna.properties} if cls else {}


@cache
def _defaults(layout: Layout) -> dict[str, Any]:
    known = _DEFAULTS.get(layout.name) or _DEFAULTS.get(layout.family, {})
    defaults = {label: rna_default(prop) for label, prop in _properties(layout).items()}
    return defaults | {f".{name}": value for name, value in known.items()}


@cache
def _made(type_name: str, family: str, subtype: Any, has_nodes: bool) -> Record | None:
    """Make one where neither the user's data nor undo can see it."""
    make = _MAKERS.get(type_name) or _MAKERS.get(family)
    is_built_in = getattr(getattr(bpy.types, type_name, None), "__module__", "") in _BLENDER_MODULES
    if make is None or not is_built_in or type_name in _LEAKY:
        return None
    with scratch_data() as data, reader.hushed():
        try:
            struct = make(data, type_name, subtype)
        except (AttributeError, RuntimeError, TypeError):  # Blender has no `new` for it, or not outside the open file
            return None
        if has_nodes and isinstance(struct, bpy.types.Material | bpy.types.World | bpy.types.Light):
            struct.use_nodes = True
        return None if struct is None else reader.record(struct)


def _datablock(data: Any, type_name: str, subtype: Any) -> Any:
    kind = refs.kind(getattr(bpy.types, type_name))
    if kind == "node_groups":
        return data.node_groups.new(_NAME, type_name)
    if kind == "curves":
        # A text would load its font into the open file, so a curve stands in for it.
        return data.curves.new(_NAME, "SURFACE" if type_name == "SurfaceCurve" else "CURVE")
    if kind in ("lights", "textures", "lightprobes"):
        return getattr(data, kind).new(_NAME, subtype)
    return getattr(data, kind or "").new(_NAME, *_ARGUMENTS.get(kind or "", ()))


def _object(data: Any, type_name: str, subtype: Any) -> Any:
    kind = _OBJECT_DATA.get(subtype, "meshes")
    return data.objects.new(_NAME, kind and getattr(data, kind).new(_NAME, *_ARGUMENTS.get(kind, ())))


def _node(data: Any, type_name: str, subtype: Any) -> Any:
    for tree in _TREES:
        try:
            return data.node_groups.new(_NAME, tree).nodes.new(type_name)
        except RuntimeError:  # not a node for this kind of tree
            continue
    return None


_MAKERS: dict[str, Callable[[Any, str, Any], Any]] = {
    "ID": _datablock,
    "Object": _object,
    "Node": _node,
    "Modifier": lambda data, _, subtype: _object(data, "", "MESH").modifiers.new(_NAME, subtype),
    "Constraint": lambda data, _, subtype: _object(data, "", "EMPTY").constraints.new(subtype),
    "AnimData": lambda data, *_: _object(data, "", "EMPTY").animation_data_create(),
}
