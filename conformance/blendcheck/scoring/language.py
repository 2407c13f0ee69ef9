"""Tells English from the languages that the estimate cannot read."""

import re
import unicodedata
from functools import lru_cache

_LETTERS = re.compile(r"[^\W\d_]+")
_QUOTED = re.compile(r"`[^`\n]*`|\"[^\"\n]*\"")
_CODE = re.compile(r"[_/=]")
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """add all an and are be by can create delete each for from get gets if into is it its list not of on one only
        or return returns set that the this to use when which with you""",
    )
)
# Function words and everyday tool verbs of Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish,
# Swedish and Indonesian, less those that are also English.
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """abrufen actualiza actualizar af ajoute ajouter alle aplica aplicar atau att au auf aus aux avec bagi bir
        busca buscar che como con crea crear cria criar cuando da dan dans dari das de del della dem den dengan der des
        deux devuelve di die dla du een ein eine einem einen einer eines el elimina eliminar em en entre erstellen
        erstellt est esta este et ett gibt gli guarda guardar het il ile ist jest la las le les liefert listar lister
        los lub mit na naar nel nicht nie objeto objetos objet objekt obtener obtenir obter obtiene och oder oraz ou
        para pas por pour que qui renvoie restituisce retorna retourne se sobre su supprime supprimer sur sus todas
        todos um uma un una und une uno untuk van ve ver von voor wird yang zu zum zur""",
    )
)


def is_foreign(description: str) -> bool:
    """Whether the prose, without code and quotations, is mostly not English."""
    tallies = map(tally, _QUOTED.sub(" ", unicodedata.normalize("NFC", description)).lower().split())
    words, english, foreign = map(sum, zip((0, 0, 0), *tallies, strict=True))
    return bool(foreign > max(1, english) and foreign * 6 >= words)


@lru_cache(maxsize=65536)
def tally(token: str) -> tuple[int, int, int]:
    """For a piece of text between spaces: its number of words, of English words, and its points for foreign ones."""
    words = [] if _CODE.search(token) else _LETTERS.findall(token)
    foreign = [_foreignness(word) for word in words if word in _FOREIGN or not word.isascii()]
    return len(words), len(_ENGLISH.intersection(words)), sum(foreign)


def _foreignness(word: str) -> int:
    """Points for a foreign word. It takes two to make a description foreign.

    A short or accented word may be a loan word, and gets one. Chinese and Japanese write a whole clause without
    spaces, so a word outside the Latin script gets more the longer it is.
    """
    if word.isascii():
        return 2 if len(word) > 3 else 1
    unspaced = sum(letter > "\u024f" for letter in word)  # The Latin letters end at U+024F.
    return 1 + unspaced // 2
