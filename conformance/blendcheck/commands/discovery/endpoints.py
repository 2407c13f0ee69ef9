"""Finds the URL at which a listening process speaks MCP, and the token that it wants."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

from blendcheck.client.connection import Connection
from blendcheck.client.reply import parse_json
from blendcheck.commands.discovery.draft import Draft
from blendcheck.model.config import HeaderFile
from blendcheck.model.errors import CannotRun
from blendcheck.model.jsontree import walk
from blendcheck.session.host import MAX_HEADER_FILE, Host

PATHS = ("/mcp", "/sse", "/")
ANSWER_SECONDS = 5
MAX_FILES = 2_000
SECRET = re.compile(r"(?i)token|secret|(api|auth)_?key")


def find(host: Host, ports: Iterable[int]) -> Draft | None:
    """Settings for [server]. `ports` are those on which the host's own processes listen."""
    for port in sorted(ports)[:3]:
        for path in PATHS:
            url = f"http://127.0.0.1:{port}{path}"
            written = {"url": f"http://127.0.0.1:{'{port}' if port == host.variables['port'] else port}{path}"}
            problem = _problem(host, url, {})
            if not problem:
                return written
            if "no reply in" in problem:
                break
            for token in _tokens(host) if "`headers`" in problem else ():
                if not _problem(host, url, {"Authorization": host.read_header("Authorization", HeaderFile(**token))}):
                    return written | {"headers": {"Authorization": token}}
    return None


def _problem(host: Host, url: str, headers: dict[str, str]) -> str | None:
    try:
        with closing(Connection(host.sandbox, host.children, url, headers.copy, ANSWER_SECONDS)) as connection:
            connection.list_tools()
    except CannotRun as error:
        return str(error)
    return None


def _tokens(host: Host) -> Iterator[dict[str, str]]:
    """The secrets that this run has written into its own home folder, which began empty."""
    home = host.sandbox.home
    for path in islice(home.rglob("*"), MAX_FILES):
        if path.resolve() != path or not path.is_file() or not 0 < path.stat().st_size < MAX_HEADER_FILE:
            continue
        source = {"file": f"{{home}}/{path.relative_to(home).as_posix()}", "prefix": "Bearer "}
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if isinstance(table := parse_json(text), dict):
            keys = (".".join(map(str, keys)) for keys, value in walk(table) if value and isinstance(value, str))
            yield from (source | {"key": key} for key in keys if SECRET.search(key))
        elif SECRET.search(path.name) and text.strip():
            yield source
