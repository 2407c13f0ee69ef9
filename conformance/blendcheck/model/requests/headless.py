"""Requests about what a Blender without a window cannot do."""

from dataclasses import dataclass

from blendcheck.model.requests import Request


@dataclass
class ModalOperators(Request[list[str]]):
    """The modal operators that the add-on has tried to start, and that get no events. In a window there are none."""
