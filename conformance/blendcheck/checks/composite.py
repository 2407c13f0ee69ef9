"""A composite gives the same scene as the primitives that it is declared to equal."""

from blendcheck import steps
from blendcheck.config import Case
from blendcheck.errors import Skip
from blendcheck.study import Study
from blendcheck.text import count
from blendcheck.tool import Tool
from blendcheck.verdict import Verdict, finding


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    if not case.equals:
        raise Skip("the case declares no `equals`")
    study.observe(tool, case)
    whole = study.lab.run(tool, case)
    parts = steps.run_singly(study.lab, case, [command.model_dump() for command in case.equals])
    different = study.lab.contrast(parts[-1], whole, lambda: study.lab.run(tool, case))
    cause, fix = "the result differs from that of its primitives", "build the composite from the primitives' own code"
    return Verdict(
        [finding(whole, cause, changes=different, fix=fix)] if different else [], f"equals {count(len(parts), 'call')}"
    )
