"""The .blend file behind the scene: where it may be saved, and how to write it without risk to what is there."""

import itertools
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from .blender import bpy
from .contract import Code, ToolError, invalid

PARTIAL_SUFFIX = ".blend.partial"


@dataclass
class Document:
    """Saves are written as copies and then moved into place, so Blender does not know of them."""

    # The file that was opened, if not `bpy.data.filepath`. After a restart, Blender has a checkpoint open instead.
    opened: str | None = None
    from_later_blender: bool = False
    # The path of the last save, and the file that was open at that time.
    saved: str = ""
    saved_while: str = ""
    # The stamps of files as this Blender read or wrote them. A file with any other stamp holds someone else's work.
    stamps: set[str] = field(default_factory=set)
    # The folder for notes that must outlive a crash, if there is one.
    notes: Path | None = None

    def resume(self, notes: Path) -> None:
        """Keep notes in this folder, and act on those that a Blender which crashed has left there."""
        self.notes = notes
        with suppress(FileNotFoundError):
            self.stamps.update((notes / "stamps").read_text().split())
        with suppress(FileNotFoundError):
            partial = (notes / "partial").read_text(encoding="utf-8", errors="surrogateescape")
            if partial.endswith(PARTIAL_SUFFIX):  # Otherwise the note itself was cut short.
                remove_partial(Path(partial))

    def witness(self, file: str) -> None:
        """Remember that this Blender has read or written the file as it is now."""
        if Path(file).is_file():
            stamp = _stamp(Path(file))
            self.stamps.add(stamp)
            self._note("stamps", f"\n{stamp}", mode="a")

    @property
    def origin(self) -> str:
        return bpy.data.filepath if self.opened is None else self.opened

    @property
    def path(self) -> str:
        """Where a save goes by default. Empty for a new scene."""
        if self.saved and self.saved_while == self.origin:
            return self.saved
        return self.origin

    def destination(self, path: str | None, folder: Path, overwrite: bool) -> Path:
        if not (path or self.path):
            raise invalid("This scene has no file yet, so path is required.")
        target = (folder / (path or self.path)).resolve()
        allowed = [folder.resolve()]
        if self.origin:
            allowed.append(Path(self.origin).resolve().parent)
        if target.suffix.lower() != ".blend":
            raise invalid(f"path must end in .blend, and {target.name!r} does not.")
        if not any(target.is_relative_to(root) for root in allowed):
            raise ToolError(Code.PATH_NOT_ALLOWED, f"{target} is outside {' and '.join(map(str, allowed))}.")
        if not target.parent.is_dir():
            raise ToolError(Code.SAVE_FAILED, f"There is no folder {target.parent}.")
        self._require_replaceable(target, overwrite)
        return target

    def save(self, target: Path, overwrite: bool) -> None:
        """A crash at any moment leaves the old file or the new one. Blender's `.blend1` backups are not touched."""
        with self._partial_file(target.parent) as partial:
            self.witness(str(partial))
            # Writing takes a while, and another program may have saved to the same path meanwhile.
            if not _reserve(target):
                shutil.copymode(target, partial)
                self._require_replaceable(target, overwrite)
            partial.replace(target)
        self.witness(str(target))  # On some file systems a move changes the stamp.
        self.saved, self.saved_while = str(target), self.origin

    def write_recovery(self, folder: Path, stem: str) -> Path:
        """Write the scene under a name that no file has, even if another server is doing the same."""
        with self._partial_file(folder) as partial:
            target, numbers = folder / f"{stem}.recovery.blend", itertools.count(2)
            while not _reserve(target):
                target = folder / f"{stem}.recovery-{next(numbers)}.blend"
            return partial.replace(target)

    def _require_replaceable(self, target: Path, overwrite: bool) -> None:
        if not target.exists():
            return
        # Blender refuses these two itself, but it sees only the partial file. For root, os.access is always true.
        if not (os.access(target, os.W_OK) and target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)):
            raise ToolError(Code.SAVE_FAILED, f"{target} is read-only. Choose another path.")
        if any(Path(bpy.path.abspath(library.filepath)).resolve() == target for library in bpy.data.libraries):
            raise ToolError(Code.SAVE_FAILED, f"This scene links data from {target}. Choose another path.")
        if overwrite:
            return
        if not self.path or target != Path(self.path).resolve():
            raise ToolError(Code.FILE_EXISTS, f"{target} exists. Choose another path, or set overwrite.")
        if self.path != self.saved and (self.from_later_blender or is_from_later_blender()):
            raise ToolError(Code.FILE_EXISTS, f"{target} is from a later Blender: overwriting it may lose data.")
        if _stamp(target) not in self.stamps:
            message = f"Something else has written {target} since it was opened. Choose another path, or set overwrite."
            raise ToolError(Code.FILE_EXISTS, message)

    @contextmanager
    def _partial_file(self, folder: Path) -> Iterator[Path]:
        """Write the scene to a hidden file, which is deleted unless the block moves it."""
        partial = folder / f".{uuid4().hex}{PARTIAL_SUFFIX}"
        self._note("partial", str(partial), mode="w")
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, check_existing=False)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            yield partial
        finally:
            remove_partial(partial)

    def _note(self, name: str, text: str, mode: str) -> None:
        """A full disk must not stop a save. Losing a note costs at most a stray file, or a need for `overwrite`."""
        if self.notes:
            with suppress(OSError), (self.notes / name).open(mode, encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)


def _stamp(file: Path) -> str:
    """Two servers can save within one tick of the clock, so the time alone does not tell their files apart."""
    status = file.stat()
    return f"{status.st_mtime_ns}-{status.st_ino}"


def _reserve(path: Path) -> bool:
    """Create an empty file unless the name is taken. Of several programs that try at once, only one succeeds."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def remove_partial(partial: Path) -> None:
    for leftover in (partial, Path(f"{partial}@")):  # Blender writes NAME@ and then renames it to NAME.
        leftover.unlink(missing_ok=True)


def is_from_later_blender() -> bool:
    return bool(tuple(bpy.data.version)[:2] > bpy.app.version[:2])


DOCUMENT = Document()
