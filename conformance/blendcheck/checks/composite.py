"""A composite gives the same scene as the primitives that it is declared to equal."""

from blendcheck.cases.step_refs import run_singly
from blendcheck.checks.rule import Rule
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.errors import Skip
from blendcheck.model.text import count
from blendcheck.session.compare import contrast
from blendcheck.session.observation import Observation

DIFFERS = Rule(
    "composite.differs",
    "the result differs from that of its primitives",
    "build the composite from the primitives' own code",
)


def check(subject: Subject) -> Verdict:
    session, case = subject.session, subject.case
    if not case.equals:
        raise Skip("the case declares no `equals`")
    subject.observe()

    def primitives() -> Observation:
        return run_singly(session, case, [command.model_dump() for command in case.equals])[-1]

    seen = subject.again()
    different = contrast(session, primitives(), seen, repeat_control=primitives, repeat_other=subject.again)
    findings = [DIFFERS.broken_by(seen, changes=different)] if different else []
    return Verdict(findings, f"equals {count(len(case.equals), 'call')}")
