"""Requests for what a snapshot does not tell: what points at nothing, what is unused, and which handlers are there."""

from dataclasses import dataclass
from typing import TypedDict

from blendcheck.model.requests import Request

NEIGHBOUR = "another_addons_handler"


class Dangling(TypedDict):
    """A reference to something that is not there."""

    kind: str  # such as "driver variable" or "vertex group"
    holder: str  # the path of the datablock that holds it
    uid: int  # of that datablock, which a rename keeps
    wanted: str


class Inventory(TypedDict):
    dangling: list[Dangling]
    unused: dict[str, str]  # the path of each datablock without users, by its uid
    used: dict[str, str]
    wearers: dict[str, list[str]]  # the objects that show each mesh, curve, set of shape keys and so on, by its path
    handlers: dict[str, list[str]]  # the names of the functions in each of Blender's lists of handlers


@dataclass
class Take(Request[Inventory]):
    pass


@dataclass
class AddNeighbour(Request[None]):
    """Put a handler of another add-on in each list, until the next file is opened."""


@dataclass
class Reopen(Request[bool]):
    """Save a copy of the file, and open that. False if the file has no folder."""
