"""Keeps the exceptions that the search for arguments meets, which would otherwise be lost with the refused call."""

from blendcheck.client import schemas
from blendcheck.model.case import Case
from blendcheck.session.observation import Observation


class Stumbles:
    """One tool's schema-valid calls that met an exception which no `raise` of the server's made, one for each place."""

    def __init__(self) -> None:
        self.calls: list[tuple[Case, Observation]] = []
        self._places: set[tuple[str, int]] = set()

    def note(self, case: Case, seen: Observation) -> None:
        frames = [raised["stack"][0] for raised in seen.trace["raised"] if raised["stack"] and not raised["planned"]]
        places = {(frame["file"], frame["line"]) for frame in frames}
        if places - self._places and not schemas.violation(seen.tool.schema, case.arguments):
            self._places |= places
            self.calls.append((case, seen))
