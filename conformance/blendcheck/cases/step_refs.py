"""Runs commands one by one, resolving `$step` as the contract says a batch must."""

from typing import Any

from blendcheck.model.case import Case
from blendcheck.model.errors import CannotRun, Untested
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


def is_step(value: Any) -> bool:
    return isinstance(value, dict) and "$step" in value


def resolve(value: Any, earlier: list[Observation], key: str = "") -> Any:
    """`value` with each `{"$step": n}` replaced by that step's ref."""
    if is_step(value):
        try:
            refs = earlier[value["$step"]].reply.refs
            return refs[value["ref"]] if "ref" in value else refs.get(key) or next(iter(refs.values()))
        except (LookupError, TypeError, StopIteration):
            raise Untested(f"{value} names no ref of an earlier step") from None
    if isinstance(value, dict):
        return {inner: resolve(item, earlier, inner) for inner, item in value.items()}
    return [resolve(item, earlier, key) for item in value] if isinstance(value, list) else value


def run_singly(session: Session, case: Case, commands: list[dict[str, Any]]) -> list[Observation]:
    session.reset(case)
    done: list[Observation] = []
    for command in commands:
        try:
            tool = session.tool(str(command.get("command")))
        except CannotRun:
            raise Untested(f"step {len(done)} is {command.get('command')!r}, which is not a tool") from None
        done.append(session.call(tool, resolve(command.get("params", {}), done)))
        if not done[-1].reply.ok:
            raise Untested(f"step {len(done) - 1}, {command['command']}, fails on its own: {done[-1].reply.summary()}")
    return done
