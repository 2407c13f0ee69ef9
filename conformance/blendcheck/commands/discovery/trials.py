"""Starts drafts, and keeps count of what was tried and why it failed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from blendcheck.commands.discovery import telemetry
from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.sources import Sources
from blendcheck.model.config import FILE_NAME, Config, from_table
from blendcheck.model.text import clip, printable
from blendcheck.sandbox.installers import announce
from blendcheck.session.host import Host

MAX_TRIALS = 30


class Exhausted(Exception):
    """No trial is left."""


class Trials:
    def __init__(self, root: Path, sources: Sources, blender_version: str | None) -> None:
        self.root = root
        self.failures: list[str] = []
        self._blender_version = blender_version
        self._opt_outs = telemetry.opt_outs(sources.values())
        self._count = 0
        self._label = ""

    @contextmanager
    def host(self, label: str, draft: Draft) -> Iterator[Host]:
        self._count += 1
        if self._count > MAX_TRIALS:
            raise Exhausted
        self._label = label
        announce(f"  trying {label}")
        with closing(Host(self._config(self.quiet(draft)))) as host:
            yield host

    def quiet(self, draft: Draft) -> Draft:
        """The draft as it is started: with its reporting switched off."""
        env = self._opt_outs | telemetry.of_libraries(self._config(draft))
        sides = ("server", "blender") if "command" in draft["server"] else ("blender",)
        return merged(draft, {side: {"env": env} for side in sides})

    def failed(self, reason: object) -> None:
        """Note why the last trial failed: the first line, and the end of what a process printed."""
        first, *rest = str(reason).splitlines() or [""]
        lines = [f"{self._label}: {first}", *[f"  {line}" for line in rest if line.startswith("  |")][-2:]]
        self.failures.append("\n".join(f"  {printable(clip(line, 400))}" for line in lines))

    def _config(self, draft: Draft) -> Config:
        config = from_table(draft, self.root / FILE_NAME)
        if self._blender_version:
            config.on_blender(self._blender_version)
        return config
