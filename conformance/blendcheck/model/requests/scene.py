"""Requests that set a scene up, and that keep and compare its states."""

from dataclasses import dataclass
from typing import TypedDict

from blendcheck.model.change import Change
from blendcheck.model.requests import Request
from blendcheck.model.trace import Entity, History


class Seen(TypedDict):
    number: int  # under which the probe keeps this state
    changes: list[Change]
    entities: list[Entity] | None  # None if nothing has changed
    history: History
    mode: str
    replaced: bool  # Another file has been opened.


@dataclass
class Load(Request[None]):
    path: str


@dataclass
class Enter(Request[bool]):
    mode: str
    names: list[str]
    stay_out: bool


@dataclass
class Look(Request[Seen]):
    since: int | None
    forget: list[int]
    at_start: bool  # Since the load there have only been calls, scripts, and the requests `Enter` and `Work`.


@dataclass
class Difference(Request[list[Change]]):
    before: int
    after: int


@dataclass
class Animated(Request[list[tuple[str, str]]]):
    pass


@dataclass
class Dangling(Request[list[str]]):
    pass
