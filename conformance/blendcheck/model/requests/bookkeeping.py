"""Requests about the properties in which an add-on keeps its own status."""

from dataclasses import dataclass

from blendcheck.model.requests import Request


@dataclass
class Declare(Request[None]):
    paths: list[str]
