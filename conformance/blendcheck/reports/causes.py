"""Groups the findings of all tools and checks by their cause."""

import hashlib
from collections import defaultdict

from blendcheck.model.finding import HARMS, Finding
from blendcheck.model.report import Cause, Result
from blendcheck.model.trace import Source

TRANSACTION_FIX = "run each call in a transaction: `blendcheck fix --output FILE` writes the patch"
MANY_TOOLS = 3  # From this many tools on, one transaction is less work than mending each handler.


def cause_id(found: Finding) -> str:
    """Findings share a cause if they break the same rule in the same words."""
    words = f"{found['severity']} {found['cause']}".encode(errors="replace")
    return f"{found['rule']}:{hashlib.sha256(words).hexdigest()[:6]}"


def find_causes(results: list[Result]) -> list[Cause]:
    """Failures before warnings, then the most harmful first, then the most widespread."""
    groups: dict[str, list[tuple[int, Finding]]] = defaultdict(list)
    for number, result in enumerate(results):
        for found in result["findings"]:
            if result["status"] != "known" and not found.get("known"):
                groups[cause_id(found)].append((number, found))
    causes = [_cause(id, group, results) for id, group in groups.items()]
    return sorted(causes, key=lambda it: (it["severity"] == "warn", HARMS.index(it["harm"]), -len(it["tools"])))


def example_of(cause: Cause, results: list[Result]) -> tuple[Result, Finding]:
    result = results[cause["results"][0]]
    return result, next(found for found in result["findings"] if cause_id(found) == cause["id"])


def _cause(id: str, group: list[tuple[int, Finding]], results: list[Result]) -> Cause:
    group.sort(key=lambda entry: entry[1]["origin"] == "injected-fault")  # A call that anyone can make convinces more.
    numbers = list(dict.fromkeys(number for number, _ in group))
    own, first = [results[number] for number in numbers], group[0][1]
    tools = list(dict.fromkeys(result["tool"] for result in own))
    is_for_a_transaction = first.get("transaction") and len(tools) >= MANY_TOOLS
    cause = Cause(
        id=id,
        rule=first["rule"],
        title=first["cause"],
        harm=first["harm"],
        severity=first["severity"],
        tools=tools,
        checks=list(dict.fromkeys(result["check"] for result in own)),
        results=numbers,
        clears=sum(_failing_causes(result) == {id} for result in own),
        fix=TRANSACTION_FIX if is_for_a_transaction else first["fix"],
    )
    stacks = [[found["at"], *found.get("via", [])] for _, found in group if "at" in found]
    if not is_for_a_transaction:  # Then the dispatcher, through which every call passes, is no place to mend it.
        stacks = [stack[:1] for stack in stacks]
    if shared := _innermost_shared([stack for stack in stacks if stack[1:]] or stacks):
        cause["at"] = shared
    return cause


def _failing_causes(result: Result) -> set[str]:
    return {cause_id(found) for found in result["findings"] if found["severity"] == "fail" and not found.get("known")}


def _innermost_shared(stacks: list[list[Source]]) -> Source | None:
    for source in stacks[0] if stacks else ():
        if all(source in stack for stack in stacks):
            return source
    return None
