"""The rule that a name or a text arrives whole, however long it is and whatever its alphabet."""

from collections.abc import Iterator

from blendcheck.cases import alterations
from blendcheck.cases.alterations import FOREIGN_TEXT, LONG_NAME, LONG_TEXT, PLAIN_TEXT, QUOTED_TEXT, Alteration, holds
from blendcheck.cases.experiments import Experiment, Experiments
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import exceptions
from blendcheck.checks.rules.comparisons import intendable, mentions, told
from blendcheck.model import jsontree
from blendcheck.model.finding import Finding
from blendcheck.session.observation import Observation

LOST = intendable(
    Rule(
        "robustness.text-lost",
        "long, quoted or non-ASCII text does not arrive whole",
        "send and read UTF-8, decode only a complete message, and never paste text into source or a data path",
    )
)
NAME_CUT = intendable(
    Rule(
        "robustness.name-cut",
        "Blender cuts a long name, and the reply gives the uncut one",
        "refuse a name that is too long, or return the `.name` that Blender gave",
        "naming",
    )
)


def examine(lab: Experiments) -> Iterator[Finding]:
    good = lab.plain.seen
    names = [use.path for use in good.new_names]
    for path in alterations.stored_texts(good):
        is_name = path in names
        if not (is_name or _takes_any_text(lab, path)):
            continue
        for other in alterations.altered(good, path, FOREIGN_TEXT, QUOTED_TEXT, LONG_NAME if is_name else LONG_TEXT):
            if experiment := lab.altered(other):
                yield from list(_judge(good, experiment, other)) or _dropped(lab, experiment, other)


def _takes_any_text(lab: Experiments, path: jsontree.Path) -> bool:
    """False for a choice or an expression that the schema shows as plain text."""
    made = map(lab.altered, alterations.altered(lab.plain.seen, path, PLAIN_TEXT))
    return any(each and each.seen.reply.ok and holds(each.seen.changes, PLAIN_TEXT) for each in made)


def _dropped(lab: Experiments, experiment: Experiment, other: Alteration) -> Iterator[Finding]:
    """A long text that fails, although the tool takes both its alphabet and its size."""
    if other.value != LONG_TEXT or experiment.seen.reply.ok:
        return
    controls = alterations.altered(lab.plain.seen, other.path, FOREIGN_TEXT, "-" * len(LONG_TEXT.encode()))
    made = [each.seen for each in map(lab.altered, controls) if each and each.seen.reply.ok]
    if len(made) == 2:
        title = told(experiment, "it fails, though it takes ASCII text of that size")
        detail = experiment.seen.reply.summary()
        yield LOST.broken_by(experiment.seen, title, compared=made[1].call, detail=detail, key=other.key)


def _judge(good: Observation, experiment: Experiment, other: Alteration) -> Iterator[Finding]:
    seen, text = experiment.seen, other.value
    if not seen.reply.ok:
        garbled = (raised for raised in seen.trace["raised"] if raised["type"].startswith(("Unicode", "Syntax")))
        raised = next(garbled, None) or exceptions.unplanned(seen)
        if raised and not (raised["planned"] or exceptions.is_blenders_refusal(raised)):
            yield exceptions.finding(LOST, seen, raised, experiment.when, "fail") | {"compared": good.call}
        return
    if holds(seen.changes, text):
        return
    kept = [entity["name"] for entity in seen.made]
    cut = next((name for name in kept if text.startswith(name)), None)
    claims = bool(mentions(seen, text))
    if cut and claims and mentions(seen, cut) == mentions(seen, text) * text.count(cut):
        title = told(experiment, f"Blender keeps the first {len(cut.encode())} bytes, and the reply gives them all")
        yield NAME_CUT.broken_by(seen, title, compared=good.call, key=other.key)
    elif not cut and not any(mentions(seen, name) for name in kept if name not in seen.given and text != LONG_TEXT):
        # Most texts in Blender have a fixed size, so the loss of a long one's end is only a warning.
        is_sure = claims and text not in (LONG_NAME, LONG_TEXT)
        title = told(experiment, "it reports success, but the file does not have that text")
        yield LOST.broken_by(seen, title, compared=good.call, key=other.key, severity="fail" if is_sure else "warn")
