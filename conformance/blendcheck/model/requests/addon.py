"""Requests about the add-on under test."""

from dataclasses import dataclass
from typing import Any, TypedDict

from blendcheck.model.requests import Request


class Started(TypedDict):
    version: str  # of Blender
    module: str  # the add-on's name in `sys.modules`


@dataclass
class Start(Request[Started]):
    path: str
    name: str
    package: str | None
    hook: str | None
    variables: dict[str, Any]
    background: bool
    restart: bool  # Run the hook again after each file load.


@dataclass
class Interpreter(Request[str]):
    """The program of Blender's Python."""


@dataclass
class Libraries(Request[None]):
    """Set what the add-on can import. `is_shared` says that this Python is the harness's own."""

    is_shared: bool
    folder: str | None


@dataclass
class Mark(Request[None]):
    """Add an object that only this Blender has, and hurry the add-on's timers. With no name, stop hurrying."""

    name: str | None


@dataclass
class IsEnabled(Request[bool]):
    pass
