"""Requests that make the open scene like one that an artist has been working in."""

from dataclasses import dataclass
from typing import Literal

from blendcheck.model.requests import Request
from blendcheck.model.trace import Entity

Situation = Literal[
    "focused",
    "distracted",
    "unselected",
    "at-work",
    "shared",
    "linked",
    "hidden",
    "excluded",
    "rotation-mode",
    "animated",
    "empty-slot",
    "referenced",
    "translated",
    "renamed",
    "busy",
]
BYSTANDER = "Bystander"  # the object or part that a situation adds
ODD_NAME = 'Würfel "A" [1] 立方体'  # what "renamed" calls the first object that the call names


@dataclass
class Arrange(Request[bool]):
    """Bring about a situation for the `things` that a call names. False if it cannot concern them.

    It lasts until the next file is opened. `renders` keeps the render engine, since the others need a GPU.
    """

    situation: Situation
    things: list[Entity]
    renders: bool


@dataclass
class GaveUpCleanly(Request[None]):
    """The call in the last "busy" situation did not run late."""


@dataclass
class PushStep(Request[None]):
    """Add an undo step, as the artist's next action would."""
