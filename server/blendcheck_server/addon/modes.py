"""Steps out of the artist's mode for the length of a call."""

from .blender import Struct, bpy


class ArtistMode:
    """Edit, sculpt and paint modes keep undo steps of their own kind, which would miss a tool's changes."""

    def __init__(self) -> None:
        self._active = bpy.context.view_layer.objects.active
        self._mode = self._active.mode if self._active else "OBJECT"
        self._members: list[Struct] = []

    def leave(self) -> None:
        if self._mode not in ("OBJECT", "POSE"):
            self._members = [obj for obj in bpy.context.view_layer.objects if obj.mode == self._mode]
            bpy.ops.object.mode_set(mode="OBJECT")

    def restore(self) -> list[str]:
        """Go back, with the same objects taking part. Returns a warning if that is no longer possible."""
        objects = bpy.context.view_layer.objects
        if self._mode != "OBJECT" and objects.active is None:
            return [f"Blender left {self._mode} mode, because the active object is gone."]
        if self._members and self._active.mode != self._mode:
            # Entering a mode takes along whatever is selected.
            selected, members = set(objects.selected), set(self._members)
            toggled = [obj for obj in objects if (obj in selected) != (obj in members)]
            _toggle(toggled)
            try:
                bpy.ops.object.mode_set(mode=self._mode)
            finally:
                _toggle(toggled)
        return []


def _toggle(objects: list[Struct]) -> None:
    for obj in objects:
        obj.select_set(not obj.select_get())
