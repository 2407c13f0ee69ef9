"""A call leaves no reference that leads nowhere, and its work is still there when the file is saved and reopened."""

from collections import Counter
from collections.abc import Iterator

from blendcheck.cases import experiments
from blendcheck.cases.experiments import Experiment
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules.comparisons import (
    datablock,
    intendable,
    is_linked,
    says_the_same,
    told,
    verdict,
)
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.change import Change
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding
from blendcheck.model.removals import removals

DANGLING = intendable(
    Rule(
        "integrity.dangling",
        "the call leaves a reference that leads nowhere",
        "update or remove what refers to the thing, and check a reference before you store it",
    )
)
LINKED = intendable(
    Rule(
        "integrity.linked-edit",
        "the call edits linked data, and the edit is gone when the file is reopened",
        "refuse a datablock that has a `library`",
        "lost-data",
    )
)
UNUSED = intendable(
    Rule(
        "integrity.unused",
        "what the call made has no user, so saving drops it",
        "give it a user or set `use_fake_user`; remove it if it was only a step on the way",
        "lost-data",
        "warn",
    )
)
UNSAVED = intendable(
    Rule(
        "integrity.unsaved",
        "part of the call's work is gone when the file is reopened",
        "store it in the file: `pack` an image whose pixels were edited",
        "lost-data",
        "warn",
    )
)


def check(subject: Subject) -> Verdict:
    first = subject.observe()
    lab = experiments.on(subject.session, subject.tool, subject.case, subject.cases.log)
    if first.replaced_file or subject.walks_the_history:
        raise Skip("it replaces the whole state on purpose")
    plain = lab.working()
    if not plain.seen.data_changes:
        raise Skip("it changes no data")
    findings: list[Finding] = []
    for experiment in (plain, *lab.situated("referenced", "animated", "linked"), *lab.among_neighbours(plain.seen)):
        if experiment.seen.reply.ok:
            is_silent = says_the_same(experiment.seen, plain.seen, first)
            findings += [*_dangling(experiment, is_silent), *_unsaved(experiment, is_silent)]
    return verdict(lab, findings, "no reference dangles, and the work survived saving")


def _dangling(experiment: Experiment, is_silent: bool) -> Iterator[Finding]:
    seen, before = experiment.seen, experiment.before
    inherited = {(old["kind"], old["wanted"]) for old in before["dangling"]}  # A copy brings these along.
    had = Counter((old["uid"], old["kind"]) for old in before["dangling"])
    has = Counter((new["uid"], new["kind"]) for new in experiment.after["dangling"])
    existed = {entity["name"] for entity in seen.before.entities}
    is_deletion = bool(removals(seen.data_changes))
    if is_deletion and not is_silent:  # The reply has news, such as a warning of what now dangles.
        return
    for new in experiment.after["dangling"]:
        if (new["kind"], new["wanted"]) in inherited or not (has - had)[new["uid"], new["kind"]]:
            continue
        # Blender's own delete leaves such references too, and a caller may name what it will make next.
        was_asked_for = any(text in new["wanted"] and text not in existed for text in seen.given if text)
        is_borrowed = new["kind"] == "F-curve" and not seen.gone  # It may be an action that fits another rig.
        what = f"no slot of the action {new['wanted']!r}, so nothing is animated"
        what = what if new["kind"] == "action slot" else f"a {new['kind']} reference to nothing: {new['wanted']}"
        yield DANGLING.broken_by(
            seen,
            told(experiment, f"it leaves {new['holder']} with {what}"),
            key=new["kind"],
            severity="warn" if is_deletion or was_asked_for or is_borrowed else "fail",
        )


def _unsaved(experiment: Experiment, is_silent: bool) -> Iterator[Finding]:
    seen = experiment.seen
    lost = [made for made in seen.data_changes if any(_overlap(made, gone) for gone in experiment.unsaved)]
    edits = [change for change in lost if is_linked(change) and "users" not in change]
    edits = [change for change in edits if datablock(change) in experiment.after["used"].values()]
    unused = [change for change in lost if change["op"] == "added" and change.get("users") == 0]
    rest = [gone for gone in experiment.unsaved if "users" not in gone and any(_overlap(gone, made) for made in lost)]
    if edits:
        title = told(experiment, "it reports success, but the edit is gone once the file is saved and reopened")
        yield LINKED.broken_by(seen, title, changes=edits, severity="fail" if is_silent else "warn")
    if unused and not experiment.situation:
        yield UNUSED.broken_by(seen, f"{unused[0]['path']} has no user, so saving drops it", changes=unused)
    if rest and not (unused or edits) and not experiment.situation:
        yield UNSAVED.broken_by(seen, changes=rest)


def _overlap(one: Change, other: Change) -> bool:
    return one["path"].startswith(other["path"]) or other["path"].startswith(one["path"])
