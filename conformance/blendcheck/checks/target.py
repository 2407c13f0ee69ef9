"""A call changes the thing that it names, whatever is selected, and nothing else unannounced."""

from collections.abc import Iterator

from blendcheck.cases import alterations, experiments
from blendcheck.cases.experiments import Experiment, Experiments
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules.comparisons import datablock, intendable, says_the_same, told, verdict
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client import schemas
from blendcheck.model import jsontree
from blendcheck.model.change import Change
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.finding import Finding
from blendcheck.model.requests.situations import BYSTANDER
from blendcheck.model.vocabulary import kind_of, words
from blendcheck.session.compare import contrast
from blendcheck.session.observation import Observation, Use

SELECTION = intendable(
    Rule(
        "target.selection",
        "the result depends on what is selected or active, although the call names its target",
        "work on the named data directly, or give the operator its objects with `temp_override`",
    )
)
OTHER = intendable(
    Rule("target.other-changed", "the call changes another thing than the one that it names", "look the name up")
)
SHARED = intendable(
    Rule(
        "target.shared-data",
        "the change reaches other objects through shared data, and the reply does not say so",
        "copy the data first, or name the other objects in `warnings`",
        severity="warn",
    )
)
REMOVED = intendable(
    Rule(
        "target.shared-data-removed",
        "the call removes data that another object uses",
        "remove the data only when it has no `users` left",
        "lost-data",
    )
)
_OF_THE_SELECTION = {"selected", "selection", "active"}


def check(subject: Subject) -> Verdict:
    first = subject.observe()
    lab = experiments.on(subject.session, subject.tool, subject.case, subject.cases.log)
    makes_object = any(entity["kind"] == "object" for entity in first.made)
    if not (first.lookups or makes_object) or first.replaced_file or subject.walks_the_history:
        raise Skip("it names nothing that is in the scene, and makes no object")
    good = lab.working().seen
    pair = [each for each in lab.situated("focused", "distracted") if each.seen.reply.ok]
    if not any(seen.data_changes for seen in (good, *(each.seen for each in pair))):
        raise Skip("it changes no data")
    findings: list[Finding] = []
    if len(pair) == 2:
        findings += _selection(subject, lab, *pair)
    elif pair and makes_object and pair[0].situation == "distracted":
        findings += _strayed(good, pair[0], _reaching(pair[0], BYSTANDER))
    swaps = [swap for use in good.lookups[:3] if (swap := _swapped(lab, use))]
    for use, control, swapped in [] if findings else swaps:
        findings += _other_changed(lab, use, control, swapped)
    shared = lab.situated("shared")
    for experiment in shared:
        findings += _shared(experiment, is_silent=says_the_same(experiment.seen, good, first))
    if not (pair or swaps or shared):
        if good.before.mode != "OBJECT":
            raise Untested("its case does not start in object mode, where the selection can be varied")
        raise Skip("it names no object, and the scene has no other thing of the kind that it names")
    return verdict(lab, findings, "it changed what it names")


def _selection(subject: Subject, lab: Experiments, focused: Experiment, distracted: Experiment) -> Iterator[Finding]:
    seen = distracted.seen
    if lab.difference(focused.seen, seen) is None:
        return
    different = contrast(
        subject.session,
        focused.seen,
        seen,
        repeat_control=lambda: lab.anew("focused").seen,
        repeat_other=lambda: lab.anew("distracted").seen,
    )
    yield from _strayed(focused.seen, distracted, different)


def _strayed(control: Observation, distracted: Experiment, different: list[Change]) -> Iterator[Finding]:
    if not different:
        return
    seen, tool = distracted.seen, distracted.seen.tool
    strayed = [change for change in _reaching(distracted, BYSTANDER) if change not in control.changes]
    what = f"it changes {BYSTANDER!r}" if strayed else "the result is not the one with the named object selected"
    # The selection may be the default of an input that the call leaves out, or be what the tool is said to work on.
    left_out = (kind_of(key) for key in tool.properties if key not in seen.arguments)
    may_mean_to = any(kind and kind.name == "object" for kind in left_out) or bool(
        _OF_THE_SELECTION & set(words(f"{tool.name} {tool.description}"))
    )
    yield SELECTION.broken_by(
        seen,
        told(distracted, what),
        changes=strayed or different,
        compared=control.call,
        severity="warn" if may_mean_to else "fail",
    )


def _swapped(lab: Experiments, use: Use) -> tuple[Use, Experiment, Experiment] | None:
    """The call, and the same call with another thing of that kind in place of `use`."""
    entity = use.entity
    assert entity
    control = next(iter(lab.situated("focused")), lab.plain)
    siblings = [
        other["name"]
        for other in control.seen.before.entities
        if (other["kind"], other["owners"]) == (entity["kind"], entity["owners"])
        and other["name"] not in control.seen.given
    ]
    for other in alterations.altered(control.seen, use.path, *([BYSTANDER] if BYSTANDER in siblings else siblings[:1])):
        if swapped := lab.altered(other, "focused" if control.situation else None):
            return use, control, swapped
    return None


def _other_changed(lab: Experiments, use: Use, control: Experiment, swapped: Experiment) -> Iterator[Finding]:
    """Naming another thing gives the very same result, and one of the two things changes in it."""
    if not (control.seen.reply.ok and swapped.seen.reply.ok and use.entity):
        return
    if lab.difference(control.seen, swapped.seen) != []:
        return
    substitute = next(text for path, text in jsontree.strings(swapped.seen.arguments) if path == use.path)
    for unnamed, one, other in ((use.name, swapped, control), (substitute, control, swapped)):
        seen = one.seen
        owners = [owner for each in seen.lookups if each.entity for owner in each.entity["owners"]]
        changes = _reaching(one, unnamed, use.entity["kind"] == "object")
        if changes and unnamed not in (*seen.given, *owners):
            yield OTHER.broken_by(
                seen,
                f"`{use.key}` makes no difference: {unnamed!r} changes when another is named",
                changes=changes,
                compared=other.seen.call,
                key=use.key,
                severity="warn" if _has_switches(seen) else "fail",
            )


def _has_switches(seen: Observation) -> bool:
    """Whether another argument could have told the tool to work on everything, or on something else."""
    choices = [key for key in seen.arguments if "enum" in schemas.at(seen.tool.schema, (key,))]
    return bool(choices) or any(value is True for value in seen.arguments.values())


def _shared(experiment: Experiment, is_silent: bool) -> Iterator[Finding]:
    seen = experiment.seen
    if not seen.reply.ok:
        return
    if gone := [change for change in seen.changes if (change["op"], change["path"]) == ("removed", _path(BYSTANDER))]:
        yield REMOVED.broken_by(seen, told(experiment, f"{BYSTANDER!r} is deleted too"), changes=gone)
    elif is_silent and BYSTANDER not in seen.reply.everything:
        still_shared = [path for path, names in experiment.after["wearers"].items() if BYSTANDER in names]
        reached = [change for change in _reaching(experiment, BYSTANDER) if datablock(change) in still_shared]
        if reached := [change for change in reached if change["path"] != f"{datablock(change)}.name"]:
            title = told(experiment, "that object changes too, and the reply does not say so")
            yield SHARED.broken_by(seen, title, changes=reached)


def _reaching(experiment: Experiment, name: str, is_object: bool = True) -> list[Change]:
    """The changes to an object and to the data that it shows, or to another thing of that name."""
    if not is_object:
        return [change for change in experiment.work if f'["{name}"]' in change["path"]]
    worn = [path for path, names in experiment.before["wearers"].items() if name in names]
    return [change for change in experiment.work if datablock(change) in (_path(name), *worn)]


def _path(name: str) -> str:
    return f'objects["{name}"]'
