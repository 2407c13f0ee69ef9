"""A valid call works in any scene, at any time and with any text, or is refused on purpose."""

from collections.abc import Iterator

from blendcheck.cases import alterations, experiments
from blendcheck.cases.cases import Cases
from blendcheck.cases.experiments import LIVED_IN, PHRASES, TIDY, Experiment, Experiments
from blendcheck.cases.variants import Variant
from blendcheck.checks.rule import Rule, crash
from blendcheck.checks.rules import exceptions, texts
from blendcheck.checks.rules.comparisons import intendable, told, verdict
from blendcheck.checks.rules.exceptions import EXCEPTION
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.case import GENERATED
from blendcheck.model.finding import Finding
from blendcheck.model.requests.situations import GaveUpCleanly
from blendcheck.model.text import count
from blendcheck.session.observation import Observation

STOPS = Rule(
    "robustness.stops-working",
    "the tool stops working after an undo, a file load or its own call",
    "keep names between calls, not references, and look them up each time",
)
DISABLES = intendable(
    Rule(
        "robustness.disables-addons",
        "the call loads the factory settings, which switches off every add-on, the server's too",
        "use `wm.read_homefile(use_empty=True)`, and make the dispatcher's timer `persistent`",
        "crash",
    )
)
RUNS_LATE = intendable(
    Rule(
        "robustness.runs-after-time-out",
        "a call that was given up as timed out runs all the same",
        "take the job off the queue when its wait ends, or say that it will still run",
        severity="warn",
    )
)
MAX_VARIANTS_AMONG_NEIGHBOURS = 3
# In these the call may rightly fail. Only its way of saying so is poor.
_MAY_REFUSE = ("hidden", "excluded", "shared")


def check(subject: Subject) -> Verdict:
    lab = experiments.on(subject.session, subject.tool, subject.case, subject.cases.log)
    plain = lab.plain
    raised = exceptions.unplanned(plain.seen)
    if raised and not schemas.violation(subject.tool.schema, plain.seen.arguments):
        has_worked = subject.case.name == GENERATED or raised["type"] == "ReferenceError"
        rule, when = (STOPS, "after a file load") if has_worked else (EXCEPTION, "")
        if has_worked or not exceptions.is_blenders_refusal(raised):
            return verdict(lab, [exceptions.finding(rule, plain.seen, raised, when, "fail")], "")
    good = lab.working().seen
    if plain.disabled:
        return verdict(lab, [DISABLES.broken_by(good)], "")
    situated = [*lab.situated(*(each for each in PHRASES if each != "busy")), *lab.among_neighbours(good)]
    findings = [found for experiment in situated for found in _in_situation(good, experiment)]
    for _, variant in subject.variants()[-MAX_VARIANTS_AMONG_NEIGHBOURS:]:
        findings += (found for each in lab.among_neighbours(variant) for found in _in_situation(variant, each))
    findings += stumbles(subject.cases, subject.tool)
    for case, seen in subject.cases.stumbles(subject.tool):
        findings += _tripped_by_neighbours(lab, seen) if case.fixture == LIVED_IN else ()
    for trial in subject.derived_calls():
        if isinstance(trial.call, Variant) and trial.seen:
            findings += _variant(good, trial.seen, f"with {trial.call.what}")
    if not subject.walks_the_history:
        findings += _in_sequence(good, lab.sequence)
    findings += texts.examine(lab)
    findings += _runs_late(lab) if good.data_changes else ()
    for when, error in lab.crashes:
        found = crash(error)
        findings.append(found | {"title": f"{when}, {found['title']}"})
    return verdict(lab, findings, f"it held up in {count(len(situated), 'situation')}")


def stumbles(cases: Cases, tool: Tool) -> list[Finding]:
    """The exceptions that the search for a good call has met. A tool that never works has only these to show."""
    return [found for case, seen in cases.stumbles(tool) for found in _guessed(seen, f"in the scene {case.fixture}")]


def _guessed(seen: Observation, when: str) -> Iterator[Finding]:
    """The arguments fit the schema, but may make no sense. So only what is wrong for any arguments counts."""
    raised = exceptions.unplanned(seen)
    if raised and exceptions.is_wrong_code(seen, raised) and not schemas.violation(seen.tool.schema, seen.arguments):
        yield exceptions.finding(EXCEPTION, seen, raised, when, "fail")


def _tripped_by_neighbours(lab: Experiments, seen: Observation) -> Iterator[Finding]:
    """A guess that raised in the lived-in scene made sense after all, if it works without the neighbours."""
    raised = exceptions.unplanned(seen)
    for tidy in lab.in_scene(TIDY, seen) if raised else ():
        if raised and tidy.seen.reply.ok:
            found = exceptions.finding(EXCEPTION, seen, raised, f"in the scene {LIVED_IN}, but not in {TIDY}", "fail")
            yield found | {"compared": tidy.seen.call}


def _variant(good: Observation, seen: Observation, when: str) -> Iterator[Finding]:
    """Another choice may need arguments that the call lacks, so only wrong code is a failure."""
    raised = exceptions.unplanned(seen)
    if raised and not exceptions.is_blenders_refusal(raised):
        is_guess = not set(seen.given) <= {*good.given, *exceptions.choices(seen.tool)}
        if (is_sure := exceptions.is_wrong_code(seen, raised)) or not is_guess:
            found = exceptions.finding(EXCEPTION, seen, raised, when, "fail" if is_sure else "warn")
            yield found | {"compared": good.call}


def _in_situation(good: Observation, experiment: Experiment) -> Iterator[Finding]:
    seen, situation = experiment.seen, experiment.situation
    raised = exceptions.unplanned(seen)
    if not raised or (situation == "linked" and not good.tool.seems_read_only):  # Any refusal to edit that is right.
        return
    names_object = any(use.entity and use.entity["kind"] == "object" for use in good.lookups)
    # The lived-in scene has its own version of each named thing, which Blender may have reason to refuse.
    is_about_others = situation in ("unselected", "distracted") if names_object else situation == LIVED_IN
    if exceptions.is_blenders_refusal(raised) and not (is_about_others or good.tool.seems_read_only):
        return
    may_refuse = situation in _MAY_REFUSE or (situation in ("unselected", "distracted") and not names_object)
    found = exceptions.finding(EXCEPTION, seen, raised, experiment.when, "warn" if may_refuse else "fail")
    yield found | {"compared": good.call}


def _in_sequence(good: Observation, sequence: list[Experiment]) -> Iterator[Finding]:
    """A repeated call may find its work done or its target gone. It may not meet a stale reference."""
    for experiment in sequence:
        seen = experiment.seen
        raised = exceptions.unplanned(seen)
        if not raised or exceptions.is_blenders_refusal(raised):
            continue
        is_stale = raised["type"] == "ReferenceError"
        if is_stale or alterations.has_all(seen.before.entities, good):
            is_undone = experiment.when == "after an undo" and bool(good.steps_added)
            is_sure = is_stale or is_undone or exceptions.is_wrong_code(seen, raised)
            found = exceptions.finding(STOPS, seen, raised, experiment.when, "fail" if is_sure else "warn")
            yield found | {"compared": good.call}


def _runs_late(lab: Experiments) -> Iterator[Finding]:
    for experiment in lab.situated("busy"):
        seen = experiment.seen
        if not seen.reply.ok and seen.data_changes:
            title = told(experiment, f"it replies {seen.reply.summary()!r}, and then runs")
            yield RUNS_LATE.broken_by(seen, title, changes=seen.data_changes)
        elif lab.session.is_current(seen):
            lab.session.ask(GaveUpCleanly())
