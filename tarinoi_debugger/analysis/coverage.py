"""Which cards and wires have been played, by one run or by a folder of logs."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import PlayLog, read_log, replay
from tarinoi_debugger.session.playlog.finding import find_logs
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


def cover_logs(
    story: Story, folder: Path, story_for: Callable[[PlayLog], Story], progress: Progress
) -> tuple[Coverage, int, list[str]]:
    """The coverage, how many logs went into it, and a sentence for each log that is unusable or no longer holds."""
    coverage, used, troubles = Coverage(story), 0, []
    with file_errors(folder, "read"):
        paths = [path for path in find_logs([folder], stage(progress, "Looking for logs")) if path != folder]
    for done, path in enumerate(paths):

        def tick(doing: str = "", done: int = 0, total: int = 0, replayed: int = done) -> None:
            progress("Replaying logs", replayed, len(paths))

        tick()
        try:
            log = read_log(path)
            outcome = replay(story_for(log), log, tick)
        except InputError as error:
            troubles.append(f"Left out: {str(error).replace(str(path), str(path.relative_to(folder)))}")
            continue
        used += 1
        session, difference = outcome.session, outcome.difference
        # From the difference on, the steps are the story's of today and not the player's.
        coverage.add(session.steps[: difference.step if difference else None])
        for branch in session.branches:
            coverage.add(branch.backward())
        if difference:
            troubles.append(f"Counted in part: {path.relative_to(folder)}. {difference.message}")
    return coverage, used, troubles
