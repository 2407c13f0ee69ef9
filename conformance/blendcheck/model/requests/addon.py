"""Requests about the add-on under test."""

from dataclasses import dataclass
from typing import Any, TypedDict

from blendcheck.model.requests import Request


class Started(TypedDict):
    version: str  # of Blender


@dataclass
class Start(Request[Started]):
    path: str
    name: str
    package: str | None
    hook: str | None
    variables: dict[str, Any]
    background: bool


@dataclass
class Mark(Request[None]):
    """Add an object that only this Blender has, and hurry the add-on's timers. With no name, stop hurrying."""

    name: str | None


@dataclass
class IsEnabled(Request[bool]):
    pass
