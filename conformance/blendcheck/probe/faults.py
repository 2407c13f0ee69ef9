"""Starts and ends the recording of a call, in which a chosen Blender operation may be made to fail."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from blendcheck.model.requests import answers
from blendcheck.model.requests import faults as requests
from blendcheck.model.trace import Source, Trace
from blendcheck.probe import hooks, instrument, modals, stacks, starts, timers
from blendcheck.probe.audit import Audit
from blendcheck.probe.hooks import HOOKS
from blendcheck.probe.recording import Recording, idle_sites, idle_stacks

__all__ = ["HOOKS", "learn_idle", "watching"]
_calls = itertools.count()


@contextmanager
def watching() -> Iterator[Recording]:
    """Record what the server does outside a call."""
    hooks.active = recording = Recording()
    try:
        yield recording
    finally:
        hooks.active = None
        if recording.has_changed_the_file:
            starts.distrust()


def learn_idle() -> None:
    """Note what the add-on's timers do with no call to serve. Call it when a file has just been opened."""
    with idling():
        timers.run_each_once()


@contextmanager
def idling() -> Iterator[None]:
    """What the add-on does meanwhile is no tool's work."""
    hooks.is_idle = True
    with watching() as recording:
        yield
    idle_stacks.update(recording.hits.copy(), recording.off_thread.copy())
    idle_sites.update(recording.sites.copy())


@answers(requests.Begin)
def begin(fault: tuple[str, int] | None = None, audit: bool = False) -> None:
    """`fault` is the `key` and `hit` of the point that must fail. `audit` looks for changes that are not traced."""
    hooks.is_idle = False
    hooks.active = recording = Recording(fault, Audit() if audit else None)
    if next(_calls) == 0:
        recording.at_start = _take_entered()
    timers.begin_call(on_error=lambda error: recording.catch(error, by_catch_all=True))


@answers(requests.End)
def end() -> Trace:
    pending = timers.end_call() or modals.has_deferred_work()
    recording, hooks.active = hooks.active, None
    assert recording
    trace = recording.trace(pending, _take_entered())
    starts.left(trace["sites"])
    return trace


def _take_entered() -> list[str]:
    entered = hooks.entered.copy()
    hooks.entered -= entered  # Another thread may have added one meanwhile.
    return list(entered)


@answers(requests.FindLiteral)
def find_literal(sites: list[int], text: str, tool: str) -> Source | None:
    """The line that has `text` as a string or a keyword: in the tool's own function, else in just one that ran."""
    spellings = (f'"{text}"', f"'{text}'", f"{text}=")
    found: dict[instrument.Function, Source] = {}
    for module, _, function, _ in (instrument.sites[number] for number in sites):
        if function and function not in found:
            for line in range(function.line, function.end + 1):
                if any(spelling in stacks.source(module, line)["code"] for spelling in spellings):
                    found[function] = stacks.source(module, line)
    for function, source in found.items():
        if tool in function.name or len(found) == 1:
            return source
    return None
