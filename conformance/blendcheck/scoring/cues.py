"""The phrases by which a sentence announces what kind of thing it is telling the reader."""

import re
from dataclasses import dataclass
from typing import Literal

from blendcheck.scoring.words import vocabulary

Kind = Literal[
    "when", "alternative", "prerequisite", "returns", "failure", "aftermath", "effect", "limit", "format", "rule"
]
# What else a sentence must hold before its cue counts.
Needs = Literal[
    "nothing",  # The phrase is a whole fact, such as "cannot be undone".
    "content",  # The phrase only introduces a fact, such as "use when".
    "subject",  # The phrase is everyday English, so the sentence must also be about this tool.
]


@dataclass(frozen=True, eq=False)
class Cue:
    kind: Kind
    needs: Needs
    triggers: frozenset[str]
    pattern: re.Pattern[str]


# Each cue is filed under its trigger words, one of which every match contains. This saves time: a sentence is searched
# only for the cues whose triggers it has.
CUES: dict[str, list[Cue]] = {}


def _cue(kind: Kind, needs: Needs, triggers: str, pattern: str = "") -> None:
    cue = Cue(kind, needs, vocabulary(triggers), re.compile(pattern))
    for trigger in cue.triggers:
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
    "content",
    "use call invoke prefer",
    r"\b(?:use|call|invoke|prefer)(?: (?:this|it))?(?: (?:tool|function))?(?: only| once| first)?"
    r" (?:when|whenever|if|for|to|before|after|at|as|on|during)\b|\bwhen to (?:use|call)\b|\buse cases?:",
)
_cue(
    "when",
    "content",
    "useful ideal best good great perfect",
    r"\b(?:useful|ideal|best|good|great|perfect) (?:for|when)\b",
)
_cue("when", "subject", "so", r"\bso (?:that )?you can\b")
_cue("when", "subject", "for meant intended", r"^(?:(?:meant|intended) )?for\b")
_cue("when", "content", "when if", r"\b(?:when|whenever|if) (?:you|the users?|a user)\b|^when(?: to (?:use|call))?:")
_cue(
    "when",
    "nothing",
    "user",
    r"\b(?:when|if|after) the user (?:explicitly )?(?:asks|confirms|approves) to\b|\bonly (?:if|when|after) the user\b",
)
_cue(
    "alternative",
    "content",
    "instead rather unlike prefer",
    r"\binstead\b(?! of \w+ing)|\brather than|\bunlike|\bprefer",
)
_cue("alternative", "content", "not never don avoid", r"\b(?:not|never|don't|avoid) (?:use|using|call|calling|for)\b")
_cue("alternative", "content", "use", r"\b(?:for|to) [^.;]{3,80}\buse\b")
_cue(
    "prerequisite",
    "content",
    "requires needs prerequisite mandatory",
    r"\b(?:require[sd]?|needs|prerequisites?|mandatory)\b",
)
_cue(
    "prerequisite",
    "subject",
    "must before after first once until",
    r"\b(?:must|before|after|once|until)\b|\bfirst[.,;]",
)
_cue(
    "prerequisite",
    "nothing",
    "confirm ask explicit",
    r"\bconfirm ?[:=] ?true|\b(?:confirm with|ask) the (?:user|person)\b|\bonly on an explicit\b",
)
_cue("prerequisite", "nothing", "requires needs", r"\b(?:requires|needs) [`']?\w+[.:_/]\w")
_cue(
    "returns",
    "content",
    "return output answer reply response",
    r"\breturn(?:s|ing)?\b|\b(?:is|are) returned|\b(?:outputs?|answers|replies|response)\b|^answer",
)
_cue("returns", "subject", "report receive yield give", r"\b(?:reports?|receives?|yields?|gives)\b")
_cue("failure", "content", "fail failure error refuse refusal reject raise throw invalid unknown")
_cue(
    "failure",
    "nothing",
    "exist found already op",
    r"\bif\b[^.;]{1,40}\b(?:not exist|n't exist|not found|already)\b",
)
_cue(
    "aftermath",
    "nothing",
    "unchanged untouched roll rollback revert was no nothing partial still remain kept stay stop",
    _UNTOUCHED
    + r"|\bpartial \w+ (?:is|are|remains?|stays?)"
    + r"|\b(?:still have|are kept|is kept|remains?|stays?|stops? (?:at|the))\b",
)
_cue("effect", "nothing", "undone", r"\b(?:cannot|can't|can not|can) be undone\b")
_cue("effect", "nothing", "permanently", r"\bpermanently (?:delet|remov|eras|destroy|revok)|ed permanently\b")
_cue("effect", "nothing", "permanent irreversible", r"(?:\bis |^)(?:permanent|irreversible)\b(?!,)")
_cue("effect", "nothing", "stop", r"\bstops? working\b")
_cue("effect", "subject", "not never no", r"^(?:does not|never) \w|\b(?:is|are) never \w+ed\b|\bno longer be\b")
_cue(
    "effect",
    "subject",
    "retry retries repeated poll wait skip ignore exclude stop cancel notify notification trigger fire emit retain",
)
_cue("effect", "nothing", "undo undoable ctrl", ONE_UNDO_STEP + r"|\bown undo step")
_cue("effect", "nothing", "all whole", ALL_OR_NOTHING)
_cue("effect", "nothing", "only", r"\bonly (?:the )?(?:\w+ )?(?:fields|inputs|values|properties)\b[^.;]{0,25}\bchang")
_cue(
    "effect",
    "nothing",
    "not nothing never",
    r"\b(?:does not|never) (?:change|modif|delete|charge|write)\w* \w|\b(?:changes|reads|saves|saving|writes) nothing"
    r"|\bnothing is (?:chang|delet|sav|sent|stor|writ)",
)
_cue(
    "effect",
    "subject",
    """overwrite overwritten replace preserve keep kept unchanged untouched remain stay discard clear merge override
    irreversible reversible recoverable undoable restore cascade automatically immediately atomically sequentially
    persist persistent stored cached expire released charged updated created removed deleted""",
    r"\b(?:overwrit|replac|preserv|keep|kept|unchanged|untouched|remain|stay|discard|clear(?:s|ed)|merge[sd]|overrid"
    r"|(?:ir)?reversible|recoverable|undoable|restor|cascad|automatically|immediately|atomically|sequentially|persist"
    r"|stored|cached|expire|(?:is|are) (?:released|charged|updated|created|removed|deleted))",
)
_cue("limit", "nothing", "no", r"\bno (?:auth\w*|api key|account|login|charge|payment)\b")
_cue(
    "limit",
    "nothing",
    "free paid charge billed credit usdc usd",
    r"^(?:free|paid)\b[.,]|\b(?:not|never|nothing is) (?:charge|bill)|\bbilled\b|\$\d|(?:\d|\bone) credits?\b",
)
_cue("limit", "content", "characters bytes rows", r"\d ?(?:characters|bytes|rows)\b")
_cue("limit", "nothing", "oldest newest recent", r"\b(?:oldest|newest|most recent) first\b")
_cue(
    "limit",
    "content",
    "max maximum most up limit cap timeout per cost price",
    r"\b(?:max(?:imum)?|at most|up to|limit(?:ed)?|cap(?:ped)?|timeout|costs?|price)\b[^.;]{0,20}\d"
    r"|\d[^.;]{0,20}\b(?:at most|per)\b",
)
_cue(
    "limit",
    "content",
    "credential bearer oauth approval credits quota paid paginate pagination truncate sorted bounded",
)
_cue(
    "format",
    "subject",
    "default omit zero based index degrees radians metres meters pixels seconds absolute relative null empty range",
)
_cue("format", "subject", "example g one", r"\bexamples?\b.*[\"'`{(=\[]|\bfor example\b|\be\.g\b|\bone of\b")
_cue("format", "subject", "means accepts pass units inclusive")
_cue("rule", "subject", "only never not no without unless if when while each every otherwise so cannot")
