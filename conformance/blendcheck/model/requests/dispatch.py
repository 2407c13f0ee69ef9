"""Requests that watch the lines which may hand a command to its handler."""

from dataclasses import dataclass
from typing import TypedDict

from blendcheck.model.requests import Request


class Dispatch(TypedDict):
    """One call that a watched line made."""

    place: str  # `file:line`, as in the key of a point
    span: list[int]  # the call's first line and byte, and its last line and the byte after it
    texts: dict[str, str]  # each expression that held a short text there, with that text
    inPackage: bool  # The line's module can use a relative import.
    operations: int  # how many Blender operations were traced until the call returned


@dataclass
class Watch(Request[None]):
    places: list[str]


@dataclass
class Collect(Request[list[Dispatch]]):
    pass
