"""A composite gives the same scene as the primitives that it is declared to equal."""

from blendcheck.cases import commands as steps
from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip
from blendcheck.model.text import count


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    if not case.equals:
        raise Skip("the case declares no `equals`")
    study.observe(tool, case)
    whole = study.session.run(tool, case)
    parts = steps.run_singly(study.session, case, [command.model_dump() for command in case.equals])
    different = study.session.contrast(parts[-1], whole, lambda: study.session.run(tool, case))
    cause, fix = "the result differs from that of its primitives", "build the composite from the primitives' own code"
    return Verdict(
        [finding(whole, cause, changes=different, fix=fix)] if different else [], f"equals {count(len(parts), 'call')}"
    )
