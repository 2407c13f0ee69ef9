"""Finds out, from a registered add-on, what could start its bridge and what could set its port."""

import inspect
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import controls as requests
from blendcheck.model.vocabulary import words

STARTING = {"start", "serve", "listen", "connect", "toggle", "launch", "run", "enable"}
BRIDGES = {"server", "bridge", "listener", "listening", "socket", "mcp", "service", "connection"}
NEUTRAL = {"tcp", "http", "ws", "websocket", "blender", "to", "the", "local", "embedded", "background", "thread"}


@answers(requests.Find)
def find(module: str) -> requests.Controls:
    settings = list(_settings(module))
    operators = sorted(_operators(module), key=lambda name: _rank(name.partition(".")[2]))
    return {
        "ports": [path for path, it in settings if it.type == "INT" and "port" in words(it.identifier)],
        "switches": [path for path, it in settings if it.type == "BOOLEAN" and _is_autostart(it.identifier)],
        "starts": [f"bpy.ops.{name}()" for name in operators if _starts(name.partition(".")[2])],
        "stops": [f"bpy.ops.{name}()" for name in operators if "stop" in words(name) and _starts(_as_start(name))],
        "functions": [call for _, call in sorted(_functions(module))],
    }


def _as_start(operator: str) -> str:
    return operator.partition(".")[2].replace("stop", "start")


def _starts(name: str) -> bool:
    """Whether a name says no more than "start the bridge", unlike `start_render_job`."""
    said = set(words(name))
    return bool(said & STARTING and (said & BRIDGES or said <= STARTING - {"run", "enable", "toggle"} | NEUTRAL))


def _rank(name: str) -> tuple[bool, int]:
    said = set(words(name))
    return "start" not in said, len(said - STARTING - BRIDGES)


def _is_autostart(name: str) -> bool:
    return bool(re.search(r"(?i)auto_?(start|connect|run)|start_on|on_start", name))


def _is_own(name: str, module: str) -> bool:
    return f"{name}.".startswith(f"{module}.")


def _operators(module: str) -> Iterator[str]:
    classes = bpy.types.Operator.__subclasses__()
    for kind in classes:
        classes += kind.__subclasses__()
        if _is_own(kind.__module__, module) and kind.is_registered:
            yield kind.bl_idname


def _settings(module: str) -> Iterator[tuple[str, Any]]:
    """Each property that the add-on has defined, and the Python that names it."""
    preferences = bpy.context.preferences.addons.get(module)
    owners = [
        ("bpy.context.scene", bpy.context.scene),
        ("bpy.context.window_manager", bpy.context.window_manager),
        ("bpy.context.preferences.addons[addon.__name__].preferences", preferences and preferences.preferences),
    ]
    for path, owner in owners:
        for found in owner.bl_rna.properties if owner else ():
            if not (found.is_runtime and found.identifier.isidentifier()):
                continue
            value = getattr(owner, found.identifier) if found.type == "POINTER" else None
            if isinstance(value, bpy.types.PropertyGroup) and _is_own(type(value).__module__, module):
                owners.append((f"{path}.{found.identifier}", value))
            yield f"{path}.{found.identifier}", found


def _functions(module: str) -> Iterator[tuple[tuple[object, ...], str]]:
    """Calls of the functions that need nothing but a port, each with its rank."""
    seen: set[object] = set()
    for name in sorted((name for name in sys.modules.copy() if _is_own(name, module)), key=len):
        holder: ModuleType = sys.modules[name]
        for key, function in vars(holder).copy().items():
            if not (inspect.isfunction(function) and _is_own(function.__module__, module) and _starts(key)):
                continue
            inputs = inspect.signature(function).parameters
            needed = {it.name for it in inputs.values() if it.default is it.empty and "VAR" not in it.kind.name}
            if function in seen or needed - {"host", "port"} or inspect.iscoroutinefunction(function):
                continue
            seen.add(function)
            given = ['host="127.0.0.1"'] * ("host" in needed) + ["port=port"] * ("port" in inputs)
            rank = ("port" not in inputs, _rank(key), key.startswith("_"), len(name))
            yield rank, f"addon{name.removeprefix(module)}.{key}({', '.join(given)})"
