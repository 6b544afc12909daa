"""A text for each card, kept so that all can be searched at once."""

from array import array

import numpy as np
from numpy.typing import NDArray

_END = 0xFF  # No UTF-8 holds this byte, so no match runs from one text into the next.


class Texts:
    """The texts lie end to end in one buffer. Sifting that is several times faster than asking each string."""

    def __init__(self) -> None:
        self._content = bytearray()
        self._starts = array("q")

    def add(self, text: str) -> None:
        self._starts.append(len(self._content))
        self._content += text.encode(errors="surrogatepass")
        self._content.append(_END)

    def holding(self, word: str) -> NDArray[np.bool_]:
        """For each text, whether the word, which is not empty, is in it."""
        content, starts = np.frombuffer(self._content, np.uint8), np.frombuffer(self._starts, np.int64)
        first, *rest = word.encode(errors="surrogatepass")
        begins = content == first
        if rest:
            begins[:-1] &= content[1:] == rest[0]
        if len(rest) <= 1:  # It may stand in millions of places, too many to list.
            short: NDArray[np.bool_] = np.logical_or.reduceat(begins, starts)
            return short
        places = np.flatnonzero(begins)
        for offset, byte in enumerate(rest[1:], 2):
            if not len(places):
                break
            places = places[content[places + offset] == byte]
        found = np.zeros(len(starts), np.bool_)
        found[np.searchsorted(starts, places, "right") - 1] = True
        return found
