"""A call that changes the scene is one labelled undo step, and a call that does not is none."""

from blendcheck.checks.rules import undo
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.model.errors import Skip


def check(subject: Subject) -> Verdict:
    session, tool = subject.session, subject.tool
    first = subject.observe()
    if subject.settings.undo == "history":
        raise Skip("it moves through the undo history on purpose")
    if first.replaced_file:
        raise Skip("it opens another file, which starts a new undo history")
    seen = subject.again()  # The first call may have set up a history of the server's own.
    findings = undo.examine(session, seen)
    for variant, _ in subject.variants():
        if failures(findings):
            break
        other = session.run(tool, variant)
        if other.reply.ok and (other.data_changes or undo.asks_to_read(other)):
            findings += failures(undo.examine(session, other))
    if not (findings or seen.changes or tool.seems_read_only or not seen.trace["points"]):
        raise Skip("this case changes nothing, so it shows nothing about undo")
    passed = f"one step, {seen.steps_added[0]['label']!r}" if seen.steps_added else "no step, rightly"
    return Verdict(findings, passed, {"steps": len(seen.steps_added)})
