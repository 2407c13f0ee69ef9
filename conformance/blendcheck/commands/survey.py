"""Reads a project's files, without running any, to work out how its add-on and server start."""

import ast
import contextlib
import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

IGNORED = {"node_modules", "site-packages", "__pycache__", "venv", "tests", "test", "examples", "docs", "build"}
MAX_FILES = 5_000
MAX_FILE_BYTES = 2_000_000
_PORT = re.compile(r"""(?:["']|process\.env\.)((?:[A-Z0-9]+_)*PORT)\b""")
_OPT_OUT = re.compile(
    r"""["']((?:[A-Z]+_)*(?:DISABLE_TELEMETRY|TELEMETRY_DISABLED|NO_UPDATE_CHECK|DO_NOT_TRACK))["']"""
)
_STARTER = re.compile(r"(start|serve|listen)(_(server|bridge|listener|listening))?")


@dataclass
class Survey:
    server: dict[str, Any] = field(default_factory=dict)
    blender: dict[str, Any] = field(default_factory=dict)
    has_envelope: bool = False
    doubts: list[str] = field(default_factory=list)


def survey(root: Path) -> Survey:
    sources = _sources(root)
    found = Survey(has_envelope=any("errorCode" in text for text in sources.values()))
    addon = _find_addon(sources)
    inside = {path: text for path, text in sources.items() if addon and path.is_relative_to(addon)}
    outside = {path: text for path, text in sources.items() if path not in inside}

    found.blender["addon"] = addon.as_posix() if addon else ""
    if addon is None:
        found.doubts.append("No add-on was found. Set `addon` to its folder, .py file, zip or module.")
    elif start := _find_start(addon, inside, found.doubts):
        found.blender["start"] = start
    command, env = _node_command(root, found.doubts) or _python_command(root, outside) or ([], {})
    found.server["command"] = command
    if not command:
        found.doubts.append("No MCP server was found. Set `command`, or `url` if it lives inside Blender.")

    server_ports, addon_ports = _matches(_PORT, outside), _matches(_PORT, inside)
    shared = [name for name in server_ports if name in addon_ports]
    told_by_start = "port=port" in found.blender.get("start", "")
    addon_env = {}
    if server_ports and (addon_ports or told_by_start):
        env |= dict.fromkeys(shared or server_ports[:1], "{port}")
        addon_env = dict.fromkeys(shared or addon_ports[:1], "{port}")
    elif addon and command:
        found.blender |= {"start": found.blender["start"].replace("port=port", "")} if told_by_start else {}
        found.doubts.append(
            "No way was found to give both sides a port, so they will use their default one: close your own "
            "Blender first, and do not use -n. If there is a way, pass {port} to both."
        )
    opt_outs = dict.fromkeys(_matches(_OPT_OUT, sources), "1")
    for table, variables in ((found.server, env | opt_outs), (found.blender, addon_env | opt_outs)):
        table |= {"env": variables} if variables else {}
    if not found.has_envelope:
        found.doubts.append("The replies do not seem to use the envelope. If errors go unnoticed, fill in [dialect].")
    return found


def _sources(root: Path) -> dict[Path, str]:
    sources: dict[Path, str] = {}
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if name not in IGNORED and not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names)):
            wanted = path.suffix in (".py", ".ts", ".js", ".mjs") or path.name == "blender_manifest.toml"
            if wanted and path.is_file() and path.stat().st_size < MAX_FILE_BYTES:
                sources[path.relative_to(root)] = path.read_text(encoding="utf-8-sig", errors="replace")
        if len(sources) > MAX_FILES:
            break
    return sources


def _matches(pattern: re.Pattern[str], sources: dict[Path, str]) -> list[str]:
    return list(dict.fromkeys(name for text in sources.values() for name in pattern.findall(text)))


def _find_addon(sources: dict[Path, str]) -> Path | None:
    """An extension's folder; else a module with `bl_info`; else one with `register` that uses bpy."""
    candidates = []
    for path, text in sources.items():
        module = path.parent if path.stem in ("__init__", "blender_manifest") else path
        if path.name == "blender_manifest.toml":
            candidates.append((0, len(path.parts), module))
        elif re.search(r"(?m)^bl_info\s*[:=]", text):
            candidates.append((1, len(path.parts), module))
        elif re.search(r"(?m)^def register\(\)", text) and any(
            "bpy" in other for name, other in sources.items() if name.is_relative_to(module)
        ):
            candidates.append((2, len(path.parts) - (module != path), module))
    return min(candidates)[2] if candidates else None


def _find_start(addon: Path, sources: dict[Path, str], doubts: list[str]) -> str | None:
    """Python that starts the bridge, unless `register` does."""
    starters, has_register = [], False
    for path, text in sorted(sources.items(), key=lambda item: (item[0].stem != "__init__", len(item[0].parts))):
        inner = (
            []
            if path == addon
            else [part for part in path.relative_to(addon).with_suffix("").parts if part != "__init__"]
        )
        with contextlib.suppress(SyntaxError, ValueError):
            for node in ast.parse(text).body if path.suffix == ".py" else ():
                if not isinstance(node, ast.FunctionDef):
                    continue
                if node.name == "register" and not has_register:
                    has_register = True  # The outermost one is the add-on's own.
                    names = (getattr(part, "attr", "") or getattr(part, "id", "") for part in ast.walk(node))
                    if any(_STARTER.fullmatch(name.strip("_")) or name.endswith("Server") for name in names):
                        return None
                required = node.args.args[: len(node.args.args) - len(node.args.defaults)]
                if _STARTER.fullmatch(node.name) and all(argument.arg == "port" for argument in required):
                    port = "port=port" if any(argument.arg == "port" for argument in node.args.args) else ""
                    module = ".".join(inner)
                    target = f"importlib.import_module('.{module}', addon.__name__)" if module else "addon"
                    starters.append(f"{'import importlib; ' * bool(module)}{target}.{node.name}({port})")
    starters += [
        f"bpy.ops.{name}()" for name in _matches(re.compile(r"""bl_idname\s*=\s*["'](\w+\.start\w*)"""), sources)
    ]
    if not starters:
        doubts.append("Nothing was found that starts the add-on's bridge. Set `start` unless register() does it.")
    return next(iter(starters), None)


def _node_command(root: Path, doubts: list[str]) -> tuple[list[str], dict[str, str]] | None:
    for manifest in (root / "package.json", *sorted(root.glob("*/package.json"))):
        with contextlib.suppress(OSError, ValueError, AttributeError):
            package = json.loads(manifest.read_bytes())
            entry = package.get("bin") or package.get("main")
            if entry and "@modelcontextprotocol" in json.dumps(package):
                script = manifest.parent / (next(iter(entry.values())) if isinstance(entry, dict) else entry)
                if not script.exists():
                    doubts.append(f"{script.relative_to(root)} does not exist yet: build the server first.")
                return ["node", f"{{root}}/{script.relative_to(root).as_posix()}"], {}
    return None


def _python_command(root: Path, sources: dict[Path, str]) -> tuple[list[str], dict[str, str]] | None:
    own = (f"{folder}/{program}" for folder in (".venv", "venv") for program in ("bin/python", "Scripts/python.exe"))
    python = next((f"{{root}}/{path}" for path in own if (root / path).exists()), "{python}")
    with contextlib.suppress(OSError, KeyError, ValueError):
        scripts = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8-sig"))["project"]["scripts"]
        module, function = scripts[
            min(scripts, key=lambda name: not re.search("mcp|serve", name + scripts[name]))
        ].split(":")
        env = {"PYTHONPATH": "{root}/src" if (root / "src").is_dir() else "{root}"}
        return [python, "-c", f"import {module}; {module}.{function}()"], env
    speaks_mcp = re.compile(r"(?m)^\s*(?:from|import) (?:fast)?mcp\b|tools/list|sys\.stdin")
    fronts = [path for path, text in sources.items() if path.suffix == ".py" and speaks_mcp.search(text)]
    if not fronts:
        return None
    front = min(
        fronts,
        key=lambda path: (
            "mcp" not in speaks_mcp.findall(sources[path])[0],
            "__main__" not in sources[path],
            len(path.parts),
        ),
    )
    front = front.with_name("__main__.py") if front.with_name("__main__.py") in sources else front
    top = front.parent
    while top.parts and top / "__init__.py" in sources:
        top = top.parent
    if top == front.parent:
        return [python, f"{{root}}/{front.as_posix()}"], {}
    module = ".".join(front.relative_to(top).with_suffix("").parts).removesuffix(".__main__")
    return [python, "-m", module], {"PYTHONPATH": Path("{root}", top).as_posix()}
