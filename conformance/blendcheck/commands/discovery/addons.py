"""Proposes what a project's add-on may be."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from blendcheck.commands.discovery.draft import Draft
from blendcheck.commands.discovery.sources import Sources, mention, read, under
from blendcheck.model.errors import CannotRun
from blendcheck.model.jsontree import follow
from blendcheck.sandbox import blenders
from blendcheck.sandbox.environments import read_table

MAX_ADDONS = 4
MANIFEST = "blender_manifest.toml"
USES_BLENDER = r"(?m)^\s*(import|from) bpy\b"
LISTENS = r"\b(socket|socketserver|http\.server|asyncio|websockets?|uvicorn|mcp)\b"


class Addon(NamedTuple):
    path: Path
    sources: Sources
    settings: Draft  # for [blender]
    if_imports_fail: Draft  # what to add then


def propose(root: Path, sources: Sources, zips: list[Path]) -> list[Addon]:
    """The likeliest first. A module inside another candidate is part of it."""
    ranks: dict[Path, int] = {}
    for path, text in sources.items():
        module = path.parent if path.name == "__init__.py" else path
        if path.suffix != ".py":
            continue
        if module / MANIFEST in sources or re.search(r"(?m)^bl_info\s*[:=]", text):
            ranks[module] = 0 if module / MANIFEST in sources else 1
        elif re.search(r"(?m)^def register\(\)", text) and mention(under(sources, module), USES_BLENDER):
            ranks[module] = 2
        elif module != path and module.parent / "__init__.py" not in sources:
            inner = under(sources, module)
            if mention(inner, USES_BLENDER) and mention(inner, r"(?m)^def (start|serve)(_\w+)?\("):
                ranks[module] = 3  # a library that a script starts inside Blender
    whole = [it for it in ranks if not any(ranks.get(parent, 9) <= ranks[it] for parent in it.parents)]
    whole.sort(key=lambda it: (not mention(under(sources, it), LISTENS), ranks[it], len(it.parts)))
    found = [_addon(root, module, sources) for module in whole]
    found += [Addon(path, {}, {"addon": path.as_posix()}, {}) for path in zips if _holds_an_addon(root / path)]
    return found[:MAX_ADDONS]


def named(root: Path, path: Path) -> Addon:
    """The add-on that the user points to: a package, a .py file or a zip."""
    if not (path.is_file() or (path / "__init__.py").is_file()):
        raise CannotRun(f"{path} is not a folder with an __init__.py, a .py file or a .zip")
    path = path.resolve()
    module = path.relative_to(root) if path.is_relative_to(root) else path
    if path.is_dir():
        return _addon(root, module, {module / name: text for name, text in read(path)[0].items()})
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.suffix == ".py" else ""
    return _addon(root, module, {module: text})


def _addon(root: Path, module: Path, sources: Sources) -> Addon:
    settings: Draft = {"addon": module.as_posix()}
    oldest = blenders.numbers(str(read_table(root / module / MANIFEST).get("blender_version_min")))[:2]
    if oldest > blenders.numbers(blenders.installed() or blenders.DEFAULT):
        settings["version"] = ".".join(map(str, max(oldest, blenders.numbers(blenders.DEFAULT))))
    return Addon(module, under(sources, module), settings, _imports(root, module, sources))


def _imports(root: Path, module: Path, sources: Sources) -> Draft:
    """The nearest list of dependencies, and the project's own packages."""
    for folder in (module, *module.parents):
        lines = (line.partition(" #")[0].strip() for line in sources.get(folder / "requirements.txt", "").splitlines())
        listed = follow(read_table(root / folder / "pyproject.toml"), "project.dependencies")
        if requirements := listed or [line for line in lines if line[:1].isalnum()]:
            break
    packages = "{root}/src" if (root / "src").is_dir() else "{root}"
    kept = [line for line in map(str, requirements) if not re.match(r"(fake-)?bpy\b", line)]
    return {"requirements": kept, "env": {"PYTHONPATH": packages}}


def _holds_an_addon(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return any(Path(name).name in (MANIFEST, "__init__.py") for name in archive.namelist())
    return False
