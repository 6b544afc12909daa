"""A playbook as a story: one board, its keys as variables, and its commands as functions."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from weakref import proxy

import msgspec
from msgspec import Struct

from tarinoi_debugger.formats.playbook import cards
from tarinoi_debugger.formats.playbook.cards import BOARD, card_id
from tarinoi_debugger.formats.playbook.document import Choice, Line, Node, Playbook, RandomChoice
from tarinoi_debugger.formats.playbook.keys import declare, parse_keys
from tarinoi_debugger.formats.playbook.outline import outline
from tarinoi_debugger.formats.playbook.reader import read_playbook
from tarinoi_debugger.formats.playbook.runner import PlaybookRunner
from tarinoi_debugger.story.declarations import DRAW, Function
from tarinoi_debugger.story.expressions import Expression
from tarinoi_debugger.story.format import PLAYBOOK
from tarinoi_debugger.story.graph import Board, Card, CardDetails, CardDigest
from tarinoi_debugger.story.outline import Places
from tarinoi_debugger.story.story import Project, Story

RULES = "playbook"


class PlaybookProject(Project):
    default_rules = RULES
    has_drafts = False

    def __init__(self, playbook: Playbook) -> None:
        self.playbook = playbook
        self.rule_sets = {RULES: RULES}
        self._story = PlaybookStory(playbook)

    def story(
        self, rules: str | None = None, *, committed_only: bool = False, history_store: bool = True
    ) -> "PlaybookStory":
        """There is one way to play a playbook, and it has no drafts."""
        return self._story

    def with_documents(self, *documents: bytes) -> "PlaybookProject":
        whole = msgspec.to_builtins(self.playbook)
        nodes = {node["id"]: node for node in (*whole["nodes"], *map(msgspec.json.decode, documents))}
        return PlaybookProject(read_playbook(msgspec.json.encode(whole | {"nodes": [*nodes.values()]}), "The edit"))


class PlaybookStory(Story):
    rules = RULES
    format = PLAYBOOK

    def __init__(self, playbook: Playbook) -> None:
        self.playbook = playbook
        self.title = re.sub(r"(?is).*[/\\]|(\.dialogue)?\.md$", "", playbook.script) or "Playbook"
        self.nodes = {card_id(node.id): node for node in playbook.nodes}
        self._cards: dict[str, Card] = {}
        self._scenes = {node: anchor for anchor, node in sorted(playbook.anchors.items(), reverse=True)}
        self._scene_starts = sorted(self._scenes)
        starts = tuple(map(card_id, dict.fromkeys([playbook.entry, *self._scene_starts])))
        self.boards = {BOARD: Board(BOARD, self.title, self.title, (), tuple(self.nodes), starts)}
        types: defaultdict[str, set[str]] = defaultdict(set)
        functions: dict[str, Function] = {}
        for node in playbook.nodes:
            for key, kind in cards.key_uses(playbook, node):
                types[key].add(kind)
            for call in map(cards.effect_call, cards.effects(node)):
                functions[call.function] = Function(call.function, returns="void")
        if any(isinstance(node, RandomChoice) for node in playbook.nodes):
            functions[DRAW] = Function(DRAW, returns="number")
        self.variables = {key: declare(key, types[key]) for key in sorted(types)}
        self.functions = functions
        speakers = (cards.read_speaker(playbook, index) for index in range(len(playbook.speakers)))
        self.entities = {speaker.name: speaker for speaker in speakers if speaker}
        self.lists = {}
        self.problems = []
        self.runner = PlaybookRunner(proxy(self))

    def card(self, card_id: str) -> Card | None:
        card = self._cards.get(card_id)
        if card is None and (node := self.nodes.get(card_id)):
            # The compiler numbers nodes in the script's order, so a scene runs from its anchor to the next.
            above = bisect_right(self._scene_starts, node.id)
            scene = self._scenes[self._scene_starts[above - 1]] if above else ""
            opens = node.id == self.playbook.entry or node.id in self._scenes
            card = self._cards[card_id] = cards.read_card(self.playbook, node, scene, opens=opens)
        return card

    def card_id(self, name: str) -> str:
        anchors = self.playbook.anchors
        if name in self.nodes:
            return name
        spellings = (name, name.removeprefix("#"), "-".join(name.removeprefix("#").casefold().split()))
        return next((card_id(anchors[each]) for each in spellings if each in anchors), name)

    def short_name(self, variable: str) -> str:
        """A key is opaque: a dot in it means nothing."""
        return variable

    def details(self, card_id: str) -> CardDetails:
        node = self.nodes[card_id]
        raw = msgspec.json.format(msgspec.json.encode(node)).decode()
        return CardDetails(tuple((name, value) for name, value in self._facts(node) if value), (), raw)

    def digest(self, card_id: str) -> CardDigest:
        node = self.nodes[card_id]
        fields = msgspec.to_builtins(node) | {"id": (self._scenes.get(node.id), node.id == self.playbook.entry)}
        fields["out"] = [edge | {"target": None} for edge in fields.get("out", ())]
        if isinstance(node, Line):
            fields["speaker"] = self.playbook.speakers[node.speaker]
        return CardDigest(hashlib.sha256(msgspec.json.encode(fields)).digest())

    def parse(self, condition: str) -> Expression:
        return parse_keys(condition, self.variables)

    @cached_property
    def fingerprint(self) -> str:
        played = self.playbook.entry, self.playbook.anchors, self.playbook.speakers, self.playbook.nodes
        return hashlib.sha256(msgspec.json.encode(played, order="sorted")).hexdigest()[:32]

    @cached_property
    def places(self) -> Places:
        return Places(outline(self, self.playbook))

    def excerpt(self, start: str, cards: Sequence[Card]) -> "PlaybookExcerpt":
        return PlaybookExcerpt(self.playbook, f"{self.fingerprint} {self.title}".encode())

    def _facts(self, node: Node) -> Iterator[tuple[str, str]]:
        card = self[card_id(node.id)]
        yield "Node", str(node.id)
        yield "Scene", card.scene
        yield "Anchor", ", ".join(name for name, target in self.playbook.anchors.items() if target == node.id)
        if isinstance(node, Line):
            yield "Speaker's tags", ", ".join(map(cards.tag_text, self.playbook.speakers[node.speaker].tags))
        if isinstance(node, Choice):
            yield "Order", "As written" if node.ordered else "The game may shuffle the options"
        yield "Tags", ", ".join(run.detail for run in card.runs if run.kind == "tag")
        yield "Links", ", ".join(dict.fromkeys(run.link for run in card.runs if run.link))
        yield "Images", ", ".join(run.detail for run in card.runs if run.kind == "image")


class PlaybookExcerpt(Struct, frozen=True):
    """A playbook is one script, and its nodes are known by their positions, so it travels whole."""

    playbook: Playbook
    digest: bytes

    def story(self) -> Story:
        return PlaybookStory(self.playbook)
