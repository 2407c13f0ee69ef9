"""Requests that read the add-on's source."""

from dataclasses import dataclass
from typing import Any

from blendcheck.model.requests import Request


@dataclass
class Describe(Request[dict[str, Any] | None]):
    tool: str
