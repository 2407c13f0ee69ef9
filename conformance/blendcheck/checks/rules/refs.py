"""The rule on returned names: each is the real name of what the call made or touched."""

import json
from collections.abc import Iterator
from functools import partial

from blendcheck.checks.rule import Rule
from blendcheck.model import jsontree
from blendcheck.model.change import shape
from blendcheck.model.finding import Finding
from blendcheck.model.vocabulary import CONTRACT_KINDS, kind_of, spells, words
from blendcheck.session.observation import Observation, Use, without_suffix

_rule = partial(Rule, fix="return the `.name` of the thing itself, read after Blender has named it")
MISSING = _rule("refs.missing", "a returned name does not exist")
ECHOED = _rule("refs.echoed", "the name asked for is echoed, not the name that Blender chose")
STALE = _rule("refs.stale", "a name from before the call is returned")
UNRELATED = _rule("refs.unrelated", "the primary ref names something else")


def judge(seen: Observation, first: Observation | None = None) -> Iterator[Finding]:
    """Judge a successful call's refs. `first` is the same call, made just before."""
    for ref in seen.refs:
        if problem := _problem(seen, ref, first):
            rule, remark = problem
            yield rule.broken_by(seen, f"`{ref.key}` is {ref.name!r}, {remark}", changes=seen.data_changes, key=ref.key)


def near_misses(seen: Observation) -> Iterator[Finding]:
    """Names anywhere in the reply that nothing has, and that are a real one with another suffix or case.

    Outside the refs, a name that is nothing like a real one may be of something in another file, or no name at all.
    """
    entities = (*seen.before.entities, *seen.after.entities)
    real = {entity["name"] for entity in entities}
    alike = {(entity["kind"], without_suffix(entity["name"]).casefold()): entity["name"] for entity in entities}
    for path, name in jsontree.strings(seen.reply.body):
        key = jsontree.key_of(path)
        kind = kind_of(key)
        if kind and spells(key, kind.name) and name not in real and name not in seen.given and not name.isupper():
            meant = alike.get((kind.name, without_suffix(name).casefold()))
            if meant and (name != name.lower() or "name" in words(key)):  # `"action": "walk"` may be no name.
                title = f"`{jsontree.show(path)}` is {name!r}, but no {kind.name} has that name; there is {meant!r}"
                yield MISSING.broken_by(seen, title, key=key)
                return


def _problem(seen: Observation, ref: Use, first: Observation | None) -> tuple[Rule, str] | None:
    if ref.entity is None:
        kind = kind_of(ref.key)
        if kind and kind.name in CONTRACT_KINDS and not _is_only_in_the_diff(seen, ref, kind.name):
            return MISSING, f"but no {kind.name} has that name"
        return None if kind or seen.reply.enveloped else (MISSING, "but nothing has that name")
    if ref.entity in seen.made or {"old", "previous", "source", "original"} & set(words(ref.key)):
        return None
    if any(ref.entity["uid"] == old["uid"] and ref.name != old["name"] for old in seen.gone if old["uid"]):
        return None  # A rename took the name over, and its old holder got the suffix.
    sort = ref.entity["kind"]
    unreported = [item["name"] for item in seen.made if item["kind"] == sort and not _is_returned(seen, item["name"])]
    namesakes = [name for name in unreported if without_suffix(name) == without_suffix(ref.name)]
    if namesakes and _is_meant_for_the_new_thing(seen, ref, sort, first):
        return ECHOED, f"but Blender named the new {sort} {namesakes[0]!r}"
    if unreported and ref.entity in seen.gone and len(seen.gone) == len(seen.made):
        return STALE, f"but the call renamed that to {unreported[0]!r}"
    is_primary = seen.reply.enveloped and ref is seen.refs[0]
    if is_primary and seen.data_changes and ref.name not in seen.given and not seen.touched(ref.name):
        return UNRELATED, "which the call neither made nor touched"
    return None


def _is_meant_for_the_new_thing(seen: Observation, ref: Use, kind: str, first: Observation | None) -> bool:
    if any(use.name == ref.name for use in seen.new_names):
        return True
    if first:
        return any(earlier.key == ref.key and earlier.entity in first.made for earlier in first.refs)
    return not _is_changed(seen, kind, ref.name)


def _is_changed(seen: Observation, kind: str, name: str) -> bool:
    """An object that is split in two counts as changed, although only its mesh is."""
    place = f"{kind}s[{json.dumps(name, ensure_ascii=False)}]"
    return any(
        place in change["path"] or (kind == "object" and shape(change).startswith("meshes[]."))
        for change in seen.data_changes
    )


def _is_returned(seen: Observation, name: str) -> bool:
    among = seen.reply.refs if seen.reply.enveloped else seen.reply.body
    return any(text == name for _, text in jsontree.strings(among))


def _is_only_in_the_diff(seen: Observation, ref: Use, kind: str) -> bool:
    """Whether the name is of a part that the index of names lacks, such as an F-curve's modifier."""
    indexed = any(entity["name"] == ref.name for entity in seen.after.entities)
    return kind in ("modifier", "node", "collection") and not indexed and seen.touched(ref.name)
