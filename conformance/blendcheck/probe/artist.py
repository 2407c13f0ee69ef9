"""Gives the undo history the shape that it has while an artist is at work."""

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import artist as requests
from blendcheck.probe import history, starts


@answers(requests.Work)
def work(names: list[str]) -> list[str]:
    """Leave two steps, a third that has been undone, and edits that nobody has pushed.

    The edits are to the objects in `names` if there are any, since a rollback is most likely to harm those.
    Returns the objects that it has edited.
    """
    local = [obj.name for obj in bpy.context.scene.objects if not (obj.library or obj.override_library)]
    targets = [name for name in local if name in names] or local[:1]
    for number in (1, 2, 3):
        _edit(targets)
        history.push(f"Artist's edit {number}")
    history.move("undo")
    _edit(targets)
    bpy.data.texts.new("Artist's notes")
    starts.went_on("work", *targets)
    return targets


def _edit(targets: list[str]) -> None:
    """The scene stays as it is if it can. Undo then reuses it, and meets any stale pointer that it holds."""
    for name in targets:
        bpy.data.objects[name].pass_index += 1
    if not targets:
        bpy.context.scene.frame_preview_end += 1
