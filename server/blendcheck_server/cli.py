"""The `blendcheck-server` command."""

import argparse
import asyncio
import gc
import os
import re
import secrets
import signal
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import __version__
from .addon import wire
from .link import Blender, RunningBlender

SECRET_VARIABLE = "BLENDCHECK_SERVER_SECRET"


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # The SDK's import makes many objects and little garbage.
    parser = _parser()
    options = parser.parse_args(argv)
    try:
        http = None if options.http is None else (_listen(options.http), _url_secret())
        blender = _blender(options)
    except ValueError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    with suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_serve(blender, http))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="blendcheck-server",
        description="A Blender MCP server. By default it speaks on stdio and runs a headless Blender of its own.",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--file", type=Path, metavar="SCENE.blend", help="open this scene, without running its scripts")
    where.add_argument("--connect", action="store_true", help="drive a running Blender that has the extension enabled")
    parser.add_argument("--http", metavar="PORT", help="serve HTTP on loopback and print the URL; 0 picks a port")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="limit for one call (default 60)")
    parser.add_argument("--version", action="version", version=__version__)
    return parser


def _blender(options: argparse.Namespace) -> Blender:
    if not options.timeout > 0:
        raise ValueError("--timeout must be more than 0")
    if options.connect:
        return RunningBlender(wire.configured_port(), options.timeout)
    file = options.file and options.file.expanduser().absolute()
    if file and not file.is_file():
        raise ValueError(f"there is no file {file}")
    from .headless.supervisor import HeadlessBlender  # Imported here, because --connect starts faster without it.

    return HeadlessBlender(file, options.timeout)


def _listen(port: str) -> socket.socket:
    try:
        return socket.create_server((wire.HOST, wire.parse_port(port)))
    except OSError as error:
        raise ValueError(f"cannot listen on port {port}: {error}") from None


def _url_secret() -> str:
    secret = os.environ.get(SECRET_VARIABLE) or secrets.token_urlsafe()
    if not re.fullmatch(r"[\w-]{16,}", secret, re.ASCII):
        raise ValueError(f"{SECRET_VARIABLE} must be 16 or more letters, digits, - or _")
    return secret


async def _serve(blender: Blender, http: tuple[socket.socket, str] | None) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        # The SDK is slow to import, so that happens while Blender starts.
        from .front import build_server

        if http:
            from .http import serve_http

            await serve_http(build_server(blender), *http)
        else:
            from .stdio import serve_stdio

            await serve_stdio(build_server(blender))
    finally:
        blender.close()
