"""Keeps Blender busy during the next call, for longer than the add-on's threads will wait for it.

Nobody sits through a real time-out: meanwhile, each long wait of the server's code is cut short.
"""

import queue
import threading
import time
from collections import Counter
from typing import Any

from blendcheck.probe import stacks, timers
from blendcheck.probe.stacks import Stack

LONG_WAIT = 2.0  # Seconds. A shorter wait is a thread's way to poll.
MAX_STALL = 0.5  # Seconds, for the call to reach the add-on
REPLY_TIME = 0.05  # Seconds, for the thread to give the call up
MAX_FRUITLESS = 2  # After this many stalls in which nothing ever waited, the add-on is taken to have no time-out.
MAX_CLEAN = 3  # A wait that has ended cleanly for this many calls is not cut again, since a front may pause after it.

_cut: set[Stack] = set()  # the waits that the last stall cut short
_clean: Counter[Stack] = Counter()
_fruitless = 0
_has_waited = False


def begin() -> bool:
    if _fruitless >= MAX_FRUITLESS and not _has_waited:
        return False
    _cut.clear()
    timers.register(_stall)
    return True


def note_clean() -> None:
    _clean.update(_cut)


def _stall() -> float | None:
    global _fruitless, _has_waited
    if not timers.hurry:  # The call has not begun.
        return 0.0
    waiting = threading.Event()
    wait, get = threading.Condition.wait, queue.Queue.get

    def cut(timeout: float | None) -> float | None:
        if timeout is None or timeout < LONG_WAIT or not (stack := stacks.current()[0]):
            return timeout
        if _clean[stack] < MAX_CLEAN:
            _cut.add(stack)
        waiting.set()
        return 0.001 if stack in _cut else timeout

    def short_wait(self: Any, timeout: float | None = None) -> bool:
        return wait(self, cut(timeout))

    def short_get(self: Any, block: bool = True, timeout: float | None = None) -> Any:
        return get(self, block, cut(timeout))

    threading.Condition.wait, queue.Queue.get = short_wait, short_get  # type: ignore[method-assign]
    try:
        if waiting.wait(MAX_STALL):
            _has_waited = True
            time.sleep(REPLY_TIME if _cut else 0)
        else:
            _fruitless += 1
    finally:
        threading.Condition.wait, queue.Queue.get = wait, get  # type: ignore[method-assign]
    return None
