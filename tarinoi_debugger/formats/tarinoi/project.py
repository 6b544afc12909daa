"""A Tarinoi project's documents, as a story under any rule set."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from operator import attrgetter
from weakref import proxy, ref

from msgspec import Raw, Struct
from msgspec.structs import replace

from tarinoi_debugger.base.errors import InputError, Problem
from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.base.sorting import reading_key
from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard, read_card, read_details
from tarinoi_debugger.formats.tarinoi.catalog import Catalog
from tarinoi_debugger.formats.tarinoi.digests import card_digest, fingerprint
from tarinoi_debugger.formats.tarinoi.documents import Document, Documents
from tarinoi_debugger.formats.tarinoi.drafts import changes
from tarinoi_debugger.formats.tarinoi.parser import parse_condition
from tarinoi_debugger.formats.tarinoi.respelling import Respeller
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.formats.tarinoi.runner import TarinoiRunner
from tarinoi_debugger.story.declarations import Function, Speaker, VariableDeclaration
from tarinoi_debugger.story.expressions import Call, Entity, Expression, ListOption, Variable, walk
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.graph import Board, Card, CardDetails, CardDigest, FieldChange
from tarinoi_debugger.story.story import Project, Story
from tarinoi_debugger.story.values import Value

_SOURCE = attrgetter("payload", "collection_id", "layer_id")
"""All that a card is decoded from."""


class TarinoiProject(Project):
    def __init__(self, title: str, documents: Documents, default_rules: str = "guide") -> None:
        self.title = title
        self.documents = documents
        self.rule_sets = {name: rules.title for name, rules in RULE_SETS.items()}
        self.default_rules = default_rules
        self.has_drafts = bool(documents.uncommitted)
        self._stories: dict[tuple[str, bool, bool], TarinoiStory] = {}

    def story(
        self, rules: str | None = None, *, committed_only: bool = False, history_store: bool = True
    ) -> "TarinoiStory":
        rules = (rules or self.default_rules).casefold()
        if rules not in self.rule_sets:
            raise InputError(f"There are no “{rules}” rules. Choose one of: {', '.join(RULE_SETS)}.")
        key = rules, committed_only, history_store
        if key not in self._stories:
            story = TarinoiStory(self.title, self.documents, *key)
            self._stories = {(e.rules, *key[1:]): e for e in (story, story.counterpart) if e} | self._stories
        return self._stories[key]

    def share_documents(self, older: Project, progress: Progress) -> None:
        if isinstance(older, TarinoiProject):
            self.documents.share_bytes(older.documents, progress)

    def with_documents(self, *documents: bytes) -> "TarinoiProject":
        return TarinoiProject(self.title, self.documents.followed_by(documents), self.default_rules)


class TarinoiStory(Story):
    format = TARINOI

    def __init__(self, title: str, documents: Documents, rules: str, committed_only: bool, history_store: bool) -> None:
        self.title = title
        self.committed_only, self.history_store = committed_only, history_store
        self._layers = documents
        self._other: Callable[[], TarinoiStory | None] = lambda: None
        self._documents: dict[str, Document] = {}
        self._readings: dict[d.Differences, dict[str, TarinoiCard]] = {}  # Shared with every copy.
        self._play_by(rules)
        self._fingerprint = ""
        on_board: defaultdict[str, list[str]] = defaultdict(list)
        others, repeats, maybe_starts = [], [], []
        deletions = d.NO_DRAFT_DELETIONS not in self._differences
        for document in documents.merged(committed_only=committed_only, draft_deletions=deletions):
            card_id = document.document_id or ""
            if document.document_type != "card":
                others.append(document)
            elif self._documents.setdefault(card_id, document) is not document:
                message = f"Card {card_id} is on two boards. The one at {self._documents[card_id].place} is used."
                repeats.append(Problem(message, document.place, card_id))
            else:
                on_board[document.collection_id or ""].append(card_id)
                if b'"start"' in document.raw:
                    maybe_starts.append(card_id)
        self._catalog = catalog = Catalog(others)
        self.variables, self.functions = catalog.variables, catalog.functions
        self.entities, self.lists = catalog.entities, catalog.lists
        self.problems = [*documents.problems, *repeats, *catalog.problems]
        self.boards = self._boards(on_board, maybe_starts)

    def _play_by(self, rules: str) -> None:
        self.rules, self.engine = rules, RULE_SETS[rules].engine
        self._differences = differences = RULE_SETS[rules].differences
        self.text_is_false, self.counts_arguments = d.TEXT_IS_FALSE in differences, d.COUNTS_ARGUMENTS in differences
        self._cards = self._readings.setdefault(differences, {})
        self._respeller: Respeller | None = None
        self.runner = TarinoiRunner(proxy(self))

    @property
    def counterpart(self) -> "TarinoiStory | None":
        """A story owns the counterpart that it makes, which refers back weakly or not at all, so no cycle forms."""
        if other := self._other():
            return other
        rules = RULE_SETS[self.rules].compared_with
        if not self.committed_only and self._layers.rules_see_other_rows():
            other = TarinoiStory(self.title, self._layers, rules, self.committed_only, self.history_store)
        else:
            other = self.copy_under(rules)
        mutual = RULE_SETS[rules].compared_with == self.rules
        self._other, other._other = lambda: other, ref(self) if mutual else lambda: None
        return other

    def copy_under(self, rules: str) -> "TarinoiStory":
        """The same documents under other rules. The two share their index, and every card that they read alike."""
        other = copy(self)
        other._play_by(rules)
        return other

    def card(self, card_id: str) -> TarinoiCard | None:
        card = self._cards.get(card_id)
        if card is None and (document := self._documents.get(card_id)):
            for cards in list(self._readings.values()):
                card = card or cards.get(card_id)
            if card is None or not card.reads_alike:
                card = read_card(document, self._catalog.speakers, self._differences, self._documents)
            if d.ANY_CASE in self._differences:
                self._respeller = self._respeller or Respeller(self)
                card = self._respeller.card(card)
            self._cards[card_id] = card
        return card

    def likely_to_hold(self, phrases: Sequence[str], progress: Progress) -> Iterator[Card]:
        """Sifts the documents as they are stored, which takes far less time than decoding them."""
        patterns = list(map(self._as_stored, phrases))
        for board in self.boards.values():
            progress()
            texts = [(card, self._documents[card].raw.decode().lower()) for card in board.cards]
            for pattern in patterns:
                texts = [each for each in texts if pattern.search(each[1])]
            yield from (self[card] for card, _ in texts)

    def _as_stored(self, word: str) -> re.Pattern[str]:
        """JSON may escape all but ASCII. A card names its speaker, but not by the label that people know."""
        spellings = {word, *(json.dumps(each)[1:-1].lower() for each in (word, word.capitalize()))}
        speakers = (name.lower() for name, speaker in self._catalog.speakers.items() if word in speaker.label.lower())
        spellings.update(name for name in speakers if word not in name)
        return re.compile("|".join(map(re.escape, spellings)))

    def share_cards(self, older: Story) -> None:
        assert isinstance(older, TarinoiStory)
        if d.ANY_CASE in self._differences and _names(older) != _names(self):
            return
        if (older._differences, older._catalog.speakers) == (self._differences, self._catalog.speakers):
            before = older._documents
            for card_id in list(older._cards):
                give_way()
                if (document := self._documents.get(card_id)) and _SOURCE(document) == _SOURCE(before[card_id]):
                    self._cards.setdefault(card_id, older._cards[card_id])

    def stored_alike(self, older: Story, card_id: str) -> bool:
        return isinstance(older, TarinoiStory) and (
            _SOURCE(older._documents[card_id]) == _SOURCE(self._documents[card_id])
        )

    def changes_from(self, older: Story, was: str, now: str) -> tuple[FieldChange, ...]:
        assert isinstance(older, TarinoiStory)
        return changes(self, older._documents[was], self._documents[now], older)

    def details(self, card_id: str) -> CardDetails:
        document = self._documents[card_id]
        details = read_details(document, self._catalog.templates)
        if self[card_id].draft and (committed := self._layers.committed_version(document)):
            return replace(details, changes=changes(self, committed, document))
        return details

    def stored_at(self, card_id: str) -> str:
        return self._documents[card_id].place

    def digest(self, card_id: str) -> CardDigest:
        return card_digest(self._documents[card_id])

    def parse(self, condition: str) -> Expression:
        return parse_condition(condition)

    @property
    def fingerprint(self) -> str:
        if not self._fingerprint:
            self._fingerprint = fingerprint(self._documents, self._catalog)
        return self._fingerprint

    def excerpt(self, start: str, cards: Sequence[Card]) -> "TarinoiExcerpt":
        nodes = [node for card in cards for _, expression in card.expressions() for node in walk(expression.tree)]
        variables = {
            n.name: self.variables[n.name] for n in nodes if isinstance(n, Variable) and n.name in self.variables
        }
        functions = {node.function: self.function(node.function) for node in nodes if isinstance(node, Call)}
        lists = [node.list for node in nodes if isinstance(node, ListOption)]
        lists += [declared.list for declared in variables.values() if declared.list]
        return TarinoiExcerpt(
            rules=self.rules,
            history_store=self.history_store,
            seen_as=self.nearest_start(start),
            cards=[(card.id, card.board, bytes(self._documents[card.id].payload)) for card in cards],
            boards={card.board: self.boards[card.board].label for card in cards},
            speakers={card.speaker.name: card.speaker for card in cards if card.speaker},
            entities={n.name: self.entities[n.name] for n in nodes if type(n) is Entity and n.name in self.entities},
            variables=variables,
            short_names={name: self.short_name(name) for name in variables},
            functions={name: function for name, function in functions.items() if not function.builtin},
            lists={name: dict(self.lists[name]) for name in lists if name in self.lists},
        )

    def _boards(self, on_board: dict[str, list[str]], maybe_starts: list[str]) -> dict[str, Board]:
        starts: defaultdict[str, list[str]] = defaultdict(list)
        # The id breaks ties, so that the order is the same from a folder, a feed and a snapshot.
        for card in sorted(map(self.__getitem__, sorted(maybe_starts)), key=display_order):
            if card.kind == "start":
                starts[card.board].append(card.id)
        catalog = self._catalog
        boards = [
            Board(id, catalog.name(id), catalog.label(id), catalog.folders(id), tuple(on_board[id]), tuple(starts[id]))
            for id in {*on_board, *catalog.board_ids}
        ]
        return {board.id: board for board in sorted(boards, key=_reading_order)}


class TarinoiExcerpt(Struct, frozen=True, kw_only=True):
    """`cards` are (id, board, payload), and `boards` are labels. Every story has the core functions anyway."""

    rules: str
    history_store: bool
    seen_as: str
    cards: list[tuple[str, str, bytes]]
    boards: dict[str, str]
    speakers: dict[str, Speaker]
    entities: dict[str, Speaker]
    variables: dict[str, VariableDeclaration]
    short_names: dict[str, str]
    functions: dict[str, Function]
    lists: dict[str, dict[str, Value]]

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(repr(self).encode()).digest()

    def story(self) -> Story:
        return _ExcerptStory(self)


class _ExcerptStory(TarinoiStory):
    """What only the whole project can tell was worked out before the excerpt was cut."""

    counterpart = None

    def __init__(self, excerpt: TarinoiExcerpt) -> None:
        super().__init__("", Documents(), excerpt.rules, committed_only=False, history_store=excerpt.history_store)
        self._excerpt = excerpt
        self._catalog.speakers = excerpt.speakers
        self.variables, self.lists, self.entities = excerpt.variables, excerpt.lists, excerpt.entities
        self.functions = {**self.functions, **excerpt.functions}
        on_board: defaultdict[str, list[str]] = defaultdict(list)
        for card, board, payload in excerpt.cards:
            self._documents[card] = Document(card, board, "card", Raw(payload))
            on_board[board].append(card)
        boards = self._boards(on_board, list(self._documents))
        self.boards = {id: replace(board, label=excerpt.boards[id]) for id, board in boards.items()}

    def short_name(self, variable: str) -> str:
        return self._excerpt.short_names.get(variable, variable)

    def nearest_start(self, card_id: str) -> str:
        return self._excerpt.seen_as


def _names(story: Story) -> list[set[str]]:
    return [set(each) for each in (story.variables, story.functions, story.entities)]


def _reading_order(board: Board) -> list[str]:
    return [reading_key(label) for label in (*board.folder, board.label, board.id)]
