"""A returned name is the real name of what the call made or touched, and the next tool accepts it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from blendcheck.cases.bad_calls import ABSENT, BadCall
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import refs
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding
from blendcheck.model.text import count
from blendcheck.model.trace import Entity
from blendcheck.session.observation import Observation

MAX_CONSUMERS_TRIED = 40
MAX_OTHERS = 3
REJECTED = Rule(
    "refs.rejected",
    "every consumer rejects the returned name",
    "leave it where those tools look, such as linked into the scene",
)


def check(subject: Subject) -> Verdict:
    seen = subject.observe()
    findings = next(filter(None, _attempts(subject, seen)), [])
    if not (seen.refs or findings):
        raise Skip("it returns no names")
    for found in findings:
        if at := subject.session.locate(seen, found["key"]):
            found["at"] = at
    return Verdict(findings, f"{count(len(seen.refs), 'name')} resolved")


def _attempts(subject: Subject, good: Observation) -> Iterator[list[Finding]]:
    """The findings of each way to test the names, the cheapest first."""
    for case, seen in ((subject.case, good), *subject.variants()):
        yield list(refs.judge(seen)) or list(refs.near_misses(seen))
        if seen.made and seen.refs:
            again = subject.cases.log.repeat(subject.tool, case)  # Now the name is taken.
            yield list(refs.judge(again, first=seen)) if again.reply.ok else []
    for trial in subject.derived_calls() if good.new_names else ():  # A rename meets a taken name only if given one.
        if isinstance(trial.call, BadCall) and trial.call.sort == "clash" and trial.seen and trial.seen.reply.ok:
            yield list(refs.judge(trial.seen, first=good))[:1]
    for seen in _readings_of_others(subject, good):
        yield list(refs.near_misses(seen)) if seen.reply.ok else []
    yield list(_rejected(subject, good)) if good.refs else []


def _readings_of_others(subject: Subject, good: Observation) -> Iterator[Observation]:
    """Which names a reading tool returns depends on what it is asked about, so it is asked about other things too."""
    if not (good.tool.seems_read_only and len(good.lookups) == 1) or good.changes:
        return
    (use,) = good.lookups
    assert use.entity
    others = [item for item in good.before.entities if item["kind"] == use.entity["kind"] and item != use.entity]
    parts = Counter(owner for item in good.before.entities for owner in item["owners"])
    richest = {item["type"]: item for item in sorted(others, key=lambda item: parts[item["name"]])}  # of each type
    for other in sorted(richest.values(), key=lambda item: -parts[item["name"]])[:MAX_OTHERS]:
        arguments = jsontree.replaced(good.arguments, use.path, other["name"])
        yield subject.session.run(good.tool, subject.case.model_copy(update={"arguments": arguments}))


def _rejected(subject: Subject, seen: Observation) -> Iterator[Finding]:
    """Pass the primary ref to each tool that accepts that kind of name. One of them must know it."""
    session, ref = subject.session, seen.refs[0]
    if not ref.entity or ref.entity not in seen.made:
        return
    sort = ref.entity["kind"], ref.entity["type"]

    def has_that_sort(entities: Iterable[Entity]) -> bool:
        return any((entity["kind"], entity["type"]) == sort for entity in entities)

    def names_that_sort(other: Case) -> bool:
        name = other.arguments.get(ref.key)
        return has_that_sort(entity for entity in session.reset(other).entities if entity["name"] == name)

    refusals = []
    consumers = [tool for tool in session.tools.values() if ref.key in tool.properties and tool.name != seen.tool.name]
    for consumer in consumers[:MAX_CONSUMERS_TRIED]:
        for _, example in subject.cases.successes(consumer, names_that_sort):
            if not has_that_sort(use.entity for use in example.lookups if use.path == (ref.key,) and use.entity):
                continue
            session.run(seen.tool, subject.case)
            names = {
                other.key: other.name for other in seen.refs if len(other.path) == 1 and other.key in example.arguments
            }
            answer = session.call(consumer, example.arguments | names).reply
            if answer.ok:
                return
            control = session.call(consumer, example.arguments | names | {ref.key: ABSENT}).reply
            if answer.summary().replace(ref.name, ABSENT) != control.summary().replace(ref.name, ABSENT):
                return  # It knows the name, and refuses for a reason of its own.
            if ref.name in answer.summary():  # Otherwise it does not say whether the name is to blame.
                refusals.append(f"{consumer.name}: {answer.summary()}")
            break
    if refusals:
        title = f"`{ref.key}` is {ref.name!r}, which every tool that takes it rejects as unknown"
        yield REJECTED.broken_by(seen, title, detail="\n".join(refusals), key=ref.key)
