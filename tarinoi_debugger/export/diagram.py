"""A board or the map as labelled boxes and arrows, for the formats that lay a graph out themselves."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import card_title, continues, harmless, phrase, shorten
from tarinoi_debugger.story.story import Story

COLORS = {
    "start": ("#e3f1e8", "#14773f"),
    "dialogue": ("#e3f1e8", "#14773f"),
    "player": ("#e8f0fb", "#1766cc"),
    "npc": ("#fbf3e6", "#9a5b00"),
    "silent": ("#f4f5f7", "#5f6a79"),
    "note": ("#fff9db", "#946200"),
    "exit": ("#ffffff", "#5f6a79"),
    "missing": ("#fdecec", "#c42f35"),
}
"""The fill and the outline of each look."""
_WIDTH = 36
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


class DiagramBox(NamedTuple):
    """`name` is ours, so that no id of an author's has to be a word of the format."""

    name: str
    look: str
    rows: list[str]


class Arrow(NamedTuple):
    source: str
    target: str
    rows: list[str]
    jump: bool


class Diagram:
    """`noun` says what it shows. `groups` has the names of the boxes that are framed under each title."""

    def __init__(self, noun: str, title: str) -> None:
        self.noun, self.title = noun, printable(" ".join(title.split()))
        self.boxes: list[DiagramBox] = []
        self.arrows: list[Arrow] = []
        self.groups: dict[str, list[str]] = {}


class BoardDiagram(Diagram):
    def __init__(self, story: Story, board: str) -> None:
        super().__init__("board", story.boards[board].label)
        self._story = story
        cards = [card for card in story.cards(board) if card.kind != "backdrop"]
        self._names = {card.id: f"c{number}" for number, card in enumerate(cards, 1)}
        self.boxes = [DiagramBox(self._names[card.id], _look(card), wrapped(*self._words(card))) for card in cards]
        for card in cards:
            if card.kind not in (*DECORATIONS, "end"):
                self._connect(card)

    def _words(self, card: Card) -> Iterator[str]:
        story = self._story
        marks = [word for shown, word in ((card.once, "once"), (card.draft, "draft")) if shown]
        heading = card.speaker.label if card.speaker else "" if card.kind == "annotation" else card.kind.title()
        if card.opens:
            yield f"▶ {card.scene or 'Start'}"
        yield " · ".join(filter(None, [heading, *marks]))
        yield card.text
        if card.condition:
            yield f"if {phrase(story, card.condition)}"
        yield from (f"+ {phrase(story, effect)}" for effect in card.effects)
        if card.selector:
            yield f"? {phrase(story, card.selector)}"

    def _connect(self, card: Card) -> None:
        wires = [*card.wires, *(Wire(pin, "") for pin in card.broken_wires)]
        source, named = self._names[card.id], len(card.pins) > 1 or card.selector is not None
        for wire in wires:
            condition = card.pins.get(wire.pin)
            name = card.labels.get(wire.pin, wire.pin if named else "")
            words = name, f"if {phrase(self._story, condition)}" if condition else ""
            self.arrows.append(Arrow(source, self._box_for(wire.target), wrapped(*words), jump=False))
        if card.jump:
            self.arrows.append(Arrow(source, self._box_for(card.jump), [JUMP_PIN], jump=True))

    def _box_for(self, target: str) -> str:
        """A wire that leaves the board gets a box of its own: one shared End would draw wires across everything."""
        if target in self._names:
            return self._names[target]
        story, name = self._story, f"x{len(self.boxes)}"
        if target == END:
            self.boxes.append(DiagramBox(name, "exit", ["End"]))
        elif card := story.card(target):
            words = f"→ {story.boards[card.board].label}", shorten(card_title(story, target))
            self.boxes.append(DiagramBox(name, "exit", wrapped(*words)))
        else:
            self.boxes.append(DiagramBox(name, "missing", wrapped("Missing card", target)))
        return name


def printable(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", harmless(text))


def _look(card: Card) -> str:
    looks = {"start": "start", "annotation": "note", "line": "npc", "choice": "player", "end": "exit"}
    return card.role or looks.get(card.kind, "silent")


def wrapped(*paragraphs: str) -> list[str]:
    """All the words, wrapped, with the author's own line breaks kept."""
    return [
        piece
        for paragraph in filter(None, paragraphs)
        for line in printable(paragraph).split("\n")
        for row in textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False) or [""]
        for piece in _cut(row)
    ]


def _cut(row: str) -> Iterator[str]:
    """Chinese and Japanese have no spaces to wrap at."""
    start = 0
    for position in range(_WIDTH, len(row) if len(row) > 2 * _WIDTH else 0):
        length = position - start
        if length >= 4 * _WIDTH or (length >= _WIDTH and not continues(row[position - 1], row[position])):
            yield row[start:position]
            start = position
    yield row[start:]
