"""Records the Blender operations of one tool call, and makes a chosen one fail."""

import sys
import threading
from collections import Counter
from types import FrameType
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import faults as requests
from blendcheck.model.trace import FAULT_MESSAGE, Point, Source, Trace
from blendcheck.probe import operations, rewrite, timers
from blendcheck.probe.operations import Effect

MAX_POINTS = 100_000
MAX_FRAMES = 12
_MAIN_THREAD = threading.get_ident()
_READING_BUILTINS = set(map(id, (len, list, tuple, set, dict, sorted, iter, enumerate, getattr, hasattr)))
Stack = tuple[tuple[str, int], ...]  # the add-on's frames, innermost first


class _Recording:
    def __init__(self, fault: tuple[str, int] | None) -> None:
        self.fault = fault
        self.fired = False
        self.sites: dict[int, int] = {}  # in order of first use, each with the thread that last ran it
        self.points: list[tuple[Stack, int, Effect, bool]] = []
        self.hits: Counter[Stack] = Counter()
        self.off_thread: dict[Stack, None] = {}


_recording: _Recording | None = None
_idle_stacks: set[Stack] = set()
_idle_sites: set[int] = set()


def call_hook(site: int, function: Any) -> Any:
    if (recording := _recording) is None:
        return function
    thread = recording.sites[site] = threading.get_ident()
    if thread == _MAIN_THREAD and operations.is_plain(function):
        return function
    if function is setattr or function is delattr:

        def store(target: Any, attribute: str, *value: Any) -> None:
            function(store_hook(site, target, attribute, function is delattr), attribute, *value)

        return store
    if operations.starts_thread(function):

        def start(*args: Any, **kwargs: Any) -> Any:
            if operations.is_handed_over([*args, *kwargs.values()]):
                recording.off_thread[_stack()[0]] = None
            return function(*args, **kwargs)

        return start
    if id(function) in _READING_BUILTINS and thread != _MAIN_THREAD:

        def read(*args: Any, **kwargs: Any) -> Any:
            if args and operations.is_data(args[0]):
                _reach("read")
            return function(*args, **kwargs)

        return read
    effect = operations.effect_of(function)
    if effect is None:
        return function

    def call(*args: Any, **kwargs: Any) -> Any:
        _reach(effect)
        return function(*args, **kwargs)

    return call


def store_hook(site: int, target: Any, attribute: str | None, deleting: bool) -> Any:
    if recording := _recording:
        recording.sites[site] = threading.get_ident()
        if operations.is_stored(target, attribute):
            _reach("removal" if deleting else "change")
    return target


def read_hook(owner: Any, attribute: str) -> Any:
    is_watched = _recording and threading.get_ident() != _MAIN_THREAD
    if is_watched and (attribute in ("data", "context") if owner is bpy else operations.is_stored(owner, attribute)):
        _reach("read")
    return owner


HOOKS: dict[str, Any] = {rewrite.CALL_HOOK: call_hook, rewrite.STORE_HOOK: store_hook, rewrite.READ_HOOK: read_hook}


def learn_idle() -> None:
    """Note what the add-on's timers do with no call to serve. That is no tool's work."""
    begin()
    assert _recording
    recording = _recording
    timers.pump()
    end()
    _idle_stacks.update(recording.hits)
    _idle_sites.update(recording.sites.copy())


@answers(requests.Begin)
def begin(fault: tuple[str, int] | None = None) -> None:
    """Start recording. `fault` is the `key` and `hit` of the point that must fail."""
    global _recording
    _recording = _Recording(fault)
    timers.hurry = True


@answers(requests.End)
def end() -> Trace:
    global _recording
    timers.pump()  # work that the tool put off until after its reply
    timers.hurry = False
    recording, _recording = _recording, None
    assert recording
    threads = recording.sites.copy()
    sites = [site for site in threads if site not in _idle_sites]
    used = (rewrite.sites[site] for site in ([] if recording.fault else sites))
    functions = {(site.module.file, site.function): site.module for site in used if site.function}
    return {
        "fired": recording.fired,
        "points": [] if recording.fault else [_point(*point) for point in recording.points],
        "offThread": [_sources(stack)[0] for stack in recording.off_thread],
        "functions": [
            {"name": function.name, "docstring": function.docstring, "at": _source(module, function.line)}
            for (_, function), module in functions.items()
        ],
        "sites": sites,
        "onMain": any(threads[site] == threading.get_ident() for site in sites),
    }


@answers(requests.FindLiteral)
def find_literal(sites: list[int], text: str, tool: str) -> Source | None:
    """The line that has `text` as a string or a keyword: in the tool's own function, else in just one that ran."""
    spellings = (f'"{text}"', f"'{text}'", f"{text}=")
    found: dict[rewrite.Function, Source] = {}
    for module, _, function in (rewrite.sites[number] for number in sites):
        if function and function not in found:
            for line in range(function.line, function.end + 1):
                if any(spelling in module.lines[line - 1] for spelling in spellings):
                    found[function] = _source(module, line)
    own = [source for function, source in found.items() if tool in function.name]
    return next(iter(own or (found.values() if len(found) == 1 else ())), None)


def _reach(effect: Effect) -> None:
    recording = _recording
    on_main = threading.get_ident() == _MAIN_THREAD
    if recording is None or (on_main and (effect == "read" or recording.fired)):
        return
    stack, is_cleanup = _stack()
    if not on_main:
        recording.off_thread[stack] = None
    if effect == "read" or stack in _idle_stacks:
        return
    recording.hits[stack] += 1
    hit = recording.hits[stack]
    if len(recording.points) < MAX_POINTS or effect == "push":
        recording.points.append((stack, hit, effect, is_cleanup))
    if recording.fault and not recording.fired and hit == recording.fault[1] and _key(stack) == recording.fault[0]:
        recording.fired = True
        raise RuntimeError(FAULT_MESSAGE)


def _stack() -> tuple[Stack, bool]:
    """The add-on's frames, and whether they run for a `finally` block or at the end of a `with` block."""
    frames, is_cleanup = [], False
    frame: FrameType | None = sys._getframe(2)
    while frame:
        code = frame.f_code
        if module := rewrite.modules.get(code.co_filename):
            line = frame.f_lineno
            frames.append((code.co_filename, line))
            is_cleanup = is_cleanup or line in module.cleanup
        is_cleanup = is_cleanup or code.co_name == "__exit__"
        frame = frame.f_back
    return tuple(frames), is_cleanup


def _key(stack: Stack) -> str:
    return " ".join(f"{rewrite.modules[path].file}:{line}" for path, line in stack)


def _point(stack: Stack, hit: int, effect: Effect, cleanup: bool) -> Point:
    return {"key": _key(stack), "hit": hit, "effect": effect, "cleanup": cleanup, "stack": _sources(stack[:MAX_FRAMES])}


def _sources(stack: Stack) -> list[Source]:
    return [_source(rewrite.modules[path], line) for path, line in stack] or [{"file": "?", "line": 0, "code": ""}]


def _source(module: rewrite.Module, line: int) -> Source:
    return {"file": module.file, "line": line, "code": module.lines[line - 1].strip()[:200]}
