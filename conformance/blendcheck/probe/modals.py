"""Looks after the add-on's modal operators in a window.

Those that run before a call are the add-on's machinery, such as its dispatcher. The rest are a tool's deferred work.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import modals as requests
from blendcheck.probe import hooks, timers

_machinery: set[type] = set()
_suspended: dict[Any, tuple[str, dict[str, Any]]] = {}  # by class: the id and the attributes of what a load has ended
_cancels = ExitStack()  # gives the suspended classes their `cancel` back
_ticker: Any = None


def spare_machinery() -> None:
    """A file load ends every modal operator. From now on, the add-on's machinery does not notice the harness's."""
    bpy.app.handlers.load_pre.append(bpy.app.handlers.persistent(_suspend))


def note_machinery() -> None:
    if hooks.is_idle:
        _machinery.update(map(type, _running()))


def has_machinery() -> bool:
    return bool(_machinery)


@answers(requests.AreRunning)
def are_running() -> bool:
    return _machinery <= set(map(type, _running()))


def has_deferred_work() -> bool:
    """During a call in a window, whether an operator runs that a tool has started."""
    return bool(_ticker) and any(type(operator) not in _machinery for operator in _running())


def hurry(is_wanted: bool) -> None:
    """While it is wanted, the operators get a TIMER event in each turn of the event loop."""
    global _ticker
    manager = bpy.context.window_manager
    if is_wanted and not _ticker:
        _ticker = manager.event_timer_add(0, window=manager.windows[0])
    elif _ticker and not is_wanted:
        manager.event_timer_remove(_ticker)
        _ticker = None


def resume() -> None:
    """Start what has been suspended, unless the add-on has."""
    _cancels.close()
    for kind in _suspended.keys() - set(map(type, _running())):
        _start_again(kind, *_suspended[kind])
    _suspended.clear()


def _running() -> list[Any]:
    return [operator for window in bpy.context.window_manager.windows for operator in window.modal_operators]


def _suspend(*_: Any) -> None:
    if timers.is_in_call():
        return
    for operator in _running():
        if type(operator) in _machinery and hasattr(operator, "modal"):
            _suspended[type(operator)] = operator.bl_idname, vars(operator)
            _cancels.enter_context(_replaced(type(operator), cancel=lambda self, context: None))


def _start_again(kind: Any, id: str, attributes: dict[str, Any]) -> None:
    """A new operator takes over from the old one. The add-on's own start, which may open a port, does not run."""

    def start(self: Any, context: Any, *_: Any) -> set[str]:
        vars(self).update(attributes)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    group, _, name = id.partition("_OT_")
    with _replaced(kind, poll=classmethod(lambda cls, context: True), invoke=start, execute=start):
        getattr(getattr(bpy.ops, group.lower()), name)("INVOKE_DEFAULT")


@contextmanager
def _replaced(kind: type, **methods: Any) -> Iterator[None]:
    own = {name: vars(kind)[name] for name in methods.keys() & vars(kind).keys()}
    for name, method in methods.items():
        setattr(kind, name, method)
    try:
        yield
    finally:
        for name in methods:
            if name in own:
                setattr(kind, name, own[name])
            else:
                delattr(kind, name)
