"""The phrases by which a sentence announces what kind of thing it is telling the reader."""

import re
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from blendcheck.scoring.words import stems

Kind = Literal[
    "when", "alternative", "prerequisite", "returns", "failure", "aftermath", "effect", "limit", "format", "rule"
]


class Needs(Enum):
    """What else a sentence must hold before its cue counts."""

    NOTHING = "the phrase is a whole fact, such as 'cannot be undone'"
    CONTENT = "the phrase only introduces a fact, such as 'use when'"
    SUBJECT = "the phrase is everyday English, so the sentence must also be about this tool"


@dataclass(frozen=True, eq=False)
class Cue:
    kind: Kind
    needs: Needs
    pattern: re.Pattern[str]


# Cues by the stem of a word that they cannot match without: a sentence is searched only for those it may hold.
CUES: dict[str, list[Cue]] = {}


def _cue(kind: Kind, needs: Needs, triggers: str, pattern: str = "") -> None:
    cue = Cue(kind, needs, re.compile(pattern))
    for trigger in set(stems(triggers)):
        CUES.setdefault(trigger, []).append(cue)


ONE_UNDO_STEP = r"\b(?:one|single|1)\b(?: \w+)? (?:undo(?:able)? (?:step|block|entry|operation)|undo\b|ctrl\+z)"
ALL_OR_NOTHING = r"\ball.or.(?:nothing|none)\b|\bwhole or not at all\b"
_UNTOUCHED = (
    r"\b(?:unchanged|untouched|roll(?:s|ed)?.back|revert(?:s|ed)|as it was|no changes?"
    r"|nothing (?:is |was |has been )?(?:chang|left|creat|appl|writ|sav|delet|remov|add|kept|renam|made)\w*"
    r"|(?:changes?|leaves?|creates?) nothing)\b"
)

_cue(
    "when",
    Needs.CONTENT,
    "use call invoke prefer",
    r"\b(?:use|call|invoke|prefer)(?: (?:this|it))?(?: (?:tool|function))?(?: only| once| first)?"
    r" (?:when|whenever|if|for|to|before|after|at|as|on|during)\b|\bwhen to (?:use|call)\b|\buse cases?:",
)
_cue(
    "when",
    Needs.CONTENT,
    "useful ideal best good great perfect",
    r"\b(?:useful|ideal|best|good|great|perfect) (?:for|when)\b",
)
_cue("when", Needs.CONTENT, "when if", r"\b(?:when|whenever|if) (?:you|the users?|a user)\b")
_cue("when", Needs.NOTHING, "user", r"\b(?:when|if|after) the user (?:explicitly )?(?:asks|confirms|approves) to\b")
_cue(
    "alternative",
    Needs.CONTENT,
    "instead rather unlike prefer",
    r"\binstead\b(?! of \w+ing)|\brather than|\bunlike|\bprefer",
)
_cue(
    "alternative", Needs.CONTENT, "not never don avoid", r"\b(?:not|never|don't|avoid) (?:use|using|call|calling|for)\b"
)
_cue("alternative", Needs.CONTENT, "use", r"\b(?:for|to) [^.;]{3,80}\buse\b")
_cue("prerequisite", Needs.CONTENT, "requires needs prerequisite", r"\b(?:requires?|needs|prerequisites?)\b")
_cue(
    "prerequisite",
    Needs.SUBJECT,
    "must before after first once until",
    r"\b(?:must|before|after|once|until)\b|\bfirst[.,;]",
)
_cue(
    "returns",
    Needs.CONTENT,
    "return output answer reply response",
    r"\breturn(?:s|ing)?\b|\b(?:is|are) returned|\b(?:outputs?|answers|replies|response)\b|^answer",
)
_cue("returns", Needs.SUBJECT, "report receive yield give", r"\b(?:reports?|receives?|yields?|gives)\b")
_cue("failure", Needs.CONTENT, "fail failure error refuse refusal reject raise throw invalid unknown")
_cue(
    "failure",
    Needs.NOTHING,
    "exist found already op",
    r"\bif\b[^.;]{1,40}\b(?:not exist|n't exist|not found|already)\b",
)
_cue(
    "aftermath",
    Needs.NOTHING,
    "unchanged untouched roll rollback revert was no nothing partial still remain kept stay stop",
    _UNTOUCHED
    + r"|\bpartial \w+ (?:is|are|remains?|stays?)"
    + r"|\b(?:still have|are kept|is kept|remains?|stays?|stops? (?:at|the))\b",
)
_cue("effect", Needs.NOTHING, "undone", r"\b(?:cannot|can't|can not|can) be undone\b")
_cue("effect", Needs.NOTHING, "permanently", r"\bpermanently (?:delet|remov|eras|destroy)")
_cue("effect", Needs.NOTHING, "undo undoable ctrl", ONE_UNDO_STEP + r"|\bown undo step")
_cue("effect", Needs.NOTHING, "all whole", ALL_OR_NOTHING)
_cue(
    "effect", Needs.NOTHING, "only", r"\bonly (?:the )?(?:\w+ )?(?:fields|inputs|values|properties)\b[^.;]{0,25}\bchang"
)
_cue(
    "effect",
    Needs.NOTHING,
    "not nothing never",
    r"\b(?:does not|never) (?:change|modif|delete|charge|write)\w* \w|\b(?:changes|saves|saving) nothing",
)
_cue(
    "effect",
    Needs.SUBJECT,
    """overwrite overwritten replace preserve keep kept unchanged untouched remain stay discard clear merge override
    irreversible reversible recoverable undoable restore cascade automatically immediately atomically sequentially
    persist persistent stored cached expire released charged updated created removed deleted""",
    r"\b(?:overwrit|replac|preserv|keep|kept|unchanged|untouched|remain|stay|discard|clear(?:s|ed)|merge[sd]|overrid"
    r"|(?:ir)?reversible|recoverable|undoable|restor|cascad|automatically|immediately|atomically|sequentially|persist"
    r"|stored|cached|expire|(?:is|are) (?:released|charged|updated|created|removed|deleted))",
)
_cue("limit", Needs.NOTHING, "no", r"\bno (?:auth\w*|api key|account|login|charge|payment)\b")
_cue("limit", Needs.NOTHING, "oldest newest recent", r"\b(?:oldest|newest|most recent) first\b")
_cue(
    "limit",
    Needs.CONTENT,
    "max maximum most up limit cap timeout per cost price",
    r"\b(?:max(?:imum)?|at most|up to|limit(?:ed)?|cap(?:ped)?|timeout|costs?|price)\b[^.;]{0,20}\d"
    r"|\d[^.;]{0,20}\b(?:at most|per)\b",
)
_cue(
    "limit", Needs.CONTENT, "credential bearer oauth approval credits paid paginate pagination truncate sorted bounded"
)
_cue(
    "format",
    Needs.SUBJECT,
    "default omit zero based index degrees radians metres meters pixels seconds absolute relative null empty range",
)
_cue("format", Needs.SUBJECT, "example g one", r"\bexamples?\b|\be\.g\b|\bone of\b")
_cue("rule", Needs.SUBJECT, "only never not no without unless if when while each every otherwise so cannot")
