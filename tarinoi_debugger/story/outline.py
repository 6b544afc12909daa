"""Finding cards again in a story whose ids change with every compile.

An outline has a row for each card, `id | scene | kind | words`, in an order that does not depend on the ids. Two
outlines are compared as two versions of a text are, so a repeated or silent card is told by its neighbours.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import NamedTuple

Outline = Sequence[str]

_SEPARATOR = " | "
_GONE = "former-"
_NEIGHBOURS = 2
_ALIKE = 0.5
_MOST_COMPARISONS = 400
_COMPARED_CHARACTERS = 200


class OutlineRow(NamedTuple):
    card: str
    scene: str
    kind: str
    words: str

    def __str__(self) -> str:
        return _SEPARATOR.join(self)

    @property
    def content(self) -> tuple[str, str]:
        return self.kind, self.words


class Places:
    """A story's outline, ready to describe its cards and to find those of an earlier version."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._scenes = _scenes(outline)
        self._at = {row.card: (rows, index) for rows in self._scenes.values() for index, row in enumerate(rows)}
        self._alike: defaultdict[tuple[str, str], list[OutlineRow]] = defaultdict(list)
        for rows in self._scenes.values():
            for row in rows:
                self._alike[row.content].append(row)

    def describe(self, card: str) -> list[str]:
        """As little of the outline as tells this card from the others. Empty if its id is all that is needed."""
        if card not in self._at:
            return []
        (rows, index), reach = self._at[card], _NEIGHBOURS
        twins = [twin for twin in self._alike[rows[index].content] if twin.card != card]

        def around(centre: int) -> list[tuple[str, str]]:
            return [row.content for row in rows[max(0, centre - reach) : centre + reach + 1]]

        rivals = [self._at[twin.card][1] for twin in twins if twin.scene == rows[index].scene]
        while reach < len(rows) and any(around(rival) == around(index) for rival in rivals):
            reach *= 2
        near = rows[max(0, index - reach) : index + reach + 1]
        # With a twin in the description, the twin is not taken for this card once this card is deleted.
        return [str(row) for row in (*near, *[twin for twin in twins[:1] if twin not in near])]

    def find(self, earlier: Outline) -> dict[str, str]:
        """Today's id for each card of an earlier outline or description. A card that is gone gets an id of no card."""
        old = _scenes(earlier)
        found: dict[str, str] = {}
        pairs = [(rows, self._scene_for(rows, old)) for rows in old.values()]
        taken: set[str] = set()
        for rows, new in pairs:
            _pair_stretches(rows, new, found, taken)
        counts = Counter(row.content for rows in old.values() for row in rows)
        for row in (row for rows in old.values() for row in rows if row.card not in found):
            moved = self._alike.get(row.content, [])
            if counts[row.content] == len(moved) == 1 and moved[0].card not in taken:
                found[row.card] = moved[0].card
                taken.add(moved[0].card)
        for rows, new in pairs:
            self._pair_reworded(rows, new, found, taken)
        return {row.card: found.get(row.card) or _GONE + row.card for rows in old.values() for row in rows}

    def follow(self, card: str, description: Outline) -> tuple[str, list[str]]:
        """A described card's id and description today. One that is gone keeps its description, as it may come back."""
        today = self.find(description).get(card.removeprefix(_GONE), card)
        return today, (self.describe(today) or list(description)) if description else []

    def _scene_for(self, rows: list[OutlineRow], old: Mapping[str, object]) -> list[OutlineRow]:
        """A renamed scene is the one that has most of its cards."""
        if rows[0].scene in self._scenes:
            return self._scenes[rows[0].scene]
        homes = Counter(alike[0].scene for row in rows if len(alike := self._alike.get(row.content, [])) == 1)
        return next((self._scenes[scene] for scene, _ in homes.most_common() if scene not in old), [])

    def _pair_reworded(
        self, old: list[OutlineRow], new: list[OutlineRow], found: dict[str, str], taken: set[str]
    ) -> None:
        """Cards that are left over are paired with those that are left over beside the same neighbour."""

        def free_beside(neighbour: OutlineRow, direction: int) -> list[OutlineRow]:
            rows, index = self._at[found[neighbour.card]]
            beside = map(rows.__getitem__, range(index + direction, len(rows) if direction > 0 else -1, direction))
            return list(takewhile(lambda row: row.card not in taken, beside))[::direction]

        runs = [list(run) for _, run in groupby(old, lambda row: row.card in found)]
        for number, run in enumerate(runs):
            if run[0].card in found:
                continue
            after = free_beside(runs[number - 1][-1], 1) if number else []
            before = free_beside(runs[number + 1][0], -1) if number + 1 < len(runs) else []
            free = after or before or [row for row in new if len(runs) == 1 and row.card not in taken]
            for kind in dict.fromkeys(row.kind for row in run):
                for was, now in _likeliest(*([row for row in rows if row.kind == kind] for rows in (run, free))):
                    found[was.card] = now.card
                    taken.add(now.card)


def _scenes(outline: Outline) -> dict[str, list[OutlineRow]]:
    scenes: dict[str, list[OutlineRow]] = {}
    for text in outline:
        row = OutlineRow(*[*text.split(_SEPARATOR, 3), "", "", ""][:4])
        scenes.setdefault(row.scene, []).append(row)
    return scenes


def _pair_stretches(old: list[OutlineRow], new: list[OutlineRow], found: dict[str, str], taken: set[str]) -> None:
    """First the stretches that kept their order, then those of two cards or more that were moved."""
    shortest = 1
    while old := [row for row in old if row.card not in found]:
        new, before = [row for row in new if row.card not in taken], len(found)
        matcher = SequenceMatcher(None, [row.content for row in old], [row.content for row in new])
        for was, now, size in matcher.get_matching_blocks():
            for offset in range(size if size >= shortest else 0):
                found[old[was + offset].card] = new[now + offset].card
                taken.add(new[now + offset].card)
        if len(found) == before:
            return
        shortest = 2


def _likeliest(old: list[OutlineRow], new: list[OutlineRow]) -> Iterable[tuple[OutlineRow, OutlineRow]]:
    """In order if as many went as came; otherwise only those whose words are alike."""
    if len(old) == len(new):
        return zip(old, new, strict=True)
    if len(old) * len(new) > _MOST_COMPARISONS:
        return ()
    pairs: dict[OutlineRow, OutlineRow] = {}
    scored = [(_likeness(was.words, now.words), was, now) for was in old for now in new]
    for likeness, was, now in sorted(scored, key=lambda each: -each[0]):
        if likeness >= _ALIKE and was not in pairs and now not in pairs.values():
            pairs[was] = now
    return pairs.items()


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:_COMPARED_CHARACTERS], other[:_COMPARED_CHARACTERS], autojunk=False).ratio()
