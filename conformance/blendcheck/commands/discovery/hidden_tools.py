"""Finds the variable or the set-up calls that make a server list the tools that it hides at first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from blendcheck.client import reply, schemas
from blendcheck.client.tool import Tool
from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.sources import Sources, variables
from blendcheck.commands.discovery.trials import Trials
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.jsontree import walk
from blendcheck.session.host import Host

MAX_VARIABLES = 3
MAX_GROUPS = 100
EVERYTHING = ("full", "all")
OPENING = {"load", "enable", "activate"}
GROUPS = {"skill", "toolset", "tool", "group", "category", "module", "pack"}


def opened(trials: Trials, draft: Draft, sources: Sources, tools: list[Tool]) -> Draft:
    """The draft, with whatever makes its server list more than `tools`."""
    side = "server" if "command" in draft["server"] else "blender"
    for name, value in islice(_settings(sources), MAX_VARIABLES):
        wider = merged(draft, {side: {"env": {name: value}}})
        with suppress(CannotRun), trials.host(f"{name}={value}, for more tools", wider) as host:
            if len(host.connect().list_tools()) > len(tools):
                return wider
    for opener, lister in islice(_openers(tools), 1):
        with suppress(CannotRun, Lost), trials.host(f"{opener.name}, for more tools", draft) as host:
            if calls := list(_open(host, opener, lister)):
                return merged(draft, {"server": {"setup": calls}})
    return draft


def _settings(sources: Sources) -> Iterator[tuple[str, str]]:
    """Variables about tools, with a value that means all of them and stands in the same file."""
    found: dict[tuple[str, str], None] = {}
    for text in sources.values():
        for name in variables([text], lambda said: len(said) > 2 or said[0] in ("MCP", "BLENDER")):
            said = set(name.lower().split("_"))
            if said & {"tool", "tools", "toolset", "toolsets", "surface", "profile"}:
                values = [value for value in EVERYTHING if re.search(rf"""["']{value}["']""", text)]
                found |= dict.fromkeys((name, value) for value in (["1"] if said & {*EVERYTHING} else values))
    yield from sorted(found, key=lambda setting: not {"MCP", "BLENDER"} & set(setting[0].split("_")))


def _openers(tools: list[Tool]) -> Iterator[tuple[Tool, Tool]]:
    """Such as `load_skill`, with the `list_skills` that names what it can load."""
    for opener in (tool for tool in tools if OPENING & set(tool.words) and tool.properties):
        nouns = {word.removesuffix("s") for word in opener.words} & GROUPS
        for lister in (tool for tool in tools if "list" in tool.words and not tool.required):
            if nouns & {re.sub("ies$", "y", word).removesuffix("s") for word in lister.words}:
                yield opener, lister


def _open(host: Host, opener: Tool, lister: Tool) -> Iterator[dict[str, Any]]:
    """The calls that added tools. Each group is tried alone, so that one which fails is left out."""
    connection, timeout = host.connect(), host.config.timeout
    largest = {key: most for key in lister.properties if (most := schemas.at(lister.schema, (key,)).get("maximum"))}
    listed = reply.read(connection.call(lister.name, largest, timeout), host.config.dialect)
    names = [value for keys, value in walk(listed.body) if keys[-1:] == ("name",) and isinstance(value, str)]
    inputs = opener.required or list(opener.properties)
    lists = [key for key in inputs if schemas.at(opener.schema, (key,)).get("type") == "array"]
    known, useful = {tool["name"] for tool in connection.list_tools()}, []
    for name in list(dict.fromkeys(names))[:MAX_GROUPS]:
        result = connection.call(opener.name, {lists[0]: [name]} if lists else {inputs[0]: name}, timeout)
        if not result.get("isError") and (added := {tool["name"] for tool in connection.list_tools()} - known):
            known |= added
            useful.append(name)
    for params in ([{lists[0]: useful}] * bool(useful)) if lists else [{inputs[0]: name} for name in useful]:
        yield {"command": opener.name, "params": params}
