"""Values worth trying for an input that is not a name, best first."""

import random
import re
import warnings
from collections.abc import Iterator
from typing import Any

from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.vocabulary import is_name, stem, words
from blendcheck.session.samples import EXTENSIONS

PATH_WORDS = {"path", "paths", "filepath", "filepaths", "file", "files", "filename", "dir", "directory", "folder"}
WRITES_FILES = {"export", "save", "render", "bake", "capture", "write", "screenshot", "output", "preview"}
COSTLY = {"samples", "resolution", "width", "height", "size"}  # on a tool that renders or bakes

# What Blender calls things, for inputs whose schema only says "string".
BLENDER_WORDS = {
    ("data", "path"): ["location", "delta_location", "scale"],
    ("socket",): ["Color", "Base Color", "Roughness", "Geometry"],
    ("input",): ["Amount", "Roughness"],
    ("modifier", "type"): ["SUBSURF", "BEVEL"],
    ("constraint", "type"): ["COPY_LOCATION", "LIMIT_LOCATION"],
    ("light", "type"): ["POINT"],
    ("expression",): ["frame / 10"],
}
SHAPES = {
    "vertice": [[0, 0, 0], [1, 0, 0], [1, 1, 0.5]],
    "point": [[0, 0, 0], [1, 0, 0], [1, 1, 0.5]],
    "face": [[0, 1, 2]],
    "edge": [[0, 1]],
    "key": [{"frame": 1, "location": [0, 0, 0]}, {"frame": 10, "location": [1, 0, 0]}],
    "head": [0, 1, 0],
    "tail": [0, 1, 1],
}
_LEAVES_FOLDER = re.compile(r"[/~\\]|\.\.|[A-Za-z]:[/\\]")
ANYTHING: list[Any] = [0.25, 2, True, False, [0.25, 0.5, 0.75], [0.25, 0.5, 0.75, 1.0]]


def is_path(key: str, node: dict[str, Any]) -> bool:
    """By its key, or because its default or an example looks like one."""
    shown = (text for _, text in jsontree.strings([node.get("default"), node.get("examples")]))
    by_key = words(key)[-1] in PATH_WORDS and "data" not in words(key)
    textual = node.get("type", "string") == "string" and "enum" not in node
    return textual and (by_key or any(_LEAVES_FOLDER.match(text) for text in shown))


def is_costly(tool: Tool, key: str) -> bool:
    return words(key)[-1] in COSTLY and bool({"render", "bake", "capture", "texture"} & set(tool.words))


def candidates(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int = 0) -> Iterator[Any]:
    """Values that fit `node`. The default comes late, because it seldom changes anything."""
    if is_path(key, node):
        yield from _paths(tool, key, node)  # never a default or an example, which could point anywhere
        return
    if "const" in node or "enum" in node:
        options = [option for option in node.get("enum") or [node.get("const")] if option is not None]
        random.Random(seed).shuffle(options) if seed else None
        yield from sorted(options, key=lambda option: option == node.get("default"))
        return
    whole = node | {keyword: tool.schema[keyword] for keyword in ("$defs", "definitions") if keyword in tool.schema}
    fitting = 0
    for value in (*node.get("examples", ()), *_by_type(tool, key, node, seed, depth), node.get("default")):
        if any(_LEAVES_FOLDER.match(text) for _, text in jsontree.strings(value)):
            continue
        if value is not None and not schemas.violation(whole, value):
            fitting += 1
            yield value
    if not fitting:
        yield from _from_hypothesis(whole, seed)


def paths_with(tool: Tool, extensions: list[str]) -> list[str]:
    """Files in the scratch folder: new ones for a tool that writes, and samples for one that reads."""
    extensions = list(dict.fromkeys(extensions))
    samples = [f"{{tmp}}/sample.{extension}" for extension in extensions if extension in EXTENSIONS]
    outputs = [f"{{tmp}}/Fresh.{extension}" for extension in extensions[:4]]
    return outputs if WRITES_FILES & set(tool.words) else [*samples, *outputs]


def mentioned(text: str) -> list[str]:
    """Values that a description or a refusal offers: quoted, in capitals, in camel case, or listed."""
    quoted = re.findall(r"""(?<!\w)['"`]([\w][\w .\[\]-]{0,40})['"`]""", text)
    listed = re.findall(
        r"(?i)(?:one of|available|valid\w*|allowed|supported|options|e\.g\.|such as)[\w ]{0,20}?[:,\s]+([\w, |/]+)",
        text,
    )
    bare = re.findall(r"\b(?:[A-Z][A-Z0-9_]{2,}|(?:[A-Z][a-z]+){3,})\b", text)
    listed += re.findall(r"\b\w+(?:, \w+){2,}", text)
    items = [item.strip() for run in listed for item in re.split(r"[,|/]| or ", run)]
    return list(dict.fromkeys(value for value in (*quoted, *bare, *items) if value and len(value.split()) < 3))


def documentation(tool: Tool, key: str, node: dict[str, Any]) -> str:
    """What the schema says of an input, and its entry in the description's argument list."""
    entry = re.search(
        rf"(?ms)^\s*(?:[-*] |:param )?`?{re.escape(key)}`?(?: \(.*?\))?: (.*?)(?=^\s*\w+:|\Z)", tool.description
    )
    return " ".join(f"{node.get('description', '')} {entry[1] if entry else ''}".split())


def _by_type(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int) -> list[Any]:
    kind = node.get("type") or ("object" if "properties" in node else None)
    if kind == "boolean":
        return [not node.get("default"), bool(node.get("default"))]
    if kind in ("integer", "number"):
        return _numbers(tool, key, node)
    if kind == "string":
        topic = (*stem(tool.name)[-1:], "type") if key in ("type", "kind") else stem(key)
        known = next((values for ending, values in BLENDER_WORDS.items() if topic[-len(ending) :] == ending), [])
        return (
            ["Fresh"]
            if is_name(key) and not known
            else [*known, *mentioned(documentation(tool, key, node))[:12], "Fresh"]
        )
    if depth > schemas.MAX_DEPTH:
        return []
    if kind == "array":
        return _arrays(tool, key, node, seed, depth + 1)
    if kind == "object":
        inner = {name: schemas.plain(child, tool.schema) for name, child in node.get("properties", {}).items()}
        first = {name: next(candidates(tool, name, child, seed, depth + 1), None) for name, child in inner.items()}
        return [{name: first.get(name) for name in node.get("required", ())}, first]
    return ANYTHING + mentioned(documentation(tool, key, node))[:4]


def _numbers(tool: Tool, key: str, node: dict[str, Any]) -> list[float]:
    """Small numbers, since a large count or level can take minutes."""
    bounds = [node[name] for name in ("minimum", "maximum") if isinstance(node.get(name), int | float)]
    default = node.get("default")
    if is_costly(tool, key):
        options: list[float] = [16, 64, 1]
    elif {"index", "indice", "socket"} & set(stem(key)):
        options = [0, 1, 2]
    elif "end" in words(key):
        options = [12, 30]
    elif node["type"] == "integer":
        options = [default + 1, 2, 1] if isinstance(default, int) and default < 100 else [2, 4, 1, 16, 64]
    else:
        options = [default / 2, 0.5, 2.0] if isinstance(default, int | float) and default else [0.5, 2.0, 0.125, 10.0]
    middle = [type(options[0])(sum(bounds) / 2)] if len(bounds) == 2 and bounds[1] <= 1000 else []
    return [*options, *middle, *bounds[:1]]


def _arrays(tool: Tool, key: str, node: dict[str, Any], seed: int, depth: int) -> list[Any]:
    first = schemas.plain(schemas.item(node, 0), tool.schema)
    shaped = [SHAPES[word] for word in stem(key)[-1:] if word in SHAPES]
    if first.get("type") == "integer" or "indice" in stem(key):
        return [[0, 1], [2, 2, 2], [0]]
    if first.get("type") in (None, "number") and not first.keys() & {"enum", "properties"}:
        default = node.get("default")
        sizes = (
            [len(default)] if isinstance(default, list) and default else [4, 3] if "color" in key.lower() else [3, 2, 4]
        )
        return [*shaped, *([0.25, 0.5, 0.75, 1.0][:size] for size in sizes), [0.5] * node.get("minItems", 1)]
    options = [value for value, _ in zip(candidates(tool, key, first, seed, depth), range(3), strict=False)]
    return [*shaped, *([option] * max(1, node.get("minItems", 1)) for option in options), options[:2]]


def _paths(tool: Tool, key: str, node: dict[str, Any]) -> Iterator[str]:
    if words(key)[-1] in ("dir", "directory", "folder"):
        yield "{tmp}/Fresh"
        yield "{tmp}"
        return
    text = f"{documentation(tool, key, node)} {node.get('default') or ''} {tool.description}".lower()
    named = re.findall(r"\.(blend|png|jpg|exr|obj|glb|gltf|fbx|stl|ply|usd|abc|json|wav|mp4)\b", text)
    yield from paths_with(tool, [*named, *(["wav"] if "sound" in text else []), *EXTENSIONS])


def _from_hypothesis(schema: dict[str, Any], seed: int) -> Iterator[Any]:
    """The smallest value that fits a schema which no ordinary value fits: a pattern, a format, a multiple."""
    import hypothesis
    from hypothesis_jsonschema import from_schema

    settings = hypothesis.settings(database=None, max_examples=50, suppress_health_check=list(hypothesis.HealthCheck))
    try:
        with warnings.catch_warnings(action="ignore"):
            strategy = from_schema(_as_draft_7(schema), codec="ascii")
            value = hypothesis.find(
                strategy,
                lambda value: not schemas.violation(schema, value),
                settings=settings,
                random=random.Random(seed),
            )
    except Exception:  # It cannot follow every schema, recursive ones for a start.
        return
    yield value


def _as_draft_7(node: Any) -> Any:
    if isinstance(node, dict):
        converted = {key: _as_draft_7(value) for key, value in node.items()}
        if "prefixItems" in converted:
            converted["additionalItems"] = converted.get("items", True)
            converted["items"] = converted.pop("prefixItems")
        return converted
    return [_as_draft_7(item) for item in node] if isinstance(node, list) else node
