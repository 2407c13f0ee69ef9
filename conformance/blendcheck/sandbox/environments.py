"""Builds the server's environment from its own metadata, and fetches what an add-on imports."""

import json
import platform
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from blendcheck.model.errors import CannotRun
from blendcheck.model.jsontree import follow
from blendcheck.sandbox import cache, mirror, reaper
from blendcheck.sandbox.installers import announce, build, make_venv, pip_install, python_in

PYTHON_METADATA = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
NODE_SOURCES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", "package.json", "-lock.json", "tsconfig.json")


class Environment(NamedTuple):
    project: Path  # the built copy of the project
    python: Path | None


def for_server(root: Path, project: Path | None, requirements: Sequence[str], *, namespaces: bool) -> Environment:
    """An environment that holds `project` as it is now. All of `root` is copied, for paths such as `../README.md`."""
    with cache.entry("servers", str(project), list(requirements), sys.version) as entry:
        copy, listing = entry.path / "source", {}
        if project:
            top = root if project.is_relative_to(root) else project
            listing = mirror.refresh(top, copy)
            copy /= project.relative_to(top)
        copy.mkdir(parents=True, exist_ok=True)
        metadata = {name: (copy / name).read_bytes() for name in PYTHON_METADATA if (copy / name).is_file()}
        if metadata or requirements:
            return Environment(copy, _build_python(entry, copy, metadata, requirements, namespaces))
        if not (copy / "package.json").is_file():
            raise CannotRun(f"server.project: {project} has no {', '.join(PYTHON_METADATA)} or package.json")
        _build_node(entry, copy, listing, namespaces)
        return Environment(copy, None)


def for_addon(python: str, requirements: Sequence[str], *, namespaces: bool) -> Path:
    """A folder of packages for Blender's `python`."""
    with cache.entry("addons", python, list(requirements)) as entry:
        packages = entry.path / "packages"
        if not entry.is_made_from(python):
            announce(f"Installing for the add-on, once: {', '.join(requirements)}")
            with entry.making(python):
                reaper.remove(str(packages))
                command = pip_install(python, f"--target={packages}", "--", *requirements)
                build("install blender.requirements", [command], entry.path, entry.path, namespaces=namespaces)
        return packages


def read_table(path: Path) -> dict[str, Any]:
    """A project's TOML or JSON file. One that cannot be read counts as empty, and is for its installer to report."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)
    except (OSError, ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def _build_python(
    entry: cache.Entry, copy: Path, metadata: dict[str, bytes], requirements: Sequence[str], namespaces: bool
) -> Path:
    """The copy is installed as editable, so only new metadata needs a new build."""
    venv, recipe = entry.path / "venv", cache.digest(metadata)
    if not (entry.is_made_from(recipe) and python_in(venv).exists()):
        announce("Building the server's environment, once")
        table = read_table(copy / "pyproject.toml")
        wanted = ["--requirements=requirements.txt"] * ("requirements.txt" in metadata and "project" not in table)
        if "setup.py" in metadata or "build-system" in table or follow(table, "project.scripts"):
            wanted += ["--editable=."]
        elif "project" in table:  # It lists dependencies, and is no package itself.
            wanted += ["--requirements=pyproject.toml"]
        with entry.making(recipe):
            python = make_venv(venv, _python_for(str(follow(table, "project.requires-python") or "")))
            commands = [pip_install(python, *wanted, "--", *requirements)] if wanted or requirements else []
            build("build the server's environment", commands, entry.path, copy, namespaces=namespaces)
    return python_in(venv)


def _python_for(requirement: str) -> str:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return sys.executable if SpecifierSet(requirement).contains(platform.python_version()) else requirement
    except InvalidSpecifier:
        raise CannotRun(f"the project's requires-python is not valid: {requirement!r}") from None


def _build_node(entry: cache.Entry, copy: Path, listing: mirror.Listing, namespaces: bool) -> None:
    recipe = cache.digest({name: status for name, status in listing.items() if name.endswith(NODE_SOURCES)})
    if not entry.is_made_from(recipe):
        announce("Building the server with npm")
        commands = [["npm", "install", "--no-audit", "--no-fund"], ["npm", "run", "build", "--if-present"]]
        with entry.making(recipe):
            build("build the server", commands, entry.path, copy, namespaces=namespaces)
