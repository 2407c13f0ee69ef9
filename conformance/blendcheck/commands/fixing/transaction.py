"""Makes each call of a Blender handler one labelled undo step, or nothing. Copy this file into your add-on.

    from .transaction import Transactions

    transactions = Transactions(direct={"get_scene"}, own_mode={"set_mode"})
    result = transactions.wrap(command, handler)(params)

It needs only the standard library and Blender 4.5 to 5.3. It comes from blendcheck, under the MIT licence.

Before a call it pushes a checkpoint, which a failure goes back to, and which is then taken off the undo stack again.
A push would discard the artist's redo steps, so while there are any, it records the file's values instead.
"""

import array
import contextlib
import functools
import json
import math
import operator
import shutil
import tempfile
import threading
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

Struct = Any  # anything that Blender owns


class NotRolledBack(RuntimeError):
    """A call failed, and Blender is not quite as it was. The message gives the failure, and what is different."""


class Busy(RuntimeError):
    """The call was not made, because the artist is in the middle of something."""


def reports_failure(result: Any) -> bool:
    """Whether a handler's return value is one of the usual ways to say that it failed."""
    if isinstance(result, str):
        try:
            result = json.loads(result)
        except ValueError:
            return str(result).lower().startswith(("error:", "error "))
    if isinstance(result, set):
        return "CANCELLED" in result
    result = _fields(result)
    return any(map(_says_failed, (result, _fields(result.get("result")), _fields(result.get("data")))))


def _fields(value: Any) -> dict[str, Any]:
    """Of a dict, or of an object such as a dataclass. A pair of a flag and a text says whether the call went well."""
    if isinstance(value, dict):
        return value
    if isinstance(value, tuple) and [type(item) for item in value] == [bool, str]:
        return {"ok": value[0]}
    names = ("ok", "success", "isError", "is_error", "status", "error", "result", "data")
    return {} if isinstance(value, bpy.types.bpy_struct) else {name: getattr(value, name, None) for name in names}


def _says_failed(result: dict[str, Any]) -> bool:
    if result.get("isError") is True or result.get("is_error") is True:
        return True
    for key in ("ok", "success"):
        if isinstance(result.get(key), bool):
            return not result[key]
    status, error = str(result.get("status")).lower(), result.get("error")
    if status in ("ok", "success"):
        return False
    return status in ("error", "failed", "failure", "rejected") or (bool(error) and isinstance(error, str | dict))


class Transactions:
    """Wraps handlers. A call runs in object mode, and the artist's mode comes back afterwards.

    `direct` names the commands to call as they are: those that only read, save, or move through the undo history.
    `own_mode` names those that need the artist's mode, or that set the mode or the active object.
    `failed` tells from a return value that the call failed. Raising always counts.
    """

    def __init__(
        self,
        direct: Collection[str] = (),
        own_mode: Collection[str] = (),
        failed: Callable[[Any], bool] = reports_failure,
    ) -> None:
        self.direct, self.own_mode, self.failed = direct, own_mode, failed

    def wrap(self, command: str, handler: Callable[..., Any]) -> Callable[..., Any]:
        """`handler`, as a transaction whose undo step is labelled after `command`."""
        command = str(command)

        def call(*args: Any, **kwargs: Any) -> Any:
            if command in self.direct or _Call.running or threading.current_thread() is not threading.main_thread():
                return handler(*args, **kwargs)
            _Call.running = True  # A batch that dispatches its steps is one transaction.
            was_dirty = bpy.context.preferences.is_dirty  # Blender saves dirty preferences when it quits.
            try:
                run = _Call(command, command in self.own_mode, set(_strings([args, kwargs])))
                return run(lambda: handler(*args, **kwargs), self.failed)
            finally:
                _Call.running = False
                if bpy.context.preferences.is_dirty != was_dirty:
                    _do(setattr, bpy.context.preferences, "is_dirty", was_dirty)

        return call


class _Call:
    running = False

    def __init__(self, command: str, own_mode: bool, names: set[str]) -> None:
        label = command.replace("_", " ").strip()
        self.label, self.own_mode, self.names = label[:1].upper() + label[1:] or "Tool call", own_mode, names
        self.guard: _Checkpoint | _Recording | None = None  # None once the handler has taken over the history
        self.stirred = self.pushed = False

    def __call__(self, handler: Callable[[], Any], failed: Callable[[Any], bool]) -> Any:
        _refuse_if_busy()
        self.start = _Mode()
        try:
            self._begin()
            with self._watching():
                result = handler()
            has_failed = failed(result)
            if not has_failed:
                self._commit()
        except BaseException as error:
            if left := self._roll_back():
                raise NotRolledBack(f"{error} (Not fully rolled back: {left}.)") from error
            raise
        if has_failed and (left := self._roll_back()):
            raise NotRolledBack(f"{result} (Not fully rolled back: {left}.)")
        return result

    def _begin(self) -> None:
        if self.start.has_dynamic_topology:  # Its undo steps point into a log that lasts only as long as the mode.
            return
        _leave_mode()
        bpy.context.view_layer.update()
        self.outside = _OutsideUndo(self.names)
        self.guard = _Recording(self.start) if bpy.ops.ed.redo.poll() or _job_is_running() else _Checkpoint()
        if self.own_mode:
            self.start.enter()
            bpy.context.view_layer.update()

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        """Note whether the handler tags anything for an update or opens a file, and hold back its own pushes."""

        def stir(*_: Any) -> None:
            self.stirred = True

        def loaded(*_: Any) -> None:
            self.guard, self.stirred = None, True

        if not self.guard:
            yield
            return
        handlers, real = bpy.app.handlers, bpy.ops.ed
        hooks = [(handlers.depsgraph_update_post, stir), (handlers.frame_change_post, stir)]
        hooks.append((handlers.load_post, handlers.persistent(loaded)))
        with contextlib.ExitStack() as stack:
            stack.enter_context(_preferences(use_global_undo=False))
            for listeners, hook in hooks:
                listeners.append(hook)
                stack.callback(_discard, listeners, hook)
            bpy.ops.ed = _HistoryOperators(self, real)
            stack.callback(vars(bpy.ops).pop, "ed", None)
            yield
            bpy.context.view_layer.update()

    def before_history_move(self, name: str) -> bool:
        """The handler is about to undo or redo. Returns whether Blender should go ahead with that."""
        shadow = vars(bpy.ops).pop("ed")
        try:
            if self.guard and self.pushed and name == "undo":  # It wants the state of the push that was held back.
                if left := self._roll_back():
                    raise NotRolledBack(f"Not fully rolled back: {left}.")
                self._begin()
                self.stirred = False
                return False
            if self.guard:
                self.guard.release()
                self.guard = None
            return True
        finally:
            bpy.ops.ed = shadow

    def _commit(self) -> None:
        end = _Mode()
        if self.start.has_dynamic_topology or (self.guard and end.has_dynamic_topology):
            self.guard = None
            _push(self.label)
        if not self.guard:
            return
        if end.name == "OBJECT" and not self.own_mode and end.place == self.start.place:
            end = self.start
        _leave_mode()
        changed = self.stirred or self.guard.has_changed()
        self.guard.release(for_step=changed)
        self.guard = None
        if changed and end.name != "POSE":  # Of the other modes, each pushes only the data that it edits.
            _push(self.label)
        with contextlib.suppress(RuntimeError):  # The call may have hidden the object, or made it linked.
            end.enter()
        if changed and end.name == "POSE":
            _push(self.label)

    def _roll_back(self) -> str:
        """Returns what is not as it was, in words."""
        guard, self.guard = self.guard, None
        if self.start.has_dynamic_topology:
            return "whatever it changed is still there, because dynamic topology is on"
        if not guard and self.stirred:
            return "whatever it changed is still there, because there is no checkpoint to go back to"
        try:
            left = []
            if guard:
                _leave_mode()
                left = guard.restore(f"{self.label} (failed)") + self.outside.restore()
            self.start.enter()
            return "; ".join(left)
        except Exception as error:
            traceback.print_exc()
            return f"the rollback failed too, so inspect the scene: {error}"


class _HistoryOperators:
    """Stands in for `bpy.ops.ed` while a handler runs."""

    def __init__(self, call: _Call, real: Any) -> None:
        self._call, self._real = call, real

    def __getattr__(self, name: str) -> Any:
        real = getattr(self._real, name)
        if name not in ("undo_push", "undo", "redo", "undo_history"):
            return real

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            if name == "undo_push" and self._call.guard:
                self._call.pushed, self._call.label = True, kwargs.get("message") or self._call.label
                return {"FINISHED"}
            if not _Call.running or name == "undo_push" or self._call.before_history_move(name):
                with _preferences(use_global_undo=True):
                    return real(*args, **kwargs)
            return {"FINISHED"}

        vars(stand_in)["poll"] = real.poll
        return stand_in


# Blender's undo stack

_CHECKPOINT, _SPARE = "Before a tool call", "Unfinished step"
_REDO_LOST = "the data is as it was, but the redo steps are gone"


class _Checkpoint:
    """A step of our own on top of the undo stack. It holds the edits that nobody has pushed, too."""

    def __init__(self) -> None:
        self.properties = _top_properties()
        _drop_unfinished_step()
        _push_temporary(_CHECKPOINT)
        self.is_first = not bpy.ops.ed.undo.poll()

    def has_changed(self) -> bool:
        """For a call that tagged nothing. Undo reads anew only the datablocks that may differ, so it can tell."""
        if _top_properties() != self.properties or _job_is_running():
            return True
        blocks, pose = _by_uid(), _AnimatedValues()
        _drop_unfinished_step()
        _push_temporary(_SPARE)
        _move("undo")
        suspects = {uid for uid, block in blocks.items() if not _exists(block)} | (blocks.keys() ^ _by_uid().keys())
        pose.restore()
        before = _read_all(suspects)
        _move("redo")
        _drop(_SPARE)
        pose.restore()
        return bool(_differing(before, _read_all(suspects)))

    def release(self, for_step: bool = False) -> None:
        """`for_step` says that the call's step follows, which could not be undone without a step before it."""
        _drop_unfinished_step()
        if not (for_step and self.is_first and _undo_is_on()):
            _drop(_CHECKPOINT)
        if not for_step:
            _forget_dropped_step()

    def restore(self, label: str) -> list[str]:
        if _job_is_running():
            self.release(for_step=True)
            return _keep_as_step(label, "undoing them would stop a render or a bake")
        _drop_unfinished_step()
        removed = self.properties.keys() - _by_uid().keys()
        _push_temporary(label)  # Undo only reverses what has been pushed.
        while bpy.ops.ed.undo.poll():
            _undo_removal(removed)
            _drop(_CHECKPOINT)  # This takes all later steps along, once undo has reached the checkpoint.
            if not bpy.ops.ed.redo.poll():
                _forget_dropped_step()
                return []
        while bpy.ops.ed.redo.poll():
            _move("redo")
        return [f"its changes are the undo step {label!r}, because the checkpoint is out of reach"]


def _keep_as_step(label: str, reason: str) -> list[str]:
    """Changes that stay must be pushed: Blender can crash on undoing past some that are not."""
    lost = ", and the redo steps are gone" if bpy.ops.ed.redo.poll() else ""
    _push(label)
    return [f"what is left of its changes is the undo step {label!r}, because {reason}{lost}"]


def _push(label: str) -> None:
    _do(bpy.ops.ed.undo_push, message=label)


def _move(direction: str) -> None:
    _LastStep.is_own_move = True
    try:
        with _preferences(use_global_undo=True):
            _do(getattr(bpy.ops.ed, direction))
    finally:
        _LastStep.is_own_move = False


def _push_temporary(label: str, is_global: bool = True) -> None:
    """Push even if undo is switched off, and without crowding out the oldest step."""
    with _preferences(undo_steps=256, undo_memory_limit=0, use_global_undo=is_global):
        _push(label)


def _drop(label: str) -> None:
    """Take the current step and all later ones off the stack, if it has this label. The data stays as it is.

    An operator of an undo group replaces the current step of that group. With no steps allowed, it only removes it.
    """
    name = "drop_" + label.lower().replace(" ", "_")
    if not hasattr(bpy.types, f"TRANSACTION_OT_{name}"):
        members = {"bl_idname": f"transaction.{name}", "bl_label": label, "bl_undo_group": label}
        members |= {"bl_options": {"UNDO_GROUPED", "INTERNAL"}, "execute": lambda self, context: {"FINISHED"}}  # type: ignore[dict-item]
        bpy.utils.register_class(type(f"TRANSACTION_OT_{name}", (bpy.types.Operator,), members))
    with _preferences(undo_steps=0):
        _do(getattr(bpy.ops.transaction, name), "EXEC_DEFAULT", True)


def _drop_unfinished_step() -> None:
    """A sculpt or paint operator that Python calls leaves a step open, and the next push would be that one."""
    _push_temporary(_SPARE, is_global=False)
    _drop(_SPARE)


def _forget_dropped_step() -> None:
    """Blender assumes that new datablocks are in some step, until one is made or removed."""
    _do(bpy.data.texts.remove, _do(bpy.data.texts.new, _SPARE))


def _undo_removal(removed: set[int]) -> None:
    """Undo one step, which brings these datablocks back.

    Now and then Blender reads a user of one into the memory that the removed datablock had, and that user loses its
    pointer. So undo again with other memory in use, until no attempt has found more users.
    """
    counts: list[int] = []
    padding = []
    while True:
        _move("undo")
        back = [block for uid, block in _by_uid().items() if uid in removed]
        counts.append(sum(map(len, bpy.data.user_map(subset=back).values())) if back else 0)
        if not back or len(counts) == 5 or (len(counts) > 1 and counts[-1] == max(counts)):
            return
        _move("redo")
        padding += [bytearray(size) for size in range(600, 2400, 16) for _ in range(8)]


def _undo_is_on() -> bool:
    return bool(bpy.context.preferences.edit.use_global_undo and bpy.context.preferences.edit.undo_steps)


def _job_is_running() -> bool:
    """Undo ends every job."""
    return any(map(bpy.app.is_job_running, ("RENDER", "OBJECT_BAKE")))


def _refuse_if_busy() -> None:
    """Blender's own modal operators hold pointers, which a change of mode or an undo would leave dangling."""
    for window in bpy.context.window_manager.windows:
        for modal in window.modal_operators:
            if not hasattr(modal, "modal") and {"UNDO", "BLOCKING"} & modal.bl_options:
                raise Busy(f"The artist is in the middle of {modal.name}. Nothing was changed: try again.")


@contextlib.contextmanager
def _preferences(**values: Any) -> Iterator[None]:
    def put(settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            if getattr(bpy.context.preferences.edit, name) != value:
                _do(setattr, bpy.context.preferences.edit, name, value)

    old = {name: getattr(bpy.context.preferences.edit, name) for name in values}
    try:
        put(values)
        yield
    finally:
        put(old)


def _do(operation: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """An operation of the transaction's own gets a second try: stopping halfway would strand a step or a setting."""
    try:
        return operation(*args, **kwargs)
    except RuntimeError:
        return operation(*args, **kwargs)


# Modes


class _Mode:
    """The present mode and the objects that are in it."""

    def __init__(self) -> None:
        layer = bpy.context.view_layer
        active = layer.objects.active
        self.place = (_uid(bpy.context.scene), layer.name)
        self.name = active.mode if active else "OBJECT"
        self.active = active and _uid(active)
        self.members = set() if self.name == "OBJECT" else _uids(obj for obj in layer.objects if obj.mode == self.name)
        self.has_dynamic_topology = self.name == "SCULPT" and active.use_dynamic_topology_sculpting

    def enter(self) -> None:
        """Entering a mode takes along whatever is selected, so the selection is borrowed for a moment."""
        if self.name == "OBJECT":
            return
        objects = bpy.context.view_layer.objects
        active = next((obj for obj in objects if _uid(obj) == self.active), None)
        if not active or (active == objects.active and active.mode == self.name):
            return
        toggled = [obj for obj in objects if obj.select_get() != (_uid(obj) in self.members)]
        _do(setattr, objects, "active", active)
        _toggle(toggled)
        try:
            _do(bpy.ops.object.mode_set, mode=self.name)
        finally:
            _toggle(toggled)


def _toggle(objects: list[Struct]) -> None:
    for obj in objects:
        _do(obj.select_set, not obj.select_get())


def _leave_mode() -> None:
    active = bpy.context.view_layer.objects.active
    if active and active.mode != "OBJECT" and (active.mode != "POSE" or bpy.ops.object.mode_set.poll()):
        _do(bpy.ops.object.mode_set, mode="OBJECT")


# What undo does not restore


class _OutsideUndo:
    def __init__(self, names: set[str]) -> None:
        window = bpy.context.window
        self.shown = window and (window.scene.name, window.view_layer.name)
        self.linked = _uids(_linked())
        self.painted = {_uid(image): image.name for image in bpy.data.images if image.is_dirty}
        scene = bpy.context.scene
        paints = (getattr(scene.tool_settings, mode) for mode in ("sculpt", "vertex_paint", "weight_paint"))
        blocks = [paint.brush for paint in (*paints, scene.tool_settings.image_paint) if paint]
        # Reading all linked data would be slow, and a handler finds what it changes by name.
        named = [block for block in _linked() if block.name in names or block == bpy.context.object]
        blocks += [*bpy.data.palettes, *named, *(getattr(block, "data", None) for block in named)]
        self.records: list[tuple[int, tuple[str, ...], _Record]]
        self.records = [(_uid(block), (), _read(block)) for block in blocks if block]
        self.records += [(_uid(each), ("cursor",), _read(each, "cursor")) for each in bpy.data.scenes]
        self.records.append((_uid(scene), ("tool_settings",), _read(scene, "tool_settings")))
        self.animated = _AnimatedValues()

    def restore(self) -> list[str]:
        blocks = _by_uid()
        window = bpy.context.window
        if self.shown and self.shown != (window.scene.name, window.view_layer.name):
            window.scene = bpy.data.scenes[self.shown[0]]
            window.view_layer = window.scene.view_layers[self.shown[1]]
        for uid, start, record in self.records:
            if uid in blocks:
                _write(blocks[uid], record, blocks, *start)
        with_brushes = {brush.library for brush in bpy.data.brushes} - {None}  # Blender links these by itself.
        new = [block for block in _linked() if _uid(block) not in self.linked]
        if new := [block for block in new if not {block, block.library} & with_brushes]:
            bpy.data.batch_remove(new)
        self.animated.restore()
        painted = {_uid(image): image.name for image in bpy.data.images if image.is_dirty}
        left = [f"the pixels of {name!r} have changed" for _, name in painted.items() ^ self.painted.items()]
        return left + ["linked data that it removed is gone"] * bool(self.linked - _uids(_linked()))


class _AnimatedValues:
    """Undo evaluates animation anew, which would take away a pose that has not been keyed yet."""

    def __init__(self) -> None:
        self.values = [(repr(user), _values_at(user, paths)) for user, paths in _animated()]

    def restore(self) -> None:
        bpy.context.view_layer.update()
        users = {repr(user): user for user, _ in _animated()}
        for name, values in self.values:
            for path, now in _values_at(users[name], values).items() if name in users else ():
                if now != values[path]:
                    _set_at(users[name], path, values[path])


def _animated() -> Iterator[tuple[Struct, set[str]]]:
    for action in bpy.data.actions:
        for bag in (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags):
            for user in bag.slot.users():
                yield user, {curve.data_path for curve in bag.fcurves}


def _values_at(block: Struct, paths: Iterable[str]) -> dict[str, Any]:
    values = {}
    for path in paths:
        with contextlib.suppress(ValueError):
            values[path] = _plain(block.path_resolve(path))
    return values


def _set_at(block: Struct, path: str, value: Any) -> None:
    if path.endswith('"]'):
        owner, _, key = path[:-2].rpartition('["')
        (block.path_resolve(owner) if owner else block)[bpy.utils.unescape_identifier(key)] = value
    else:
        owner, _, name = path.rpartition(".")
        _do(setattr, block.path_resolve(owner) if owner else block, name, value)


# The way back while there are redo steps


class _Recording:
    """The values of all local datablocks. Putting them back needs no push."""

    def __init__(self, mode: _Mode) -> None:
        self.mode, self.had_redo = mode, bpy.ops.ed.redo.poll()
        self.records = _read_all()
        self.objects = {_uid(obj): (obj.name, obj.type) for obj in _local("objects")}

    def has_changed(self) -> bool:
        return bool(_differing(self.records, _read_all()))

    def release(self, for_step: bool = False) -> None:
        if for_step:
            _drop_unfinished_step()

    def restore(self, label: str) -> list[str]:
        if not self._put_back():  # A sculpt operator discards the redo steps by itself.
            return [_REDO_LOST] if self.had_redo and not bpy.ops.ed.redo.poll() else []
        if _job_is_running():
            return _keep_as_step(label, "undoing them would stop a render or a bake")
        if self.mode.name not in _EXACT_MODES:
            return _keep_as_step(label, "sculpt and paint steps cannot be read anew")
        # Only the undo stack can bring back a removed part. Reading its current step anew takes away the edits that
        # nobody has pushed, so the recorded values are put back after that, and a file holds what they cannot give.
        folder = Path(tempfile.mkdtemp(prefix="transaction-"))
        file = str(folder / "unsaved.blend")
        places = {_uid(block): (kind, block.name) for kind in _kinds() for block in _local(kind)}
        bpy.data.libraries.write(file, set(_recorded()), path_remap="NONE")
        try:
            left = [] if self._reload_current_step() or not self.had_redo else [_REDO_LOST]
            # Datablocks that were in no step can come back as copies. Replacing one that is in a step needs a push.
            if missing := places.keys() - _by_uid().keys():
                copies = _take_from_file(file, {places[uid] for uid in missing})
                _STANDS_FOR.update({copies[places[uid]].session_uid: uid for uid in missing})
            if wrong := self._put_back():
                _take_from_file(file, {places[uid] for uid in wrong if uid in places})
                _push(label)
                left = [f"the redo steps are gone, and some of its changes may be left in the undo step {label!r}"]
        except Exception as error:
            raise RuntimeError(f"{error} The data as the call left it is in {file}") from error
        shutil.rmtree(folder, ignore_errors=True)
        return left

    def _put_back(self) -> set[int]:
        """Returns the datablocks that still differ. Setting one value can disturb another, hence the rounds."""
        objects = bpy.context.view_layer.objects
        for obj in [obj for obj in objects if obj.mode == "EDIT"]:
            objects.active = obj
            _leave_mode()
        if new := [block for block in _recorded() if _uid(block) not in self.records]:
            bpy.data.batch_remove(new)
        wrong = _differing(self.records, _read_all())
        for _ in range(3):
            blocks = _by_uid()
            if not [uid for uid in wrong if uid in blocks and _write(blocks[uid], self.records[uid], blocks)]:
                break
            wrong = _differing(self.records, _read_all())
        return wrong

    def _reload_current_step(self) -> bool:
        """Push, and undo that. Returns whether this could be done above the redo steps, and so keep them."""
        removed = self.records.keys() - _by_uid().keys()
        unsafe = [block for block in _recorded() if _uid(block) not in _LastStep.datablocks]
        steps = 0
        if not any(isinstance(block, bpy.types.Scene) for block in unsafe) and bpy.ops.ed.redo.poll():
            bpy.data.batch_remove(unsafe)  # Redo would remove these, and leave the pointers to them that no step has.
            self._stand_in_for_removed_objects()
            while bpy.ops.ed.redo.poll():
                _move("redo")
                steps += 1
        _leave_mode()
        _drop_unfinished_step()
        _push_temporary(_SPARE)
        _undo_removal(removed)
        _leave_mode()
        _push_temporary(_SPARE)  # This takes the place of the step that was undone.
        _drop(_SPARE)
        for _ in range(steps):
            _move("undo")
        _leave_mode()
        _forget_dropped_step()
        return bool(steps)

    def _stand_in_for_removed_objects(self) -> None:
        """Edit-mode steps find their objects by name, and Blender crashes if there is none."""
        blocks = _by_uid()
        for uid, (name, kind) in self.objects.items():
            if uid in blocks and blocks[uid].type == kind:
                blocks[uid].name = name
            elif kind in _EDITABLE:
                if uid in blocks:
                    bpy.data.objects.remove(blocks[uid])
                collection, *details = _EDITABLE[kind]
                bpy.data.objects.new(name, getattr(bpy.data, collection).new(_SPARE, *details))


_EXACT_MODES = ("OBJECT", "POSE", "EDIT")  # Steps of the other modes hold differences, and not states.
_EDITABLE = {
    "MESH": ("meshes",),
    "ARMATURE": ("armatures",),
    "LATTICE": ("lattices",),
    "META": ("metaballs",),
    "CURVES": ("hair_curves",),
    "POINTCLOUD": ("pointclouds",),
    "GREASEPENCIL": ("grease_pencils_v3" if bpy.app.version < (5, 0) else "grease_pencils",),
} | {kind: ("curves", kind) for kind in ("CURVE", "SURFACE", "FONT")}


class _LastStep:
    """What the last of the redo steps holds. It is empty if that is not known, or if some are sculpt or paint steps."""

    datablocks: frozenset[int] = frozenset()
    is_own_move = False


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _note_last_step(*_: Any) -> None:
    if _LastStep.is_own_move:
        return
    active = bpy.context.view_layer.objects.active
    if active and active.mode not in _EXACT_MODES:
        _LastStep.datablocks = frozenset()
    elif not bpy.ops.ed.redo.poll():
        _LastStep.datablocks = frozenset(_by_uid())


bpy.app.handlers.undo_pre[:] = [
    *(hook for hook in bpy.app.handlers.undo_pre if getattr(hook, "__module__", None) != __name__),  # after a reload
    _note_last_step,
]


def _take_from_file(file: str, wanted: set[tuple[str, str]]) -> dict[tuple[str, str], Struct]:
    """Replace datablocks, given by kind and name, with those in a file."""
    with bpy.data.libraries.load(file, link=True) as (_, loaded):
        for kind, name in wanted:
            getattr(loaded, kind).append(name)
    library = next(library for library in bpy.data.libraries if library.filepath == file)
    linked = {
        (kind, block.name): block for kind in _kinds() for block in getattr(bpy.data, kind) if block.library == library
    }
    present = {(kind, name): getattr(bpy.data, kind).get((name, None)) for kind, name in linked}
    copies = {place: block.copy() for place, block in linked.items() if place in wanted or not present[place]}
    for place, block in linked.items():
        block.user_remap(copies.get(place) or present[place])
    for place, copy in copies.items():
        if present[place]:
            present[place].user_remap(copy)
            bpy.data.batch_remove([present[place]])
        copy.name, copy.use_fake_user = place[1], linked[place].use_fake_user
    bpy.data.libraries.remove(library)
    return copies


# Reading and writing values

# A record maps the path of each struct in a datablock to its values. A name that starts with "=" cannot be written.
_Record = dict[tuple[str | int, ...], dict[str, Any]]

# Other views of values that are read, values that Blender works out, and the contents of other files.
_SKIPPED = {
    "bpy_struct": "rna_type active_item paired_output color_attributes action_suitable_slots",
    "ID": "tag is_runtime_data use_extra_user original preview library_weak_reference",
    "Action": "frame_range fcurves groups id_root",
    "ActionGroup": "channels",
    "Armature": "edit_bones",
    "BevelModifier": "width_pct",
    "Bone": "children",
    "ClothModifier": "solver_result",
    "Collection": "all_objects collection_objects collection_children",
    "Curve": "texspace_location texspace_size",
    "Curves": "points position_data normals",
    "Driver": "is_valid",
    "FCurve": "is_valid",
    "Image": "pixels filepath_raw file_format resolution",
    "Keyframe": "co_ui",
    "Material": "texture_paint_images texture_paint_slots",
    "Mesh": "vertices edges loops polygons vertex_colors vertex_normals polygon_normals corner_normals loop_triangles"
    " loop_triangle_polygons texspace_location texspace_size",
    "MeshUVLoopLayer": "data uv pin vertex_selection edge_selection",
    "MetaBall": "texspace_location texspace_size",
    "NlaStrip": "frame_start frame_end frame_start_ui frame_end_ui",
    "Node": "internal_links location_absolute",
    "NodeLink": "is_valid",
    "NodesModifier": "node_warnings",
    "Object": "dimensions matrix_world matrix_local matrix_basis active_material",
    "ParticleEdit": "object",
    "ParticleSystem": "particles child_particles",
    "PointCache": "point_caches",
    "PointCloud": "points",
    "PoseBone": "matrix matrix_basis child",
    "Scene": "objects frame_float keying_sets_all tool_settings",
    "ShapeKey": "points",
    "Text": "current_line select_end_line",
    "ToolSettings": "annotation_stroke_placement_view2d",  # Reading it prints a warning.
    "View3DCursor": "matrix",
    "View3DShading": "selected_studio_light",
    "ViewLayer": "depsgraph objects",
    "Volume": "grids",
    "CacheFile": "object_paths",
}
_READ_ONLY_STATE = set("type mode identifier head_local tail_local matrix_local is_bound is_bind total_levels".split())  # noqa: SIM905
_FORMATS = {"FLOAT": "f", "INT": "i", "ENUM": "i", "BOOLEAN": "b"}


class _Plan(NamedTuple):
    keys: list[str]  # of numbers, strings and enums
    get: Callable[[Struct], Any]
    arrays: list[str]
    pointers: list[tuple[str, bool]]  # each with whether it can be set
    collections: list[str]
    columns: list[tuple[str, Any, int]]  # name, format and width, if the struct is nothing but numbers


class _Target(NamedTuple):
    """What a pointer points to: a datablock, or something at a path in the same datablock."""

    uid: int | None
    path: str = ""


@functools.cache
def _plan(kind: Any) -> _Plan:
    rna = kind.bl_rna
    skipped = {name for base in kind.__mro__ for name in _SKIPPED.get(base.__name__, "").split()}
    keys: list[str] = []
    arrays: list[str] = []
    pointers, collections, columns = [], [], []
    for prop in rna.properties:
        name = prop.identifier
        # What add-ons define is read as custom properties, which runs none of their code.
        if name in skipped or prop.is_runtime or getattr(prop, "is_deprecated", False):
            continue
        if prop.type == "POINTER":
            pointers.append((name, not prop.is_readonly))
        elif prop.type == "COLLECTION":
            collections.append(name)
        elif not prop.is_readonly or name in _READ_ONLY_STATE or name == "name":
            is_fixed = prop.is_readonly or (name == "name" and not issubclass(kind, bpy.types.ID))
            is_array = getattr(prop, "is_array", False)
            (arrays if is_array else keys).append("=" * is_fixed + name)
            columns.append((name, None if is_fixed else _FORMATS.get(prop.type), prop.array_length if is_array else 1))
    is_table = not pointers and not collections and all(code and width for _, code, width in columns)
    get = operator.attrgetter(*(key.lstrip("=") for key in keys), "rna_type", "rna_type")
    return _Plan(keys, get, arrays, pointers, collections, columns if is_table else [])


def _read(block: Struct, *start: str) -> _Record:
    """The values in a datablock, or in one part of it."""
    record: _Record = {}
    seen = set()
    pending = [(start, _resolve(block, start))]
    for path, struct in pending:  # Breadth first, so that a struct is met where it is owned, and then only named.
        plan = _plan(struct.__class__)
        values = record[path] = dict(zip(plan.keys, plan.get(struct), strict=False))
        values["=kind"] = type(struct).__name__
        for key in plan.arrays:
            values[key] = _plain(getattr(struct, key.lstrip("=")))
        values.update(_special_values(struct))
        parts = []
        for name, is_writable in plan.pointers:
            part = getattr(struct, name)
            if part is None or is_writable or (isinstance(part, bpy.types.ID) and not _is_embedded(part)):
                values[name if is_writable else "=" + name] = _target(part)
            else:
                parts.append(((*path, name), part))
        for name in plan.collections:
            parts += _read_collection(getattr(struct, name), (*path, name), record)
        for place, part in parts:
            if (identity := (type(part), part.as_pointer())) in seen:
                record[place] = {"=name": getattr(part, "identifier", None) or getattr(part, "name", None)}
            else:
                seen.add(identity)
                pending.append((place, part))
    return record


def _read_collection(items: Struct, path: Any, record: _Record) -> list[tuple[Any, Struct]]:
    """Records what can be read at once. Returns the items that are left to read."""
    size = len(items)
    values = record[path] = {}
    if (active := getattr(items, "active_index", None)) is not None:
        values["active_index"] = active
    elif hasattr(items, "active"):
        values["active"] = _target(items.active)
    if hasattr(items, "link") and path[-1] in ("objects", "children"):
        values["members"] = _uids(items)
        return []
    values["=size"] = size
    first = items[0] if size else None
    if first is None or isinstance(first, bpy.types.ID):
        values["=items"] = [_target(item) for item in items]
    elif columns := _plan(first.__class__).columns:
        for name, code, width in columns:
            values["column " + name] = (code, _column(items, name, code, width))
    else:
        is_unordered = isinstance(first, bpy.types.Attribute)
        return [((*path, item.name if is_unordered else index), item) for index, item in enumerate(items)]
    return []


def _column(items: Struct, name: str, code: str, width: int) -> bytes:
    data = array.array(code, [0]) * (len(items) * width)
    items.foreach_get(name, data)
    return data.tobytes()


def _special_values(struct: Struct) -> Iterator[tuple[str, Any]]:
    """What Blender offers through functions, and not as properties."""
    for store, group in _property_stores(struct):
        yield store, (properties := _properties_in(group))
        if store == "properties":
            yield "ranges", {key: found for key in properties if (found := _range_of(struct, key))}
    if isinstance(struct, bpy.types.Mesh):
        yield "=faces", _column(struct.polygons, "loop_start", "i", 1)
    elif isinstance(struct, bpy.types.Object) and struct.type == "MESH" and struct.vertex_groups:
        yield "=weights", hash(tuple((v.index, g.group, g.weight) for v in struct.data.vertices for g in v.groups))
    elif isinstance(struct, bpy.types.Collection):
        links = (*struct.collection_objects, *struct.collection_children)
        yield "=excluded from lights", sum(link.light_linking.link_state == "EXCLUDE" for link in links)
    elif isinstance(struct, bpy.types.ViewLayer):
        objects = [obj for obj in struct.objects if obj]
        hidden = _uids(obj for obj in objects if obj.hide_get(view_layer=struct))
        yield "selection", (hidden, _uids(struct.objects.selected), _target(struct.objects.active))


def _write(block: Struct, record: _Record, blocks: dict[int, Struct], *start: str) -> bool:
    """Set the values that differ from a record, unless parts have come or gone. Returns whether there were any."""
    now = _read(block, *start)
    changes = [
        (path, key, values.get(key)) for path, values in record.items() for key in _unlike(values, now.get(path))
    ]
    if not start and (record.keys() != now.keys() or any(key[0] == "=" for _, key, _ in changes)):
        changes = [change for change in changes if change[0] == () and change[1] in ("name", "data")]
    for path, key, value in changes:
        # Some values are read-only at times. The next reading shows whether that mattered.
        with contextlib.suppress(AttributeError, TypeError, ValueError, LookupError, RuntimeError):
            _write_value(_resolve(block, path), key, value, blocks)
    if changes:
        block.update_tag()
    return bool(changes)


def _write_value(struct: Struct, key: str, value: Any, blocks: dict[int, Struct]) -> None:
    def live(value: Any) -> Any:
        if isinstance(value, _Target):
            return blocks[value.uid] if value.uid else struct.id_data.path_resolve(value.path)
        return {key: live(item) for key, item in value.items()} if isinstance(value, dict) else value

    if key.startswith("column "):
        struct.foreach_set(key.removeprefix("column "), array.array(*value))
    elif key == "members":
        present = _uids(struct)
        for uid in value ^ present:
            (struct.unlink if uid in present else struct.link)(blocks[uid])
    elif key == "selection":
        hidden, selected, active = value
        struct.update()
        for obj in struct.objects:
            if obj.hide_get(view_layer=struct) != (_uid(obj) in hidden):
                obj.hide_set(_uid(obj) in hidden, view_layer=struct)
            if obj.select_get(view_layer=struct) != (_uid(obj) in selected):
                obj.select_set(_uid(obj) in selected, view_layer=struct)
        struct.objects.active = live(active)
    elif key in ("properties", "system properties"):
        group, value = dict(_property_stores(struct, create=True))[key], value or {}
        for name in _unlike(value, _plain(group)):
            if name in value:
                group[name] = live(value[name])
            else:
                del group[name]
    elif key == "ranges":
        for name, settings in (value or {}).items():
            struct.id_properties_ui(name).update(**settings)
    else:
        setattr(struct, key, live(value))


def _property_stores(struct: Struct, create: bool = False) -> Iterator[tuple[str, Struct]]:
    """Custom properties. From Blender 5.0, those that add-ons define have a store of their own."""
    try:
        if struct.keys() or create:
            yield "properties", struct.id_properties_ensure()
    except TypeError:  # This type has none.
        pass
    get = getattr(struct, "bl_system_properties_get", None)
    if get and (group := get(do_create=create)) is not None and (create or group.keys()):
        yield "system properties", group


def _range_of(struct: Struct, key: str) -> Any:
    with contextlib.suppress(TypeError):  # Groups have none.
        return struct.id_properties_ui(key).as_dict()


def _top_properties() -> dict[int, Any]:
    """The custom properties of each datablock. Setting one tags nothing."""
    return {_uid(block): _properties_in(block) if block.keys() else None for block in _datablocks()}


def _properties_in(store: Struct) -> dict[str, Any]:
    try:
        return {key: _plain(value) for key, value in store.items()}
    except UnicodeDecodeError:  # Old files can hold names that Python cannot read.
        return {}


def _read_all(only: set[int] | None = None) -> dict[int, _Record]:
    bpy.context.view_layer.update()
    blocks = _recorded() if only is None else [block for uid, block in _by_uid().items() if uid in only]
    return {_uid(block): _read(block) for block in blocks}


def _differing(old: dict[int, _Record], new: dict[int, _Record]) -> set[int]:
    def differ(one: _Record, other: _Record) -> bool:
        return one.keys() != other.keys() or any(_unlike(values, other[path]) for path, values in one.items())

    return (old.keys() ^ new.keys()) | {uid for uid in old.keys() & new.keys() if differ(old[uid], new[uid])}


def _unlike(one: dict[str, Any], other: dict[str, Any] | None) -> list[str]:
    """The keys whose values differ. Bones, which cannot be written, drift a little each time edit mode ends."""
    if one == other or other is None:
        return []
    return [key for key in one | other if not _is_close(one.get(key), other.get(key), 1e-4 * key.startswith("="))]


def _is_close(one: Any, other: Any, margin: float) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=margin, abs_tol=margin) or (math.isnan(one) and math.isnan(other))
    if type(one) is type(other) is tuple and len(one) == len(other):
        return all(_is_close(a, b, margin) for a, b in zip(one, other, strict=True))
    return bool(one == other)


def _plain(value: Any) -> Any:
    """A copy that stays valid whatever Blender does."""
    if value is None or isinstance(value, int | float | str | bytes | set):
        return value
    if isinstance(value, bpy.types.bpy_struct):
        return _target(value)
    if hasattr(value, "items"):
        return {key: _plain(item) for key, item in value.items()}
    items = tuple(value)
    return items if not items or isinstance(items[0], int | float) else tuple(map(_plain, items))


def _target(struct: Struct) -> _Target | None:
    if struct is None or isinstance(struct, bpy.types.ID):
        return None if struct is None else _Target(_uid(struct))
    try:
        return _Target(None, struct.path_from_id())
    except ValueError:
        return _Target(None, getattr(struct, "name", ""))


def _resolve(struct: Struct, path: Iterable[str | int]) -> Struct:
    for step in path:
        struct = struct[step] if isinstance(struct, bpy.types.bpy_prop_collection) else getattr(struct, str(step))
    return struct


# Datablocks

_STANDS_FOR: dict[int, int] = {}  # for each copy that has taken the place of a datablock, that datablock


@functools.cache
def _kinds() -> list[str]:
    """Without the interface, and without shape keys, which count as part of their mesh."""
    others = ("all_ids", "screens", "window_managers", "workspaces", "shape_keys")
    found = (prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION")
    return [kind for kind in found if kind not in others]


def _datablocks() -> Iterator[Struct]:
    for kind in (*_kinds(), "shape_keys"):
        yield from getattr(bpy.data, kind)


def _local(kind: str) -> list[Struct]:
    return [block for block in getattr(bpy.data, kind) if not block.library]


def _recorded() -> list[Struct]:
    return [block for kind in _kinds() if kind not in ("libraries", "brushes") for block in _local(kind)]


def _linked() -> list[Struct]:
    """Linked datablocks, and their libraries."""
    return [*bpy.data.libraries, *(block for block in _datablocks() if block.library)] if bpy.data.libraries else []


def _by_uid() -> dict[int, Struct]:
    return {_uid(block): block for block in _datablocks()}


def _uid(block: Struct) -> int:
    """Unlike a name or a reference, this outlasts both a rename and an undo."""
    uid: int = block.session_uid
    return _STANDS_FOR.get(uid, uid)


def _uids(blocks: Iterable[Struct]) -> set[int]:
    return {_uid(block) for block in blocks}


def _is_embedded(block: Struct) -> bool:
    return bool(block.is_embedded_data) or isinstance(block, bpy.types.Key)


def _exists(block: Struct) -> bool:
    try:
        return bool(_uid(block))
    except ReferenceError:
        return False


def _strings(value: Any, depth: int = 8) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item, depth - 1)


def _discard(listeners: list[Any], hook: Any) -> None:
    if hook in listeners:
        listeners.remove(hook)
