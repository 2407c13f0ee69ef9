"""The rule that a valid call does not end in an exception that nobody planned."""

import re

from blendcheck.checks.rule import Rule, put_at
from blendcheck.checks.rules.comparisons import intendable, mentions
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.finding import Finding, Severity
from blendcheck.model.text import clip
from blendcheck.model.trace import Raised
from blendcheck.session.observation import Observation

EXCEPTION = intendable(
    Rule(
        "robustness.exception",
        "a valid call ends in an unplanned exception",
        "handle the case, or refuse it with a message that says what to do",
    )
)
# Python's and Blender's own words for code that is wrong whatever it is given.
_WRONG_CODE = re.compile(
    r"NameError|UnboundLocalError|ImportError|ModuleNotFoundError|.*(keyword \S+ unrecognized|could not be found"
    r"|unexpected keyword argument|required positional argument|module '[\w.]+' has no attribute)"
)
_NO_ATTRIBUTE = re.compile(r"AttributeError: '(\w+)' object has no attribute '(\w+)'")
# The types that a name of the wrong sort, or a value of the wrong shape, can lead to in place of the expected one.
_VARIES_BY_NAME = re.compile(
    r"^(NoneType|str|int|float|bool|list|dict|Mesh|Armature|Camera|Lattice)$|(Curve|Light|Modifier|Constraint|Strip)$|Node"
)
_NO_CHOICE = re.compile(r'TypeError: .*enum "(\w+)" not found')


def unplanned(seen: Observation) -> Raised | None:
    """The exception that made a call fail, if no `raise` of the server's made it and the reply passes it on."""
    for raised in [] if seen.reply.ok else seen.trace["raised"]:
        gist = raised["message"].partition("\n")[0][:60]
        if not raised["planned"] and gist and mentions(seen, gist):
            return raised
    return None


def is_blenders_refusal(raised: Raised) -> bool:
    """An operator or function of Blender's has reported why it will not do this, in words meant for a user."""
    return raised["type"] == "RuntimeError" and "poll()" not in raised["message"]


def is_wrong_code(seen: Observation, raised: Raised) -> bool:
    """Whether the fault is in the code even if the arguments, which were only guessed, make no sense."""
    text = describe(raised)
    guessed = {given.lower() for given in set(seen.given) - choices(seen.tool)}
    if missing := _NO_ATTRIBUTE.match(text):
        return missing[2].lower() not in guessed and not _VARIES_BY_NAME.search(missing[1])
    if choice := _NO_CHOICE.match(text):
        return choice[1].lower() not in guessed
    return bool(_WRONG_CODE.match(text)) and not guessed.intersection(re.findall(r"\w+", text.lower()))


def choices(tool: Tool) -> set[str]:
    """The texts that the schema itself offers."""
    return {text for path, text in jsontree.strings(tool.schema) if jsontree.key_of(path) in ("enum", "const")}


def describe(raised: Raised) -> str:
    return clip(" ".join(f"{raised['type']}: {raised['message']}".split()), 200)


def finding(rule: Rule, seen: Observation, raised: Raised, when: str, severity: Severity) -> Finding:
    title = f"{when}, it ends in {describe(raised)}" if when else f"it ends in {describe(raised)}"
    found = rule.broken_by(seen, title, key=raised["type"], severity=severity)
    put_at(found, raised["stack"])
    return found
