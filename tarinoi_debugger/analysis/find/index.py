"""Find: cards by their words, speaker or id, and where a variable or function is used."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tarinoi_debugger.analysis.find.card_texts import Texts
from tarinoi_debugger.analysis.find.matches import MOST_WORDS, WORD, Group, Hit, fold, words
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.base.sorting import sorted_gently
from tarinoi_debugger.story.expressions import Call, Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import card_title, count, phrase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage

_ID = re.compile(r"[\w-]+")
_WITHOUT_SIGNS = re.compile(r"\w[\w -]*")
_NAMESPACE = re.compile(r"^(var|fn)\.")
_SHORTEST_ID_PREFIX = 4
_UNCOUNTED = "uses not counted yet"
_MOST_FIRST_CARDS = 50


class _Picked(Sequence[str]):
    """Some of the ids. Copying out every match would take as long as the search, and only a page is ever shown."""

    def __init__(self, ids: list[str], positions: NDArray[np.intp]) -> None:
        self._ids, self._positions = ids, positions

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: int | slice) -> Any:
        return _Picked(self._ids, self._positions[at]) if isinstance(at, slice) else self._ids[self._positions[at]]


class FindIndex:
    """Building one decodes every card. `progress` hears of cards done and in all, and cancels by raising.

    An index of `only` some cards does not say how often a name is used, since it cannot know.
    """

    def __init__(self, story: Story, progress: Progress = no_progress, only: Sequence[Card] | None = None) -> None:
        self.story, self._is_whole = story, only is None
        self._ids: list[str] = []
        self._said, self._beside = Texts(), Texts()
        total = story.card_count
        for done, card in enumerate(story.cards() if only is None else only):
            if done % 500 == 0:
                progress(done=done, total=total)
            self._add(card)
        self._sorted_ids = list(sorted_gently(self._ids, str.lower))
        # A key changes only one word of a query, so only that word is looked for anew.
        self._saying = lru_cache(2 * MOST_WORDS)(self._said.holding)
        self._having = lru_cache(2 * MOST_WORDS)(self._beside.holding)
        self._usage = usage = story.usage if only is None else Usage(only, story.functions)
        self._boards = {board.id: fold(f"{board.label}\n{board.name}") for board in story.boards.values()}
        self._variables = {name: fold(f"var.{name}") for name in (*story.variables, *usage.reads, *usage.writes)}
        self._functions = {name: fold(f"fn.{name}") for name in (*story.functions, *usage.calls)}

    def _add(self, card: Card) -> None:
        said, beside = _texts(card)
        self._ids.append(card.id)
        self._said.add(said)
        self._beside.add(beside)

    def search(self, query: str) -> list[Group]:
        """The groups that hold any match, best first. A variable's or function's full name gives its uses."""
        wanted = words(query)
        if not wanted:
            return []
        groups = self._uses(query.strip()) or [
            *self._by_id(query),
            Group("Variables", _named(self._variables, wanted), self._variable_hit),
            Group("Functions", _named(self._functions, wanted), self._function_hit),
            Group("Boards", _named(self._boards, wanted), self._board_hit),
            Group(
                "Cards", self._cards(wanted, words(query.partition(": ")[2])), partial(self._card_hit, wanted=wanted)
            ),
        ]
        return [group for group in groups if group.keys]

    def _cards(self, wanted: list[str], after_speaker: list[str]) -> Sequence[str]:
        """First the cards that say the very phrase, then those that merely hold its words."""
        matches = np.logical_and.reduce([self._saying(word) | self._having(word) for word in wanted])
        exact = self._saying(" ".join(after_speaker or wanted))
        positions = np.concatenate([np.flatnonzero(matches & exact), np.flatnonzero(matches & ~exact)])
        return _Picked(self._ids, positions)

    def _by_id(self, query: str) -> list[Group]:
        """A whole id counts wherever it stands, as in a line pasted from a game's log; the start of one, only alone."""
        tokens = list(dict.fromkeys(_ID.findall(query)))
        cards = [token for token in tokens if self.story.card(token)]
        missing = [token for token in tokens if token in self._usage.sources and token not in cards]
        if len(tokens) == 1 and len(tokens[0]) >= _SHORTEST_ID_PREFIX and not cards:
            prefix = tokens[0].lower()
            first, last = (bisect_left(self._sorted_ids, bound, key=str.lower) for bound in (prefix, prefix + "\uffff"))
            cards = self._sorted_ids[first:last]
        return [
            Group("Cards by id", cards, self._card_hit),
            Group("Boards by id", [token for token in tokens if token in self._boards], self._board_hit),
            *(Group(f"Leading to missing card {id}", self._usage.sources[id], self._card_hit) for id in missing),
        ]

    def _uses(self, query: str) -> list[Group]:
        usage, name = self._usage, _NAMESPACE.sub("", fold(query))
        groups = []
        if "." in name:
            for variable in (each for each, folded in self._variables.items() if folded[4:] == name):
                describe = partial(self._use_hit, variable)
                groups.append(Group(f"{variable} is written on", usage.writes.get(variable, ()), describe))
                groups.append(Group(f"{variable} is read on", usage.reads.get(variable, ()), describe))
            for function in (each for each, folded in self._functions.items() if folded[3:] == name):
                describe = partial(self._use_hit, function)
                groups.append(Group(f"{function} is called on", usage.calls.get(function, ()), describe))
        return [group for group in groups if group.keys]

    def _variable_hit(self, name: str) -> Hit:
        written, read = self._usage.writes.get(name, ()), self._usage.reads.get(name, ())
        detail = f"{_used('written', written)}, {_used('read', read)}" if self._is_whole else _UNCOUNTED
        return Hit("variable", name, name, detail if name in self.story.variables else f"{detail}; not declared")

    def _function_hit(self, name: str) -> Hit:
        detail = _used("called", self._usage.calls.get(name, ())) if self._is_whole else _UNCOUNTED
        return Hit("function", name, name, detail if name in self.story.functions else f"{detail}; not declared")

    def _board_hit(self, board_id: str) -> Hit:
        board = self.story.boards[board_id]
        detail = filter(None, (" › ".join(board.folder), count(len(board.cards), "card")))
        return Hit("board", board_id, board.label, " · ".join(detail))

    def _card_hit(self, card_id: str, wanted: Sequence[str] = ()) -> Hit:
        """Where the card's own words don't explain the match, the expressions that do are shown."""
        card = self.story[card_id]
        unexplained = [word for word in wanted if word not in fold(card.text)]
        reasons = (
            phrase(self.story, expression)
            for _, expression in card.expressions()
            if any(word in fold(expression.source) for word in unexplained)
        )
        return self._hit(card, reasons)

    def _use_hit(self, name: str, card_id: str) -> Hit:
        card = self.story[card_id]
        uses = (
            ("if " if role in ("entry", "pin") else "") + phrase(self.story, expression)
            for role, expression in card.expressions()
            if any(
                node == Variable(name) or (isinstance(node, Call) and node.function == name)
                for node in walk(expression.tree)
            )
        )
        return self._hit(card, uses)

    def _hit(self, card: Card, reasons: Iterable[str]) -> Hit:
        who = card.speaker.label if card.speaker else card.kind.title()
        detail = " · ".join([who, self.story.boards[card.board].label, *reasons])
        return Hit("card", card.id, card_title(self.story, card.id), detail)


def first_matches(story: Story, query: str, progress: Progress = no_progress) -> list[Group]:
    """Some of what the index will find, long before there is one. Only the cards that are likely to match are read."""
    wanted, cards = words(query), []
    prefix = wanted[0] if len(wanted) == 1 and len(wanted[0]) >= _SHORTEST_ID_PREFIX else ""
    typed = (quoted or bare for quoted, bare in WORD.findall(query.lower()))
    for card in story.likely_to_hold([run for each in typed for run in _WITHOUT_SIGNS.findall(each)], progress):
        progress()
        text = "\n".join(_texts(card))
        if all(word in text for word in wanted) or (prefix and card.id.lower().startswith(prefix)):
            cards.append(card)
            if len(cards) == _MOST_FIRST_CARDS:
                break
    return FindIndex(story, only=cards).search(query)


def _texts(card: Card) -> tuple[str, str]:
    """What a card says, and all else that it is found by."""
    said = " ".join((card.text or " ".join(card.labels.values())).split())
    speaker = (card.speaker.label, card.speaker.name) if card.speaker else ()
    anchor = [card.scene] if card.opens else []
    sources = (expression.source for _, expression in card.expressions())
    return fold(said), fold("\n".join([*speaker, *anchor, *card.queries, *sources]))


def _named(names: dict[str, str], wanted: list[str]) -> list[str]:
    keys = list(names)
    for word in wanted:
        keys = [key for key in keys if word in names[key]]
    return keys


def _used(verb: str, cards: Sequence[str]) -> str:
    return f"{verb} on {count(len(cards), 'card')}" if cards else f"never {verb}"
