"""The check for problems: documents that did not load, lint, and the search."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from tarinoi_debugger.analysis.findings import DEAD_END, Finding, from_problem, same_dead_end
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.lookup import boards_called, card_called
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.all_starts import Checker, Searched

UNKNOWN = "unknown"
Found = Callable[[Finding], object]
_Item = TypeVar("_Item")


class Selection(Struct, frozen=True):
    """The starts to search, in order, and the cards to lint. `cards` is None for the whole project."""

    starts: tuple[str, ...]
    cards: dict[str, None] | None = None

    def covers(self, card: str | None) -> bool:
        return self.cards is None or card is None or card in self.cards


def select(story: Story, starts: Sequence[str], boards: Sequence[str]) -> Selection:
    if not starts and not boards:
        return Selection(story.starts)
    named = [card_called(story, name) for name in starts]
    chosen = [board for name in boards for board in boards_called(story, name)]
    cards = [*(card.id for card in story.reached_from(named)), *(card for board in chosen for card in board.cards)]
    if other := story.counterpart:  # It may still have cards that a draft deletes.
        cards += [card for board in chosen if board.id in other.boards for card in other.boards[board.id].cards]
    return Selection(
        tuple(dict.fromkeys([*named, *(s for board in chosen for s in board.starts)])), dict.fromkeys(cards)
    )


@dataclass(eq=False)
class Check:
    """`lint` and `search` add to `findings`, which begin as the load problems, and hand each new one to `found`.

    The two may run on a thread each, while a third reads the counts. Both are imported only when they run.
    """

    story: Story
    world: FakeWorld
    settings: Settings
    selection: Selection

    def __post_init__(self) -> None:
        self.findings = [from_problem(each) for each in self.story.problems if self.selection.covers(each.card)]
        self.searched: dict[str, Searched] = {}
        self.complete = 0  # How many of those were searched to the end.
        self.dead_ends: set[object] = set()  # Each once, however many starts lead to it.
        self.linted = False

    def lint(self, progress: Progress, found: Found = lambda _: None) -> None:
        from tarinoi_debugger.analysis.lint import lint

        self._add(lint(self.story, self.selection.cards, progress=stage(progress, "Reading every card")), found)
        self.linted = True

    def search(self, checker: "Checker", progress: Progress, found: Found = lambda _: None) -> None:
        """`found` is also told of each search that is not complete, by a finding whose code is `UNKNOWN`."""
        from tarinoi_debugger.analysis.search.all_starts import never_shown

        def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
            progress("Searching", len(self.searched), len(self.selection.starts))

        with closing(checker.check(self.story, self.world, self.settings, self.selection.starts, tick)) as results:
            for searched in results:
                outcome = searched.outcome
                self._add(searched.findings, found)
                if not outcome.complete:
                    found(_unknown(outcome.start, outcome.reason))
                self.complete += outcome.complete
                self.searched[outcome.start] = searched
        for finding in never_shown(self.story, list(self.searched.values()), self.settings):
            tick()
            self._add([finding], found)

    def _add(self, findings: Iterable[Finding], found: Found) -> None:
        for finding in findings:
            self.findings.append(finding)
            if finding.code == DEAD_END:
                self.dead_ends.add(same_dead_end(finding))
            found(finding)


def _unknown(start: str, reason: str) -> Finding:
    message = f"Not fully searched, because {reason}. This dialogue may have dead ends that are not listed."
    return Finding(UNKNOWN, UNKNOWN, start, message)


def grouped(items: Iterable[_Item], finding_of: Callable[[_Item], Finding]) -> list[list[_Item]]:
    """One group for each thing to mend: a dead end that several starts lead to is one."""
    groups: dict[object, list[_Item]] = {}
    for index, item in enumerate(items):
        finding = finding_of(item)
        groups.setdefault(same_dead_end(finding) if finding.code == DEAD_END else index, []).append(item)
    return list(groups.values())
