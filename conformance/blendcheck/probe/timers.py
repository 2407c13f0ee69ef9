"""Stands in for `bpy.app.timers`, which never fire without a window and cannot be hurried in one."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from blendcheck.probe import context, hooks

Callback = Callable[[], Any]

HURRIED_UP_TO = 1.0  # Seconds. A timer this frequent is a dispatcher; a slower one (an autosave) keeps its pace.
AWAITED_UP_TO = 10.0  # Seconds. Work that a call puts off by no more than this counts as part of the call.
MAX_AWAITED_TICKS = 200
HURRIED_TICK = 0.0004
IDLE_TICK = 0.02


@dataclass(eq=False)
class _Timer:
    function: Callback
    interval: float
    due: float
    persistent: bool
    is_deferred_work: bool  # A tool's handler registered it, so it is not part of the add-on's machinery.


hurry = False  # While set, timers do not wait for their polling interval.
_timers: list[_Timer] = []
_machinery: set[object] = set()  # the code of each callback that has been registered outside a tool's handler
_has_run: set[object] = set()  # the code of each callback that `run_each_once` has run
_dropped: list[_Timer] = []  # the machinery that file loads have ended
_has_harness_loaded = False  # a file, since the timers last ran
_on_error: Callable[[Exception], None] | None = None  # set during a call
_ticks_left = 0  # for the deferred work of this call


def install() -> None:
    bpy.app.timers.register = register
    bpy.app.timers.unregister = unregister
    bpy.app.timers.is_registered = is_registered
    bpy.app.handlers.load_pre.append(_on_load)


def register(function: Callback, *, first_interval: float = 0, persistent: bool = False) -> None:
    if not callable(function):
        raise TypeError("function is not callable")
    if not (is_in_call() and threading.current_thread() is threading.main_thread()):
        _machinery.add(_code_of(function))
    is_deferred_work = _code_of(function) not in _machinery
    _timers.append(_Timer(function, first_interval, time.monotonic() + first_interval, persistent, is_deferred_work))


def unregister(function: Callback) -> None:
    if not (timer := _find(function)):
        raise ValueError("Error: function is not registered")
    _timers.remove(timer)


def is_registered(function: Callback) -> bool:
    return _find(function) is not None


def begin_call(on_error: Callable[[Exception], None]) -> None:
    global hurry, _on_error, _ticks_left
    hurry, _on_error, _ticks_left = True, on_error, MAX_AWAITED_TICKS


def is_in_call() -> bool:
    return _on_error is not None


def await_deferred_work() -> Iterator[None]:
    """Run the work that the tool put off until after its reply. It yields where a window's event loop would turn."""
    global _ticks_left
    while _ticks_left and (awaited := [timer for timer in _deferred_work() if timer.interval <= AWAITED_UP_TO]):
        _ticks_left -= 1
        _run_round(awaited)
        yield


def end_call() -> bool:
    """Returns whether some of the work that the tool put off is still waiting."""
    global hurry, _on_error
    pump()
    for _ in await_deferred_work():
        pass
    hurry, _on_error = False, None
    for timer in _deferred_work():
        if timer.persistent:  # No file load ends it, so from now on it is the add-on's machinery.
            timer.is_deferred_work = False
            _machinery.add(_code_of(timer.function))
    return bool(_deferred_work())


def pump() -> float:
    """Run the timers that are due, and return how long to wait before the next pump."""
    _restore_machinery()
    now = time.monotonic()
    _run_round([timer for timer in _timers.copy() if timer.due <= now or (hurry and timer.interval <= HURRIED_UP_TO)])
    return HURRIED_TICK if hurry else IDLE_TICK


def run_each_once() -> None:
    """Run the frequent timers now, and the slow ones too if they have never run."""
    _restore_machinery()
    for timer in _timers.copy():
        if timer.interval <= HURRIED_UP_TO or _code_of(timer.function) not in _has_run:
            _has_run.add(_code_of(timer.function))
            _run(timer)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    """A load drops the timers that are not persistent."""
    global _has_harness_loaded
    _has_harness_loaded = not is_in_call()
    for timer in _timers.copy():
        if not timer.persistent:
            _timers.remove(timer)
            if not timer.is_deferred_work:
                _dropped.append(timer)


def _restore_machinery() -> None:
    """The harness opens files far more often than an artist. That must neither end the machinery nor multiply it."""
    global _has_harness_loaded
    if not _has_harness_loaded:
        return
    _has_harness_loaded = False
    running = {_code_of(timer.function) for timer in _timers.copy()}
    _timers.extend(timer for timer in _dropped if _code_of(timer.function) not in running)
    _dropped.clear()
    kept: list[Callback] = []
    for timer in reversed(_timers.copy()):
        if timer.function in kept:
            _timers.remove(timer)
        else:
            kept.append(timer.function)


def _find(function: Callback) -> _Timer | None:
    """Blender goes by identity, so it does not find a method that has been looked up anew."""
    return next((timer for timer in _timers.copy() if timer.function is function), None)


def _deferred_work() -> list[_Timer]:
    return [timer for timer in _timers.copy() if timer.is_deferred_work]


def _code_of(function: Any) -> object:
    """The same for each closure, bound method or partial of one function."""
    function = getattr(function, "func", function)
    return getattr(function, "__code__", type(function))


def _run_round(timers: list[_Timer]) -> None:
    """After each round the event loop evaluates what has changed, so that a later timer reads fresh values."""
    before = hooks.operations_so_far()
    for timer in timers:
        _run(timer)
    if hooks.operations_so_far() > before:
        bpy.context.view_layer.update()


def _run(timer: _Timer) -> None:
    if timer not in _timers:  # An earlier timer of this round has unregistered it.
        return
    try:
        with context.of_a_timer():
            interval = timer.function()
    except Exception as error:
        traceback.print_exc()
        if _on_error:
            _on_error(error)
        interval = None
    if isinstance(interval, int | float):
        timer.interval, timer.due = interval, time.monotonic() + interval
    elif timer in _timers:  # As in a window, anything but a number ends the timer.
        _timers.remove(timer)
