"""For each ref key, the tools that return it, the tools that take it, and the findings about it."""

from typing import TypedDict

from blendcheck.model.finding import Severity
from blendcheck.model.report import Report


class KeyFinding(TypedDict):
    tool: str
    check: str
    severity: Severity
    title: str


class Flow(TypedDict):
    key: str
    producers: list[str]
    consumers: list[str]
    findings: list[KeyFinding]


def flows(report: Report) -> list[Flow]:
    """Keys with findings come first, and then the most used."""
    keys = {key for tool in report["tools"] for key in (*tool["returns"], *tool["takes"])}
    by_key: dict[str, Flow] = {}

    def flow_of(key: str) -> Flow:
        # A list of names feeds the input for one of them, so `boneNames` is drawn with `boneName`.
        key = key.removesuffix("s") if key.removesuffix("s") in keys else key
        return by_key.setdefault(key, Flow(key=key, producers=[], consumers=[], findings=[]))

    for tool in report["tools"]:
        sides = [flow_of(key)["producers"] for key in tool["returns"]]
        sides += [flow_of(key)["consumers"] for key in tool["takes"]]
        for side in sides:
            if side[-1:] != [tool["name"]]:
                side.append(tool["name"])
    for result in report["results"]:
        for found in result["findings"]:
            if found["rule"].startswith("refs") and "key" in found:
                entry = KeyFinding(
                    tool=result["tool"], check=result["check"], severity=found["severity"], title=found["title"]
                )
                flow_of(found["key"])["findings"].append(entry)
    return sorted(
        by_key.values(),
        key=lambda flow: (not flow["findings"], -len(flow["producers"]) - len(flow["consumers"]), flow["key"]),
    )
