"""What is shown over the map: the playthrough, problems and coverage, each by dialogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.analysis.map.game_map import GameMap
from tarinoi_debugger.session.run.step import Step


@dataclass
class Marks:
    """`path` has the dialogues in the order of play. `played` counts lines, and is None while coverage is off.

    `problems` has the kind of each one, by its card, the gravest first.
    """

    game: GameMap
    path: list[str] = field(default_factory=list)
    played: Counter[str] | None = None
    problems: Sequence[tuple[str, str]] = ()

    def follow(self, now: Step) -> None:
        home = self.game.home
        places = ((step.visit, home[card]) for step in now.backward() if (card := step.state.card or "") in home)
        self.path = [dialogue for (_, dialogue), _ in groupby(places)][::-1]

    def cover(self, coverage: Coverage | None) -> None:
        story, home = self.game.story, self.game.home
        self.played = None
        if coverage and coverage.story is story:
            self.played = Counter(home[card] for card in coverage.cards if story[card].kind == "line")

    def turns(self, dialogues: Iterable[str]) -> list[int]:
        """Where these come in the path, from 1."""
        wanted = set(dialogues)
        return [turn for turn, dialogue in enumerate(self.path, 1) if dialogue in wanted]

    def share(self, dialogues: Sequence[str]) -> tuple[int, int] | None:
        """How many lines have been played, and how many there are."""
        if self.played is None:
            return None
        return sum(map(self.played.__getitem__, dialogues)), sum(map(self.game.lines.__getitem__, dialogues))
