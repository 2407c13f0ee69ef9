"""Requests that run a test's own Python in Blender."""

from dataclasses import dataclass
from typing import Any

from blendcheck.model.requests import Request


@dataclass
class Read(Request[Any]):
    expression: str


@dataclass
class Run(Request[None]):
    source: str
    push: bool
