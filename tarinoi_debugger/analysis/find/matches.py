"""What a query asks for and what it finds, for Find and for the filters of lists."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

# Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other scripts' marks change the word.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN = str.maketrans("‘’ʼ“”„–—øłđı", "'''\"\"\"--oldi") | {ord("æ"): "ae", ord("œ"): "oe"}
WORD = re.compile(r'"([^"]+)"?|([^\s"]+)')
MOST_WORDS = 16


class Hit(Struct, frozen=True):
    """`kind` is `card`, `board`, `variable` or `function`, and `key` is its id or full name."""

    kind: str
    key: str
    title: str
    detail: str


class Group(Struct, frozen=True):
    """Matches under one heading. There may be a whole project's worth, so each is described only on demand."""

    heading: str
    keys: Sequence[str]
    describe: Callable[[str], Hit]


def fold(text: str) -> str:
    """Text as it is compared: without case, accents or typographic quotes."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


def words(query: str) -> list[str]:
    """What must all be there for a match: each word, or each phrase in quotes. A speaker may have a colon."""
    found = (quoted or bare.rstrip(":") or bare for quoted, bare in WORD.findall(fold(query)))
    found = (word.removesuffix("...") or word for word in found)  # A line that was printed short ends in an ellipsis.
    return list(dict.fromkeys(found))[:MOST_WORDS]


def matched_spans(text: str, wanted: Iterable[str]) -> list[tuple[int, int]]:
    """Where the `words` of a query stand in the text, as (start, end), in order."""
    pieces = [fold(character) for character in text]
    folded = "".join(pieces)
    origins = [index for index, piece in enumerate(pieces) for _ in piece]
    matches = (match for word in wanted for match in re.finditer(re.escape(word), folded))
    return sorted((origins[match.start()], origins[match.end() - 1] + 1) for match in matches)
