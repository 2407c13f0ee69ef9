"""Requests for `blendcheck diff` and `blendcheck snapshot`."""

from dataclasses import dataclass
from typing import Any

from blendcheck.model.change import Change
from blendcheck.model.requests import Request


@dataclass
class Version(Request[str]):
    pass


@dataclass
class Read(Request[list[str]]):
    path: str


@dataclass
class Compare(Request[list[Change]]):
    pass


@dataclass
class Describe(Request[dict[str, Any]]):
    pass
