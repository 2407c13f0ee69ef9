"""An artist's edit among a case's set-up calls."""

from blendcheck.model.case import Command


class Edit(Command):
    command: str = "an edit"
    source: str  # Python, which runs in Blender
    push: bool  # whether an undo step follows, as it does for an edit made by hand
