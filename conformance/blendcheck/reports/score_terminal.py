"""The score report as text."""

from collections.abc import Iterator

from blendcheck.model.text import clip, printable
from blendcheck.scoring.report import (
    DIMENSIONS,
    FOREIGN,
    HEADINGS,
    ScoreReport,
    ToolScore,
    coherence_lines,
    method_of,
    shortfalls,
    summary_of,
)

EXPLAINED = 3


def render(report: ScoreReport, explain_all: bool = False) -> str:
    """A table with the weakest tool last, where the eye lands, and then the reasons for the weakest few."""
    tools = sorted(report["tools"], key=lambda tool: (tool["judged"], -tool["tdqs"]))
    names = [clip(printable(tool["name"]), 64) for tool in tools]
    width = max(map(len, [*names, "tool"]))
    lines = [f"{'tool':{width}}  TDQS   {' '.join(HEADINGS.values())}  best edit"]
    for name, tool in zip(names, tools, strict=True):
        if tool["judged"]:
            scores = " ".join(f"{tool['scores'][key]:^{len(heading)}}" for key, heading in HEADINGS.items())
            lines.append(f"{name:{width}}  {tool['tdqs']} {tool['tier']}  {scores}  {tool['edit'] or ''}".rstrip())
        else:
            lines.append(f"{name:{width}}  ?      not English")
    judged = [tool for tool in tools if tool["judged"]]
    for tool in judged if explain_all else judged[-EXPLAINED:]:
        lines += ["", *explain(tool)]
    lines.append("")
    if len(judged) > EXPLAINED and not explain_all:
        lines.append(f"These are the {EXPLAINED} weakest; --explain gives the reasons for every tool.")
    if len(judged) < len(tools):
        lines.append(f"? {FOREIGN}")
    lines += coherence_lines(report["server"])
    lines.append(f"{report['server']['name']}: {summary_of(report['server'])}. {method_of(report)}.")
    lines += (f"FAIL {shortfall}" for shortfall in shortfalls(report))
    return "\n".join(map(printable, lines))


def explain(tool: ToolScore) -> Iterator[str]:
    if not tool["judged"]:
        yield FOREIGN
        return
    yield "  ".join([tool["name"], f"{tool['tdqs']} {tool['tier']}", *tool["flags"]])
    for key, title in DIMENSIONS.items():
        reasons = tool["reasons"][key]
        yield f"  {tool['scores'][key]}  {title}"
        yield from (f"       + {evidence}" for evidence in reasons["evidence"])
        yield from (f"       - {missing}" for missing in reasons["missing"])
        if reasons["edit"]:
            yield f"       > {reasons['edit']}"
