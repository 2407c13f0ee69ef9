"""Asks how the add-on's bridge might be started."""

from dataclasses import dataclass
from typing import TypedDict

from blendcheck.model.requests import Request


class Controls(TypedDict):
    """Python for a `start` hook, the likeliest first."""

    ports: list[str]  # properties that hold a port
    switches: list[str]  # properties that make `register` start the bridge
    starts: list[str]  # calls of operators
    stops: list[str]
    functions: list[str]  # calls of functions


@dataclass
class Find(Request[Controls]):
    module: str
