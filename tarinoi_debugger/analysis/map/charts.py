"""The boxes and links of one view of the map: the whole game, or the neighbourhood of one thing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from tarinoi_debugger.analysis.map.folders import Entry, Folders
from tarinoi_debugger.analysis.map.game_map import GameMap, Subject
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.phrases import card_title, count, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage

_MOST_PAIRS = 30  # A variable that would link more has a box of its own.


class ChartBox(NamedTuple):
    """`dialogues` are those that it stands for, and `folder` is the unfolded one that it lies in."""

    subject: Subject
    title: str
    detail: str
    dialogues: tuple[str, ...] = ()
    folder: Entry | None = None


@dataclass
class Link:
    """The source can set `variables` that the target tests, has `jumps` into it, or `holds` it as a card."""

    source: int
    target: int
    variables: list[str] = field(default_factory=list)
    jumps: int = 0
    holds: bool = False

    @property
    def strength(self) -> int:
        return len(self.variables) + self.jumps + 1000 * self.holds

    def words(self, story: Story) -> list[str]:
        jumps = ["jump" if self.jumps == 1 else count(self.jumps, "jump")] * bool(self.jumps)
        return ["its card"] * self.holds + jumps + [story.short_name(name) for name in self.variables]


class Chart:
    """Links name boxes by their number. In a neighbourhood the `centre` is box 0, with what bears on it to the left
    and what it bears on to the right, so a dialogue may have two boxes.
    """

    def __init__(self, story: Story, title: str, centre: Subject | None = None) -> None:
        self.story, self.title, self.centre = story, title, centre
        self.boxes: list[ChartBox] = []
        self._links: dict[tuple[int, int], Link] = {}

    @property
    def links(self) -> list[Link]:
        return list(self._links.values())

    def add(self, box: ChartBox) -> int:
        self.boxes.append(box)
        return len(self.boxes) - 1

    def link(self, source: int, target: int) -> Link:
        if (source, target) not in self._links:
            self._links[source, target] = Link(source, target)
        return self._links[source, target]


def whole(game: GameMap, folders: Folders, unfolded: frozenset[Subject]) -> Chart:
    chart, box_of = Chart(game.story, game.story.title), {}
    for entry in folders.showing(unfolded):
        box = box_for(game, entry.subject) if not entry.entries else _folder_box(entry)
        above = folders.above.get(entry.subject)
        box_of.update(dict.fromkeys(entry.dialogues, chart.add(box._replace(folder=above and folders.entries[above]))))
    for (source, target), jumps in game.jumps.items():
        if box_of[source] != box_of[target]:
            chart.link(box_of[source], box_of[target]).jumps += jumps
    for variable, setters in game.setters.items():
        sources = dict.fromkeys(map(box_of.__getitem__, setters))
        targets = dict.fromkeys(map(box_of.__getitem__, game.testers.get(variable, ())))
        pairs: Iterable[tuple[int, int]] = product(sources, targets)
        if len(sources) * len(targets) > max(_MOST_PAIRS, len(sources) + len(targets)):
            hub = chart.add(box_for(game, Subject("variable", variable)))
            pairs = [*product(sources, [hub]), *product([hub], targets)]
        for start, end in pairs:
            if start != end:
                chart.link(start, end).variables.append(variable)
    return chart


def neighbourhood(game: GameMap, centre: Subject) -> Chart:
    """Of a dialogue, a variable or a card."""
    around, name = _Around(game, centre), centre.name
    if centre.kind == "variable":
        around.tie([name], [name])
    elif centre.kind == "dialogue":
        around.tie(_used_by(name, game.testers), _used_by(name, game.setters), but=name)
        for (source, target), jumps in game.jumps.items():
            if name in (source, target):
                (around.to(target) if source == name else around.of(source)).jumps += jumps
    else:
        _tie_card(around, game, name)
    return around.chart


def box_for(game: GameMap, subject: Subject) -> ChartBox:
    story, name = game.story, subject.name
    if subject.kind == "variable":
        return ChartBox(subject, shorten(name, 80), "variable")
    if subject.kind == "card":
        speaker = story[name].speaker
        return ChartBox(subject, shorten(card_title(story, name), 80), shorten(speaker.label) if speaker else "card")
    detail = count(game.lines[name], "line") + ("" if story[name].is_start else ", no start")
    label, board = game.dialogues[name].label, shorten(story.boards[story[name].board].label, 80)
    return ChartBox(subject, label, detail if board == label else f"{board} · {detail}", (name,))


def _folder_box(folder: Entry) -> ChartBox:
    return ChartBox(folder.subject, folder.label, count(len(folder.dialogues), "dialogue"), folder.dialogues)


class _Around:
    def __init__(self, game: GameMap, centre: Subject) -> None:
        box = box_for(game, centre)
        self.chart = Chart(game.story, f"Around “{box.title}”", centre)
        self.chart.add(box)
        self._game = game
        self._boxes: dict[tuple[str, bool], int] = {}

    def of(self, dialogue: str) -> Link:
        return self.chart.link(self._box(dialogue, before=True), 0)

    def to(self, dialogue: str) -> Link:
        return self.chart.link(0, self._box(dialogue, before=False))

    def tie(self, tested: Iterable[str], written: Iterable[str], but: str = "") -> None:
        for variables, users, link in ((tested, self._game.setters, self.of), (written, self._game.testers, self.to)):
            for variable in variables:
                for dialogue in users.get(variable, ()):
                    if dialogue != but:
                        link(dialogue).variables.append(variable)

    def _box(self, dialogue: str, *, before: bool) -> int:
        if (dialogue, before) not in self._boxes:
            self._boxes[dialogue, before] = self.chart.add(box_for(self._game, Subject("dialogue", dialogue)))
        return self._boxes[dialogue, before]


def _used_by(dialogue: str, users: Mapping[str, list[str]]) -> list[str]:
    return [variable for variable, dialogues in users.items() if dialogue in dialogues]


def _tie_card(around: _Around, game: GameMap, name: str) -> None:
    """The conditions on the pins that lead to a card count as its own."""
    story, home = game.story, game.home[name]
    own = Usage([story[name]], story.functions)
    tested = dict.fromkeys(own.reads)
    around.of(home).holds = True
    for source in map(story.__getitem__, story.usage.sources.get(name, ())):
        for wire in source.wires:
            if wire.target == name and (gate := source.selector or source.pins.get(wire.pin)):
                tested.update((node.name, None) for node in walk(gate.tree) if isinstance(node, Variable))
        for other in game.homes([source.id]):
            if other != home:
                around.of(other).jumps += 1
    for there in map(game.home.get, story[name].targets()):
        if there and there != home:
            around.to(there).jumps += 1
    around.tie(tested, own.writes)
