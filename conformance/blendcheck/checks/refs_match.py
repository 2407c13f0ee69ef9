"""Names come back under the keys that the next tools take, and every name that a tool takes can be had."""

import json
import re
from collections.abc import Iterator

from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.jsontree import follow
from blendcheck.model.report import Finding
from blendcheck.model.vocabulary import CONTRACT_KINDS, is_plural, kind_of, spells, stem
from blendcheck.session.observation import Observation, Use

MAX_PRODUCERS_TRIED = 30


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    seen = study.observe(tool, case)
    findings = [
        *_misspelled(study, seen),
        *_unproduced(study, case, seen),
        *_dead_hints(study, seen),
        *_unreturned(study, seen),
    ]
    keys = dict.fromkeys(ref.key for ref in seen.refs)
    return Verdict(findings, f"returns {', '.join(keys)}" if keys else "returns no names")


def _misspelled(study: Study, seen: Observation) -> Iterator[Finding]:
    for key, ref in {ref.key: ref for ref in reversed(seen.refs)}.items():
        kind = ref.entity["kind"] if ref.entity else getattr(kind_of(key), "name", "")
        house = study.house_keys.get(kind)
        if not house or _is_taken(study, ref, kind, house):
            continue
        if any(_is_taken(study, other, kind, house) for other in seen.refs if other.name == ref.name):
            continue  # The right key has the same name.
        if isinstance(ref.path[-1], int) and not any(_list_keys(study, kind)):
            continue  # a list that nothing consumes
        wanted = next(_list_keys(study, kind)) if isinstance(ref.path[-1], int) else house
        title = f"it returns the {kind} {ref.name!r} as `{key}`, but tools take it as `{wanted}`"
        cause = f"a name comes back as `{key}`, but tools take `{wanted}`"
        yield finding(seen, cause, title, at=study.session.locate(seen, key), fix=f"return it as `{wanted}`")


def _unreturned(study: Study, seen: Observation) -> Iterator[Finding]:
    made = [entity for entity in seen.made if entity["kind"] in CONTRACT_KINDS]
    is_sweeping = seen.tool.is_batch or seen.replaced_file or study.config.settings(seen.tool.name).undo == "history"
    if made and seen.reply.enveloped and not (seen.reply.refs or is_sweeping):
        title = f"it makes the {made[0]['kind']} {made[0]['name']!r}, and returns no refs"
        fix = f"return its name as `{made[0]['kind']}Name` in `refs`"
        yield finding(seen, "a call that makes something returns no refs", title, fix=fix, severity="warn")


def _is_taken(study: Study, ref: Use, kind: str, house: str) -> bool:
    """Whether the ref's key is the server's usual one for its kind, or names a role that some tool takes."""
    if ref.key in (house, f"{house}s", *_list_keys(study, kind)):
        return True
    return not spells(ref.key, kind) and any(
        ref.key in other.properties and not _only_names_new_things(study, other, ref.key)
        for other in study.session.tools.values()
    )


def _only_names_new_things(study: Study, tool: Tool, key: str) -> bool:
    calls = [seen for _, seen in study.successes(tool)]
    new = any(use.key == key for seen in calls for use in seen.new_names)
    return new and not any(use.key == key for seen in calls for use in seen.lookups)


def _list_keys(study: Study, kind: str) -> Iterator[str]:
    keys = (key for tool in study.session.tools.values() for key in tool.properties)
    return (key for key in keys if stem(key) and is_plural(key) and spells(key, kind))


def _unproduced(study: Study, case: Case, seen: Observation) -> Iterator[Finding]:
    for key, use in {use.key: use for use in seen.lookups if use.path[0] == use.key}.items():
        assert use.entity
        kind = use.entity["kind"]
        if kind not in CONTRACT_KINDS or (key not in seen.tool.required and not stem(key)):
            continue
        producer = _find_producer(study, kind)
        house = study.house_keys[kind]
        if not producer and not _tells_without(study, case, seen, use):
            title = f"it takes `{key}`, but no tool returns the name of any {kind}"
            yield finding(
                seen,
                f"no tool returns the name of any {kind}",
                title,
                fix=f"add a tool that makes or lists each {kind}",
            )
        elif producer and house and key != house and spells(key, kind) and not is_plural(key):
            keys = {ref.key for ref in producer.refs if ref.entity and ref.entity["kind"] == kind}
            if house in keys and key not in keys:
                title = f"it takes the {kind} as `{key}`, but {producer.tool.name} returns it as `{house}`"
                cause = f"an input is `{key}`, but tools return `{house}`"
                yield finding(seen, cause, title, at=study.session.locate(seen, key), fix=f"take it as `{house}`")


def _find_producer(study: Study, kind: str) -> Observation | None:
    """A call whose reply holds the name of a `kind` that it was not given. Likely tools are tried first."""

    def unlikelihood(tool: Tool) -> tuple[bool, ...]:
        makes = bool({"create", "add", "new"} & set(tool.words))
        return (
            kind not in stem(tool.name),
            not makes,
            not tool.seems_read_only,
            kind not in json.dumps(tool.definition).lower(),
        )

    for tool in sorted(study.session.tools.values(), key=unlikelihood)[:MAX_PRODUCERS_TRIED]:
        for _, seen in study.successes(tool):
            given = {use.name for use in seen.lookups}
            for entity in seen.after.entities:
                if entity["kind"] == kind and entity["name"] not in given and _mentions(seen, entity["name"]):
                    return seen
    return None


def _tells_without(study: Study, case: Case, seen: Observation, use: Use) -> bool:
    """Whether the tool returns the name itself when the input, being optional, is left out."""
    if use.key in seen.tool.required:
        return False
    study.session.reset(case)
    rest = {key: value for key, value in case.arguments.items() if key != use.key}
    return _mentions(study.session.call(seen.tool, rest), use.name)


def _mentions(seen: Observation, name: str) -> bool:
    return json.dumps(name, ensure_ascii=False)[1:-1] in seen.reply.everything


def _dead_hints(study: Study, seen: Observation) -> Iterator[Finding]:
    hints = follow(seen.reply.body, "nextSteps")
    for hint in hints if isinstance(hints, list) else ():
        text = hint if isinstance(hint, str) else json.dumps(hint)
        if not any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text) for name in study.session.tools):
            title = f"the nextSteps entry {text!r} names no tool"
            at = study.session.locate(seen, text)
            yield finding(seen, "a nextSteps entry names no tool", title, at=at, fix="name a tool from tools/list")
