"""Runs the probe in Blender's own event loop, which takes a turn between any two requests."""

import os
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import bpy

from blendcheck.probe import faults, modals, timers

_is_new_file = False  # The harness has just opened one.


def run(has_request: Callable[[float], bool], answer_request: Callable[[], None]) -> None:
    """Returns at once, so that Blender can start its loop. `has_request` waits for up to the seconds it is given."""
    preferences = bpy.context.preferences
    preferences.view.show_splash = False
    preferences.system.viewport_aa = "OFF"  # Each sample is a redraw.
    preferences.filepaths.use_auto_save_temporary_files = False
    bpy.app.handlers.load_pre.append(bpy.app.handlers.persistent(_on_load))
    turns = _turns(has_request, answer_request)

    def take_turn() -> float:
        try:
            next(turns)
        except BaseException:  # Blender would only drop this timer, and the harness would wait for it.
            traceback.print_exc()
            os._exit(1)
        return 0.0

    bpy.app.timers.register(take_turn, persistent=True)


def _on_load(*_: Any) -> None:
    global _is_new_file
    _is_new_file = not timers.is_in_call()
    modals.hurry(False)  # The load may close the window that has the timer.


def _turns(has_request: Callable[[float], bool], answer_request: Callable[[], None]) -> Iterator[None]:
    """At each `yield`, Blender handles its events, evaluates the scene and redraws."""
    while True:
        yield
        if _is_new_file:
            yield from _settle_in()
        modals.note_machinery()
        modals.hurry(timers.hurry)
        if has_request(timers.pump()):
            if timers.is_in_call():
                yield from _await_deferred_work()
            answer_request()


def _settle_in() -> Iterator[None]:
    """Have the add-on's modal operators run again, and note what they do with no call to serve."""
    global _is_new_file
    _is_new_file = False
    modals.resume()
    if modals.has_machinery():
        with faults.idling():
            modals.hurry(True)
            yield


def _await_deferred_work() -> Iterator[None]:
    yield
    yield from timers.await_deferred_work()
    for _ in range(timers.MAX_AWAITED_TICKS):
        if not modals.has_deferred_work():
            return
        time.sleep(timers.pump())
        yield
