"""The front's side: starts the worker process, and starts it again when it dies."""

import asyncio
import json
import secrets
import sys
from contextlib import suppress
from pathlib import Path

from ..addon.contract import Code, Json, ToolError
from ..link import Link, NoReply
from . import process
from .folders import JournalFolder
from .interpreter import python_with_bpy
from .recovery import Recovery

START_ATTEMPTS = 3
RESTARTED = "Blender was restarted. Every call that had succeeded is intact, but the undo history may be shorter."


class HeadlessBlender:
    def __init__(self, file: Path | None, timeout: float) -> None:
        python_with_bpy()  # If there is none, that must show before a journal is made.
        self._timeout = timeout
        self._secret = secrets.token_urlsafe()
        self._file = file
        self._journal = JournalFolder.create(file)
        self._acknowledged = 0  # A restart replays the calls up to this id, which is the last one that was answered.
        self._restarted = False
        self._link: Link | None = None
        self._connecting: asyncio.Task[Link] | None = None
        self._process = process.start(self._journal, self._secret, self._acknowledged)
        self._recovery = Recovery(file)

    async def call(self, tool: str, arguments: Json) -> Json:
        from anyio import CancelScope  # Imported late, so that it does not delay the start of the worker.

        await self._recovery.wait(self._timeout)
        link = await self._connected()
        # This Blender starts a call at once, so it is too late to cancel, and the journal must learn the outcome.
        with CancelScope(shield=True):
            try:
                reply = await link.call(tool, arguments, self._timeout)
            except NoReply as silence:
                self._restart()
                why = f"took over {self._timeout:g} s" if silence.timed_out else "ended with Blender's death"
                raise ToolError(Code.BLENDER_RESTARTED, f"The call {why}, and changed nothing. {RESTARTED}") from None
            self._acknowledged = link.answered
        notices = self._recovery.take_notices()
        if self._restarted:
            self._restarted = False
            notices = [RESTARTED, *notices]
        if notices:
            reply["warnings"] = [*notices, *reply.get("warnings", ())]
        return reply

    def close(self) -> None:
        """Have the worker write any unsaved work. If it dies doing so, a new one replays the journal and tries."""
        for attempt in range(START_ATTEMPTS):
            if attempt:
                self._restart()
            process.finish(self._process)
            if self._link:
                self._link.close()
            if not self._journal.logs():
                self._journal.remove()
                return
        print(f"blendcheck-server: the next start will recover the work in {self._journal.path}", file=sys.stderr)

    def _restart(self) -> None:
        with self._process:
            self._process.kill()
        if self._link:
            self._link.close()
        self._link, self._restarted = None, True
        self._process = process.start(self._journal, self._secret, self._acknowledged)

    async def _connected(self) -> Link:
        if self._link and self._link.is_open:
            return self._link
        if self._connecting is None:
            self._connecting = asyncio.create_task(self._connect())
        connecting = self._connecting
        await asyncio.wait([connecting], timeout=self._timeout)  # Cancelling this call leaves the start-up running.
        if not connecting.done():
            raise ToolError(Code.BLENDER_BUSY, "Blender is still starting. The call did not run and never will.")
        self._connecting = None
        return connecting.result()

    async def _connect(self) -> Link:
        for _ in range(START_ATTEMPTS):
            if self._link or self._process.poll() is not None:
                self._restart()
            assert self._process.stdout
            greeting = json.loads(await asyncio.to_thread(self._process.stdout.readline) or "{}")
            if "port" in greeting:
                with suppress(OSError):
                    self._link = await Link.open(greeting["port"], self._secret)
                    return self._link
            self._process.kill()
            self._process.wait()
            if "error" in greeting:
                break
        cause = greeting.get("error", f"it ended with status {self._process.returncode}")
        raise ToolError(Code.BLENDER_UNAVAILABLE, f"Blender could not open {self._file or 'a scene'}: {cause}")
