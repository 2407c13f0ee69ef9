"""A call that reports success has done what its arguments ask."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from blendcheck.cases import alterations, experiments
from blendcheck.cases.alterations import Alteration
from blendcheck.cases.bad_calls import ABSENT, BadCall
from blendcheck.cases.experiments import Experiment, Experiments
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules.comparisons import intendable, mentions, says_the_same, told, verdict
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client import schemas
from blendcheck.model import jsontree
from blendcheck.model.change import Change, show
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.finding import Finding
from blendcheck.model.text import count
from blendcheck.model.trace import Point
from blendcheck.session.observation import Observation

UNKNOWN_NAME = intendable(
    Rule("effect.unknown-name", "an unknown name gets the reply of a success", "refuse a name that is not found")
)
NOTHING = intendable(
    Rule(
        "effect.nothing-happened",
        "the call reports success and does nothing",
        "check that each operator returns FINISHED and each lookup finds something; else refuse",
    )
)
IGNORED = intendable(
    Rule("effect.ignored-argument", "an argument makes no difference", "apply it, or take it out of the schema")
)
NOT_KEPT = intendable(
    Rule(
        "effect.value-not-kept",
        "Blender keeps another value than the one given, and the reply does not say so",
        "refuse a value out of range, or return what Blender kept",
    )
)
OVERRIDDEN = intendable(
    Rule(
        "effect.overridden",
        "the rotation is stored where the rotation mode ignores it",
        "convert it to the `rotation_mode` in use, or set that mode too",
    )
)
IsSilent = Callable[[Observation], bool]  # whether a call succeeded with a reply like the good call's


def check(subject: Subject) -> Verdict:
    first = subject.observe()
    lab = experiments.on(subject.session, subject.tool, subject.case, subject.cases.log)
    if first.replaced_file or subject.walks_the_history:
        raise Skip("it replaces the whole state on purpose")
    good = lab.working().seen

    def is_silent(seen: Observation) -> bool:
        return seen.reply.ok and says_the_same(seen, good, first)

    if not (good.changes or good.files):
        return _idle(subject, lab)
    findings: list[Finding] = []
    for trial in subject.derived_calls():
        if isinstance(trial.call, BadCall) and trial.call.sort == "unknown" and trial.seen and is_silent(trial.seen):
            findings += _unknown_name(subject, lab, trial.seen, trial.call.what)
    situations = lab.situated(
        "unselected", "hidden", "excluded", "shared", "linked", "rotation-mode", "translated", "renamed"
    )
    for experiment in situations:
        findings += _overridden(experiment)
        if is_silent(experiment.seen) and not subject.tool.seems_read_only:
            findings += _left_undone(good, experiment)
    numbers = list(alterations.numbers(good)) if good.data_changes else []
    for others in numbers:
        findings += _other_values(lab, good, others, is_silent)
    return verdict(
        lab, findings, f"it worked in {count(len(situations), 'situation')}, with {count(len(numbers), 'number')}"
    )


def _idle(subject: Subject, lab: Experiments) -> Verdict:
    good = lab.plain.seen
    if cancelled := _cancelled(good):
        title = f"it reports success, although `{cancelled['name']}` was cancelled and nothing changed"
        return verdict(lab, [NOTHING.broken_by(good, title, at=cancelled, severity="warn")], "nothing changed")
    writes = any(point["name"] != "frame_set" for point in good.trace["points"])
    if subject.tool.seems_read_only or not (subject.tool.may_change or writes):
        raise Skip("it only reads")
    others = [seen for _, seen in subject.variants()]
    others += [experiment.seen for experiment in lab.situated("at-work", "distracted", "hidden")]
    if any(seen.reply.ok and (seen.changes or seen.files) for seen in others):
        return Verdict([], "it has nothing to do in its case, and changes something in another")
    raise Untested("no call of it changed anything, so it needs a case that does")


def _cancelled(seen: Observation) -> Point | None:
    """The last operator that was cancelled. One that selects is, whenever the selection is right already."""
    points = reversed(seen.trace["points"])
    return next((point for point in points if point["cancelled"] and "select" not in point["name"]), None)


def _unknown_name(subject: Subject, lab: Experiments, seen: Observation, what: str) -> Iterator[Finding]:
    good = lab.plain.seen
    if seen.touched(ABSENT) or alterations.holds(seen.changes, ABSENT) or seen.files:
        return  # It took the name for a new one.
    was_missed = any(lookup["name"] == ABSENT and not lookup["found"] for lookup in seen.trace["lookups"])
    did_nothing = good.data_changes and not seen.data_changes
    if did_nothing or (was_missed and _real_name_matters(subject, lab, seen)):
        outcome = "changes nothing" if did_nothing else "carries on without it"
        yield UNKNOWN_NAME.broken_by(
            seen,
            f"given {what}, it {outcome} and replies as it does to a good call",
            at=_cancelled(seen),
            compared=good.call,
            key=what.rpartition(" ")[2],
            severity="warn" if did_nothing and seen.tool.hint("idempotent") else "fail",
        )


def _real_name_matters(subject: Subject, lab: Experiments, unknown: Observation) -> bool:
    """Operations often share their inputs, and a handler may look up one that this operation has no use for."""
    paths = {path for path, text in jsontree.strings(unknown.arguments) if text == ABSENT}
    for seen in (subject.observe(), *(seen for _, seen in subject.variants())):
        if paths <= dict(jsontree.strings(seen.arguments)).keys():
            differences = lab.difference(seen, unknown)
            return differences is None or bool(differences) or not seen.changes
    return True


def _left_undone(good: Observation, experiment: Experiment) -> Iterator[Finding]:
    seen = experiment.seen
    if good.data_changes and not seen.data_changes and not _has_nothing_to_do(good, experiment):
        title = told(experiment, "it changes nothing and replies as if it had")
        yield NOTHING.broken_by(seen, title, at=_cancelled(seen), compared=good.call, changes=good.data_changes)
    elif experiment.situation == "translated":
        missed = [lookup["name"] for lookup in seen.trace["lookups"] if not lookup["found"]]
        missed = [
            name for name in missed if {"collection": "nodes", "name": name, "found": True} in good.trace["lookups"]
        ]
        stored = [(point["name"], point["values"]) for point in seen.trace["points"]]
        skipped = [
            point
            for point in good.trace["points"]
            if point["name"] == "default_value" and (point["name"], point["values"]) not in stored
        ]
        if missed and skipped:
            title = told(experiment, f"it does not find the node {missed[0]!r}, skips its values and replies as ever")
            yield NOTHING.broken_by(seen, title, at=skipped[0], compared=good.call, fix="find the node by its `type`")


def _has_nothing_to_do(good: Observation, experiment: Experiment) -> bool:
    """Whether the situation itself has done the call's job, or has taken away the selection that it works on."""
    own_doing = {"hidden": ".hidden_objects", "rotation-mode": ".rotation_", "excluded": ".objects["}
    if experiment.situation == "unselected":
        return not any(use.entity and use.entity["kind"] == "object" for use in good.lookups)
    mark = own_doing.get(experiment.situation)
    return mark is not None and any(mark in change["path"] for change in good.changes)


def _overridden(experiment: Experiment) -> Iterator[Finding]:
    """The situation has given objects quaternions, and bones Euler angles."""
    seen = experiment.seen
    if experiment.situation != "rotation-mode" or not seen.reply.ok:
        return
    for change in seen.data_changes:
        owner, _, name = change["path"].rpartition(".")
        unused = "rotation_quaternion" if ".pose.bones[" in owner else "rotation_euler"
        is_named = any(owner.endswith(f'["{use.name}"]') for use in seen.lookups)
        rotations = [other for other in seen.changes if other["path"].startswith(f"{owner}.rotation_")]
        if name == unused and is_named and rotations == [change] and name not in seen.given:
            at = next((point for point in seen.trace["points"] if point["name"] == name), None)
            title = told(experiment, f"it sets `{name}`, which then turns nothing")
            yield OVERRIDDEN.broken_by(seen, title, at=at, changes=[change])


def _other_values(
    lab: Experiments, good: Observation, others: list[Alteration], is_silent: IsSilent
) -> Iterator[Finding]:
    """Try the first other value. If that is refused or makes no difference, try the second too."""
    alike = []
    for other in others:
        experiment = lab.altered(other)
        if not (experiment and experiment.seen.reply.ok):
            continue
        different = lab.difference(good, experiment.seen)
        if different or different is None:
            yield from _not_kept(good, experiment.seen, other, different or [], is_silent)
            return
        alike.append(experiment.seen)
    if len(alike) == len(others):
        yield from _ignored(good, alike[0], others[0])


def _not_kept(
    good: Observation, seen: Observation, other: Alteration, different: list[Change], is_silent: IsSilent
) -> Iterator[Finding]:
    for point in seen.trace["points"]:
        if not (len(point["values"]) == 1 and _is_close(point["values"][0], other.value)):
            continue
        stored = [change for change in different if change["path"].endswith(f".{point['name']}")]
        kept = [change["after"] for change in stored if type(change["after"]) in (int, float)]
        if kept and not any(_is_close(value, other.value) for value in kept):
            claims = mentions(seen, other.value) > mentions(good, other.value)
            admits = mentions(seen, kept[0]) > mentions(good, kept[0])
            if (claims and not admits) or is_silent(seen):
                said = "the reply repeats the value given" if claims else "the reply does not say so"
                yield NOT_KEPT.broken_by(
                    seen,
                    f"{other.when}, Blender keeps {show(kept[0])}, and {said}",
                    at=point,
                    compared=good.call,
                    changes=stored,
                    key=other.key,
                    severity="fail" if claims else "warn",
                )
            return


def _ignored(good: Observation, seen: Observation, other: Alteration) -> Iterator[Finding]:
    """A threshold may not be met, and an argument may belong to another choice. So only some cases are sure."""
    wanted = other.value if isinstance(other.value, list) else [other.value]
    handed = next((point for point in seen.trace["points"] if _has_run(point["values"], wanted)), None)
    is_untouched = _handed_over(seen) == _handed_over(good)
    nodes = (schemas.at(good.tool.schema, (key,)) for key in good.tool.properties)
    names = [use.path for use in (*good.lookups, *good.new_names)]
    has_choices = any("enum" in node or node.get("type") == "boolean" for node in nodes) or any(
        path not in names for path, _ in jsontree.strings(good.arguments)
    )
    is_new = bool(good.made) and not good.lookups  # Nothing in the scene can have made the value moot.
    if handed and is_new and isinstance(other.value, list):
        why, is_sure = f"`{handed['name']}` takes it and ignores it", True
    elif is_untouched and not has_choices:
        why, is_sure = "it never reaches Blender", is_new or isinstance(other.value, list)
    else:
        return
    yield IGNORED.broken_by(
        seen,
        f"`{other.key}` makes no difference: {why}",
        at=handed,
        compared=good.call,
        key=other.key,
        severity="fail" if is_sure else "warn",
    )


def _handed_over(seen: Observation) -> list[tuple[str, list[Any]]]:
    return [(point["key"], point["values"]) for point in seen.trace["points"]]


def _has_run(values: list[Any], wanted: list[Any]) -> bool:
    starts = range(len(values) - len(wanted) + 1)
    return any(all(map(_is_close, values[start:], wanted)) for start in starts)


def _is_close(one: Any, other: Any) -> bool:
    return {type(one), type(other)} <= {int, float} and math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-6)
