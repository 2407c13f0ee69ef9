"""Composes a batch from the other tools' calls, such that a wrong `$step` would show."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from blendcheck.cases import step_refs
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Untested
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

MAX_EXAMPLES = 30
MAX_COMMANDS = 7


def compose(session: Session, tool: Tool, others: Iterable[tuple[Case, Observation]]) -> Case:
    """Make something twice, then use each of the two, then whatever else the batch takes."""
    usable = list(islice(((case, seen) for case, seen in others if seen.data_changes and not case.setup), MAX_EXAMPLES))
    usable.sort(key=lambda pair: (bool(pair[1].lookups), -len(pair[1].refs)))  # makers first
    case = Case(fixture=usable[0][0].fixture if usable else "")
    commands: list[Any] = []
    done: list[Observation] = []

    def append(example: Observation, attempts: list[dict[str, Any]]) -> bool:
        for params in attempts:
            longer = [*commands, {"command": example.tool.handler_name, "params": params}]
            if session.run(tool, case.model_copy(update={"arguments": {"commands": longer}})).reply.ok:
                commands[:], done[:] = longer, step_refs.run_singly(session, case, longer)
                return True
        return False

    for _, example in usable:
        if not example.lookups and not done and append(example, [example.arguments]):
            append(example, [example.arguments, example.rebound([], "Second")])
        elif example.lookups and len(commands) < MAX_COMMANDS:
            sources = done[:2] if len(done) % 2 else done[1::-1]
            append(example, [*(example.rebound(source.refs) for source in sources), example.arguments])
    for example in done[2:3]:  # Use the first again, now that a later step has returned it under a second key.
        append(example, [example.rebound([], "Third"), example.arguments])
    for example, params in islice(_crossings(done.copy(), [seen for _, seen in usable]), MAX_EXAMPLES):
        if append(example, [params]):
            break
    if not commands:
        raise Untested("no batch of the other tools' calls succeeded, so it needs a case")
    return case.model_copy(update={"arguments": {"commands": commands}})


def _crossings(done: list[Observation], examples: list[Observation]) -> Iterator[tuple[Observation, dict[str, Any]]]:
    """Calls that take a step's second ref under another key, where only `ref` can pick it."""
    for source, example in product(done, examples):
        for ref, use in product(source.refs[1:], example.lookups):
            if (
                ref.entity
                and use.entity
                and ref.entity["kind"] == use.entity["kind"]
                and use.key not in source.reply.refs
            ):
                yield example, jsontree.replaced(example.arguments, use.path, ref.name)
