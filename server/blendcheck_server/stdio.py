"""MCP over standard input and output.

The SDK's own streams take three trips through a thread pool per call and read lines of any length. These take one.
"""

import asyncio
import json
import re
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, BinaryIO, cast

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

MAX_LINE_BYTES = 32 * 1024 * 1024

# An escaped backslash, a surrogate pair, or (the group) a lone surrogate.
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server(cast(Any, _lines()), cast(Any, _Output())) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Output:
    async def write(self, text: str) -> None:
        with suppress(OSError):  # the client has gone; the end of its input follows
            sys.stdout.buffer.write(text.encode())
            sys.stdout.buffer.flush()

    async def flush(self) -> None:
        """Done by `write`."""


async def _lines() -> AsyncIterator[str]:
    loop, arrived = asyncio.get_running_loop(), asyncio.Queue[bytes | None]()
    # Not sys.stdin: Python aborts at exit if a thread still holds that one's lock.
    source = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    arguments = (source, lambda line: loop.call_soon_threadsafe(arrived.put_nowait, line))
    threading.Thread(target=_read, args=arguments, daemon=True).start()
    while (line := await arrived.get()) != b"":
        if line is None:
            error = {"code": -32600, "message": f"The message is longer than {MAX_LINE_BYTES} bytes."}
            await _Output().write(json.dumps({"jsonrpc": "2.0", "id": None, "error": error}) + "\n")
        else:
            # The SDK cannot parse a lone surrogate. As a NUL it reaches the tool, which names the argument at fault.
            yield _ESCAPE.sub(lambda match: r"\u0000" if match[1] else match[0], line.decode(errors="replace"))


def _read(source: BinaryIO, deliver: Callable[[bytes | None], object]) -> None:
    """Deliver each line, None for one that is too long, and at the end an empty one."""
    with suppress(RuntimeError):  # the loop has closed
        while line := source.readline(MAX_LINE_BYTES + 1):
            deliver(line if len(line) <= MAX_LINE_BYTES else None)
            while line and not line.endswith(b"\n"):
                line = source.readline(MAX_LINE_BYTES)
        deliver(b"")
