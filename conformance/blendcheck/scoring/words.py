"""Words: how text is cut into them, and which of them say nothing about a tool."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """A crude stem, enough to make `creates`, `created` and `creating` one word."""
    return _ENDING.sub("", word.lower())


def stems(text: str) -> list[str]:
    """The words of prose or of an identifier: `boneName` and `bone_name` are both two.

    The phrase "JSON object" loses its second word, which would otherwise be read as a Blender object.
    """
    return list(map(stem, _WORD.findall(text.replace("JSON object", "JSON"))))


@lru_cache(maxsize=4096)
def vocabulary(text: str) -> frozenset[str]:
    """Cached, as a server's tools share most of their parameters."""
    return frozenset(stems(text))


GRAMMAR = vocabulary("""
    a about above after again against all along already also always am among an and another any anything anywhere are
    around as at be because been before being below between beyond both but by can cannot could d did do does doing don
    done down during e each eg either else etc even ever every everything for from further g had has have having he her
    here him his how however i ie if in inside instead into is it its itself just least less like ll longer many may me
    might more most much must my neither never no none nor not nothing now of off often on once one ones only onto or
    other others otherwise our out over own per quite rather re really s same several shall she should simply since so
    some something sometimes still such t than that the their them then there therefore these they thing things this
    those though through thus to too under unless until up upon us ve very via was we well were what whatever when
    whenever where wherever whether which while who whose why will with within without won would yes yet you your
    yourself
""")

# These words fit any tool, or are the rubric's own terms. A sentence made of them alone tells the reader nothing.
GENERIC = vocabulary("""
    ability able accept access accomplish according accordingly accurate achieve act action actual additional agent ai
    allow alternative annotation answer api applicable apply approach appropriate arg argument aspect assistant
    associated atomic auth authentication authorization available avoid aware back based basic behave behavior
    behavioral behaviour behavioural call caller capability care careful carefully case cause caution certain change
    check choice choose circumstance clarity clear clearly come common complete completely completeness concise
    conciseness condition confirm confirmation consequence consider consideration constraint consult contain context
    contextual correct correctly corresponding data default depend describe description design desire destructive detail
    dict dictionary different disclose disclosure doc document documentation edge effect efficient enable ensure error
    especially exactly example exception execute execution exist expect explain explicit explicitly fail failure feature
    find fine first fit follow format full fully function functionality general generally get give given go goal good
    guidance guide guideline handle happen help helpful idea ideal idempotency idempotent important include indeed
    indicate info information input instruction intend intent invalid invocation invoke involve issue job json keep kind
    know let limit limitation look lot made make manner matter mcp mean meaning meaningful message method mind mode
    mutate mutation necessary need new normal note occur offer ok okay operation option optional outcome output overall
    param parameter particular pass perform permission please point possible potential precondition prefer prerequisite
    problem process produce proper properly provide purpose quality raise rate read reason receive recommend refer
    regard relate relevant remember reply request require requirement respective respond response result return right
    run safe safely safety scenario schema see semantic sense serve server set sibling side similar simple situation
    specific specifically specify standard state status structure stuff succeed success successful successfully suit
    suitable supply support sure system take task throw time tool transparency transparent try type typical typically
    understand unexpected usage use useful user usual usually valid value variety various want warning way wish work
    workflow wrong
""")

PRAISE = vocabulary("""
    advanced amazing award awesome beautiful best blazing brilliant comprehensive convenient delightful easily easy
    effectively efficiently effortless effortlessly elegant empower enterprise essential excellent exceptional extremely
    fantastic flawless flawlessly flexible friendly gracefully great highly incredible incredibly industry innovative
    intelligent intuitive leverage love optimal outstanding perfect perfectly powerful productivity professional
    reliability reliable reliably remarkable revolutionary robust seamless seamlessly sophisticated streamline superb
    superior truly ultimate unparalleled valuable versatile wonderful
""")

EMPTY = GRAMMAR | GENERIC | PRAISE

# Generic words that still tell something beside a specific one: "the job's owner", "a new layer".
ORDINARY = vocabulary("""
    accept access act action agent answer api apply argument available back call caller change check choice choose
    complete confirm confirmation contain context data default depend describe description detail document edge enable
    error exactly example execute exist explicit explicitly fail failure feature find first format full get give given
    go guide include input instruction invoke issue job json keep kind let limit look make mcp mean message method mode
    need new note operation option optional outcome output pass permission point produce rate read reason receive reply
    request require result return run see serve server set side state status succeed successful supply support system
    take task time type use user valid value want warning work wrong
""")

# Descriptions use these words to warn a caller. A sentence that has one counts as being about the tool, even if it
# shares no word with the rest of the description.
OPERATIONAL = vocabulary("""
    admin approval approve async background billed byte cache cached charge charged commit committed credential cursor
    disk dry expire fallback fee id login missing modify null overwrite paginate payload poll queue quota refund retry
    rollback saved scope session submitted sync timeout token transaction truncate untrusted
""")

READING_VERBS = vocabulary("""
    analyse analyze browse calculate check compare compute count describe estimate explain extract fetch find get
    inspect list locate look measure poll preview query read report retrieve return search see show summarise summarize
    validate verify view
""")
WRITING_VERBS = vocabulary("create delete destroy erase insert modify overwrite purge remove rename update write")
VERBS = (
    READING_VERBS
    | WRITING_VERBS
    | vocabulary("""
        activate add adjust align append apply approve archive ask assign attach bake bind broadcast build cancel
        capture change choose clean clear click clone close combine comment configure confirm connect control convert
        copy cut debug deploy detach disable disconnect download draw duplicate edit enable enumerate evaluate execute
        export extrude fill finish flip fork format generate give group hide hover import install invite invoke join
        keep key launch link load make mark merge mirror move navigate open paint parent pause perform persist place
        play post predict provide publish push put queue recall record redo register release render replace replay reply
        reset resize resolve restart restore resume reverse revert revoke rotate run save scale scan schedule scrape
        screenshot select send set smooth snap sort split start step stop store submit suggest switch sync take toggle
        transform translate trigger tune turn undo unlink unwrap upload
    """)
)
_SUBJECT = vocabulary("this tool")
_BEFORE_AN_OBJECT = vocabulary("a all an any every many multiple one out several the this up your")


def opening_verb(words: list[str]) -> str:
    """The verb among a sentence's first three stems, or an empty string.

    A verb is a word of `VERBS`, or any word that comes before "a", "the" or the like.
    """
    if words[:1] == ["re"]:  # The prefix of "re-run" is cut off as a word of its own.
        words = words[1:]
    may_be_noun = False
    for word, following in zip(words[:3], [*words[1:4], ""], strict=False):
        is_known = word in VERBS or (word.startswith(("re", "un", "de")) and word[2:] in VERBS)
        if is_known and (not may_be_noun or following in GRAMMAR):
            return word
        if word in GRAMMAR and word not in _SUBJECT:
            break
        if following in _BEFORE_AN_OBJECT:
            return word
        may_be_noun = word not in _SUBJECT and not word.endswith("l")  # An adverb's stem ends in "l".
    return ""
