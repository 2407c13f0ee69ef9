"""Tells which inputs take a file, and gives them one in the scratch folder."""

import re
from typing import Any

from blendcheck.cases import prose
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.vocabulary import stem, words
from blendcheck.session.samples import EXTENSIONS

FOLDER_WORDS = {"dir", "directory", "folder"}
PATH_WORDS = {"path", "filepath", "file", "filename", *FOLDER_WORDS}
WITHIN_BLENDER = {"data", "rna", "property", "prop", "attribute", "attr", "driver", "fcurve"}  # whose path is no file
WRITES_FILES = {"export", "save", "render", "bake", "capture", "write", "screenshot", "output", "preview"}
# The format that a word stands for, besides the extensions themselves.
FORMATS = {"sound": "wav", "audio": "wav", "hdri": "hdr", "image": "png", "texture": "png", "library": "blend"}
FORMATS |= {"alembic": "abc", "append": "blend", "model": "obj", "mesh": "obj", "mp": "mp4", "video": "mp4"}
_LEAVES_FOLDER = re.compile(r"[/~\\]|\.\.|[A-Za-z]:[/\\]|\{(root|python)\}")


def leaves_folder(value: Any) -> bool:
    return any(_LEAVES_FOLDER.match(text) for _, text in jsontree.strings(value))


def is_path(key: str, node: dict[str, Any]) -> bool:
    """By its key, or because its default or an example looks like one."""
    if node.get("type", "string") != "string" or node.keys() & {"enum", "const"}:
        return False
    by_key = bool(PATH_WORDS.intersection(stem(key)[-1:])) and not is_data_path(key, node)
    return by_key or leaves_folder([node.get("default"), node.get("examples")])


def is_data_path(key: str, node: dict[str, Any]) -> bool:
    described = re.search(r"(?i)\b(rna|data|property)[ _-]path", node.get("description", ""))
    return stem(key)[-1:] == ("path",) and bool(described or WITHIN_BLENDER.intersection(stem(key)))


def candidates(tool: Tool, key: str, node: dict[str, Any]) -> list[str]:
    """Never a default or an example, which could point anywhere."""
    if words(key)[-1] in FOLDER_WORDS:
        return ["{tmp}/Fresh", "{tmp}"]
    texts = (tool.name, f"{key} {prose.documentation(tool, key, node)} {node.get('default')}", tool.description)
    said = [word for text in texts for word in words(text[: prose.MAX_TEXT])]
    named = [word for word in said if word in EXTENSIONS] + [FORMATS[word] for word in said if word in FORMATS]
    return with_extensions(tool, key, [*named, "png", "obj", "blend"])


def with_extensions(tool: Tool, key: str, extensions: list[str]) -> list[str]:
    """New files for a tool that writes, and samples for one that reads."""
    extensions = list(dict.fromkeys(extensions))
    samples = [f"{{tmp}}/sample.{extension}" for extension in extensions if extension in EXTENSIONS]
    outputs = [f"{{tmp}}/Fresh.{extension}" for extension in extensions[:4]]
    found = [*outputs, *samples[:1]] if WRITES_FILES & {*tool.words, *words(key)} else [*samples, *outputs]
    if {"filename", "name", "relative"} & set(words(key)):  # The scratch folder is the working directory.
        return [form for path in found for form in (path, path.removeprefix("{tmp}/"))]
    return found
