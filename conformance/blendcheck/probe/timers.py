"""Stands in for `bpy.app.timers`, which never fire without a window."""

import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy

Callback = Callable[[], Any]

HURRIED_UP_TO = 1.0  # Seconds. A timer this frequent is a dispatcher; a slower one (an autosave) keeps its pace.
AWAITED_UP_TO = 10.0  # Seconds. Work that a call puts off by no more than this counts as part of the call.
MAX_AWAITED_TICKS = 200
HURRIED_TICK = 0.0004
IDLE_TICK = 0.02


@dataclass(eq=False)
class _Timer:
    interval: float
    due: float
    persistent: bool
    is_deferred_work: bool  # A tool's handler registered it, so it is not part of the add-on's machinery.


hurry = False  # While set, timers do not wait for their polling interval.
_timers: dict[Callback, _Timer] = {}
_machinery: set[object] = set()  # the code of each callback that has been registered outside a tool's handler
_has_run: set[object] = set()  # the code of each callback that `run_each_once` has run
_dropped: dict[Callback, _Timer] = {}  # by a tool that opened a file
_on_error: Callable[[Exception], None] | None = None  # set during a call


def install() -> None:
    bpy.app.timers.register = register
    bpy.app.timers.unregister = unregister
    bpy.app.timers.is_registered = _timers.__contains__
    bpy.app.handlers.load_pre.append(_on_load)


def register(function: Callback, *, first_interval: float = 0, persistent: bool = False) -> None:
    if not callable(function):
        raise TypeError("function is not callable")
    in_handler = _on_error is not None and threading.current_thread() is threading.main_thread()
    if not in_handler:
        _machinery.add(_code_of(function))
    is_deferred_work = _code_of(function) not in _machinery
    _timers[function] = _Timer(first_interval, time.monotonic() + first_interval, persistent, is_deferred_work)


def unregister(function: Callback) -> None:
    if _timers.pop(function, None) is None:
        raise ValueError("Error: function is not registered")


def begin_call(on_error: Callable[[Exception], None]) -> None:
    global hurry, _on_error
    hurry, _on_error = True, on_error


def end_call() -> bool:
    """Run the work that the tool put off until after its reply. Returns whether some is still waiting."""
    global hurry, _on_error
    pump()
    for _ in range(MAX_AWAITED_TICKS):
        awaited = [entry for entry in _deferred_work() if entry[1].interval <= AWAITED_UP_TO]
        if not awaited:
            break
        for function, timer in awaited:
            _run(function, timer)
    hurry, _on_error = False, None
    for function, timer in _deferred_work():
        if timer.persistent:  # No file load ends it, so from now on it is the add-on's machinery.
            timer.is_deferred_work = False
            _machinery.add(_code_of(function))
    return bool(_deferred_work())


def pump() -> float:
    """Run the timers that are due, and return how long to wait before the next pump."""
    for function, timer in _timers.copy().items():
        if timer.due <= time.monotonic() or (hurry and timer.interval <= HURRIED_UP_TO):
            _run(function, timer)
    return HURRIED_TICK if hurry else IDLE_TICK


def run_each_once() -> None:
    """Run the frequent timers now, and the slow ones too if they have never run."""
    for function, timer in _timers.copy().items():
        if timer.interval <= HURRIED_UP_TO or _code_of(function) not in _has_run:
            _has_run.add(_code_of(function))
            _run(function, timer)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _on_load(*_: Any) -> None:
    """A load drops the timers that are not persistent. The harness's own loads spare the add-on's machinery."""
    for function, timer in _timers.copy().items():
        if not timer.persistent and (timer.is_deferred_work or _on_error):
            del _timers[function]
            if not timer.is_deferred_work:
                _dropped[function] = timer
    if not _on_error:
        running = set(map(_code_of, _timers.copy()))
        _timers.update({function: timer for function, timer in _dropped.items() if _code_of(function) not in running})
        _dropped.clear()


def _deferred_work() -> list[tuple[Callback, _Timer]]:
    return [entry for entry in _timers.copy().items() if entry[1].is_deferred_work]


def _code_of(function: Any) -> object:
    """The same for each closure, bound method or partial of one function."""
    function = getattr(function, "func", function)
    return getattr(function, "__code__", type(function))


def _run(function: Callback, timer: _Timer) -> None:
    if _timers.get(function) is not timer:  # An earlier timer of this round has unregistered it.
        return
    try:
        interval = function()
    except Exception as error:
        traceback.print_exc()
        if _on_error:
            _on_error(error)
        interval = None
    if _timers.get(function) is not timer:  # It unregistered itself, or was registered anew meanwhile.
        return
    if isinstance(interval, int | float):
        timer.interval, timer.due = interval, time.monotonic() + interval
    else:  # As in a window, anything but a number ends the timer.
        del _timers[function]
