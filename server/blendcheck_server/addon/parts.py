"""What modifiers, constraints and nodes have in common: a name, a type, settings and perhaps a target."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import find, overrides
from .blender import Struct, bpy
from .contract import Code, Json, ToolError, invalid
from .properties import checked, read, same, settings_of, to_json
from .transaction import Transaction

# Properties that are set another way, reach beyond the part, or only arrange Blender's interface.
_NOT_SETTINGS = {"name", "active", "is_active", "use_pin_to_last", "show_expanded", "is_override_data"}
_NODE_LAYOUT = {"location", "location_absolute", "width", "height", "select", "hide", "color", "use_custom_color"}
_NODE_LAYOUT |= {"show_options", "show_preview", "show_texture", "warning_propagation"}
_TARGETS = ("target", "object", "mirror_object", "offset_object", "origin")


class Value(NamedTuple):
    """A caller's value for one property. `where` names the argument in a refusal."""

    owner: Struct
    attribute: str
    value: Any
    where: str


def obtain(
    tx: Transaction, items: Struct, name: str, kind: str | None, missing: Code, make: Callable[[], Struct]
) -> Struct:
    """The part of that name. It is made only if its type is given, so that a mistyped name adds nothing."""
    if kind is not None and find.optional(tx, items, name) is None:
        find.require_free(tx, items, name)
        tx.keep(items, "active")
        part = make()
        part.name = name
        return part
    part = find.named(tx, items, name, missing)
    if kind not in (None, part.type):
        raise ToolError(Code.WRONG_TYPE, f"{name!r} exists and is of type {part.type}. Choose another name.")
    return part


def configure(tx: Transaction, part: Struct, settings: Json | None) -> None:
    if not settings:
        return
    known = _settings(part)
    for key in settings:
        if key not in known:
            raise invalid(f"A {part.type} has no setting {key!r}. It has: {', '.join(known)}.")
    tx.keep(part, *known)  # All are kept, because setting one can change another.
    store([Value(part, key, value, f"settings.{key}") for key, value in settings.items()])
    if isinstance(part, bpy.types.Modifier):
        _require_named_data(part, settings)


def store(values: Sequence[Value]) -> None:
    """Store each value exactly, or raise INVALID_PARAMS. Keep the attributes in the transaction first."""
    stored = []
    for owner, attribute, given, where in values:
        value = checked(owner, attribute, given, where)
        overrides.refuse_change(owner, attribute, value, overrides.curves_acting_on(owner.id_data))
        try:
            setattr(owner, attribute, value)
        except (TypeError, ValueError) as error:  # Some enums know their options only when they are set.
            raise invalid(f"{where}: {error}") from None
        stored.append(Value(owner, attribute, value, where))
    # They are read back only now, because a later value can change an earlier one.
    for owner, attribute, value, where in stored:
        actual = read(owner, attribute)
        if not same(actual, value):
            raise invalid(f"{where} cannot be {value!r} here: Blender would make it {to_json(actual)!r}.")


def _require_named_data(modifier: Struct, settings: Json) -> None:
    """Blender accepts the name of a vertex group or a UV map that does not exist, and then ignores it."""
    obj = modifier.id_data
    for key, name in settings.items():
        if modifier.bl_rna.properties[key].type != "STRING" or not name:
            continue
        if "vertex_group" in key:
            known = obj.vertex_groups.keys()
        elif "uv_layer" in key and obj.type == "MESH":
            known = obj.data.uv_layers.keys()
        else:
            continue
        if name not in known:
            raise invalid(f"settings.{key} must be one of {known}, not {name!r}.")


def aim(tx: Transaction, part: Struct, refs: Json) -> None:
    target, bone_name = find.target(tx, refs)
    attribute = _target_attribute(part)
    if attribute is None:
        raise invalid(f"A {part.type} takes no target.")
    if bone_name and not hasattr(part, "subtarget"):
        raise invalid(f"A {part.type} takes no bone as its target.")
    if target == part.id_data and not bone_name:
        raise invalid(f"{target.name!r} cannot be its own target.")
    tx.set(part, attribute, target)
    if getattr(part, attribute) != target:
        raise ToolError(Code.WRONG_TYPE, f"A {part.type} cannot have an object of type {target.type} as its target.")
    if hasattr(part, "subtarget"):
        tx.set(part, "subtarget", bone_name or "")


def describe(tx: Transaction, part: Struct) -> Json:
    described = {"type": part.type, "settings": {key: to_json(read(part, key)) for key in _settings(part)}}
    attribute = _target_attribute(part)
    if attribute and tx.alive(target := getattr(part, attribute)):
        bone = {"boneName": part.subtarget} if getattr(part, "subtarget", "") else {}
        described["target"] = {"objectName": target.name, **bone}
    return described


def _target_attribute(part: Struct) -> str | None:
    properties = part.bl_rna.properties
    return next((name for name in _TARGETS if name in properties and properties[name].type == "POINTER"), None)


def _settings(part: Struct) -> list[str]:
    hidden = _NOT_SETTINGS | _NODE_LAYOUT if hasattr(part, "inputs") else _NOT_SETTINGS
    return [
        key
        for key, prop in settings_of(part).items()
        if key not in hidden
        and not key.startswith(("bl_", "open_"))
        and not key.endswith("subtarget")
        and not prop.subtype.endswith("PATH")
    ]
