"""Requests that read the add-on's source."""

from dataclasses import dataclass
from typing import Any

from blendcheck.model.requests import Request
from blendcheck.model.trace import Source


@dataclass
class Describe(Request[dict[str, Any] | None]):
    tool: str


@dataclass
class Choices(Request[dict[str, list[str]]]):
    functions: list[Source]
    keys: list[str]
