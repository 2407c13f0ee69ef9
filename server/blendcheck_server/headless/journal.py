"""The worker's record of its work: a checkpoint of the scene, and a log of the calls made since.

`N.blend` is the scene after call N. `N.log` appears once that is complete: a header line, then a line per change.
"""

import itertools
import json
import shutil
import time
from pathlib import Path

from ..addon import wire
from ..addon.blender import Struct, bpy, datablock_kinds
from ..addon.contract import Json
from ..addon.dispatch import answer
from ..addon.document import DOCUMENT, is_from_later_blender, remove_partial
from ..addon.registry import TOOLS, Effect

REPLAY_SECONDS = 2  # a new checkpoint is due once a replay would take this long,
CHECKPOINT_SHARE = 20  # and this many times as long as the last checkpoint did


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unsaved = False
        self._replay_seconds = self._checkpoint_seconds = 0.0
        self._superseded: list[Path] = []
        DOCUMENT.note = folder / "partial"

    def open_scene(self, file: str | None, acknowledged: int) -> None:
        """Open the file or, after a crash, rebuild the scene as it was when the call `acknowledged` was answered."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if DOCUMENT.note and DOCUMENT.note.exists() and (partial := DOCUMENT.note.read_text(encoding="utf-8")):
            remove_partial(Path(partial))
        ledger = DOCUMENT.ledger = self._folder / "stamps"
        ledger.touch()
        DOCUMENT.stamps.update(map(int, ledger.read_text().split()))
        usable = [log for log in self._folder.glob("*.log") if int(log.stem) <= acknowledged]
        if usable:
            self._replay(max(usable, key=lambda log: int(log.stem)), acknowledged)
            return
        if file:
            DOCUMENT.witness(file)
            bpy.ops.wm.open_mainfile(filepath=file, use_scripts=False)
        else:
            bpy.ops.wm.read_factory_settings(use_empty=True)
        DOCUMENT.opened, DOCUMENT.from_later_blender = file or "", is_from_later_blender()
        bpy.ops.ed.undo_push(message="Original")
        self._checkpoint(0)

    def answer(self, request: Json) -> Json:
        """Run a call, and record it before the front hears of it."""
        while self._superseded:  # a new request shows that the call which replaced these was acknowledged
            self._superseded.pop().unlink()
        started = time.perf_counter()
        reply = answer(request)
        if not reply["ok"] or (tool := TOOLS[request["tool"]]).effect is Effect.READS:
            return reply
        self._unsaved = tool.name != "scene_save"
        entry = {"id": request["id"], "unsaved": self._unsaved, "saved": DOCUMENT.saved}
        if tool.effect is not Effect.SESSION:
            entry["call"] = {key: request[key] for key in ("tool", "arguments", "folder")}
            self._replay_seconds += time.perf_counter() - started
        due = self._replay_seconds > max(REPLAY_SECONDS, CHECKPOINT_SHARE * self._checkpoint_seconds)
        if due or tool.name in ("undo", "redo"):  # these can reach back past the checkpoint, so cannot be replayed
            self._log.close()
            self._superseded = list(self._folder.glob("[0-9]*"))
            self._checkpoint(request["id"])
        else:
            self._log.write(wire.encode(entry))
            self._log.flush()
        return reply

    def close(self) -> Path | None:
        """Returns the recovery file, if there was unsaved work."""
        recovery = None
        if self._unsaved:
            scene = Path(DOCUMENT.path or "untitled.blend").resolve()
            try:
                recovery = _write_recovery(scene.parent, scene.stem)
            except (OSError, RuntimeError):
                wire.user_folder().mkdir(mode=0o700, exist_ok=True)
                recovery = _write_recovery(wire.user_folder(), "untitled")
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        return recovery

    def _checkpoint(self, call_id: int) -> None:
        started, log = time.perf_counter(), self._folder / f"{call_id}.log"
        unused = [
            (kind, datablock.name)
            for kind in datablock_kinds()
            for datablock in getattr(bpy.data, kind)
            if not datablock.users and not datablock.library
        ]
        _mark(unused, True)  # or the save would drop them
        bpy.ops.wm.save_as_mainfile(filepath=str(log.with_suffix(".blend")), copy=True, compress=False)
        _mark(unused, False)
        header = {
            "unused": unused,
            "opened": DOCUMENT.opened,
            "later": DOCUMENT.from_later_blender,
            "unsaved": self._unsaved,
            "saved": DOCUMENT.saved,
        }
        log.with_suffix(".new").write_bytes(wire.encode(header))
        self._log = log.with_suffix(".new").replace(log).open("ab")
        self._replay_seconds, self._checkpoint_seconds = 0, time.perf_counter() - started

    def _replay(self, log: Path, acknowledged: int) -> None:
        for other in self._folder.glob("[0-9]*"):
            if other.stem != log.stem:
                other.unlink()
        bpy.ops.wm.open_mainfile(filepath=str(log.with_suffix(".blend")), use_scripts=False)
        started = time.perf_counter()
        with log.open("r+b") as lines:
            state = json.loads(lines.readline())
            _mark(state["unused"], False)
            DOCUMENT.opened, DOCUMENT.from_later_blender = state["opened"], state["later"]
            bpy.ops.ed.undo_push(message="Original")
            end = lines.tell()
            while (line := lines.readline()).endswith(b"\n") and (entry := json.loads(line))["id"] <= acknowledged:
                if "call" in entry and not (reply := answer(entry["call"]))["ok"]:
                    raise RuntimeError(f"A call in {log} could not be replayed: {reply['message']}")
                state, end = entry, lines.tell()
            lines.truncate(end)
        self._unsaved, DOCUMENT.saved, DOCUMENT.saved_while = state["unsaved"], state["saved"], DOCUMENT.origin
        self._log, self._replay_seconds = log.open("ab"), time.perf_counter() - started


def _mark(datablocks: list[tuple[str, str]], keep: bool) -> None:
    for kind, name in datablocks:
        datablock: Struct = getattr(bpy.data, kind).get((name, None))
        if datablock is not None:
            datablock.use_fake_user = keep


def _write_recovery(folder: Path, stem: str) -> Path:
    names = (folder / f"{stem}.recovery{f'-{number}' if number > 1 else ''}.blend" for number in itertools.count(1))
    target = next(path for path in names if not path.exists())
    DOCUMENT.write(target)
    return target
