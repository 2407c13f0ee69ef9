"""What a call that did not do the job teaches about its arguments: by the trace first, and then by the refusal."""

import re
from typing import Any

from blendcheck.cases import paths, prose
from blendcheck.cases.draft import CLUE, Draft
from blendcheck.cases.inputs import LEFT_OUT, Input
from blendcheck.model import jsontree
from blendcheck.model.requests import signatures
from blendcheck.model.vocabulary import kind_of_collection, words
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

MAX_OFFERS = 8
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)*")


def refusal_of(seen: Observation) -> str:
    """What the reply says, without its keys, its warnings, a traceback's frames or the tool's own name."""
    said = [text for path, text in jsontree.strings(seen.reply.body) if "warning" not in jsontree.show(path).lower()]
    texts = (_TRACEBACK.sub("", text[: 8 * prose.MAX_TEXT]) for text in said or [seen.reply.text])
    return " ".join(texts).replace(seen.tool.handler_name, "")[: prose.MAX_TEXT]


def learn(draft: Draft, seen: Observation) -> bool:
    """Move the draft on. False if nothing pointed to an input."""
    if _from_lookups(draft, seen):
        return True
    refusal = "" if seen.reply.ok else refusal_of(seen)
    suspicion = {item: _suspicion(item, refusal) for item in draft.inputs if not item.is_fixed}
    if not any(suspicion.values()):
        listed = prose.enumerated(refusal)
        unset = [item for item in draft.inputs if item.is_free_text and item.chosen is LEFT_OUT and not item.kind]
        if unset and listed and all(map(str.isupper, listed)):  # Blender lists an enum, but not whose it is.
            _offer(unset[0], listed)
        draft.vary()
        return False
    culprit = draft.random.choices(list(suspicion), [weight**3 for weight in suspicion.values()])[0]
    _offer(culprit, _offered_by(refusal, culprit, draft))
    draft.blame(culprit, CLUE)
    return True


def read_handler(draft: Draft, seen: Observation, session: Session) -> bool:
    """Offer each free text the choices that the handler's source compares it with. False if none is new."""
    texts = [item for item in draft.inputs if item.is_free_text and not (item.kind or item.offered)]
    texts = [item for item in texts if not paths.is_path(item.key, item.node)]
    found = choices_in_source(session, seen, [item.key for item in texts])
    for item in texts:
        _offer(item, found.get(item.key, []))
    return any(item.offered and item.chosen not in (LEFT_OUT, *item.offered) for item in texts)


def choices_in_source(session: Session, seen: Observation, keys: list[str]) -> dict[str, list[str]]:
    functions = [function["at"] for function in seen.trace["functions"]]
    return session.ask(signatures.Choices(functions, keys)) if functions and keys else {}


def _from_lookups(draft: Draft, seen: Observation) -> bool:
    """An input whose value was looked for in vain names a thing of that collection, whatever its key says."""
    found = {lookup["name"] for lookup in seen.trace["lookups"] if lookup["found"]}
    for lookup in reversed(seen.trace["lookups"]):
        kind = kind_of_collection(lookup["collection"])
        for item in draft.inputs if lookup["name"] not in found else ():
            if lookup["name"] in item.texts and "enum" not in item.node and not item.parts:
                is_news = kind is not None and not (item.kind and kind.name == item.kind.name)
                if is_news or (not seen.reply.ok and lookup["name"] in refusal_of(seen)):
                    item.kind = kind if is_news else item.kind
                    _offer(item, _offered_by(refusal_of(seen), item, draft))
                    draft.blame(item, CLUE)
                    return True
    return False


def _suspicion(item: Input, refusal: str) -> int:
    texts = [] if item.parts else [text.removeprefix("{tmp}") for text in item.texts]
    by_value = any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", refusal) for text in texts if text)
    spelling = "[ _]?".join(words(re.sub(r"(?<=.)_?[Nn]ames$", "", item.key))).removesuffix("s").removesuffix("e")
    by_key = spelling and re.search(rf"(?i)(?<![a-z_]){spelling}e?s?(?![a-z_])", refusal)
    by_topic = paths.is_path(item.key, item.node) and texts and re.search(r"(?i)extension|format|file", refusal)
    size = re.search(r"(\d) (items|numbers|values|elements|components|floats)", refusal)
    by_size = size and item.is_list and not (isinstance(item.chosen, list) and len(item.chosen) == int(size[1]))
    return 2 * bool(by_value or by_topic or by_size) + bool(by_key) * (1 if item.parts else 2)


def _offered_by(refusal: str, item: Input, draft: Draft) -> list[Any]:
    """The values that a refusal suggests for an input."""
    kind = item.node.get("type", "string")
    if paths.is_path(item.key, item.node):
        return paths.with_extensions(draft.tool, item.key, re.findall(r"(?<![\w/])\.([a-z]\w{1,5})\b", refusal))
    if kind in ("integer", "number"):
        return [int(bound) if kind == "integer" else bound for bound in prose.bounds(refusal)[:1] if bound]
    if item.parts or "enum" in item.node or kind not in ("string", "array"):
        return []
    listing = re.search(r"(?is)(\b(available|one of|valid|allowed|supported|must be|did you mean)\b|[:(\[]).*", refusal)
    offers = [*prose.enumerated(refusal), *prose.mentioned(listing[0] if listing else "")]
    offers = [offer for offer in offers if offer not in (*item.texts, item.key)]
    if item.kind and any(map(item.kind.admits, draft.scene.entities)):
        offers = [offer for offer in offers if any(entity["name"] == offer for entity in draft.scene.entities)]
    if kind == "array":
        return [[offer] for offer in offers] if item.texts else []
    return offers


def _offer(item: Input, offers: list[Any]) -> None:
    item.offered += [offer for offer in offers if offer not in item.offered and not paths.leaves_folder(offer)][
        :MAX_OFFERS
    ]
