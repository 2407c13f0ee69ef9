"""Stands in for `bpy.app.timers`, which never fire without a window."""

import time
import traceback
from collections.abc import Callable

import bpy

Timer = Callable[[], float | None]

HURRIED_UP_TO = 1.0  # Seconds. A timer this frequent is a dispatcher; a slower one (an autosave) keeps its pace.
HURRIED_TICK = 0.0004
IDLE_TICK = 0.02

hurry = False  # Set during a call, so that it does not wait for the add-on's polling interval.
_timers: dict[Timer, tuple[float, float]] = {}  # when it is due, and its interval


def install() -> None:
    bpy.app.timers.register = register
    bpy.app.timers.unregister = unregister
    bpy.app.timers.is_registered = _timers.__contains__


def register(function: Timer, first_interval: float = 0, persistent: bool = False) -> None:
    """Every timer outlives file loads here, because the loads are the harness's and not the user's."""
    _timers[function] = (time.monotonic() + first_interval, first_interval)


def unregister(function: Timer) -> None:
    if _timers.pop(function, None) is None:
        raise ValueError("Error: function is not registered")


def pump() -> float:
    """Run the timers that are due, and return how long to wait before the next pump."""
    for function, entry in _timers.copy().items():
        due, interval = entry
        if _timers.get(function) is entry and (due <= time.monotonic() or (hurry and interval <= HURRIED_UP_TO)):
            _run(function, entry)
    return HURRIED_TICK if hurry else IDLE_TICK


def _run(function: Timer, entry: tuple[float, float]) -> None:
    try:
        interval = function()
    except Exception:
        traceback.print_exc()
        interval = None
    if _timers.get(function) is not entry:  # It unregistered itself, or was registered anew meanwhile.
        return
    if interval is None:
        del _timers[function]
    else:
        register(function, interval)
