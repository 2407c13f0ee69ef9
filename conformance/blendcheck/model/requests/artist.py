"""Requests that do what an artist would have done before a call."""

from dataclasses import dataclass

from blendcheck.model.requests import Request


@dataclass
class Work(Request[list[str]]):
    names: list[str]
