"""Requests about the add-on under test."""

from dataclasses import dataclass
from typing import Any, TypedDict

from blendcheck.model.requests import Request


class Started(TypedDict):
    version: str  # of Blender
    ports: list[int]  # the TCP ports that the add-on holds


@dataclass
class Start(Request[Started]):
    path: str
    name: str
    package: str | None
    hook: str | None
    variables: dict[str, Any]
    background: bool


@dataclass
class IsEnabled(Request[bool]):
    pass
