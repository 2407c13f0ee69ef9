"""The server's frames that are running, or that an exception came through."""

import dis
import sys
import traceback
from types import FrameType

from blendcheck.model.trace import Source
from blendcheck.probe import rewrite
from blendcheck.probe.instrument import Module

MAX_FRAMES = 12
Stack = tuple[tuple[Module, int], ...]  # each frame's module and line, innermost first
_RAISE = dis.opmap["RAISE_VARARGS"]


def current() -> tuple[Stack, bool]:
    """The running frames, and whether they run for a `finally` block or at the end of a `with` block."""
    frames, is_cleanup = [], False
    frame: FrameType | None = sys._getframe(2)
    while frame:
        code = frame.f_code
        if module := rewrite.module_of(code):
            line = frame.f_lineno
            frames.append((module, line))
            is_cleanup = is_cleanup or line in module.cleanup
        is_cleanup = is_cleanup or code.co_name == "__exit__"
        frame = frame.f_back
    return tuple(frames), is_cleanup


def of_error(error: BaseException) -> tuple[Stack, bool]:
    """The frames that an exception came through, and whether a `raise` statement of the server's started it."""
    passed = [(rewrite.module_of(frame.f_code), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    planned = bool(last and passed[-1][0] and last.tb_frame.f_code.co_code[last.tb_lasti] == _RAISE)
    return tuple((module, line) for module, line in reversed(passed) if module), planned


def key(stack: Stack) -> str:
    return " ".join(f"{module.file}:{line}" for module, line in stack)


def sources(stack: Stack) -> list[Source]:
    return [source(module, line) for module, line in stack[:MAX_FRAMES]] or [{"file": "?", "line": 0, "code": ""}]


def source(module: Module, line: int) -> Source:
    code = module.lines[line - 1] if 0 < line <= len(module.lines) else ""
    return {"file": module.file, "line": line, "code": code.strip()[:200]}
