"""Binds name inputs to things of the right kind in a scene."""

from collections.abc import Collection
from typing import Any

from blendcheck.cases.scenes import Scene
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.trace import Entity
from blendcheck.model.vocabulary import OBJECT, ROLES, Kind, is_name, kind_of, kinds_in, stem, words

MAKING = {"create", "add", "new", "duplicate", "make", "build", "generate"}
SOCKET_WORDS = {"socket", "input", "output"}
LINK_STARTS = {"from", "output", "source"}
NOT_THINGS = {"socket", "input", "output", "property", "skill", "class", "display", "file", "preset"}


def kind_for(tool: Tool, key: str, node: dict[str, Any]) -> Kind | None:
    """The kind of thing that an input names, or None if it is no name."""
    items = schemas.plain(schemas.item(node, 0), tool.schema) if node.get("type") == "array" else node
    texty = items.get("type", "string") == "string" and not items.keys() & {"enum", "const"}
    if not is_name(key) or not texty or NOT_THINGS & set(stem(key)[-1:]):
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


def may_be_new(tool: Tool, kind: Kind) -> bool:
    """Whether a tool such as `constraint_set` could make the thing if it is not there."""
    return kind != OBJECT and kind == tool.subject and not tool.seems_read_only


def most_ties(tool: Tool, kinds: list[Kind], scene: Scene) -> int:
    """How much hangs on the best thing of the most particular kind that the tool looks up, or else is named after."""
    kind = min([*kinds, *kinds_in(tool.name)], key=lambda kind: kind == OBJECT, default=None) if kinds else None
    return sum(map(scene.ties_of, names(tool, "", kind, scene, [], "")[:1])) if kind else 0


def sockets(key: str, scene: Scene, chosen: list[Entity]) -> list[str]:
    """For an input that names a socket, those of the nodes that the call names. A link starts at the first node."""
    nodes = [entity["name"] for entity in chosen if entity["kind"] == "node"]
    if not (nodes and SOCKET_WORDS.intersection(stem(key))):
        return []
    side, node = ("outputs", nodes[0]) if LINK_STARTS.intersection(stem(key)) else ("inputs", nodes[-1])
    return scene.sockets.get(node, {}).get(side, [])


def names(
    tool: Tool, key: str, kind: Kind, scene: Scene, chosen: list[Entity], hints: str, beside: Collection[Kind] = ()
) -> list[Entity]:
    """The things that an input could name, best first.

    `chosen` are those of the other inputs so far, and `beside` the kinds that all the inputs take.
    """
    entities = scene.entities
    wanted = set(stem(f"{tool.name} {key}"))
    hinted = set(stem(hints))
    owners = {owner for entity in chosen for owner in entity["owners"]}
    wholes = owners | {entity["name"] for entity in chosen}
    parts = {name for entity in entities if Kind(entity["kind"]) in kinds_in(tool.name) for name in entity["owners"]}
    hosts = {entity["name"] for entity in entities if any(other.admits(entity) for other in beside)}
    equipped = {
        name for part in entities if part["kind"] != "node" and _traits(part) & wanted for name in part["owners"]
    }

    def rank(entity: Entity) -> tuple[object, ...]:
        traits = _traits(entity) if entity["kind"] != "node" else set()
        return (
            entity["kind"] != kind.name,
            entity in chosen,
            (entity["kind"], entity["name"]) not in scene.prepared,
            scene.ties_of(entity) < 0,
            entity["name"] not in owners,
            bool(entity["owners"]) and not wholes.intersection(entity["owners"]),
            bool(entity["owners"]) and not hosts.intersection(entity["owners"]),
            -len(traits & wanted)
            - any(trait[:4] == word[:4] for trait in traits for word in wanted)
            - (entity["name"] in equipped),
            not (
                entity["kind"] == "node" and (_traits(entity) - SOCKET_WORDS - {"shader", "group", "material"}) & wanted
            ),
            entity["name"] not in parts,
            not traits & hinted,
            entity["type"] != "MESH",
            -scene.ties_of(entity),
        )

    return sorted(filter(kind.admits, entities), key=rank)


def _traits(entity: Entity) -> set[str]:
    return set(stem(entity["type"].replace("_", " ").lower().replace("font", "text").replace("valtorgb", "ramp"))) - {
        ""
    }
