"""Requests about the things in a scene that have names."""

from dataclasses import dataclass

from blendcheck.model.requests import Request


@dataclass
class Ties(Request[list[tuple[str, str, int]]]):
    pass


@dataclass
class Sockets(Request[dict[str, dict[str, list[str]]]]):
    pass
