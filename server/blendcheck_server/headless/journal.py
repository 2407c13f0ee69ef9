"""The worker's record of its work: a checkpoint of the scene, and a log of the calls made since.

`N.blend` is the scene after call N. `N.log` appears once that is complete: a header line, then a line per change.
A call's line is written before the call runs, and gets its newline when the call has succeeded. So a full disk refuses
a change instead of losing it, and a replay passes over a call that was cut short.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from ..addon import wire
from ..addon.blender import Struct, bpy, datablock_kinds
from ..addon.contract import Code, Json, ToolError
from ..addon.dispatch import answer
from ..addon.document import DOCUMENT, is_from_later_blender, remove_partial
from ..addon.registry import TOOLS, Effect
from .folders import JournalFolder

# A new checkpoint is due when a replay would take both this many seconds and this many times as long as a checkpoint.
REPLAY_SECONDS = 2
CHECKPOINT_SHARE = 20

OPPOSITE = {"undo": "redo", "redo": "undo"}


class Journal:
    def __init__(self, folder: JournalFolder) -> None:
        self._folder = folder
        self._file, self._working_folder = folder.session()
        self._unsaved = False
        self._replay_seconds = self._checkpoint_seconds = 0.0
        self._superseded: list[Path] = []

    def open_scene(self, acknowledged: int) -> None:
        """Open the file or, after a crash, rebuild the scene as it was when the call `acknowledged` was answered."""
        DOCUMENT.resume(self._folder.path)
        usable = [log for log in self._folder.logs() if int(log.stem) <= acknowledged]
        if usable:
            self._replay(usable[-1], acknowledged)
            return
        if self._file:
            DOCUMENT.witness(self._file)
            bpy.ops.wm.open_mainfile(filepath=self._file, use_scripts=False)
        else:
            bpy.ops.wm.read_factory_settings(use_empty=True)
        DOCUMENT.opened, DOCUMENT.from_later_blender = self._file or "", is_from_later_blender()
        bpy.ops.ed.undo_push(message="Original")
        self._checkpoint(0)

    def answer(self, request: Json) -> Json:
        """Run a call, and record it before the front hears of it."""
        while self._superseded:  # A new request shows that the call which replaced these files was acknowledged.
            self._superseded.pop().unlink(missing_ok=True)
        tool = TOOLS[request["tool"]]
        if tool.effect is Effect.READS:
            return answer(request)
        if tool.name == "scene_save":
            return self._save(request)
        if tool.name in OPPOSITE:
            return self._move_in_history(request)
        return self._change(request)

    def close(self) -> Path | None:
        """Returns the recovery file, if there was unsaved work. If that cannot be written, the journal stays."""
        recovery = None
        if self._unsaved:
            scene = (self._working_folder / (DOCUMENT.path or "untitled.blend")).resolve()
            try:
                recovery = DOCUMENT.write_recovery(scene.parent, scene.stem)
            except (OSError, RuntimeError):
                wire.user_folder().mkdir(mode=0o700, exist_ok=True)
                recovery = DOCUMENT.write_recovery(wire.user_folder(), "untitled")
        self._log.close()
        self._folder.remove()
        return recovery

    def _change(self, request: Json) -> Json:
        started = time.perf_counter()
        call = {key: request[key] for key in ("tool", "arguments", "folder")}
        try:
            self._begin_line({"id": request["id"], "unsaved": True, "saved": DOCUMENT.saved, "call": call})
        except OSError as error:
            return self._refusal(error)
        reply = answer(request)
        if not reply["ok"]:
            return reply
        self._end_line()
        self._unsaved = True
        self._replay_seconds += time.perf_counter() - started
        if self._replay_seconds > max(REPLAY_SECONDS, CHECKPOINT_SHARE * self._checkpoint_seconds):
            with suppress(OSError, RuntimeError):  # The log has the call, so this only makes a replay shorter.
                self._checkpoint(request["id"])
        return reply

    def _save(self, request: Json) -> Json:
        """A save goes ahead even if the journal's disk is full, because it is the way to get the work to safety."""
        reply = answer(request)
        if reply["ok"]:
            self._unsaved = False
            with suppress(OSError):
                self._begin_line({"id": request["id"], "unsaved": False, "saved": DOCUMENT.saved})
                self._end_line()
        return reply

    def _move_in_history(self, request: Json) -> Json:
        """Undo and redo can reach back past the checkpoint, so they cannot be replayed and need a new one."""
        reply = answer(request)
        if reply["ok"]:
            was_unsaved, self._unsaved = self._unsaved, True
            try:
                self._checkpoint(request["id"])
            except (OSError, RuntimeError) as error:
                answer({**request, "tool": OPPOSITE[request["tool"]]})
                self._unsaved = was_unsaved
                return self._refusal(error)
        return reply

    def _refusal(self, error: Exception) -> Json:
        message = (
            f"Nothing was changed, because the call could not be recorded in {self._folder.path}: {error}. "
            "Free some space there. Earlier work is intact, and scene_save still works."
        )
        return ToolError(Code.JOURNAL_FAILED, message).envelope()

    def _begin_line(self, entry: Json) -> None:
        """Write the entry over any unfinished line. A space holds the place of its newline."""
        self._log.seek(self._log_end)
        self._log.truncate()
        rest = wire.encode(entry)[:-1] + b" "
        while rest:
            rest = rest[self._log.write(rest) :]

    def _end_line(self) -> None:
        self._log.seek(-1, os.SEEK_CUR)
        self._log.write(b"\n")
        self._log_end = self._log.tell()

    def _continue_log(self, log: Path, end: int) -> None:
        self._log, self._log_end = log.open("r+b", buffering=0), end
        self._log.truncate(end)

    def _checkpoint(self, call_id: int) -> None:
        """Start a new log from the scene as it is. If that fails, the old log stays in use."""
        started, log = time.perf_counter(), self._folder.path / f"{call_id}.log"
        # Sorted so that each log, which is taken from the end, is deleted before its checkpoint.
        earlier = sorted(self._folder.path.glob("[0-9]*"))
        self._replay_seconds = 0
        try:
            header = wire.encode(self._save_scene(log.with_suffix(".blend")))
            log.with_suffix(".new").write_bytes(header)
        except (OSError, RuntimeError):
            remove_partial(log.with_suffix(".blend"))
            raise
        log.with_suffix(".new").replace(log)
        if call_id:
            self._log.close()
            self._superseded = earlier
        self._continue_log(log, len(header))
        self._checkpoint_seconds = time.perf_counter() - started

    def _save_scene(self, file: Path) -> Json:
        """Returns what a replay needs to know besides the file."""
        unused = [
            (kind, datablock.name)
            for kind in datablock_kinds()
            for datablock in getattr(bpy.data, kind)
            if not datablock.users and not datablock.library
        ]
        _set_fake_users(unused, True)  # Blender does not save a datablock without users.
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(file), copy=True, compress=False)
        finally:
            _set_fake_users(unused, False)
        return {
            "unused": unused,
            "opened": DOCUMENT.opened,
            "later": DOCUMENT.from_later_blender,
            "unsaved": self._unsaved,
            "saved": DOCUMENT.saved,
        }

    def _replay(self, log: Path, acknowledged: int) -> None:
        for other in sorted(self._folder.path.glob("[0-9]*"), reverse=True):
            if other.stem != log.stem:
                other.unlink()
        bpy.ops.wm.open_mainfile(filepath=str(log.with_suffix(".blend")), use_scripts=False)
        started = time.perf_counter()
        with log.open("rb") as lines:
            state = json.loads(lines.readline())
            _set_fake_users(state["unused"], False)
            DOCUMENT.opened, DOCUMENT.from_later_blender = state["opened"], state["later"]
            bpy.ops.ed.undo_push(message="Original")
            end = lines.tell()
            while (line := lines.readline()).endswith(b"\n"):
                entry = json.loads(line)
                if entry["id"] > acknowledged:
                    break
                if "call" in entry and not (reply := answer(entry["call"]))["ok"]:
                    raise RuntimeError(f"A call in {log} could not be replayed: {reply['message']}")
                state, end = entry, lines.tell()
        self._unsaved, DOCUMENT.saved, DOCUMENT.saved_while = state["unsaved"], state["saved"], DOCUMENT.origin
        self._continue_log(log, end)
        self._replay_seconds = time.perf_counter() - started


def _set_fake_users(datablocks: list[tuple[str, str]], keep: bool) -> None:
    for kind, name in datablocks:
        datablock: Struct = getattr(bpy.data, kind).get((name, None))
        if datablock is not None:
            datablock.use_fake_user = keep
