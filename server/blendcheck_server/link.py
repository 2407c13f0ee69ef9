"""The front's end of the bridge."""

import asyncio
import itertools
import json
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from .addon import wire
from .addon.contract import Code, Json, ToolError, invalid

MAX_REPLY_BYTES = 1 << 28
PARTING_SECONDS = 0.25  # After hanging up, listen this long for a reply that was already on its way.


class Blender(Protocol):
    """Where calls run. The front makes one call at a time."""

    async def call(self, tool: str, arguments: Json) -> Json: ...

    def close(self) -> None: ...


class NoReply(Exception):
    def __init__(self, timed_out: bool, may_have_run: bool) -> None:
        self.timed_out, self.may_have_run = timed_out, may_have_run


class Link:
    """One connection. It is dropped whenever a call ends without its reply, so a late reply reaches nobody."""

    _ids = itertools.count(1)

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, secret: str) -> None:
        self._reader, self._writer = reader, writer
        self._sender = {"secret": secret, "folder": str(Path.cwd())}
        self._started = False
        self.answered = 0  # This is the id of the last call that got its reply.

    @classmethod
    async def open(cls, port: int, secret: str) -> "Link":
        return cls(*await asyncio.open_connection(wire.HOST, port, limit=MAX_REPLY_BYTES), secret)

    @property
    def is_open(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def close(self) -> None:
        self._hang_up()
        self._writer.transport.abort()

    async def call(self, tool: str, arguments: Json, timeout: float) -> Json:
        call_id = next(self._ids)
        request = wire.encode({**self._sender, "id": call_id, "tool": tool, "arguments": arguments})
        if len(request) > wire.MAX_MESSAGE_BYTES:
            raise invalid(f"The call is {len(request)} bytes long, and the limit is {wire.MAX_MESSAGE_BYTES}.")
        self._started = False
        self._writer.write(request)
        try:
            return await self._reply(call_id, timeout)
        except BaseException:
            self.close()
            raise

    async def _reply(self, call_id: int, timeout: float) -> Json:
        timed_out = False
        for seconds in (timeout, PARTING_SECONDS):
            try:
                async with asyncio.timeout(seconds):
                    while "reply" not in (message := json.loads(await self._reader.readuntil())):
                        self._started = True
            except TimeoutError:
                timed_out = True
                self._hang_up()
            except (OSError, EOFError, ValueError):
                # After our hang-up, a bridge that closes the line has dropped the call.
                raise NoReply(timed_out, self._started and not timed_out) from None
            else:
                if timed_out:
                    self.close()
                self.answered = call_id
                return dict(message["reply"])
        raise NoReply(timed_out, self._started)

    def _hang_up(self) -> None:
        if self._writer.transport.get_write_buffer_size():
            self._writer.transport.abort()  # The rest of the request is never sent, so the call cannot run.
        with suppress(OSError):
            self._writer.write_eof()


class RunningBlender:
    """The artist's Blender, with the add-on enabled. It may be started, closed and restarted at any time."""

    def __init__(self, port: int, timeout: float) -> None:
        self._port, self._timeout = port, timeout
        self._link: Link | None = None

    async def call(self, tool: str, arguments: Json) -> Json:
        link = await self._connected()
        try:
            return await link.call(tool, arguments, self._timeout)
        except NoReply as silence:
            if silence.may_have_run:
                why = f"has not answered in {self._timeout:g} s" if silence.timed_out else "then closed the connection"
                message = f"Blender started the call and {why}. It applies wholly or not at all: inspect the scene."
                raise ToolError(Code.OUTCOME_UNKNOWN, message) from None
            if silence.timed_out:
                message = f"Blender was busy for {self._timeout:g} s. The call did not run and never will."
                raise ToolError(Code.BLENDER_BUSY, message) from None
            raise self._unavailable("it closed the connection, or did not accept the secret") from None

    def close(self) -> None:
        if self._link:
            self._link.close()

    async def _connected(self) -> Link:
        if not (self._link and self._link.is_open):
            self.close()
            try:
                self._link = await Link.open(self._port, wire.secret_path(self._port).read_text())
            except OSError as error:
                raise self._unavailable(str(error)) from None
        return self._link

    def _unavailable(self, cause: str) -> ToolError:
        return ToolError(
            Code.BLENDER_UNAVAILABLE,
            f"No Blender answers on port {self._port}. Start Blender and enable the Blendcheck Server extension "
            f"(Edit > Preferences > Add-ons), or run blendcheck-server without --connect. Cause: {cause}.",
        )
