"""Fetches a server's `tools/list`, for commands that call no tool."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from blendcheck.client.connection import Connection
from blendcheck.model.config import Config
from blendcheck.sandbox.namespaces import Isolation
from blendcheck.sandbox.sandbox import Sandbox
from blendcheck.session.host import Host

TIMEOUT = 60


def list_tools(
    *, command: Sequence[str] | None = None, url: str | None = None, config: Config | None = None
) -> list[dict[str, Any]]:
    """The tool definitions of a command, a URL or a config. Raises `CannotRun`."""
    if config:
        with closing(Host(config)) as host:
            return host.connect().list_tools()
    # A command such as `npx` needs the network, but not the user's processes, nor to change their files.
    with Sandbox(Isolation(network=True, sources=[Path.cwd()]) if command else None) as sandbox:
        children = {}
        if command:  # The user typed it, so it gets their environment and folder.
            children["the server"] = sandbox.spawn("the server", command, os.environ, piped=True, cwd=Path.cwd())
        with closing(Connection(sandbox, children, url, dict, TIMEOUT)) as connection:
            try:
                return connection.list_tools()
            finally:
                sandbox.close()
