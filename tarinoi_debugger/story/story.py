"""A playable story, whatever file it came from."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from tarinoi_debugger.base.errors import Problem
from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.story.declarations import Function, Speaker, VariableDeclaration
from tarinoi_debugger.story.expressions import Call, Expression
from tarinoi_debugger.story.format import Format
from tarinoi_debugger.story.graph import Board, Card, CardDetails, CardDigest, FieldChange
from tarinoi_debugger.story.outline import Places
from tarinoi_debugger.story.runner import Runner
from tarinoi_debugger.story.usage import Usage
from tarinoi_debugger.story.values import Value

_VERB = re.compile(r"met|has|is|knows?|known|seen|saw|told|heard|found|done|\w{3,}ed(_\w+)?", re.IGNORECASE)


class Excerpt(Protocol):
    """As much of a story as one dialogue needs, small enough to pickle and send to another process."""

    @property
    def digest(self) -> bytes:
        """Equal for two excerpts only if they play alike and are worded alike."""

    def story(self) -> "Story": ...


class Story(ABC):
    """A project under one rule set. Cards are decoded on first use, so that a large one opens at once.

    Variables, functions, entities and lists are keyed by their full names, `group.name`.
    Nothing that a story holds refers back to it strongly, so it is freed at once. `runner` works while its story lives.
    """

    format: Format
    title: str
    rules: str
    engine: str = ""
    """The name of the one engine that plays by these rules, if there is just one."""
    committed_only: bool = False
    history_store: bool = True
    """Whether the game keeps seen sets from one visit to the next."""
    text_is_false: bool = False
    """Whether text, an entity or a card is false where a condition needs a truth value."""
    counts_arguments: bool = False
    boards: Mapping[str, Board]
    variables: Mapping[str, VariableDeclaration]
    functions: Mapping[str, Function]
    entities: Mapping[str, Speaker]
    lists: Mapping[str, Mapping[str, Value]]
    problems: Sequence[Problem]
    runner: Runner

    @abstractmethod
    def card(self, card_id: str) -> Card | None: ...

    @abstractmethod
    def details(self, card_id: str) -> CardDetails: ...

    @abstractmethod
    def digest(self, card_id: str) -> CardDigest:
        """Where ids do not last (see `places`), it leaves out the ids that the card's wires name."""

    @abstractmethod
    def parse(self, condition: str) -> Expression:
        """A condition that the user typed, in the story's own language."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of the cards and declarations, whatever they were read from. The first use reads every card."""

    @abstractmethod
    def excerpt(self, start: str, cards: Sequence[Card]) -> Excerpt:
        """`cards` are those that `start` reaches."""

    @property
    def counterpart(self) -> "Story | None":
        """The same project under the rules to compare these with, if any. Asking for it costs nothing."""
        return None

    def share_cards(self, older: "Story") -> None:
        """Spare decoding the cards that an older version has decoded, and that have not changed."""
        return

    def stored_alike(self, older: "Story", card_id: str) -> bool:
        """A quick way to tell that a card of both versions has not changed. False says nothing."""
        return False

    def changes_from(self, older: "Story", was: str, now: str) -> tuple[FieldChange, ...]:
        """What differs in a card, given by its id in each version."""
        before, after = older[was].text, self[now].text
        return () if before == after else (FieldChange("Line", before, after),)

    def stored_at(self, card_id: str) -> str:
        """The card's file and line, as in a problem's `place`. It is empty where cards have none of their own."""
        return ""

    def card_id(self, name: str) -> str:
        """The card that a user means by this: an id or, where start points have names, such a name."""
        return name

    def reached_from(self, starts: Iterable[str]) -> Iterator[Card]:
        """These cards and all that their wires and jumps lead to, whatever the conditions, depth first."""
        visited, stack = set(), list(starts)[::-1]
        while stack:
            card_id = stack.pop()
            if card_id not in visited and (card := self.card(card_id)):
                give_way()
                visited.add(card_id)
                stack += reversed(card.targets())
                yield card

    def __getitem__(self, card_id: str) -> Card:
        card = self.card(card_id)
        if card is None:
            raise KeyError(card_id)
        return card

    def cards(self, board: str | None = None) -> Iterator[Card]:
        for each in self.boards.values() if board is None else [self.boards[board]]:
            for card_id in each.cards:
                give_way()
                yield self[card_id]

    def likely_to_hold(self, phrases: Sequence[str], progress: Progress) -> Iterator[Card]:
        """A quick guess at the cards that hold all these lower-case phrases, speakers included. It may miss some."""
        return self.cards()

    @property
    def card_count(self) -> int:
        return sum(len(board.cards) for board in self.boards.values())

    @cached_property
    def starts(self) -> tuple[str, ...]:
        return tuple(start for board in self.boards.values() for start in board.starts)

    @cached_property
    def usage(self) -> Usage:
        """Cross-references. This decodes every card, so the window asks for it in the background."""
        return Usage(self.cards(), self.functions)

    @cached_property
    def places(self) -> Places:
        """Finds cards again after their ids have changed. It is empty for a story whose ids last."""
        return Places(())

    def function(self, name: str) -> Function:
        """The declaration, or the most that can be assumed of a function that has none."""
        return self.functions.get(name) or Function(name)

    def miscounted(self, call: Call) -> bool:
        """Whether the game refuses this call for its number of arguments."""
        parameters = self.function(call.function).parameters if self.counts_arguments else None
        # The engines do not agree on a function that takes none: Unity's generated bindings call it all the same.
        if parameters is None or not (parameters or self.engine):
            return False
        return len(parameters) != len(call.args)

    def default(self, variable: str) -> Value:
        declared = self.variables.get(variable)
        return declared.default if declared else None

    def short_name(self, variable: str) -> str:
        """A variable without its group, unless that would be ambiguous or lose its sense, as `met.guard` would."""
        group, _, leaf = variable.rpartition(".")
        needs_group = _VERB.fullmatch(group) or leaf.casefold() in self._entity_names
        return leaf if variable in self.variables and self._leaf_counts[leaf] == 1 and not needs_group else variable

    @cached_property
    def _entity_names(self) -> frozenset[str]:
        return frozenset(entity.name.casefold() for entity in self.entities.values())

    @cached_property
    def _leaf_counts(self) -> Counter[str]:
        return Counter(name.rpartition(".")[2] for name in self.variables)

    def nearest_start(self, card_id: str) -> str:
        """The start card fewest wires away, preferring the card's own board; the card itself if none leads there."""
        card = self[card_id]
        if card.is_start:
            return card_id
        return self._start_on_board(card) or self._start_above(card_id, self.usage) or card_id

    def start_is_near(self, card_id: str, most_cards: int) -> bool:
        """Whether `nearest_start` can answer by decoding at most so many cards."""
        card = self.card(card_id)
        if card is None or card.is_start or self.card_count <= most_cards:
            return True
        return len(self.boards[card.board].cards) <= most_cards and self._start_on_board(card) is not None

    def _start_on_board(self, card: Card) -> str | None:
        # A dialogue seldom leaves its board, and asking only that board spares decoding the whole project.
        return self._start_above(card.id, Usage(self.cards(card.board), self.functions))

    def _start_above(self, card_id: str, usage: Usage) -> str | None:
        return next((each for each in usage.above(card_id) if self[each].is_start), None)


class Project(ABC):
    """What was read from a source, before a rule set and the committed-only switch make a story of it."""

    rule_sets: Mapping[str, str]
    """Each one's name and title."""
    default_rules: str
    has_drafts: bool

    @abstractmethod
    def story(self, rules: str | None = None, *, committed_only: bool = False, history_store: bool = True) -> Story: ...

    def share_documents(self, older: "Project", progress: Progress) -> None:
        """Spare the memory of a second copy of what an older version holds too."""
        return

    @abstractmethod
    def with_documents(self, *documents: bytes) -> "Project":
        """Another version, in memory, with these added or replaced. Each is JSON, as in a card's `details`."""
