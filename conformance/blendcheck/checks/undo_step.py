"""A call that changes the scene is one labelled undo step, and a call that does not is none."""

from blendcheck.checks.rules import undo
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.model.errors import Skip, Untested
from blendcheck.session.observation import Observation


def check(subject: Subject) -> Verdict:
    session, tool = subject.session, subject.tool
    first = subject.observe()
    if subject.walks_the_history:
        raise Skip("it moves through the undo history on purpose")
    if first.replaced_file:
        raise Skip("it opens another file, which starts a new undo history")
    seen = subject.again()  # The first call may have set up a history of the server's own.
    if not seen.reply.ok:
        raise Untested(f"the call was refused when it was made again: {seen.reply.summary()}")
    findings = undo.examine(session, seen)
    for variant, _ in subject.variants():
        if failures(findings):
            break
        other = session.run(tool, variant)
        if other.reply.ok and (other.data_changes or undo.asks_to_read(other)):
            findings += failures(undo.examine(session, other))
            seen = other if other.changes and not seen.changes else seen
    if not (findings or seen.changes or subject.settings.undo == "none"):
        _require_a_reading_call(seen)
    passed = f"one step, {seen.steps_added[0]['label']!r}" if seen.steps_added else "no step, rightly"
    return Verdict(findings, passed, {"steps": len(seen.steps_added)})


def _require_a_reading_call(seen: Observation) -> None:
    """A call that changes nothing shows that no step is right only if it reached Blender and was meant to read."""
    is_meant_to_change = seen.tool.may_change and not (seen.tool.seems_read_only or undo.asks_to_read(seen))
    if seen.files:
        return
    if seen.is_only_for_the_interface:
        raise Skip("it changes only the interface, which undo does not cover")
    if is_meant_to_change:
        raise Untested(
            f'no call changed the scene, so it needs a case or `undo = "none"`; it answered: {seen.reply.summary()}'
        )
    if not seen.trace["sites"]:
        raise Skip("it answers without Blender")
