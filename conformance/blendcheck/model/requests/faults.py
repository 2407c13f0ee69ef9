"""Requests that record a call, and make one of its operations fail."""

from dataclasses import dataclass

from blendcheck.model.requests import Request
from blendcheck.model.trace import Source, Trace


@dataclass
class Begin(Request[None]):
    fault: tuple[str, int] | None = None
    audit: bool = False


@dataclass
class End(Request[Trace]):
    pass


@dataclass
class FindLiteral(Request[Source | None]):
    sites: list[int]
    text: str
    tool: str
