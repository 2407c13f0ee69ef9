"""What the server's code does during one call."""

import contextlib
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any

from blendcheck.model.text import clip
from blendcheck.model.trace import FAULT_MESSAGE, Lookup, Point, Raised, Trace
from blendcheck.probe import instrument, operations, stacks
from blendcheck.probe.audit import Audit
from blendcheck.probe.operations import Effect
from blendcheck.probe.stacks import Stack

MAX_POINTS = 100_000
MAX_NOTES = 100  # of exceptions, and of lookups
HITS_WITH_VALUES = 3
MAIN_THREAD = threading.get_ident()

# What the add-on's timers do with no call to serve. That is no tool's work.
idle_stacks: set[Stack] = set()
idle_sites: set[int] = set()


@dataclass
class Operation:
    stack: Stack
    hit: int
    effect: Effect
    is_cleanup: bool
    name: str
    values: list[Any]
    in_file: bool
    cancelled: bool = False


class Recording:
    def __init__(self, fault: tuple[str, int] | None = None, audit: Audit | None = None) -> None:
        self.fault, self.audit = fault, audit
        self.fired = False
        self.at_start: list[str] = []
        self.sites: dict[int, int] = {}  # in order of first use, each with the thread that last ran it
        self.hits: Counter[Stack] = Counter()
        self.off_thread: dict[Stack, None] = {}
        self.value: Any = None  # of the assignment that is under way
        self._operations: list[Operation] = []
        self._raised: dict[tuple[type, Stack], Raised] = {}
        self._lookups: dict[tuple[str, str], Lookup] = {}

    def reach(self, effect: Effect, name: str = "", given: Any = None, in_file: bool = True) -> Operation | None:
        """Note a Blender operation that is about to happen, or make it fail."""
        on_main = threading.get_ident() == MAIN_THREAD
        if self.audit:
            self.audit.traced(on_main)
        if on_main and effect == "read":
            return None
        stack, is_cleanup = stacks.current()
        if not on_main:
            self.off_thread[stack] = None
        if effect == "read" or stack in idle_stacks:
            return None
        hit = self.hits[stack] = self.hits[stack] + 1
        if self.fault:
            if not self.fired and hit == self.fault[1] and stacks.key(stack) == self.fault[0]:
                self.fired = True
                raise RuntimeError(FAULT_MESSAGE)
            return None
        values = operations.plain_values(given) if hit <= HITS_WITH_VALUES else []
        operation = Operation(stack, hit, effect, is_cleanup, name, values, in_file)
        if len(self._operations) < MAX_POINTS or effect == "push":
            self._operations.append(operation)
        return operation

    @property
    def has_changed_the_file(self) -> bool:
        return any(operation.in_file for operation in self._operations.copy())

    def catch(self, error: BaseException, by_catch_all: bool) -> None:
        stack, planned = stacks.of_error(error)
        if stack and len(self._raised) < MAX_NOTES:
            self._raised[type(error), stack[:1]] = {
                "type": type(error).__name__,
                "message": clip(str(error).strip(), 500),
                "stack": stacks.sources(stack),
                "planned": planned,
                "catchAll": by_catch_all,
                "onMain": threading.get_ident() == MAIN_THREAD,
            }

    def look_up(self, collection: Any, name: Any) -> None:
        if type(name) is str and len(self._lookups) < MAX_NOTES:
            label = operations.collection_name(collection)
            with contextlib.suppress(TypeError, ValueError, ReferenceError):  # The server's own lookup raises it too.
                found = name in collection
                self._lookups.setdefault((label, name), {"collection": label, "name": name, "found": found})

    def trace(self, pending: bool, entered: list[str]) -> Trace:
        threads = self.sites.copy()
        sites = [site for site in threads if site not in idle_sites]
        used = (instrument.sites[site] for site in ([] if self.fault else sites))
        functions = {(site.module.file, site.function): site.module for site in used if site.function}
        return {
            "fired": self.fired,
            "points": list(map(_point, self._operations.copy())),
            "offThread": [stacks.sources(stack)[0] for stack in self.off_thread.copy() if stack not in idle_stacks],
            "functions": [
                {"name": function.name, "docstring": function.docstring, "at": stacks.source(module, function.line)}
                for (_, function), module in functions.items()
            ],
            "sites": sites,
            "onMain": any(threads[site] == MAIN_THREAD for site in sites),
            "raised": list(self._raised.copy().values()),
            "lookups": list(self._lookups.copy().values()),
            "unexplained": self.audit.finish() if self.audit else [],
            "entered": entered,
            "atStart": self.at_start,
            "pending": pending,
        }


def _point(operation: Operation) -> Point:
    return {
        "key": stacks.key(operation.stack),
        "hit": operation.hit,
        "effect": operation.effect,
        "cleanup": operation.is_cleanup,
        "stack": stacks.sources(operation.stack),
        "name": operation.name,
        "values": operation.values,
        "inFile": operation.in_file,
        "cancelled": operation.cancelled,
    }
