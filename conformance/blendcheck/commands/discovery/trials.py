"""Starts drafts, and keeps count of what was tried and why it failed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from blendcheck.commands.discovery.draft import Draft
from blendcheck.model.config import FILE_NAME, from_table
from blendcheck.model.text import clip, printable
from blendcheck.sandbox.installers import announce
from blendcheck.session.host import Host

MAX_TRIALS = 30


class Exhausted(Exception):
    """No trial is left."""


class Trials:
    def __init__(self, root: Path, blender_version: str | None) -> None:
        self.root = root
        self.failures: list[str] = []
        self._blender_version = blender_version
        self._count = 0
        self._label = ""

    @contextmanager
    def host(self, label: str, draft: Draft) -> Iterator[Host]:
        self._count += 1
        if self._count > MAX_TRIALS:
            raise Exhausted
        self._label = label
        announce(f"  trying {label}")
        config = from_table(draft, self.root / FILE_NAME)
        if self._blender_version:
            config.on_blender(self._blender_version)
        with closing(Host(config)) as host:
            yield host

    def failed(self, reason: object) -> None:
        """Note why the last trial failed: the first line, and the end of what a process printed."""
        first, *rest = str(reason).splitlines() or [""]
        lines = [f"{self._label}: {first}", *[f"  {line}" for line in rest if line.startswith("  |")][-2:]]
        self.failures.append("\n".join(f"  {printable(clip(line, 400))}" for line in lines))
