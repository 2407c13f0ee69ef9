"""Recognises a tool that calls others by name, and lists those with the help of the server's catalog tools."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from blendcheck.cases import entries, hazards
from blendcheck.client import schemas
from blendcheck.client.listing import MAX_TOOLS
from blendcheck.client.tool import Route, Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost
from blendcheck.model.vocabulary import stem, words
from blendcheck.session.session import Session

STEPS = {"step", "operation", "op", "call", "tool", "command", "action"}
TABLES = {"argument", "arg", "param", "parameter", "input", "payload"}
LOOKING = {"search", "list", "find", "get", "describe", "schema", "info"}
MAX_PAGE = 1000
MAX_QUERIES = 150


def among(session: Session) -> list[Tool]:
    """The tools with the shape of a gateway. Those that take one call come before those that take steps."""
    if session.config.server.gateway:
        return []
    routed = [(tool, route) for tool in session.tools.values() if (route := route_through(tool))]
    return [tool for tool, route in sorted(routed, key=lambda pair: bool(pair[1].steps))]


def route_through(tool: Tool) -> Route | None:
    """How the tool takes a name with a table of arguments, or a list of steps that each have a name."""
    if len(tool.required) != 1 or tool.route:
        return None
    key = tool.required[0]
    node, noun = schemas.at(tool.schema, (key,)), stem(key)
    if node.get("type") == "array" and STEPS.intersection(noun):
        inner = schemas.at(tool.schema, (key, 0)).get("properties")
        if inner and any(schemas.at(tool.schema, (key, 0, name)).get("enum") for name in inner):
            return None
        shown = re.search(r"\{([^{}]{1,200})\}", f"{node.get('description', '')} {tool.description}")
        keys = list(inner or re.findall(r"(?:^|,)\W{0,3}?(?<!\.)(\w+)", shown[1] if shown else ""))
        name = next((name for name in keys if set(stem(name)) <= STEPS), None)
        table = next((name for name in keys if TABLES.intersection(stem(name))), None)
        return Route(tool.name, name, table, key) if name else None
    tables = [name for name in tool.properties if TABLES.intersection(stem(name))]
    tables = [name for name in tables if schemas.is_open_table(schemas.at(tool.schema, (name,)))]
    is_named = STEPS.intersection(noun) or (not noun and {*STEPS, "invoke", "execute"} & set(stem(tool.name)))
    return Route(tool.name, key, tables[0]) if tables and is_named and "enum" not in node else None


def is_catalog(tool: Tool) -> bool:
    named = set(stem(tool.name))
    about_tools = bool(named & LOOKING and named & (STEPS - {"action", "step"}))
    return about_tools or bool(named & {"catalog", "discover"})


def behind(session: Session, gateway: Tool) -> list[Tool] | None:
    """The gateway's entries that are not tools in their own right, or None if no catalog lists any.

    If the catalog holds more than it gave, the gateway itself is among them, to say so.
    """
    route = route_through(gateway)
    assert route
    assert route.name
    catalogs = [
        tool for tool in session.tools.values() if is_catalog(tool) and not session.config.settings(tool.name).skip
    ]
    catalogs = [tool for tool in catalogs if tool.hint("readOnly") is not False and not hazards.of(tool)]
    spelt = {tuple(tool.words) for tool in session.tools.values() if tool.name != gateway.name}
    for catalog in (tool for tool in catalogs if set(tool.required) <= {_query_key(tool)}):
        found, total = _listed(session, catalog, route.name, spelt)
        if len(found) > 1:
            hidden = {name: entry for name, entry in found.items() if tuple(words(name)) not in spelt}
            definitions = (_detailed(session, catalogs, entry, name) for name, entry in hidden.items())
            tools = [Tool(item, route._replace(entry=item["name"]), whole=gateway) for item in definitions]
            shortfall = f"{catalog.name} counts {total} operations behind it, but gave only {len(found)}"
            return tools + [Tool(gateway.definition, obstacle=shortfall)] * (total > len(found))
    return None


def _listed(session: Session, catalog: Tool, name_key: str, spelt: set[tuple[str, ...]]) -> tuple[dict[str, Any], int]:
    """The entries by name, and how many there are to find. `spelt` has the words of each listed tool's name."""
    base: dict[str, Any] = dict.fromkeys(catalog.required, "")
    for key in catalog.properties:
        if {"limit", "max", "size", "count", "top"} & set(words(key)):
            base[key] = int(min(MAX_PAGE, schemas.at(catalog.schema, (key,)).get("maximum", MAX_PAGE)))
    body = _ask(session, catalog, base)
    found = entries.in_catalog(body, name_key)
    counts = [
        value for path, value in jsontree.walk(body) if len(path) <= 2 and "total" in words(jsontree.key_of(path))
    ]
    total = next((value for value in counts if isinstance(value, int)), 0)
    if 0 < total <= len(spelt) and len(found) > 1 and all(tuple(words(name)) in spelt for name in found):
        return found, len(found)  # The catalog only repeats `tools/list`.
    further = _further_calls(catalog, found)
    for _ in range(MAX_QUERIES):
        cursor = next(
            (jsontree.follow(body, key) for key in ("nextCursor", "next_cursor") if jsontree.follow(body, key)), None
        )
        more = {"cursor": cursor} if cursor and "cursor" in catalog.properties else None
        if len(found) > MAX_TOOLS or not (more := more or (len(found) < total and next(further, None)) or None):
            break
        body = _ask(session, catalog, base | more)
        found |= entries.in_catalog(body, name_key)
    return found, total


def _further_calls(catalog: Tool, found: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The next pages, or else searches for the commonest words in what has been `found`, which grows meanwhile."""
    if "offset" in catalog.properties:
        yield from ({"offset": len(found)} for _ in range(MAX_QUERIES))
    if "page" in catalog.properties:
        yield from ({"page": page} for page in range(1, MAX_QUERIES))
    asked: set[str] = set()
    while key := _query_key(catalog):
        named = Counter(word for name in found for word in words(name))
        described = Counter(word for _, text in jsontree.strings(found) for word in words(text) if len(word) > 2)
        word = next((word for word, _ in (*named.most_common(), *described.most_common()) if word not in asked), None)
        if word is None:
            return
        asked.add(word)
        yield {key: word}


def _query_key(catalog: Tool) -> str | None:
    return next((key for key in catalog.properties if {"query", "q", "search", "keyword"} & set(stem(key))), None)


def _detailed(session: Session, catalogs: list[Tool], entry: Any, name: str) -> dict[str, Any]:
    """An entry as a tool definition. If it lacks its inputs, a catalog tool that takes a name is asked for them."""
    for catalog in [] if entries.has_inputs(entry) else catalogs:
        key = next((key for key in catalog.properties if set(stem(key)) <= STEPS), None)
        if key and set(catalog.required) <= {key}:
            tables = (item for _, item in jsontree.walk(_ask(session, catalog, {key: name})))
            if detail := next(filter(entries.has_inputs, tables), None):
                return entries.definition(name, entry | detail)
    return entries.definition(name, entry)


def _ask(session: Session, catalog: Tool, arguments: dict[str, Any]) -> Any:
    try:
        seen = session.run(catalog, Case(fixture=session.config.default_fixtures()[0], arguments=arguments))
    except Lost:  # That is for the catalog's own checks to report.
        return None
    return seen.reply.body if seen.reply.ok else None
