"""Requests about the undo history."""

from dataclasses import dataclass
from typing import Literal

from blendcheck.model.requests import Request

Direction = Literal["undo", "redo"]


@dataclass
class Move(Request[bool]):
    direction: Direction
