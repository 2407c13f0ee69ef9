"""Tells Blender's operations from plain Python, and sorts them by what they do."""

import builtins
import contextlib
import functools
import operator
import re
import sys
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, MethodWrapperType
from typing import Any, Literal

import bpy
import idprop
import mathutils

from blendcheck.probe import rewrite

Effect = Literal["read", "change", "removal", "push"]

MAX_VALUES = 24
MAX_TEXT = 1000
_FUNCTIONS = (FunctionType, MethodType)
_FRAME_READERS = set(map(id, (super, locals, globals, vars, dir, sys._getframe)))
_STANDARD_MODULES = {*sys.stdlib_module_names, "mathutils"}
_DATA = (
    bpy.types.bpy_struct,
    bpy.types.bpy_prop,
    idprop.types.IDPropertyGroup,
    idprop.types.IDPropertyArray,
)
_INTERFACE = (bpy.types.Screen, bpy.types.WorkSpace, bpy.types.WindowManager)
_WITH_OWN_ATTRIBUTES = (bpy.types.Operator, bpy.types.Panel, bpy.types.AddonPreferences)
_PLAIN_DATA = frozenset({dict, list, set, str, bytes, tuple, re.Pattern})
_UNEXPORTED = ("BM", "IDPropertyUIManager")
_MATH = (mathutils.Vector, mathutils.Matrix, mathutils.Euler, mathutils.Quaternion, mathutils.Color)
_OPERATOR = type(bpy.ops.ed.undo)
_RNA_FUNCTION = type(bpy.data.objects.new)
_THREAD_STARTERS = {
    "Thread",
    "Timer",
    "ThreadPoolExecutor.submit",
    "Executor.map",
    "to_thread",
    "BaseEventLoop.run_in_executor",
}
_PRIVATE_MESHES = {("bmesh", "new"), (None, "BMesh.copy")}  # They make a mesh that is not in the file.
_PYTHON_API = ("bpy_types", "_bpy_types", "bpy_extras.object_utils", "bmesh", "bmesh.utils")

# Calls that change nothing, or that Blender cannot fail.
_READ = re.compile(
    r"get|keys|values|items|find|index|poll|copy_to|as_\w+|is_\w+|has_\w+|\w+_get|(get|find|calc)_\w+|path_\w+"
    r"|id_properties_ui|type_recast|bl_rna_get_\w+|to_(dict|list)|user_(map|of_id)|evaluate|weight|range|ray_cast"
    r"|closest_point_on_mesh|convert_space|temp_override|tag_redraw|report|free|to_mesh_clear|ensure_lookup_table"
    r"|index_update|view_frame|camera_fit_coords|frame_path|statistics|enum_item_\w+|__\w+__"
    r"|(count|compute|evaluate|bbone_segment|crazyspace_displacement)_\w+|\w+_(on_emitter|exists|from_frame|check)"
    r"|domain_size|channelbag|users|area|compare|unit_test_compare|contains_tree|co_(hair|object)|evaluated_geometry"
    r"|convert_local_to_pose|AxisRollFromMatrix|MatrixFromAxisRoll|convex_sweep_test|filepath_from_user|metadata"
    r"|parent_meta|rna_ancestors|to_(string|curve)|region_to_view|view_to_region|progress_\w+|other_vert"
    r"|from_(mesh|object|edit_mesh)|normal_update|free_tangents"
)
_REFRESHES = ("update", "update_tag", "to_mesh")  # RNA functions that only compute derived data
_REMOVAL = re.compile(r"(\w+[._])?(remove|delete|clear|purge)(_\w+)?|pop")
# Mathutils methods that work in place, and so write through to the owner.
_IN_PLACE = {"rotate", "rotate_axis", "normalize", "negate", "zero", "identity", "invert", "transpose"}


def is_data(value: Any) -> bool:
    kind = type(value)  # `isinstance` would ask the value for its `__class__`, which can run the add-on's code.
    if issubclass(kind, _MATH):
        return value.owner is not None and (is_data(value.owner) or not isinstance(value.owner, _MATH))
    return issubclass(kind, _DATA) or (kind.__module__ == "builtins" and kind.__name__.startswith(_UNEXPORTED))


def is_stored(target: Any, attribute: str | None) -> bool:
    """False for plain Python, which includes an attribute that an operator or panel keeps on itself."""
    if attribute and issubclass(type(target), _WITH_OWN_ATTRIBUTES):
        return attribute in target.bl_rna.properties
    return is_data(target)


def is_in_file(target: Any) -> bool:
    """False for a part of the interface or of the preferences."""
    if not issubclass(type(target), bpy.types.bpy_struct):
        return True
    with contextlib.suppress(ReferenceError):  # The store itself raises that.
        return not (target.id_data is None or isinstance(target.id_data, _INTERFACE))
    return True


def is_plain(function: Any) -> bool:
    """A quick test that passes most calls of plain Python, and nothing else."""
    kind = type(function)
    if kind is BuiltinFunctionType:
        owner = function.__self__
        return type(owner) in _PLAIN_DATA or (owner is builtins and function is not setattr and function is not delattr)
    if kind is MethodType:
        kind = type(function := function.__func__)
    return kind is FunctionType and function.__module__ not in _PYTHON_API and not starts_thread(function)


def effect_of(function: Any) -> Effect | None:
    """What calling `function` does to Blender, or None if it is not part of Blender's API."""
    kind = type(function)
    if kind is functools.partial:
        if function.func in (setattr, delattr) and function.args:
            return "change" if is_data(function.args[0]) else None
        return effect_of(function.func)
    if kind is _OPERATOR:
        return _sort(function.idname_py())
    if kind is _RNA_FUNCTION or kind.__name__ == "BMeshOpFunc":
        name = name_of(function)
        return "read" if name in _REFRESHES else _sort(name)
    if type(function.__func__ if kind is MethodType else function) not in (BuiltinFunctionType, FunctionType):
        return None
    owner = getattr(function, "__self__", None)
    if (function.__module__, function.__qualname__) in _PRIVATE_MESHES:
        return "read"
    if issubclass(type(owner), _MATH):
        return "change" if function.__name__ in _IN_PLACE and is_data(owner) else None
    if function.__module__ in _PYTHON_API or (kind is not MethodType and is_data(owner)):
        return _sort(function.__name__)
    return None


def starts_thread(function: Any) -> bool:
    if type(function) is MethodType:
        function = function.__func__
    return type(function) in (type, FunctionType) and function.__qualname__ in _THREAD_STARTERS


def is_handed_over(arguments: list[Any]) -> bool:
    """Whether a callback among the arguments is itself a Blender operation, which no hook would see run."""
    target = next(filter(callable, arguments), None)
    flat = (item for given in arguments for item in (given if type(given) in (tuple, list) else [given]))
    return any(map(is_data, flat)) if target is setattr or target is delattr else effect_of(target) is not None


def is_untraced(function: Any) -> bool:
    """Whether calling it runs code that is not instrumented, and that does not depend on its caller's frame."""
    code = getattr(getattr(function, "__func__", function), "__code__", None) if type(function) in _FUNCTIONS else None
    return not (id(function) in _FRAME_READERS or (code and rewrite.module_of(code)))


def is_standard(function: Any) -> bool:
    """Whether it is a part of Python or mathutils that changes Blender's data only if handed an operation."""
    if type(function) is MethodWrapperType or function is operator.setitem or function is operator.delitem:
        return False
    owner = function.__self__ if type(function) is BuiltinFunctionType else function
    module = getattr(function, "__module__", None) or type(owner).__module__
    return module.partition(".")[0] in _STANDARD_MODULES or issubclass(type(owner), _MATH)


def name_of(function: Any) -> str:
    """Of a function for which `effect_of` gives an effect."""
    if type(function) is functools.partial:
        return name_of(function.func)
    if type(function) is _OPERATOR:
        return str(function.idname_py())
    if type(function) is _RNA_FUNCTION or type(function).__name__ == "BMeshOpFunc":
        return repr(function).rpartition(".")[2].removesuffix("()>")
    return str(function.__name__)


def collection_name(collection: Any) -> str:
    return repr(collection).rpartition(".")[2].strip(">")


def plain_values(value: Any, depth: int = 0) -> list[Any]:
    """The first few numbers, texts and names in a value. Nothing is consumed, and no code of the server's runs."""
    kind = type(value)
    if kind in (str, int, float, bool):
        return [value[:MAX_TEXT] if kind is str else value]
    if depth < 4 and (kind in (list, tuple, set) or issubclass(kind, _MATH)):
        parts = (part for item in islice(value, MAX_VALUES) for part in plain_values(item, depth + 1))
        return list(islice(parts, MAX_VALUES))
    if issubclass(kind, bpy.types.ID):
        with contextlib.suppress(ReferenceError):
            return [value.name]
    return []


@functools.cache
def _sort(name: str) -> Effect:
    if name == "ed.undo_push":
        return "push"
    if _READ.fullmatch(name):
        return "read"
    return "removal" if _REMOVAL.fullmatch(name) else "change"
