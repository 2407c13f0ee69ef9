"""Notes the calls that some lines of the server make, and which texts those lines have at hand."""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from blendcheck.model.requests import answers
from blendcheck.model.requests import dispatch as requests
from blendcheck.probe import hooks, rewrite, stacks

MAX_TEXT, MAX_ITEMS, DEPTH = 100, 30, 2
_RUNS_LATER = inspect.CO_COROUTINE | inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR

_seen: list[requests.Dispatch] = []


@answers(requests.Watch)
def watch(places: list[str]) -> None:
    running: dict[FrameType, requests.Dispatch] = {}

    def profile(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame in running:
            dispatch = running.pop(frame)
            dispatch["operations"] = hooks.operations_so_far() - dispatch["operations"]
        elif event == "call" and frame.f_back and (module := rewrite.module_of(frame.f_back.f_code)):
            place = stacks.key(((module, frame.f_back.f_lineno),))
            if place in places and rewrite.module_of(frame.f_code) and not frame.f_code.co_flags & _RUNS_LATER:
                running[frame] = _describe(place, frame.f_back)
                _seen.append(running[frame])

    _seen.clear()
    sys.setprofile(profile)


@answers(requests.Collect)
def collect() -> list[requests.Dispatch]:
    sys.setprofile(None)
    return _seen


def _describe(place: str, caller: FrameType) -> requests.Dispatch:
    line, end_line, column, end_column = list(caller.f_code.co_positions())[caller.f_lasti // 2]
    return {
        "place": place,
        "span": [line or 0, column or 0, end_line or 0, end_column or 0],
        "texts": dict(text for name, value in caller.f_locals.items() for text in _texts(name, value, DEPTH)),
        "inPackage": bool(caller.f_globals.get("__package__")),
        "operations": hooks.operations_so_far(),
    }


def _texts(expression: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    """The expressions must not raise on a request that lacks a key."""
    if type(value) is str and len(value) <= MAX_TEXT:
        yield expression, value
    elif depth and type(value) is dict and len(value) <= MAX_ITEMS:
        for key, item in value.copy().items():
            if type(key) is str and key.isidentifier():
                default = ", {}" if type(item) is dict else ""
                yield from _texts(f'{expression}.get("{key}"{default})', item, depth - 1)
    elif depth == DEPTH and inspect.isfunction(getattr(value, "__func__", value) if inspect.ismethod(value) else value):
        yield f"{expression}.__name__", value.__name__
    elif depth == DEPTH and expression != "self" and type(value).__dictoffset__ and not inspect.ismodule(value):
        for name, item in list(vars(value).items())[:MAX_ITEMS]:
            yield from _texts(f"{expression}.{name}", item, 0)
