"""Which cards and wires have been played."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.run.timeline import Timeline
from tarinoi_debugger.story.graph import END
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story


class Coverage:
    """`cards` and `wires` (card, target) only grow, in the order of play. `lines` counts played lines by board."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self.cards: list[str] = []
        self.wires: list[tuple[str, str]] = []
        self.lines: Counter[str] = Counter()
        self._played: set[object] = set()
        self._followed: set[Step] = set()

    def follow(self, run: Timeline) -> None:
        """Take in the steps that are new since the last call, on every branch."""
        for tip in (*run.branches, run.steps[-1]):
            fresh = list(takewhile(lambda step: step not in self._followed, tip.backward()))
            self._followed.update(fresh)
            self.add(reversed(fresh))

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            state = step.state
            if step.parent is None or (card := self.story.card(state.card or "")) is None:
                continue
            entered = state.phase is Phase.LINE or (state.phase is Phase.PAUSED and not state.skipped)
            if entered and card.id not in self._played:
                self._played.add(card.id)
                self.cards.append(card.id)
                self.lines[card.board] += card.kind == "line"
            for wire in ((step.parent.state.card or "", card.id), (card.id, END)):
                if wire in step.walked and wire not in self._played:
                    self._played.add(wire)
                    self.wires.append(wire)


def count_lines(story: Story, progress: Progress) -> Counter[str]:
    """By board. This decodes every card."""
    lines: Counter[str] = Counter()
    for card in story.cards():
        progress("Counting lines")
        lines[card.board] += card.kind == "line"
    return lines
