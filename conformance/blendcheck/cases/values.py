"""Values worth trying for an input that is not a name, best first."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Any

from blendcheck.cases import narrow, paths, prose
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.vocabulary import is_name, stem, words

FRESH = "Fresh"
COSTLY = {"samples", "resolution", "width", "height", "size", "frames"}  # on a tool that renders or bakes
DATA_PATHS = ["location", "delta_location", "scale"]
SOCKETS = ["Color", "Base Color", "Roughness", "Geometry"]

# What Blender calls things, for inputs whose schema only says "string".
BLENDER_WORDS = {
    ("socket",): SOCKETS,
    ("input",): ["Roughness", "Amount", "Base Color", "Geometry"],
    ("output",): SOCKETS,
    ("property",): ["location", "width", "mass", "hide_render"],
    ("modifier", "type"): ["SUBSURF", "BEVEL"],
    ("constraint", "type"): ["COPY_LOCATION", "LIMIT_LOCATION"],
    ("object", "type"): ["MESH"],
    ("light", "type"): ["POINT"],
    ("node", "type"): ["ShaderNodeMath", "GeometryNodeTransform", "CompositorNodeBlur"],
    ("expression",): ["frame / 10"],
    ("axi",): ["X", "Z"],
    ("url",): ["http://127.0.0.1:{port2}/sample.glb"],
}
POINTS: list[list[float]] = [[0, 0, 0], [1, 0, 0], [1, 1, 0.5], [0, 1, 0.5]]
SHAPES: dict[str, list[Any]] = {
    **dict.fromkeys(("vertice", "vert", "point", "position", "location", "profile", "path"), POINTS),
    "face": [[0, 1, 2]],
    "edge": [[0, 1]],
    **{key: [{"frame": 1, "location": POINTS[0]}, {"frame": 10, "location": POINTS[1]}] for key in ("key", "keyframe")},
    "min": [-1, -1, -1],
    "max": [1, 1, 1],
    "head": [0, 1, 0],
    "tail": [0, 1, 1],
}
VECTOR = [0.25, 0.5, 0.75, 1.0]
ANYTHING: list[Any] = [0.25, 2, True, False, VECTOR[:3], VECTOR]
# For an input with no type, the words in its key that hint at one.
VECTOR_WORDS = {"location", "position", "rotation", "scale", "color", "offset", "direction"}
TEXT_WORDS = {"type", "kind", "mode", "prefix", "suffix", "label", "text", "query", "id", "path", "filter"}
SETTINGS = [{"show_render": False}, {"hide_render": True}, {"Roughness": 0.25}, {}]  # for a free-form table


def is_costly(tool: Tool, key: str) -> bool:
    return bool(COSTLY.intersection(words(key))) and bool({"render", "bake", "capture", "texture"} & set(tool.words))


def candidates(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int = 0) -> Iterator[Any]:
    """Values that fit `node`. The default comes late, because it seldom changes anything."""
    if paths.is_path(key, node):
        yield from paths.candidates(tool, key, node)
        return
    if "const" in node or "enum" in node:
        options = [option for option in node.get("enum") or [node.get("const")] if option is not None]
        random.Random(seed).shuffle(options) if seed else None
        yield from sorted(options, key=lambda option: option == node.get("default"))
        return
    whole = node | schemas.definitions(tool.schema)
    fitting: list[str] = []
    for value in (*node.get("examples", ())[:5], *_by_type(tool, key, node, seed, depth), node.get("default")):
        is_new = value is not None and repr(value) not in fitting
        if is_new and not paths.leaves_folder(value) and not schemas.violation(whole, value):
            fitting.append(repr(value))
            yield value
    if not fitting:
        yield from (value for value in narrow.values_for(whole, seed) if not paths.leaves_folder(value))


def _by_type(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int) -> list[Any]:
    kind, said = node.get("type"), prose.documentation(tool, key, node)
    if kind == "boolean":
        return [not node.get("default"), bool(node.get("default"))]
    if kind in ("integer", "number"):
        return _numbers(tool, key, node, said)
    if kind == "string":
        return _texts(tool, key, node, said)
    shown = [value for value in prose.literals(said) if value]
    if kind == "array":
        made = _arrays(tool, key, node, seed, depth + 1) if depth < 3 else [[]]
        return [*made[:1], *shown, *made[1:]] if node.get("items") else [*shown, *made]
    if kind == "object":
        return [*shown, *SETTINGS]
    texts = _texts(tool, key, node, said)[:4]
    if set(stem(key)) & VECTOR_WORDS:
        return [*shown, VECTOR[:3], VECTOR, *ANYTHING, *texts]
    return [*shown, *texts, *ANYTHING] if is_name(key) or set(stem(key)) & TEXT_WORDS else [*shown, *ANYTHING, *texts]


def _texts(tool: Tool, key: str, node: dict[str, Any], said: str) -> list[str]:
    if paths.is_data_path(key, node):
        return [*DATA_PATHS, *prose.mentioned(said)[:4]]
    topics = [(word, "type") for word in stem(tool.name)] if key in ("type", "kind") else [stem(key)]
    known = [
        value
        for ending, values in BLENDER_WORDS.items()
        if any(topic[-len(ending) :] == ending for topic in topics)
        for value in values
    ]
    if is_name(key):
        return [FRESH, *known] if {"add", "create"} & set(tool.words) else [*known, *prose.mentioned(said)[:3], FRESH]
    return [*known, *prose.mentioned(said)[:12], FRESH, *([] if said else prose.mentioned(tool.description)[:4])]


def _numbers(tool: Tool, key: str, node: dict[str, Any], said: str) -> list[float]:
    """Small numbers, since a large count or level can take minutes."""
    bounds = [node[name] for name in ("minimum", "maximum") if name in node]
    default = node.get("default") if isinstance(node.get("default"), int | float) else None
    if is_costly(tool, key):
        options: list[float] = [16, 64, 1, 128]
    elif {"index", "indice", "socket"} & set(stem(key)):
        options = [0, 1, 2]
    elif "end" in words(key):
        options = [12, 30]
    elif node["type"] == "integer":
        options = [default + 1, 2, 1] if default is not None and default < 100 else [2, 4, 1, 16, 64]
    else:
        options = [default / 2, 0.5, 2.0] if default and abs(default) < 1e30 else [0.5, 2.0, 0.125, 10.0]
    if not bounds and (stated := prose.bounds(said)):
        options = sorted([*options, type(options[0])(stated[0])], key=lambda value: not stated[0] <= value <= stated[1])
    middle = [type(options[0])(sum(bounds) / 2)] if len(bounds) == 2 and -1e6 <= bounds[0] <= bounds[1] <= 1000 else []
    return [*options, *middle, *bounds[:1]]


def _arrays(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int) -> list[Any]:
    first = schemas.plain(schemas.item(node, 0), tool.schema)
    least = max(1, int(node.get("minItems", 1)))
    is_vector = key == stem(key)[-1] if stem(key) else False  # `location` is one point, and `locations` are several.
    shaped = [SHAPES[word] for word in stem(key)[-1:] if word in SHAPES and not (is_vector and SHAPES[word] is POINTS)]
    if paths.is_path(key, first) and key != "path":
        return [[path] for path in paths.candidates(tool, key, node)]
    if first.get("type") == "integer" or "indice" in stem(key):
        return [[0, 1], [2, 2, 2], [0], list(range(least))]
    if first.get("type") in (None, "number") and "enum" not in first:
        default = node.get("default")
        sizes = (
            [len(default)] if isinstance(default, list) and default else [4, 3] if "color" in key.lower() else [3, 2, 4]
        )
        loose = [] if first else [[FRESH], [[1, VECTOR[:3]], [10, VECTOR[1:]]]]
        return [*shaped, *(VECTOR[:size] for size in sizes), VECTOR[2::-1], *loose, [0.5] * least]
    options = list(islice(candidates(tool, key, first, seed, depth), 3))
    points = [POINTS, [point[:2] for point in POINTS]] if first.get("type") == "array" else []
    return [*shaped, *points, *([option] * least for option in options), options[:2]]
