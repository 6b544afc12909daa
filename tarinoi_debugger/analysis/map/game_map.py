"""Which dialogue each card belongs to, and what ties the dialogues together. Conditions are never weighed."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.story.graph import DECORATIONS, Board
from tarinoi_debugger.story.phrases import shorten, start_title
from tarinoi_debugger.story.story import Story


class Subject(NamedTuple):
    """Something that can have a box on the map. A dialogue's `name` is its first card's id."""

    kind: Literal["dialogue", "folder", "variable", "card"]
    name: str


class Dialogue(NamedTuple):
    """`id` is its start card or, on a board that has none, the first card. `folder` is as in `Board`."""

    id: str
    label: str
    folder: tuple[str, ...]


class GameMap:
    """Each card has one `home`: the nearest start on its board, or else the board's first.

    `jumps` counts the jumps and wires from one dialogue into another. `setters` and `testers` give each variable's
    dialogues. These three leave out the cards that are not `reached` from any start.
    """

    def __init__(self, story: Story, progress: Progress) -> None:
        self.story = story
        self.dialogues: dict[str, Dialogue] = {}
        self.home: dict[str, str] = {}
        self.lines: Counter[str] = Counter()
        for done, board in enumerate(story.boards.values()):
            for card in board.cards:
                progress("Drawing the map", done, len(story.boards))
                story.card(card)
            self._share_out(board)
        self._call_by_start()
        self.reached: set[str] = set()
        self.jumps: Counter[tuple[str, str]] = Counter()
        for each in story.reached_from(story.starts):
            progress("Drawing the map")
            self.reached.add(each.id)
            here = self.home.get(each.id)
            for there in map(self.home.get, each.targets()):
                if here and there and here != there:
                    self.jumps[here, there] += 1
        self.setters, self.testers = self._by_dialogue(story.usage.writes), self._by_dialogue(story.usage.reads)

    def homes(self, cards: Iterable[str]) -> list[str]:
        """The dialogues in which any of these cards can be reached."""
        return list(dict.fromkeys(self.home[card] for card in cards if card in self.reached and card in self.home))

    def has(self, subject: Subject) -> bool:
        if subject.kind == "variable":
            usage = self.story.usage
            return any(subject.name in names for names in (self.story.variables, usage.reads, usage.writes))
        if subject.kind == "dialogue":
            return subject.name in self.dialogues
        return subject.kind == "card" and subject.name in self.home

    def _by_dialogue(self, cards: Mapping[str, list[str]]) -> dict[str, list[str]]:
        return {variable: homes for variable, each in cards.items() if (homes := self.homes(each))}

    def _call_by_start(self) -> None:
        """As everywhere else, wherever the start has a label of its own that tells it from the others."""
        story = self.story
        titles = {start: shorten(start_title(story, start), 80) for start in self.dialogues if story[start].is_start}
        uses = Counter(titles.values())
        for start, title in titles.items():
            if story[start].kind == "start" and story[start].text and uses[title] == 1:
                self.dialogues[start] = self.dialogues[start]._replace(label=title)

    def _share_out(self, board: Board) -> None:
        story = self.story
        cards = {card.id: card for card in story.cards(board.id) if card.kind not in DECORATIONS}
        starts = list(board.starts) or list(cards)[:1]
        home, queue = {start: start for start in starts}, list(starts)
        for card in queue:
            for target in story[card].targets():
                if target in cards and target not in home:
                    home[target] = home[card]
                    queue.append(target)
        for each in cards.values():
            self.home[each.id] = home.get(each.id, starts[0])
            self.lines[self.home[each.id]] += each.kind == "line"
        for start in starts:
            if len(starts) == 1:
                label, folder = board.label, board.folder
            else:
                label, folder = start_title(story, start), (*board.folder, board.label)
            self.dialogues[start] = Dialogue(start, shorten(label, 80), folder if len(story.boards) > 1 else ())
