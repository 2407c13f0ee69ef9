"""What the words in a key or a tool name say about the kind of thing that is meant."""

import functools
import re
from typing import Any, NamedTuple

from blendcheck.model.trace import Entity

CONTRACT_KINDS = ("object", "material", "bone", "action", "node", "modifier", "constraint", "collection", "scene")


class Kind(NamedTuple):
    name: str
    type: str = ""  # narrows an object: "armature" means an object of type ARMATURE

    def admits(self, entity: Entity) -> bool:
        if self.type:
            return (entity["kind"], entity["type"]) == ("object", self.type) or entity["kind"] == self.type.lower()
        return entity["kind"] == self.name


OBJECT = Kind("object")
_OTHER_KINDS = (
    *("vertex_group", "shape_key", "node_group", "bone_collection", "view_layer", "particle_system", "uv_map"),
    *("image", "world", "strip", "attribute", "annotation", "layer"),
)
_NOUNS = {
    **{noun: Kind(noun) for noun in (*CONTRACT_KINDS, *_OTHER_KINDS)},
    **{noun: Kind("object", noun.upper()) for noun in ("mesh", "armature", "curve", "light", "camera", "lattice")},
    "obj": OBJECT,
    "rig": Kind("object", "ARMATURE"),
    "mat": Kind("material"),
    "node_tree": Kind("node_group"),
    "uv_layer": Kind("uv_map"),
}
_COLLECTIONS = {
    "key_blocks": Kind("shape_key"),
    "collections_all": Kind("bone_collection"),
    "strips_all": Kind("strip"),
    "timeline_markers": Kind("marker"),
    "nla_tracks": Kind("track"),
    "textures": Kind("texture"),
    "texts": Kind("text"),
}
_TYPES = {
    **{name: name for name in ("string", "integer", "number", "boolean", "object", "array")},
    **{"str": "string", "int": "integer", "float": "number", "bool": "boolean", "dict": "object"},
    **dict.fromkeys(("list", "tuple", "sequence"), "array"),
}
# These keys give a thing's role, and leave its kind to the tool.
ROLES = {"parent", "child", "children", "target", "subtarget", "source", "cutter", "root", "old", "from", "to"}


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()) or [""]


@functools.cache
def stem(key: str) -> tuple[str, ...]:
    """A key's words in the singular, less "name": `objectNames`, `objects` and `object_name` have one stem."""
    return tuple(_singular(word) for word in words(key) if word not in ("name", "names"))


def kind_of(key: str) -> Kind | None:
    """The kind that a key ends with: `parent_bone` is a bone, and `bone_count` is nothing."""
    parts = stem(key)
    parts = parts[:-1] if parts[-1:] in (("a",), ("b",)) else parts  # `object_a` and `object_b`
    return _NOUNS.get("_".join(parts[-2:])) or _NOUNS.get("_".join(parts[-1:]))


def kind_of_collection(name: str) -> Kind | None:
    """The kind of the things in one of Blender's collections, such as `edit_bones`."""
    return _COLLECTIONS.get(name) or ((kind := kind_of(name)) and Kind(kind.type.lower() or kind.name))


def schema_of_type(annotation: str) -> dict[str, Any]:
    """The schema that a Python type such as `list[float] | None` stands for. It is empty for an unknown type."""
    names = [_TYPES[name] for name in re.findall(r"\w+", annotation.lower()) if name in _TYPES][:4]
    if names[:1] == ["array"]:
        return {"type": "array", "items": schema_of_type(" ".join(names[1:]))}
    return {"type": names[0]} if names else {}


@functools.cache
def kinds_in(tool: str) -> tuple[Kind, ...]:
    """The kinds that a tool's name mentions, in order."""
    phrases = re.findall(
        rf"\b(?:{'|'.join(sorted(_NOUNS, key=len, reverse=True)).replace('_', ' ')})\b", " ".join(stem(tool))
    )
    return tuple(_NOUNS[phrase.replace(" ", "_")] for phrase in phrases)


def is_name(key: str) -> bool:
    return bool(kind_of(key)) or words(key)[-1] in {"name", "names", *ROLES}


def spells(key: str, kind: str) -> bool:
    """Whether a key is only a way to say "the name of a `kind`", with no role in it."""
    return not stem(key) or _NOUNS.get("_".join(stem(key))) == Kind(kind)


def is_plural(key: str) -> bool:
    return words(key)[-1] != _singular(words(key)[-1])


def _singular(word: str) -> str:
    return word.removesuffix("es") if word == "meshes" else word.removesuffix("s")
