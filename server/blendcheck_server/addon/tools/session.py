"""Tools for the file and the undo history."""

from ..blender import Struct, bpy
from ..contract import Code, ToolError
from ..document import DOCUMENT
from ..registry import Effect, Result, tool
from ..schema import flag, text
from ..transaction import Transaction


@tool(
    "Save scene",
    Effect.SESSION,
    params={
        "path": text("A .blend file, relative to the working folder or absolute. By default the scene's own.", 1000),
        "overwrite": flag("Allow replacing a file other than the scene's own."),
    },
    data="`path`: the absolute path that was written",
    failures=[Code.FILE_EXISTS, Code.PATH_NOT_ALLOWED, Code.SAVE_FAILED],
    idempotent=True,
)
def scene_save(tx: Transaction, path: str | None = None, overwrite: bool = False) -> Result:
    """Save everything to a .blend file on disk, atomically: a failure leaves the previous file intact.

    Use it after a finished change; to take a change back use undo instead. Without `path` it replaces the file last
    saved or opened. `path` must lie inside the working folder or the opened file's folder, and replaces another file
    only with `overwrite`. Adds no undo step, and cannot be undone or batched. Returns data.path.
    """
    try:
        target = DOCUMENT.destination(path, tx.folder, overwrite)
        DOCUMENT.save(target, overwrite)
    except (OSError, RuntimeError) as error:
        raise ToolError(Code.SAVE_FAILED, f"Could not save: {error}") from None
    return Result(data={"path": str(target)})


@tool("Undo", Effect.SESSION, params={}, failures=[(Code.HISTORY_EMPTY, "no earlier step")])
def undo(tx: Transaction) -> Result:
    """Reverse the latest step in Blender's undo history: one whole tool call or batch, like Ctrl+Z.

    Use it right after a call that succeeded but was wrong; never after a failed call, which left no step. To remove
    something older, use object_delete or item_delete instead. Takes no parameters: call it once per step, up to
    Blender's limit of 32 by default. In a live Blender the latest step may be the artist's own. Files on disk are
    unaffected, and redo restores the step. Cannot be batched. Returns no refs, so check names with object_list.
    """
    return _move(bpy.ops.ed.undo, "undo", then="redo")


@tool("Redo", Effect.SESSION, params={}, failures=[(Code.HISTORY_EMPTY, "no undone step")])
def redo(tx: Transaction) -> Result:
    """Reapply the step that undo last reversed: one whole tool call or batch, like Ctrl+Shift+Z.

    Use it only after undo; it does not repeat a call, so to do something again call that tool or batch instead.
    Takes no parameters: call it once per step. Any successful change after an undo discards the steps that could be
    redone, while failed and read-only calls keep them. Files on disk are unaffected. Cannot be batched. Returns no
    refs, so check names with object_list.
    """
    return _move(bpy.ops.ed.redo, "redo", then="undo")


def _move(operator: Struct, verb: str, then: str) -> Result:
    if not operator.poll() or operator() != {"FINISHED"}:
        raise ToolError(Code.HISTORY_EMPTY, f"There is nothing to {verb}.")
    return Result(next_steps=["object_list", then])
