"""A returned name is the real name of what the call made or touched, and the next tool accepts it."""

import json
from collections.abc import Iterable, Iterator

from blendcheck.cases.bad_calls import ABSENT
from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.change import shape
from blendcheck.model.errors import Skip
from blendcheck.model.report import Finding
from blendcheck.model.text import count
from blendcheck.model.trace import Entity
from blendcheck.model.vocabulary import CONTRACT_KINDS, kind_of, words
from blendcheck.session.observation import Observation, Use, without_suffix

MAX_CONSUMERS_TRIED = 40
FIX = "return the `.name` of the thing itself, read after Blender has named it"


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    seen = study.observe(tool, case)
    if not seen.refs:
        raise Skip("it returns no names")
    calls = ((case, seen), *study.variants(tool, case))
    findings = next(filter(None, (_once_and_again(study, *call) for call in calls)), [])
    if seen.new_names and not findings:  # A rename meets a taken name only when it is given one.
        accepted = (
            other for bad, other, _ in study.bad_calls(tool, case) if bad.sort == "clash" and other and other.reply.ok
        )
        findings = [found for other in accepted for found in judge(other, first=seen)][:1]
    if not findings:
        findings = list(_rejected(study, case, seen))
    for found, ref in ((found, ref) for found in findings for ref in seen.refs if f"`{ref.key}`" in found["title"]):
        if at := study.session.locate(seen, ref.key):
            found["at"] = at
    return Verdict(findings, f"{count(len(seen.refs), 'name')} resolved")


def _once_and_again(study: Study, case: Case, seen: Observation) -> list[Finding]:
    findings = list(judge(seen))
    if findings or not seen.made:
        return findings
    again = study.session.run_twice(seen.tool, case)  # Now the name is taken.
    return list(judge(again, first=seen)) if again.reply.ok else []


def judge(seen: Observation, first: Observation | None = None) -> Iterator[Finding]:
    """Judge a successful call's refs. `first` is the same call, made just before."""
    naming_new = {ref.key for ref in first.refs if ref.entity in first.made} if first else set()
    for ref in seen.refs:
        said = f"`{ref.key}` is {ref.name!r}"
        if ref.entity is None:
            kind = kind_of(ref.key)
            if kind and kind.name in CONTRACT_KINDS and not _is_elsewhere(seen, ref, kind.name):
                yield finding(
                    seen,
                    "a returned name does not exist",
                    f"{said}, but no {kind.name} has that name",
                    changes=seen.data_changes,
                    fix=FIX,
                )
            continue
        kind_name = ref.entity["kind"]
        unreported = [
            item["name"] for item in seen.made if item["kind"] == kind_name and not _is_returned(seen, item["name"])
        ]
        if ref.entity in seen.made or {"old", "previous", "source", "original"} & set(words(ref.key)):
            continue
        if any(ref.entity["uid"] == old["uid"] and ref.name != old["name"] for old in seen.gone if old["uid"]):
            continue  # A rename took the name over, and its old holder got the suffix.
        twins = [name for name in unreported if without_suffix(name) == without_suffix(ref.name)]
        asked_for = any(use.name == ref.name for use in seen.new_names)
        if twins and (ref.key in naming_new or asked_for or not (first or _is_changed(seen, kind_name, ref.name))):
            title = f"{said}, but Blender named the new {kind_name} {twins[0]!r}"
            yield finding(
                seen,
                "the name asked for is echoed, not the name that Blender chose",
                title,
                changes=seen.data_changes,
                fix=FIX,
            )
        elif unreported and ref.entity in seen.gone and len(seen.gone) == len(seen.made):
            title = f"{said}, but the call renamed that to {unreported[0]!r}"
            yield finding(seen, "a name from before the call is returned", title, changes=seen.data_changes, fix=FIX)
        elif (
            seen.reply.enveloped
            and ref is seen.refs[0]
            and seen.data_changes
            and ref.name not in seen.given
            and not seen.touched(ref.name)
        ):
            title = f"{said}, which the call neither made nor touched"
            yield finding(seen, "the primary ref names something else", title, changes=seen.data_changes, fix=FIX)


def _is_changed(seen: Observation, kind: str, name: str) -> bool:
    """An object that is split in two changes only in its mesh."""
    place = f"{kind}s[{json.dumps(name, ensure_ascii=False)}]"
    return any(
        place in change["path"] or (kind == "object" and shape(change).startswith("meshes[]."))
        for change in seen.data_changes
    )


def _is_returned(seen: Observation, name: str) -> bool:
    among = seen.reply.refs if seen.reply.enveloped else seen.reply.body
    return any(text == name for _, text in jsontree.strings(among))


def _is_elsewhere(seen: Observation, ref: Use, kind: str) -> bool:
    """Whether the name is of a part that only the diff shows, such as an F-curve's modifier."""
    indexed = any(entity["name"] == ref.name for entity in seen.after.entities)
    return kind in ("modifier", "node", "collection") and not indexed and seen.touched(ref.name)


def _rejected(study: Study, case: Case, seen: Observation) -> Iterator[Finding]:
    """Hand the primary ref to the tools that take its like. One of them must know it."""
    ref = seen.refs[0]
    if not ref.entity or ref.entity not in seen.made:
        return
    sort = ref.entity["kind"], ref.entity["type"]

    def has_its_like(entities: Iterable[Entity]) -> bool:
        return any((entity["kind"], entity["type"]) == sort for entity in entities)

    def starts_with_its_like(other: Case) -> bool:
        name = other.arguments.get(ref.key)
        return has_its_like(entity for entity in study.session.reset(other).entities if entity["name"] == name)

    refusals = []
    consumers = [tool for tool in study.session.tools.values() if ref.key in tool.properties and tool is not seen.tool]
    for consumer in consumers[:MAX_CONSUMERS_TRIED]:
        for _, example in study.successes(consumer, starts_with_its_like):
            if not has_its_like(use.entity for use in example.lookups if use.path == (ref.key,) and use.entity):
                continue
            study.session.run(seen.tool, case)
            names = {
                other.key: other.name for other in seen.refs if len(other.path) == 1 and other.key in example.arguments
            }
            answer = study.session.call(consumer, example.arguments | names).reply
            if answer.ok:
                return
            control = study.session.call(consumer, example.arguments | names | {ref.key: ABSENT}).reply
            if answer.summary().replace(ref.name, ABSENT) != control.summary().replace(ref.name, ABSENT):
                return  # It knows the name, and refuses for a reason of its own.
            if ref.name in answer.summary():  # Otherwise it does not say whether the name is to blame.
                refusals.append(f"{consumer.name}: {answer.summary()}")
            break
    if refusals:
        title = f"`{ref.key}` is {ref.name!r}, which every tool that takes it rejects as unknown"
        fix = "leave it where those tools look, such as linked into the scene"
        yield finding(seen, "every consumer rejects the returned name", title, detail="\n".join(refusals), fix=fix)
