"""The functions that instrumented code calls. They pass what concerns Blender on to the recording."""

import functools
import sys
import threading
from contextlib import nullcontext
from typing import Any

import bpy

from blendcheck.probe import bookkeeping, context, instrument, operations, rendering, rewrite, stacks
from blendcheck.probe.recording import MAIN_THREAD, Recording, idle_sites

_READING_BUILTINS = set(map(id, (len, list, tuple, set, dict, sorted, iter, enumerate, getattr, hasattr)))
_STAND_INS = {
    id(compile): rewrite.compile_text,
    id(exec): functools.partial(rewrite.run_text, exec),
    id(eval): functools.partial(rewrite.run_text, eval),
}
_RENDERS = ("render.render", "object.bake")
_COLLECTION = bpy.types.bpy_prop_collection

entered: set[str] = set()  # the server's functions that have run since this was last cleared
active: Recording | None = None
is_idle = True  # No call has been made since the file was opened, so whatever runs is the add-on's own business.


def operations_so_far() -> int:
    return active.hits.total() if active else 0


def call_hook(site: int, function: Any) -> Any:
    if id(function) in _STAND_INS:
        return _STAND_INS[id(function)]
    if (recording := active) is None:
        return function
    thread = recording.sites[site] = threading.get_ident()
    if thread == MAIN_THREAD and not recording.audit and operations.is_plain(function):
        return function
    if function is setattr or function is delattr:

        def store(target: Any, attribute: str, *value: Any) -> None:
            recording.value = value
            function(store_hook(site, target, attribute, function is delattr), attribute, *value)

        return store
    if effect := operations.effect_of(function):
        return _as_operation(recording, function, effect)
    if id(function) in _READING_BUILTINS and thread != MAIN_THREAD:

        def read(*args: Any, **kwargs: Any) -> Any:
            if args and operations.is_data(args[0]):
                recording.reach("read")
            return function(*args, **kwargs)

        return read
    is_audited = recording.audit and thread == MAIN_THREAD and operations.is_untraced(function)
    return _watched(recording, function) if is_audited or operations.starts_thread(function) else function


def _as_operation(recording: Recording, function: Any, effect: operations.Effect) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if effect == "read":
            recording.reach(effect)
            owner = getattr(function, "__self__", None)
            if args and isinstance(owner, _COLLECTION) and function.__name__ in ("get", "find"):
                recording.look_up(owner, args[0])
            elif getattr(function, "__name__", None) == "temp_override":
                context.note_override()
            return function(*args, **kwargs)
        name = operations.name_of(function)
        operation = recording.reach(effect, name, [*args, *kwargs.values()])
        loads = context.loads
        with rendering.signalled() if name in _RENDERS else nullcontext():
            result = function(*args, **kwargs)
        if context.loads > loads:
            context.lose_window()
        if recording.audit:  # An app handler that ran inside the operation may have opened a gap.
            recording.audit.skip()
        if operation and type(result) is set:
            operation.cancelled = "CANCELLED" in result
        return result

    return call


def _watched(recording: Recording, function: Any) -> Any:
    """A function that may use Blender where no hook sees it."""

    def call(*args: Any, **kwargs: Any) -> Any:
        is_handed_over = operations.is_handed_over([*args, *kwargs.values()])
        if is_handed_over and operations.starts_thread(function):
            recording.off_thread[stacks.current()[0]] = None
        is_audited = recording.audit and threading.get_ident() == MAIN_THREAD
        if recording.audit and is_audited and (is_handed_over or not operations.is_standard(function)):
            recording.audit.untraced()
        return function(*args, **kwargs)

    return call


def store_hook(site: int, target: Any, attribute: str | None, deleting: bool) -> Any:
    recording = active
    if (recording or is_idle) and operations.is_stored(target, attribute):
        name = attribute or instrument.sites[site].key
        if is_idle:
            bookkeeping.learn(target, name, is_key=not attribute)
        if recording:
            recording.sites[site] = threading.get_ident()
            recording.reach("removal" if deleting else "change", name, recording.value, operations.is_in_file(target))
    elif recording:
        recording.sites[site] = threading.get_ident()
    if recording:
        recording.value = None
    return target


def value_hook(value: Any) -> Any:
    if recording := active:
        recording.value = value
    return value


def late_hook(value: Any) -> Any:
    """Marks the end of what is evaluated between `store_hook` and the store itself, as in `a.b += f()`."""
    if (recording := active) and recording.audit:
        recording.audit.traced(on_main=threading.get_ident() == MAIN_THREAD)
    return value


def read_hook(owner: Any, attribute: str) -> Any:
    recording = active
    if recording and threading.get_ident() != MAIN_THREAD:
        is_data = attribute in ("data", "context") if owner is bpy else operations.is_stored(owner, attribute)
        if is_data:
            recording.reach("read")
    return owner


class _WatchedCollection:
    """Stands in for a Blender collection during one `collection[name]` or `name in collection`."""

    def __init__(self, recording: Recording, collection: Any) -> None:
        self._recording, self._collection = recording, collection

    def __getitem__(self, name: Any) -> Any:
        self._recording.look_up(self._collection, name)
        return self._collection[name]

    def __contains__(self, name: Any) -> bool:
        self._recording.look_up(self._collection, name)
        return name in self._collection


def lookup_hook(container: Any) -> Any:
    recording = active
    return (
        _WatchedCollection(recording, container)
        if recording and issubclass(type(container), _COLLECTION)
        else container
    )


def catch_hook(site: int, catches_all: bool) -> None:
    if (recording := active) and (error := sys.exception()):
        recording.sites[site] = threading.get_ident()
        if site not in idle_sites:
            recording.catch(error, catches_all)


HOOKS: dict[str, Any] = {
    instrument.CALL_HOOK: call_hook,
    instrument.STORE_HOOK: store_hook,
    instrument.VALUE_HOOK: value_hook,
    instrument.LATE_HOOK: late_hook,
    instrument.READ_HOOK: read_hook,
    instrument.LOOKUP_HOOK: lookup_hook,
    instrument.ENTER_HOOK: entered.add,
    instrument.CATCH_HOOK: catch_hook,
}
