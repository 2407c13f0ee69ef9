"""Requests about the paths that a fixture holds."""

from dataclasses import dataclass
from typing import TypedDict

from blendcheck.model.requests import Request


class Link(TypedDict):
    source: str  # the user's file, which need not exist
    copy: str  # where the fixture now looks for it
    isLibrary: bool


@dataclass
class Confine(Request[list[Link]]):
    """Open `copy`, a copy of `source`. From now on, each time it is opened, all its paths lead into `folder`."""

    copy: str
    source: str
    folder: str
