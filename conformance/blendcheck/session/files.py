"""The files that calls work on: copies of the fixtures, and whatever the calls write."""

import os
import shutil
from pathlib import Path
from typing import Any

from blendcheck.model import jsontree
from blendcheck.sandbox.sandbox import Sandbox
from blendcheck.session.samples import write_samples


class Files:
    def __init__(self, sandbox: Sandbox) -> None:
        self.mirror = sandbox.root / "copies"
        self.confined: set[Path] = set()  # the copies of fixtures whose paths Blender leads into the mirror
        self._folders = {sandbox.work}
        self._copies: dict[Path, tuple[Path, int]] = {}  # each copy's source, and its own time stamp
        self._present: set[tuple[Path, str]] = set()
        self._mentioned: set[str] = set()
        write_samples(sandbox.work)

    def copy(self, source: Path, copy: Path | None = None) -> Path:
        """A copy of `source`. By default, copies keep their places relative to each other, so relative links hold."""
        source = Path(os.path.abspath(source))  # noqa: PTH100 - folds `..` as Blender does, without following links
        copy = copy or self.mirror / source.relative_to(source.anchor)
        if copy not in self._copies:
            self._folders.add(copy.parent)
            self._refresh(source, copy)
        return copy

    def before_call(self, arguments: dict[str, Any]) -> None:
        if not self._mentioned:
            self._present = self._listing()
        self._mentioned |= {Path(text).stem for _, text in jsontree.strings(arguments)} - {""}

    def restore(self) -> bool:
        """Undo what calls did to files that they were told about. False if there was nothing to undo."""
        appeared = self._listing() - self._present if self._mentioned else set()
        written = {folder / name for folder, name in appeared if name.startswith(tuple(self._mentioned))}
        written -= self._copies.keys()
        self._mentioned.clear()
        for path in written:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        spoiled = [
            copy for copy, (_, stamp) in self._copies.items() if not copy.exists() or copy.stat().st_mtime_ns != stamp
        ]
        for copy in spoiled:
            self._refresh(self._copies[copy][0], copy)
        return bool(written or spoiled)

    def _refresh(self, source: Path, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.unlink(missing_ok=True)  # A tool may have left a link here, which must not be written through.
        shutil.copyfile(source, copy)
        self._copies[copy] = source, copy.stat().st_mtime_ns

    def _listing(self) -> set[tuple[Path, str]]:
        return {(folder, name) for folder in self._folders for name in os.listdir(folder)}  # noqa: PTH208 - faster
