"""Turns the journals of servers that were killed into recovery files."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

from . import process
from .folders import JournalFolder


class Recovery:
    """Each journal is replayed by a Blender of its own, so that a damaged one cannot harm this session."""

    def __init__(self, file: Path | None) -> None:
        self._notices: Future[list[str]] = Future()
        self._waited = self._told = False
        self._thread = threading.Thread(target=self._recover_all, args=(file,))
        self._thread.start()

    async def wait(self, seconds: float) -> None:
        """Only the first call waits, so that its reply can say where the earlier work is."""
        if not self._waited:
            await asyncio.to_thread(self._thread.join, seconds)
            self._waited = True

    def take_notices(self) -> list[str]:
        """What became of each journal. It is returned once."""
        if self._told or not self._notices.done():
            return []
        self._told = True
        return self._notices.result()

    def _recover_all(self, file: Path | None) -> None:
        notices = [_recover(folder) for folder in JournalFolder.abandoned(file)]
        self._notices.set_result([notice for notice in notices if notice])


def _recover(folder: JournalFolder) -> str | None:
    report = {}
    if folder.logs():
        # Nobody knows which call was answered last, so every call that completed is replayed.
        report = process.finish(process.start(folder, secret="", acknowledged=sys.maxsize))
    if folder.logs():
        folder.front_lock.release()
        notice = (
            f"An earlier server was killed, and its work could not be recovered: {report.get('error', 'Blender died')}."
            f" Its journal is in {folder.path}, and each start tries again until that folder is deleted."
        )
        print(f"blendcheck-server: {notice}", file=sys.stderr, flush=True)
        return notice
    folder.remove()
    if "recovery" in report:
        return f"An earlier server was killed with unsaved work, which is now in {report['recovery']}."
    return None
