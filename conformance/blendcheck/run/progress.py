"""Shows how far a run has got."""

import shutil
import sys
import time

from blendcheck.model.report import Result
from blendcheck.model.text import printable

BAR = 20
SECONDS_BEFORE_A_GUESS = 3


class Progress:
    """On a terminal, a bar with the time left. Elsewhere, a line for each tool."""

    def __init__(self) -> None:
        self._announced: set[str] = set()
        self._started: float | None = None

    def __call__(self, done: int, total: int, result: Result) -> None:
        name = printable(result["tool"] if result["case"] else result["check"])
        if sys.stderr.isatty():
            self._started = self._started or time.monotonic()
            line = bar(done, total, time.monotonic() - self._started, name) if done < total else ""
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
        elif name not in self._announced:
            self._announced.add(name)
            print(f"[{done}/{total}] {name}", file=sys.stderr)


def bar(done: int, total: int, seconds: float, name: str) -> str:
    filled = BAR * done // total
    minutes, rest = divmod(round(seconds / done * (total - done)), 60)
    left = f", about {minutes}:{rest:02} left" if seconds >= SECONDS_BEFORE_A_GUESS else ""
    return f"[{'#' * filled}{'-' * (BAR - filled)}] {done}/{total}{left}  {name}"
