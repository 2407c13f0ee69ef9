"""Finds the changes that a call makes outside its traced operations, where no fault can be injected."""

from blendcheck.model.change import Change, is_context
from blendcheck.probe import bookkeeping
from blendcheck.probe.snapshots import capture, compare

MAX_GAPS = 200


class Audit:
    """A gap runs from the start of the call, or from a call of untraced code, to the next traced operation.

    Whatever differs between the snapshots at its two ends is unexplained.
    """

    def __init__(self) -> None:
        self._unexplained: list[Change] = []
        self._gaps = 0
        self._is_busy = False  # A snapshot can run the add-on's property getters, and so the hooks.
        self._opening: capture.Snapshot | None = None
        self.untraced()

    def untraced(self) -> None:
        if not (self._opening or self._is_busy) and self._gaps < MAX_GAPS:
            self._gaps += 1
            self._opening = self._take()

    def traced(self, on_main: bool = True) -> None:
        """Another thread must not take a snapshot, so its operations close a gap unmeasured."""
        if self._opening and not self._is_busy:
            opening, self._opening = self._opening, None
            if on_main:
                self._unexplained += compare.diff(opening, self._take())

    def skip(self) -> None:
        """Close the open gap without measuring it."""
        self.traced(on_main=False)

    def finish(self) -> list[Change]:
        self.traced()
        return [change for change in bookkeeping.without(self._unexplained) if not is_context(change)]

    def _take(self) -> capture.Snapshot:
        self._is_busy = True
        try:
            return capture.take()
        finally:
            self._is_busy = False
