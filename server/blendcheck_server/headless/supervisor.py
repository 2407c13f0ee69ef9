"""The front's side: starts the worker process, and starts it again when it dies."""

import asyncio
import json
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ..addon import wire
from ..addon.contract import Code, Json, ToolError
from ..link import Link, NoReply

START_ATTEMPTS = 3
RESTARTED = "Blender was restarted. Every call that had succeeded is intact, but the undo history may be shorter."


class HeadlessBlender:
    def __init__(self, file: Path | None, timeout: float) -> None:
        self._timeout = timeout
        self._secret = secrets.token_urlsafe()
        self._setup = {"secret": self._secret, "file": file and str(file), "journal": tempfile.mkdtemp("-blendcheck")}
        self._acknowledged = 0  # the id of the last call that was answered: a restart replays up to it
        self._restarted = False
        self._link: Link | None = None
        self._connecting: asyncio.Task[Link] | None = None
        self._process = self._spawn()

    async def call(self, tool: str, arguments: Json) -> Json:
        from anyio import CancelScope  # after the spawn, so that Blender and the SDK load side by side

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
        if self._restarted:
            self._restarted = False
            reply["warnings"] = [RESTARTED, *reply.get("warnings", ())]
        return reply

    def close(self) -> None:
        """The worker takes the end of its input as the signal to save any unsaved work and leave."""
        for _ in range(START_ATTEMPTS):
            self._process.communicate()
            if self._link:
                self._link.close()
            if not Path(str(self._setup["journal"])).exists():
                return
            self._restart()
        self._process.communicate()

    def _spawn(self) -> "subprocess.Popen[bytes]":
        # In a process group of its own, so that a client that kills the front's does not cut short that save.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert process.stdin
        with suppress(OSError):  # already dead, which the next call finds out
            process.stdin.write(wire.encode({**self._setup, "acknowledged": self._acknowledged}))
        return process

    def _restart(self) -> None:
        with self._process:
            self._process.kill()
        if self._link:
            self._link.close()
        self._link, self._restarted, self._process = None, True, self._spawn()

    async def _connected(self) -> Link:
        if self._link and self._link.is_open:
            return self._link
        if self._connecting is None:
            self._connecting = asyncio.create_task(self._connect())
        connecting = self._connecting
        await asyncio.wait([connecting], timeout=self._timeout)  # a cancelled call leaves the start-up running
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
        raise ToolError(Code.BLENDER_UNAVAILABLE, f"Blender could not open {self._setup['file'] or 'a scene'}: {cause}")
