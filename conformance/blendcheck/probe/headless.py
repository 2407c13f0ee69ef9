"""Hides from the add-on that Blender has no window, and notes the modal operators that would need one."""

import inspect
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import headless as requests
from blendcheck.probe import context, faults

_was_started: dict[str, bool] = {}  # by the id of each modal operator that the add-on has registered


class _AppWithWindow:
    """`bpy.app`, except that it denies being headless. Add-ons refuse to start, or skip undo, when it is."""

    background = False

    def __init__(self, app: Any) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)


def deny() -> None:
    context.install()
    bpy.app = _AppWithWindow(bpy.app)


def watch_modal_operators() -> None:
    plain = bpy.utils.register_class

    def register_class(kind: Any) -> None:
        if isinstance(kind, type) and issubclass(kind, bpy.types.Operator) and hasattr(kind, "modal"):
            _watch(kind)
        plain(kind)

    bpy.utils.register_class = register_class


@answers(requests.ModalOperators)
def modal_operators() -> list[str]:
    if _was_started:
        faults.learn_idle()  # One of the add-on's timers may be waiting to start one.
    return [id for id, was_started in _was_started.items() if was_started]


def _watch(kind: Any) -> None:
    """Through `poll`, since without a window Blender calls no `invoke`."""
    own = inspect.getattr_static(kind, "poll", None)

    def poll(cls: Any, given: Any) -> Any:
        is_able = own.__get__(None, cls)(given) if own else True
        _was_started[cls.bl_idname] = True
        return is_able

    kind.poll = classmethod(poll)
    _was_started.setdefault(getattr(kind, "bl_idname", ""), False)
