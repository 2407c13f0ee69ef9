"""Names come back under the keys that the next tools take, and every name that a tool takes can be had."""

import json
import re
from collections.abc import Iterator
from functools import partial

from blendcheck.cases import variants
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules.spelling import Spelling, makes_things, spelling_of
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client.tool import Tool
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding
from blendcheck.model.jsontree import follow
from blendcheck.model.vocabulary import CONTRACT_KINDS, is_plural, kind_of, spells, stem
from blendcheck.session.observation import Observation, Use

MAX_PRODUCERS_TRIED = 30
_rule = partial(Rule, harm="naming")
RETURNED_KEY = _rule("refs.returned-key", "a name comes back under a key that tools do not take", "add the usual key")
INPUT_KEY = _rule("refs.input-key", "a name is taken under a key that tools do not return", "take the usual key")
NO_SOURCE = _rule("refs.no-source", "no tool returns a name that this one needs", "add a tool that lists them")
DEAD_HINT = _rule("refs.dead-hint", "a nextSteps entry names no tool", "name a tool from tools/list")
NONE = _rule("refs.none", "a call that makes something returns no refs", "return its name in `refs`", severity="warn")


def check(subject: Subject) -> Verdict:
    seen = subject.observe()
    findings = [
        *_returned_keys(subject, seen),
        *_input_keys(subject, seen),
        *_dead_hints(subject, seen),
        *_unreturned(subject, seen),
    ]
    keys = dict.fromkeys(ref.key for ref in seen.refs)
    if not (findings or keys or seen.lookups):
        raise Skip("it neither takes nor returns a name")
    return Verdict(findings, f"returns {', '.join(keys)}" if keys else "each name that it takes can be had")


def _spelling(subject: Subject, kind: str) -> Spelling:
    return spelling_of(kind, tuple(subject.session.tools.values()))


def _returned_keys(subject: Subject, seen: Observation) -> Iterator[Finding]:
    for key, ref in {ref.key: ref for ref in reversed(seen.refs)}.items():
        kind = ref.entity["kind"] if ref.entity else getattr(kind_of(key), "name", "")
        if kind not in CONTRACT_KINDS:
            continue
        spelling = _spelling(subject, kind)
        is_list = isinstance(ref.path[-1], int)
        wanted = next(iter(spelling.lists), None) if is_list else spelling.usual
        if not (spelling.usual and wanted):
            continue  # No tool takes such a name, or such a list.
        if any(_is_taken(subject, other, kind) for other in seen.refs if other.name == ref.name):
            continue
        is_the_point = ref.entity in seen.made or ref.name in seen.given
        yield RETURNED_KEY.broken_by(
            seen,
            f"it returns the {kind} {ref.name!r} as `{key}`, but tools take it as `{wanted}`",
            cause=f"a name comes back as `{key}`, but tools take `{wanted}`",
            at=subject.session.locate(seen, key),
            fix=f"return it as `{wanted}`; `{key}` can stay beside it",
            severity="warn" if wanted == "name" and not is_the_point else "fail",  # Only one thing can be `name`.
            key=key,
        )


def _is_taken(subject: Subject, ref: Use, kind: str) -> bool:
    """Whether the ref's key is the server's usual one for its kind, or names a role that some tool takes."""
    spelling = _spelling(subject, kind)
    if ref.key in spelling.accepted:
        return True
    if spells(ref.key, kind):
        return False
    takers = (tool for tool in subject.session.tools.values() if ref.key in tool.properties)
    return any(not _only_names_new_things(subject, tool, ref.key) for tool in takers)


def _only_names_new_things(subject: Subject, tool: Tool, key: str) -> bool:
    calls = [seen for _, seen in subject.cases.successes(tool)]
    new = any(use.key == key for seen in calls for use in seen.new_names)
    return new and not any(use.key == key for seen in calls for use in seen.lookups)


def _input_keys(subject: Subject, seen: Observation) -> Iterator[Finding]:
    for key, use in {use.key: use for use in seen.lookups if use.path[0] == use.key}.items():
        assert use.entity
        kind = use.entity["kind"]
        if kind not in CONTRACT_KINDS or (key not in seen.tool.required and not stem(key)):
            continue
        producer, tried_all = _find_producer(subject, seen, kind)
        usual = _spelling(subject, kind).usual
        if not producer and not _returns_it_unasked(subject, seen, use):
            yield NO_SOURCE.broken_by(
                seen,
                f"it takes `{key}`, but no tool returns the name of any {kind}",
                cause=f"no tool returns the name of any {kind}",
                fix=f"add a tool that makes or lists each {kind}",
                severity="fail" if tried_all else "warn",
                key=key,
            )
        elif (
            producer
            and usual
            and key not in _spelling(subject, kind).accepted
            and spells(key, kind)
            and not is_plural(key)
        ):
            returned = {ref.key for ref in producer.refs if ref.entity and ref.entity["kind"] == kind}
            if usual in returned and key not in returned:
                yield INPUT_KEY.broken_by(
                    seen,
                    f"it takes the {kind} as `{key}`, but {producer.tool.name} returns it as `{usual}`",
                    cause=f"an input is `{key}`, but tools return `{usual}`",
                    at=subject.session.locate(seen, key),
                    fix=f"take it as `{usual}`",
                    key=key,
                )


def _find_producer(subject: Subject, consumer: Observation, kind: str) -> tuple[Observation | None, bool]:
    """A call whose reply holds the name of a `kind` that it was not given, and whether each likely tool was tried."""

    def is_about_the_kind(tool: Tool) -> bool:
        return kind in stem(tool.name)

    def unlikelihood(tool: Tool) -> tuple[bool, ...]:
        is_mentioned = kind in json.dumps(tool.definition).lower()
        return not is_about_the_kind(tool), not makes_things(tool), not tool.seems_read_only, not is_mentioned

    tools = sorted(subject.session.tools.values(), key=unlikelihood)
    readers = [tool for tool in tools if tool.seems_read_only][:MAX_PRODUCERS_TRIED]
    tried_all = True
    for tool in dict.fromkeys([*tools[:MAX_PRODUCERS_TRIED], *readers]):
        successes = subject.cases.successes(tool)
        if not successes and (tool in readers or (is_about_the_kind(tool) and makes_things(tool))):
            tried_all = False
        for _, seen in successes:
            if _tells_a_name(seen, kind):
                return seen, True
    # A reader's own case may be in a scene, or on an object, that has no such thing to tell of. Or it may
    # tell only when an optional input asks it to.
    for reader in readers:
        for case, seen in subject.cases.successes(reader):
            rebound = seen.rebound(consumer.lookups)
            required = {key: value for key, value in rebound.items() if key in seen.tool.required}
            options = (variant.case.arguments for variant in variants.derive(case, seen, subject.options.seed))
            singly = (required | {key: value} for key, value in rebound.items() if key not in required)
            is_cheap = not seen.trace["points"]  # A reader with operations may well be rendering.
            for arguments in (rebound, required, *((*singly, *options) if is_cheap else ())):
                here = subject.case.model_copy(update={"arguments": arguments})
                if _tells_a_name(other := subject.session.run(seen.tool, here), kind):
                    return other, True
    return None, tried_all


def _tells_a_name(seen: Observation, kind: str) -> bool:
    given = {use.name for use in seen.lookups if use.entity and use.entity["kind"] == kind}
    names = {entity["name"] for entity in seen.after.entities if entity["kind"] == kind} - given
    return seen.reply.ok and any(_mentions(seen, name) for name in names)


def _returns_it_unasked(subject: Subject, seen: Observation, use: Use) -> bool:
    """Whether the tool returns the name itself when the input, being optional, is left out."""
    if use.key in seen.tool.required:
        return False
    subject.session.reset(subject.case)
    rest = {key: value for key, value in subject.case.arguments.items() if key != use.key}
    return _mentions(subject.session.call(seen.tool, rest), use.name)


def _mentions(seen: Observation, name: str) -> bool:
    return json.dumps(name, ensure_ascii=False)[1:-1] in seen.reply.everything


def _dead_hints(subject: Subject, seen: Observation) -> Iterator[Finding]:
    hints = follow(seen.reply.body, "nextSteps")
    for hint in hints if isinstance(hints, list) else ():
        text = hint if isinstance(hint, str) else json.dumps(hint)
        if not any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) for name in subject.session.tools):
            title = f"the nextSteps entry {text!r} names no tool"
            yield DEAD_HINT.broken_by(seen, title, at=subject.session.locate(seen, text))


def _unreturned(subject: Subject, seen: Observation) -> Iterator[Finding]:
    made = [entity for entity in seen.made if entity["kind"] in CONTRACT_KINDS]
    makes_anything = seen.tool.is_batch or seen.replaced_file or subject.walks_the_history
    if made and seen.reply.enveloped and not (seen.reply.refs or makes_anything):
        title = f"it makes the {made[0]['kind']} {made[0]['name']!r}, and returns no refs"
        yield NONE.broken_by(seen, title, fix=f"return its name as `{made[0]['kind']}Name` in `refs`")
