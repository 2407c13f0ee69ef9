"""Stands in for what a file load does to the context in a window: it has no window until the timer returns."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

loads = 0  # counted only once this is installed
_may_lose_window = False
_windowless, _given_back = ExitStack(), ExitStack()


def install() -> None:
    bpy.app.handlers.load_pre.append(bpy.app.handlers.persistent(_on_load))


@contextmanager
def of_a_timer() -> Iterator[None]:
    global _may_lose_window
    _may_lose_window = True
    try:
        yield
    finally:
        _may_lose_window = False
        _windowless.close()
        if loads and bpy.context.window is None:  # A load inside an override loses it until the event loop's next turn.
            _given_back.enter_context(bpy.context.temp_override(window=bpy.context.window_manager.windows[0]))


def note_override() -> None:
    """Overrides must end in the order in which they began, so none can be added inside one of the add-on's."""
    global _may_lose_window
    _may_lose_window = False


def lose_window() -> None:
    """Call it when an operator has loaded a file."""
    if _may_lose_window and threading.current_thread() is threading.main_thread():
        _windowless.enter_context(bpy.context.temp_override(window=None))


def _on_load(*_: Any) -> None:
    global loads
    loads += 1
    _windowless.close()  # The window that it would give back is about to go.
    _given_back.close()
