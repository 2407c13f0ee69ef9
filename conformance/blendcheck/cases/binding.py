"""Binds name inputs to things of the right kind in a scene."""

from typing import Any

from blendcheck.client.tool import Tool
from blendcheck.model.trace import Entity
from blendcheck.model.vocabulary import OBJECT, ROLES, Kind, is_name, kind_of, kinds_in, stem, words

FRESH = "Fresh"
MAKING = {"create", "add", "new", "duplicate", "make", "build", "generate"}
NOT_THINGS = {"socket", "input", "output", "property", "skill", "class", "display", "file", "preset"}


def kind_for(tool: Tool, key: str, node: dict[str, Any]) -> Kind | None:
    """The kind of thing that an input names, or None if it is no name."""
    texty = node.get("type", "string") == "string" or node.get("type") == "array"
    if not is_name(key) or not texty or "enum" in node or NOT_THINGS & set(stem(key)[-1:]):
        return None
    if kind := kind_of(key):
        return kind
    subjects = kinds_in(tool.name)
    for subject in subjects:  # `group_name` on a tool about vertex groups
        if stem(key)[-1:] == tuple(subject.name.split("_")[-1:]):
            return subject
    if set(stem(key)) - ROLES - {"new"}:
        return OBJECT if set(stem(key)) & ROLES else None
    if set(stem(key)) & {"target", "source", "cutter"}:
        return OBJECT
    return subjects[0] if subjects else OBJECT


def is_new(tool: Tool, key: str, kind: Kind) -> bool:
    """Whether the input more likely names something new than looks something up."""
    if "new" in words(key):
        return True
    own = not stem(key) or (kind in kinds_in(tool.name)[-1:] and not ROLES & set(stem(key)))
    return own and bool(MAKING & set(tool.words)) and not ("duplicate" in tool.words and key in tool.required)


def names(tool: Tool, key: str, kind: Kind, entities: list[Entity], chosen: list[Entity], hints: str) -> list[Entity]:
    """The things that an input could name, best first, given those `chosen` for the other inputs."""
    wanted = set(stem(f"{tool.name} {key}"))
    hinted = set(stem(hints))
    owners = {owner for entity in chosen for owner in entity["owners"]}
    parts = {name for entity in entities if Kind(entity["kind"]) in kinds_in(tool.name) for name in entity["owners"]}

    def rank(entity: Entity) -> tuple[object, ...]:
        traits = set(stem(entity["type"].replace("_", " ").lower().replace("font", "text"))) - {""}
        return (
            entity["kind"] != kind.name,
            entity in chosen,
            entity["name"] not in owners,
            bool(entity["owners"]) and not owners.intersection(entity["owners"]),
            -len(traits & wanted) - any(trait[:4] == word[:4] for trait in traits for word in wanted),
            entity["name"] not in parts,
            not traits & hinted,
            entity["type"] != "MESH",
            -sum(entity["name"] in other["owners"] for other in entities) if kind.name == "object" else 0,
        )

    return sorted(filter(kind.admits, entities), key=rank)
