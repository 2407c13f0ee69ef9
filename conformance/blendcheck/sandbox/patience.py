"""Time limits that allow for a busy machine, so that a starved process is not taken for a hung one."""

import time
from collections.abc import Iterator

MAX_SLOWDOWN = 5
SAMPLE_SECONDS = 0.1


def time_left(seconds: float) -> Iterator[float]:
    """Yields the time that remains, until there is none. The limit grows once, by how much slower work is running."""
    started = time.monotonic()
    yield from _until(started + seconds)
    yield from _until(started + seconds * min(_slowdown(), MAX_SLOWDOWN))


def _until(deadline: float) -> Iterator[float]:
    while (left := deadline - time.monotonic()) > 0:
        yield left


def _slowdown() -> float:
    """How many times longer a piece of work takes than it would with a core to itself."""
    started, used = time.monotonic(), time.thread_time()
    while time.thread_time() - used < SAMPLE_SECONDS:
        pass
    return (time.monotonic() - started) / SAMPLE_SECONDS
