"""A call leaves the artist's settings, unused data and other add-ons as it found them, unless they are its job."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from blendcheck.cases import experiments
from blendcheck.cases.experiments import Experiment
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules.comparisons import intendable, mentions, told, verdict
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model import jsontree
from blendcheck.model.change import Change, shape
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding, Severity
from blendcheck.model.requests.inventory import NEIGHBOUR
from blendcheck.model.vocabulary import words
from blendcheck.session.observation import Observation, without_suffix


class Setting(NamedTuple):
    rule: Rule
    shapes: str  # a pattern for its changes
    topics: set[str]  # the words by which a tool says that it is about this


def _setting(id: str, what: str, severity: Severity, shapes: str, topics: str) -> Setting:
    cause, fix = f"the call leaves {what} changed", "put it back, in a `finally` block; copy a vector that you keep"
    return Setting(intendable(Rule(f"side-effects.{id}", cause, fix, "debris", severity)), shapes, set(topics.split()))


SETTINGS = (
    _setting("cursor", "the 3D cursor", "fail", r"scenes\[\]\.cursor\.", "cursor"),
    _setting("frame", "the current frame", "fail", r"scenes\[\]\.frame_current", "playhead current timeline jump"),
    _setting("engine", "the render engine", "fail", r"scenes\[\]\.render\.engine", "engine cycles eevee workbench"),
    _setting("tool-settings", "the tool settings", "warn", r"context\.scenes\[\]\.tool_settings", "brush snap pivot"),
    _setting("selection", "the selection", "warn", r"context\.(active_object|selected_objects)", "select active mode"),
)
ORPHAN = intendable(
    Rule(
        "side-effects.orphan",
        "the call leaves the data that it replaced as an orphan",
        "remove the old data once it has no `users`",
        "debris",
        "warn",
    )
)
RENAMED = intendable(
    Rule(
        "side-effects.renamed",
        "something of the artist's has lost its name to something of the call's",
        "let Blender number the new datablock",
        "naming",
    )
)
KEYED = intendable(
    Rule(
        "side-effects.keyframes",
        "the call inserts keyframes when auto keying is on",
        "set the values directly, or switch `use_keyframe_insert_auto` off meanwhile",
        "debris",
        "warn",
    )
)
HANDLERS_REMOVED = intendable(
    Rule("side-effects.handlers-removed", "the call removes other add-ons' handlers", "remove only your own", "debris")
)
HANDLERS_PILE_UP = intendable(
    Rule(
        "side-effects.handlers-pile-up", "each call adds its handler again", "add it only if it is not there", "debris"
    )
)


def check(subject: Subject) -> Verdict:
    if subject.observe().replaced_file or subject.walks_the_history:
        raise Skip("it replaces the whole state on purpose")
    lab = experiments.on(subject.session, subject.tool, subject.case, subject.cases.log)
    plain = lab.working()
    findings = [*_orphans(plain), *_renamed(plain.seen), *_handlers_removed(plain)]
    for experiment in (plain, *lab.situated("at-work", "distracted")):
        if experiment.seen.reply.ok:
            findings += [*_settings(experiment), *_keyed(plain.seen, experiment)]
    findings += _handlers_piling_up(lab.sequence)
    return verdict(lab, findings, "settings, selection and handlers were kept, and no orphan was left")


def _settings(experiment: Experiment) -> Iterator[Finding]:
    seen, tool = experiment.seen, experiment.seen.tool
    if not (_does_more_than_settings(experiment) or tool.seems_read_only):
        return
    for rule, shapes, topics in SETTINGS:
        changes = [change for change in seen.changes if re.match(shapes, shape(change))]
        is_its_job = topics & set(words(" ".join([tool.name, *seen.arguments])))
        # Blender itself selects what is new, and cannot keep selected what is gone or hidden.
        is_usual = rule.id == "side-effects.selection" and _alters_what_can_be_selected(seen)
        if not changes or is_its_job or is_usual:
            continue
        value = changes[0]["after"]
        is_announced = topics & set(words(tool.description)) or (isinstance(value, str) and mentions(seen, value))
        was_asked_for = not isinstance(value, list) and any(
            value == given for _, given in jsontree.walk(seen.arguments)
        )
        name = changes[0]["path"].rpartition(".")[2]
        yield rule.broken_by(
            seen,
            told(experiment, rule.cause),
            at=next((point for point in seen.trace["points"] if point["name"] in (name, "frame_set")), None),
            changes=changes,
            severity="warn" if is_announced or was_asked_for or _sets_up_the_scene(seen) else rule.severity,
        )


def _does_more_than_settings(experiment: Experiment) -> bool:
    """A call that changes nothing but the scene's settings or the selection has them as its job."""
    return bool(experiment.seen.files) or not all(map(_is_scene_setting, experiment.work))


def _is_scene_setting(change: Change) -> bool:
    return change["path"].startswith("scenes[") and ".collection." not in change["path"]


def _sets_up_the_scene(seen: Observation) -> bool:
    """Whether it sets the frame range or other render settings too, as a preset does."""
    return any(
        re.match(r"scenes\[\]\.(frame_(start|end)|eevee|view_settings)", shape(change)) for change in seen.changes
    )


def _alters_what_can_be_selected(seen: Observation) -> bool:
    is_hiding = any("hid" in shape(change) or "exclude" in shape(change) for change in seen.data_changes)
    return is_hiding or any(entity["kind"] == "object" for entity in (*seen.made, *seen.gone))


def _orphans(plain: Experiment) -> Iterator[Finding]:
    """An object's data or action that the call has replaced. Deleting an object leaves these too, as Blender does."""
    seen = plain.seen
    abandoned = [plain.before["used"][uid] for uid in plain.after["unused"] if uid in plain.before["used"]]
    for change in seen.data_changes:
        old = jsontree.follow(change["before"], "ref")
        if old in abandoned and change["after"] and shape(change).endswith((".data", ".action")):
            yield ORPHAN.broken_by(seen, f"it replaces {old}, and leaves that with no users", changes=[change])


def _renamed(seen: Observation) -> Iterator[Finding]:
    for change in seen.data_changes:
        old, new = change["before"], change["after"]
        is_numbered = (
            shape(change).count("[]") == 1 and change["path"].endswith("].name") and without_suffix(new) == old
        )
        if is_numbered and new not in seen.given and not mentions(seen, new):
            yield RENAMED.broken_by(seen, f"it leaves {old!r} renamed to {new!r}", changes=[change])


def _keyed(good: Observation, experiment: Experiment) -> Iterator[Finding]:
    usual, keys = ([c for c in each.changes if c["path"].startswith("actions[")] for each in (good, experiment.seen))
    if experiment.situation == "at-work" and keys and not usual:
        yield KEYED.broken_by(experiment.seen, changes=keys, compared=good.call)


def _handlers_removed(plain: Experiment) -> Iterator[Finding]:
    emptied = [name for name, handlers in plain.after["handlers"].items() if NEIGHBOUR not in handlers]
    if emptied:
        yield HANDLERS_REMOVED.broken_by(plain.seen, f"it removes other add-ons' handlers from `{emptied[0]}`")


def _handlers_piling_up(sequence: list[Experiment]) -> Iterator[Finding]:
    for experiment in sequence[1:]:
        for name, handlers in experiment.after["handlers"].items():
            before = Counter(experiment.before["handlers"][name])
            for handler in (Counter(handlers) - before).keys() & before.keys():
                yield HANDLERS_PILE_UP.broken_by(
                    experiment.seen,
                    f"the same call adds `{handler}` to `{name}` once more each time",
                    severity="warn" if experiment.seen.made else "fail",  # Each new thing may need its own.
                )
