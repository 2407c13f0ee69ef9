"""The .blend file behind the scene: where it may be saved, and how to write it without risk to what is there."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from .blender import bpy
from .contract import Code, ToolError, invalid


@dataclass
class Document:
    """Saves are written as copies and then moved into place, so Blender does not know of them."""

    opened: str | None = None  # set where Blender's own idea is wrong: after a restart it has a checkpoint open
    from_later_blender: bool = False
    saved: str = ""  # the last save, and
    saved_while: str = ""  # the file that was open at the time
    note: Path | None = None  # where to record a partial file, for whoever cleans up after a crash
    stamps: set[int] = field(default_factory=set)  # the modification times of files as this Blender read or wrote them
    ledger: Path | None = None  # where those outlive a crash

    def witness(self, file: str) -> None:
        if Path(file).is_file():
            self.stamps.add(stamp := Path(file).stat().st_mtime_ns)
            if self.ledger:
                with self.ledger.open("a") as ledger:
                    print(stamp, file=ledger)

    @property
    def origin(self) -> str:
        return bpy.data.filepath if self.opened is None else self.opened

    @property
    def path(self) -> str:
        """Where a save goes by default. Empty for a new scene."""
        return self.saved if self.saved and self.saved_while == self.origin else self.origin

    def destination(self, path: str | None, folder: Path, overwrite: bool) -> Path:
        if not (path or self.path):
            raise invalid("This scene has no file yet, so path is required.")
        target = (folder / (path or self.path)).resolve()
        allowed = [folder.resolve(), *([Path(self.origin).resolve().parent] if self.origin else [])]
        if target.suffix.lower() != ".blend":
            raise invalid(f"path must end in .blend, and {target.name!r} does not.")
        if not any(target.is_relative_to(root) for root in allowed):
            raise ToolError(Code.PATH_NOT_ALLOWED, f"{target} is outside {' and '.join(map(str, allowed))}.")
        if target.exists() and not overwrite:
            if not self.path or target != Path(self.path).resolve():
                raise ToolError(Code.FILE_EXISTS, f"{target} exists. Choose another path, or set overwrite.")
            if self.path != self.saved and (self.from_later_blender or is_from_later_blender()):
                raise ToolError(Code.FILE_EXISTS, f"{target} is from a later Blender: overwriting it may lose data.")
            if target.stat().st_mtime_ns not in self.stamps:
                message = (
                    f"Something else has written {target} since it was opened. Choose another path, or set overwrite."
                )
                raise ToolError(Code.FILE_EXISTS, message)
        if not target.parent.is_dir():
            raise ToolError(Code.SAVE_FAILED, f"There is no folder {target.parent}.")
        return target

    def write(self, target: Path) -> None:
        """A crash at any moment leaves the old file or the new one. Blender's `.blend1` backups are not touched."""
        partial = target.with_name(f".{os.getpid()}.blend.partial")
        if self.note:
            self.note.write_text(str(partial), encoding="utf-8")
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(partial), copy=True, check_existing=False)
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            self.witness(str(partial))
            partial.replace(target)
        finally:
            remove_partial(partial)


def remove_partial(partial: Path) -> None:
    for leftover in (partial, Path(f"{partial}@")):  # Blender writes to the second, then renames it
        leftover.unlink(missing_ok=True)


def is_from_later_blender() -> bool:
    return bool(tuple(bpy.data.version)[:2] > bpy.app.version[:2])


DOCUMENT = Document()
