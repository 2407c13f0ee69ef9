"""The ways in which work can end without a verdict."""

from blendcheck.model.finding import Call


class CannotRun(Exception):
    """The job could not start or go on. The message names the cause, and the exit code is 2."""


class Lost(Exception):
    """Blender or the server crashed, hung or broke the connection. The message says which."""

    call: Call | None = None  # the tool call that was under way, or the last one before

    def during(self, action: str) -> "Lost":
        """The same loss, said to have come with a later action of the user's."""
        later = Lost(f"on the next {action}, {self}")
        later.call = self.call
        return later


class TimedOut(Lost):
    """The server did not reply in time."""


class StillRendering(Lost):
    """The time ran out during a render, which is no fault of the tool's."""


class Skip(Exception):
    """A check does not apply. The message says why."""


class Untested(Exception):
    """No call could be made to succeed, so a check has nothing to judge."""
