"""Proposes how a project's MCP server may be started."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.sources import Sources, mention, under
from blendcheck.model.jsontree import follow
from blendcheck.model.vocabulary import words
from blendcheck.sandbox.environments import PYTHON_METADATA, read_table
from blendcheck.sandbox.installers import python_in
from blendcheck.sandbox.sandbox import find_program

MAX_ENTRIES = 4
SPEAKS_MCP = r"(?m)^\s*(from|import) (fast)?mcp\b|tools/list|@modelcontextprotocol/|[\"']fastmcp[\"']"
NEEDS_FIRST_SDK = r"mcp\.server\.fastmcp|@\w+\.list_tools\(\)"  # Version 2 of the SDK has neither.
RUNS = r"""__name__ == ["']__main__|(?m:^(\w+\.run\(|for .*stdin))"""
SUBCOMMAND = r"""(?:add_parser\(\s*["']|\.command\(["']|\.command\(\)\s+def )(mcp|stdio|serve|server|run|start)["'(]"""
CONNECTS = r"socket\.socket\(|(create|open)_?[cC]onnection\(|\bnet\.(Socket|connect)|\b(localhost|127\.0\.0\.1)\b"
CHORES = {"install", "installer", "setup", "doctor", "config", "configure", "update", "build", "client", "chat"}


class Front(NamedTuple):
    label: str
    ways: list[Draft]  # for [server], in the order to try them if it does not start
    doubt: int  # 0 if its own file speaks MCP, and more the less it looks like a server


def propose(root: Path, sources: Sources) -> list[Front]:
    """The likeliest first."""
    scripts = [front for path in sources if path.name == "pyproject.toml" for front in _scripts(root, path, sources)]
    nodes = [front for path in sources if path.name == "package.json" for front in _node(root, path)]
    fronts = [*scripts, *nodes, *_modules(root, sources)]
    return sorted(fronts, key=lambda front: front.doubt)[:MAX_ENTRIES]


def starts_its_own_blender(sources: Sources) -> Path | None:
    """The file that runs Blender as a command, if the project has no other way to reach one."""
    if mention(sources, CONNECTS):
        return None
    runs = (path for path, text in sources.items() if re.search(r"subprocess|child_process", text))
    return next((path for path in runs if re.search(r"""--background\b|["']-b["']""", sources[path])), None)


def _doubt(name: str, text: str) -> int:
    said = set(words(name))
    return 4 * bool(said & CHORES) + (not re.search(SPEAKS_MCP, text)) + ("cli" in said and "server" not in said)


def _scripts(root: Path, manifest: Path, sources: Sources) -> Iterator[Front]:
    table, own = read_table(root / manifest), under(sources, manifest.parent)
    scripts = follow(table, "project.scripts") or follow(table, "tool.poetry.scripts")
    names = {str(target): name for name, target in reversed(scripts.items())} if isinstance(scripts, dict) else {}
    for target, name in reversed(names.items()):
        module = target.partition(":")[0].replace(".", "/")
        texts = (text for path, text in own.items() if f"/{path.as_posix()}".endswith(_files_of(module)))
        text = next(texts, "")
        for command in ([name], *([name, word] for word in re.findall(SUBCOMMAND, text)[:1])):
            ways = list(_python_ways(root, manifest.parent, own, command))
            yield Front(shlex.join(command), ways, _doubt(f"{name} {target}", text))


def _files_of(module: str) -> tuple[str, str]:
    return f"/{module}.py", f"/{module}/__init__.py"


def _modules(root: Path, sources: Sources) -> Iterator[Front]:
    """Files that can be run. Several may import the SDK, and the entry point may only import one of them."""
    python = {path: text for path, text in sources.items() if path.suffix == ".py"}
    speakers = {path.stem for path, text in python.items() if re.search(SPEAKS_MCP, text)}
    for path, text in sorted(python.items(), key=lambda item: len(item[0].parts)):
        imported = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^\s*(?:from|import) .*", text))))
        is_linked = re.search(rf"{SPEAKS_MCP}|sys\.stdin", text) or imported & speakers
        can_run = path.stem == "__main__" or re.search(RUNS, text)
        if not (is_linked and can_run) or re.search(r"(?m)^(import|from) bpy\b", text):
            continue
        top = path.parent
        while top.parts and top / "__init__.py" in sources:
            top = top.parent
        if top == path.parent:
            command, env = ["{python}", f"{{root}}/{path.as_posix()}"], {}
        else:
            module = ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__main__")
            command, env = ["{python}", "-m", module], {"PYTHONPATH": Path("{root}", top).as_posix()}
        has_metadata = (it for it in path.parents if any((root / it / name).is_file() for name in PYTHON_METADATA))
        ways = _python_ways(root, next(has_metadata, None), python, command)
        doubt = 1 + _doubt(path.stem, text) + (not {"server", "main", "mcp", "front"} & set(words(path.stem)))
        yield Front(path.as_posix(), [merged(way, {"env": env}) for way in ways], doubt)


def _python_ways(root: Path, project: Path | None, sources: Sources, command: list[str]) -> Iterator[Draft]:
    """In the author's own environment, if there is one, and otherwise in one that is built for it."""
    program, *arguments = command
    for venv in (root / (project or "") / name for name in (".venv", "venv")):
        python = python_in(venv)
        if found := find_program(str(python if program == "{python}" else python.with_name(program))):
            yield {"command": [f"{{root}}/{found.relative_to(root).as_posix()}", *arguments]}
    old_sdk = ["mcp<2"] * mention(sources, NEEDS_FIRST_SDK)
    if project is not None:
        built = {"command": command, "project": project.as_posix()}
        yield from [built | {"requirements": old_sdk}] * bool(old_sdk)
        yield built
        return
    # With no metadata, only the SDK is installed: the name of an import need not be that of its package.
    if not old_sdk:
        yield {"command": command}
    sdks = [name for name in ("mcp", "fastmcp") if mention(sources, rf"(?m)^\s*(from|import) {name}\b")]
    yield from [{"command": command, "requirements": old_sdk or sdks}] * bool(sdks)


def _node(root: Path, manifest: Path) -> Iterator[Front]:
    package: dict[str, Any] = read_table(root / manifest)
    if not re.search(r"@modelcontextprotocol/|fastmcp|mcp-framework", str(package.get("dependencies"))):
        return
    folder, entry = manifest.parent, package.get("bin") or package.get("main")
    entry = next(iter(entry.values())) if isinstance(entry, dict) else entry
    built = {"project": folder.as_posix()}
    ways: list[Draft] = []
    if isinstance(entry, str):
        if (root / folder / "node_modules").is_dir() and (root / folder / entry).is_file():
            ways.append({"command": ["node", Path("{root}", folder, entry).as_posix()]})
        ways.append({"command": ["node", Path("{project}", entry).as_posix()], **built})
    if follow(package, "scripts.start"):
        ways.append({"command": ["npm", "start", "--silent"], "cwd": "{project}", **built})
    yield from [Front(manifest.as_posix(), ways, 0)] * bool(ways)
