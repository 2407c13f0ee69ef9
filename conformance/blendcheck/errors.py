"""Failures that are not findings."""


class CannotRun(Exception):
    """The job could not start or go on. The message names the cause, and the exit code is 2."""


class Lost(Exception):
    """Blender or the server crashed, hung or broke the connection. The message says which."""
