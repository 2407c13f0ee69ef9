"""What modifiers, constraints and nodes have in common: a name, a type, settings and perhaps a target."""

from collections.abc import Callable

from . import find
from .blender import Struct
from .contract import Code, Json, ToolError, invalid
from .properties import read, settings_of, store, to_json
from .transaction import Transaction

# Properties that are set another way, reach beyond the part, or only arrange Blender's interface.
_NOT_SETTINGS = {"name", "active", "is_active", "use_pin_to_last", "show_expanded", "is_override_data"}
_NODE_LAYOUT = {"location", "location_absolute", "width", "height", "select", "hide", "color", "use_custom_color"}
_NODE_LAYOUT |= {"show_options", "show_preview", "show_texture", "warning_propagation"}
_TARGETS = ("target", "object", "mirror_object", "offset_object", "origin")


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
    tx.keep(part, *known)  # all of them, since one can clamp another
    for key, value in settings.items():
        if key not in known:
            raise invalid(f"A {part.type} has no setting {key!r}. It has: {', '.join(known)}.")
        store(part, key, value, f"settings.{key}")


def aim(tx: Transaction, part: Struct, refs: Json) -> None:
    target, bone_name = find.target(tx, refs)
    attribute = _target_attribute(part)
    if attribute is None or (bone_name and not hasattr(part, "subtarget")):
        raise invalid(f"A {part.type} takes no {'bone as its ' if attribute else ''}target.")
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
