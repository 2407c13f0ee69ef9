"""Reads custom properties, and those that add-ons register.

Both come from Blender's storage and not through the add-on, so none of its getters runs and no group is created.
"""

from typing import Any

import bpy
from idprop.types import IDPropertyArray, IDPropertyGroup

from blendcheck.probe.snapshots import refs
from blendcheck.probe.snapshots.values import Exact, Paths, Setting, quote

# What Blender reports for a custom property whose limits nobody has set.
_UNSET_LIMITS: dict[str, list[Any]] = {
    "subtype": ["NONE"],
    "description": [""],
    "min": [-(2**31), -3.4028234663852886e38],
    "max": [2**31 - 1, 3.4028234663852886e38],
    "step": [1],
    "precision": [3],
    "id_type": ["OBJECT", None],
}


def reader(struct: Any) -> Any:
    """The function that reads this type of struct, or None if it cannot store properties."""
    try:
        struct.keys()
        custom = True
    except TypeError:
        custom = False
    if not hasattr(struct, "bl_system_properties_get"):
        return _read_shared if custom else None
    if custom and isinstance(struct, bpy.types.PropertyGroup | bpy.types.NodesModifier):
        return _read_shared
    return _read_both if custom else _read_registered


def _read_shared(struct: Any) -> Paths | None:
    """Before Blender 5, and in a few types since, both kinds share one store."""
    if not struct.keys():
        return None
    found = Paths()
    _registered(found, "", struct, struct.bl_rna)
    if not isinstance(struct, bpy.types.PropertyGroup | bpy.types.NodesModifier):
        _limits(found, struct)
    return found or None


def _read_registered(struct: Any) -> Paths | None:
    store = struct.bl_system_properties_get()
    if store is None:
        return None
    found = Paths()
    _registered(found, "", store, struct.bl_rna)
    return found or None


def _read_both(struct: Any) -> Paths | None:
    found = _read_registered(struct)
    if struct.keys():
        found = found or Paths()
        for key, value in _items(struct):
            _custom(found, f"[{quote(key)}]", value)
        _limits(found, struct)
    return found


def _items(group: Any) -> list[tuple[str, Any]]:
    """`items()` crashes Blender on a key that is not UTF-8, where `keys()` raises."""
    return [(key, group[key]) for key in group.keys()]  # noqa: SIM118


def _custom(found: Paths, path: str, value: Any) -> None:
    if isinstance(value, IDPropertyGroup) and len(value):
        for key, item in _items(value):
            _custom(found, f"{path}[{quote(key)}]", item)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            _custom(found, f"{path}[{index}]", item)
    else:
        kind = value.typecode.replace("f", "d") if isinstance(value, IDPropertyArray) else type(value).__name__
        found[path] = Exact(kind, _detached(value))


def _detached(value: Any) -> Any:
    if isinstance(value, IDPropertyArray):
        return tuple(value.to_list())
    if isinstance(value, IDPropertyGroup | list):
        return ()
    return refs.datablock(value) if isinstance(value, bpy.types.ID) else value


def _limits(found: Paths, struct: Any) -> None:
    for key, value in _items(struct):
        path = f"[{quote(key)}]"
        if path not in found or isinstance(value, IDPropertyGroup | list):
            continue
        if struct.is_property_overridable_library(f'["{bpy.utils.escape_identifier(key)}"]'):
            found[f".is_property_overridable_library('{path}')"] = Setting(True, False)
        try:
            limits = struct.id_properties_ui(key).as_dict()
        except TypeError:  # this kind of value has none
            continue
        for name, limit in limits.items():
            unset = not (any(limit) if isinstance(limit, list) else limit) if name == "default" else False
            if not unset and limit not in _UNSET_LIMITS.get(name.removeprefix("soft_"), ()):
                found[f".id_properties_ui({quote(key)}).{name}"] = tuple(limit) if isinstance(limit, list) else limit


def _registered(found: Paths, path: str, store: Any, rna: Any) -> None:
    """A registered property at its default reads the same whether or not it was ever set."""
    for key, value in _items(store):
        prop = rna.properties.get(key)
        if prop is None or not (prop.is_runtime or (key == "name" and "PropertyGroup" in refs.lineage(rna))):
            _custom(found, f"{path}[{quote(key)}]", value)
        elif prop.type == "POINTER" and isinstance(value, IDPropertyGroup):
            _registered(found, f"{path}.{key}", value, prop.fixed_type)
        elif prop.type == "COLLECTION" and isinstance(value, list):
            for index, item in enumerate(value):
                found[f"{path}.{key}[{index}]"] = True
                _registered(found, f"{path}.{key}[{index}]", item, prop.fixed_type)
        elif isinstance(value, IDPropertyGroup | list):
            _custom(found, f"{path}[{quote(key)}]", value)
        else:
            setting = _setting(prop, _detached(value))
            if setting.value != setting.default:
                found[f"{path}.{key}"] = setting


def _setting(prop: Any, value: Any) -> Setting:
    if prop.type == "ENUM" and isinstance(value, int):
        names = {item.value: item.identifier for item in prop.enum_items_static}
        if not names:  # the items come from a callback
            return Setting(value, 0)
        if prop.is_enum_flag:
            return Setting({name for bit, name in names.items() if value & bit}, prop.default_flag)
        return Setting(names.get(value, value), prop.default)
    if prop.type == "BOOLEAN" and isinstance(value, int):
        value = bool(value)
    return Setting(value, rna_default(prop))


def rna_default(prop: Any) -> Any:
    if prop.type in ("POINTER", "COLLECTION"):
        return None
    if prop.type == "ENUM" and prop.is_enum_flag:
        return prop.default_flag
    return tuple(prop.default_array) if getattr(prop, "is_array", False) else prop.default
