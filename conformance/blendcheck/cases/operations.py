"""Replaces each tool that stands for many operations with a tool for each of them."""

import dataclasses
from contextlib import suppress
from typing import Any

from blendcheck.cases import gateways, hazards, inputs, lessons, prose
from blendcheck.cases.bad_calls import ABSENT
from blendcheck.cases.draft import Draft
from blendcheck.cases.inputs import Input
from blendcheck.cases.scenes import Scene
from blendcheck.client import schemas
from blendcheck.client.tool import Route, Tool
from blendcheck.model import jsontree
from blendcheck.model.case import OPERATION_MARK, Case
from blendcheck.model.errors import Lost, Untested
from blendcheck.model.vocabulary import stem
from blendcheck.session.session import Session

CHOOSING = {"action", "operation", "op", "command", "subcommand"}
MAX_OPERATIONS = 500  # of one tool


def split(session: Session) -> None:
    """Change `session.tools`. A tool that the config skips or gives cases stays whole."""

    def may_split(tool: Tool) -> bool:
        settings = session.config.settings(tool.name)
        return not (settings.skip or settings.cases or tool.problem or tool.is_batch or tool.choice)

    tools = dict(session.tools)
    for gateway in filter(may_split, gateways.among(session)):
        if (entries := gateways.behind(session, gateway)) is not None:
            del tools[gateway.name]
            tools |= {entry.name: entry for entry in entries}
            break
    for tool in list(filter(may_split, tools.values())):
        with suppress(Untested):  # The tool's own checks will meet that limit too.
            if parts := _by_step(tool) or _by_choice(session, tool):
                del tools[tool.name]
                tools |= {part.name: part for part in parts}
    session.tools = dict(sorted(tools.items()))


def _by_choice(session: Session, tool: Tool) -> list[Tool]:
    """An operation for each value of an input such as `action`, which may be inside the tool's only table."""
    top = inputs.of(tool)
    level = top[0].parts if len(top) == 1 and top[0].parts and not top[0].is_list else top
    chooser = next((item for item in level if item.key.lower() in CHOOSING and not item.parts), None)
    if not chooser or gateways.is_catalog(tool):
        return []
    choices = chooser.node.get("enum") or (_unpublished_choices(session, tool, chooser) if chooser.is_free_text else [])
    return _operations(tool, tool.schema, chooser.path, choices, tool.route or Route(tool.name))


def _by_step(tool: Tool) -> list[Tool]:
    """An operation for each sort of step, if the tool takes a list of steps whose schema says which sorts there are."""
    key = tool.required[0] if len(tool.required) == 1 else ""
    if tool.route or not gateways.STEPS.intersection(stem(key)):
        return []
    step = schemas.at(tool.schema, (key, 0)) | schemas.definitions(tool.schema)
    for name in step.get("properties", ()):
        if name.lower() in (*CHOOSING, "type", "kind"):
            choices = schemas.at(step, (name,)).get("enum", [])
            return _operations(tool, step, (name,), choices, Route(tool.name, steps=key))
    return []


def _operations(
    tool: Tool, schema: dict[str, Any], path: jsontree.Path, choices: list[Any], route: Route
) -> list[Tool]:
    names = [choice for choice in choices if isinstance(choice, str) and choice]
    return [
        dataclasses.replace(
            tool,
            definition=tool.definition
            | {"name": f"{tool.name}{OPERATION_MARK}{choice}", "inputSchema": _pinned(schema, schema, path, choice)},
            route=route,
            whole=tool,
            choice=choice,
        )
        for choice in (names if 2 <= len(names) <= MAX_OPERATIONS else [])
    ]


def _pinned(node: Any, root: dict[str, Any], path: jsontree.Path, choice: str) -> dict[str, Any]:
    """A schema in which the input at `path` is required, and has this one value."""
    plain = schemas.plain(node, root)
    if not path:
        return {"type": "string", "enum": [choice], "description": plain.get("description", "")}
    properties, required = plain.get("properties", {}), plain.get("required", [])
    inner = {path[0]: _pinned(properties.get(path[0]), root, path[1:], choice)}
    return plain | {"properties": properties | inner, "required": list(dict.fromkeys([path[0], *required]))}


def _unpublished_choices(session: Session, tool: Tool, chooser: Input) -> list[str]:
    """Ask for an operation that does not exist, and read the handler's source, the refusal or else the description."""
    if hazards.of(tool, is_offline=session.host.sandbox.has_own_network):
        return []
    start = Case(fixture=session.config.default_fixtures()[0])
    arguments = Draft(tool, Scene(start, session.reset(start).entities), 0).next_arguments() or {}
    try:
        seen = session.call(tool, jsontree.replaced(arguments, chooser.path, ABSENT))
    except Lost:
        return []
    if any(found["name"] == ABSENT for found in seen.trace["lookups"]) or seen.touched(ABSENT):
        return []  # It is the name of one of Blender's actions.
    refusal = lessons.refusal_of(seen)
    is_about_it = not seen.reply.ok and (ABSENT.lower() in refusal.lower() or chooser.key in refusal.lower())
    in_source = lessons.choices_in_source(session, seen, [chooser.key]).get(chooser.key, [])
    listed = prose.enumerated(refusal) if is_about_it else []
    documented = prose.enumerated(prose.documentation(tool, chooser.key, chooser.node))
    if listed and ABSENT not in listed and (not in_source or set(in_source) & set(listed)):
        return listed  # A handler's last `else` can stand for a choice that it never compares with.
    return in_source or documented or (prose.enumerated(tool.description) if is_about_it else [])
