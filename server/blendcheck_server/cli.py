"""The `blendcheck-server` command."""

import argparse
import asyncio
from collections.abc import Sequence

from .addon import wire
from .link import RunningBlender


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="blendcheck-server")
    parser.add_argument("--connect", action="store_true", required=True)
    parser.parse_args(argv)
    asyncio.run(_serve())
    return 0


async def _serve() -> None:
    from mcp.server.stdio import stdio_server

    from .front import build_server

    server = build_server(RunningBlender(wire.configured_port(), 60))
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
