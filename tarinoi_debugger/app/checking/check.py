"""The check for problems: documents that did not load, lint, and the search."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import closing, suppress
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import (
    BELOW_ZERO,
    DEAD_END,
    ENDLESS_REWARD,
    EXPECTATION_BROKEN,
    NEVER_SHOWN,
    NO_WAY_OUT,
    Finding,
    Identity,
    from_problem,
    same_dead_end,
)
from tarinoi_debugger.analysis.search.game.results import GameResult, Judgement, StartStatus
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Settings
from tarinoi_debugger.app.checking.beginning import same_world
from tarinoi_debugger.app.lookup import boards_called, card_called
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, GameFile
from tarinoi_debugger.story.format import PLAYBOOK, TARINOI
from tarinoi_debugger.story.story import Story

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.all_starts import Checker, Searched
    from tarinoi_debugger.analysis.search.game.search import GameSearch

UNKNOWN = "unknown"
Found = Callable[[Finding], object]

_FOUND_BY_SEARCH = (DEAD_END, NO_WAY_OUT, NEVER_SHOWN, EXPECTATION_BROKEN, ENDLESS_REWARD, BELOW_ZERO)
_SECONDS_BETWEEN_LOOKS = 0.5
_WORK_PER_LOOK = 20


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


def settings_from(story: Story, starts: Sequence[str], settings: Settings, game: GameFile) -> Settings:
    """No playthrough begins at a card that is no start card, so to begin at one is to search its dialogue alone."""
    others = sorted(set(starts).difference(story.starts)) if starts and story.format is TARINOI else ()
    if others and game != NO_GAME_FILE:
        raise InputError(f"Card {others[0]} is no start card, and with a game file play begins only at those.")
    return replace(settings, visits=settings.visits_in_a_row) if others else settings


@dataclass(eq=False)
class Check:
    """`lint` and `search` add to `findings`, which begin as the load problems, and hand each new one to `found`.

    The two may run on a thread each, while a third reads the results. Both are imported only when they run.
    Whichever search runs, it fills in `statuses` (by start), `shown`, `undecided` and `judgements` as it goes.

    `game` is in the story's own names (see `app.game`). Give the last check's `game_search`, and what an edit cannot
    have changed is reused. A `clock` has what is left of the time limit, where other work has taken some of it.
    """

    story: Story
    world: FakeWorld
    settings: Settings
    selection: Selection
    _: KW_ONLY
    game: GameFile = NO_GAME_FILE
    game_search: "GameSearch | None" = None

    def __post_init__(self) -> None:
        if self.selection.cards is not None:
            self.settings = settings_from(self.story, self.selection.starts, self.settings, self.game)
        self.findings = [from_problem(each) for each in self.story.problems if self.selection.covers(each.card)]
        self.statuses: Mapping[str, StartStatus] = {}
        self.shown: Set[str] = frozenset()
        self.undecided: Set[str] = frozenset()
        why = "it has not been searched" if self.settings.visits is None else "each dialogue is searched alone"
        self.judgements: Sequence[Judgement] = [Judgement(each, "unknown", reason=why) for each in self.game.expect]
        self.dead_ends: set[object] = set()  # With `no_way_out`. Each once, however many starts lead to it.
        self.linted = self.lint_cut_short = False

    @property
    def searches_game(self) -> bool:
        return self.settings.visits is None and self.story.format is TARINOI

    @property
    def complete(self) -> int:
        """How many starts have their dead ends and their lines settled."""
        return sum(not status.reason for status in [*self.statuses.values()])

    @property
    def dead_ends_complete(self) -> int:
        return sum(not status.dead_ends for status in [*self.statuses.values()])

    def asks_as(self, other: "Check") -> bool:
        """Whether a search of the one would answer for the other."""

        def asked(check: Check) -> object:
            return check.story, check.game, check.settings, set(check.selection.starts), check.selection.cards

        return asked(self) == asked(other) and same_world(self.world, other.world)

    def take_search_of(self, other: "Check") -> None:
        """In place of `search`. The other asks the same, and its search has ended."""
        self._add([each for each in other.findings if each.code in _FOUND_BY_SEARCH], lambda _: None)
        self.statuses, self.shown, self.undecided = other.statuses, other.shown, other.undecided
        self.judgements, self.game_search = other.judgements, other.game_search

    def lint(self, progress: Progress, found: Found = lambda _: None, clock: Clock | None = None) -> None:
        from tarinoi_debugger.analysis.lint import lint

        def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
            progress("Reading every card", done, total)
            if clock:
                clock.check()

        with suppress(GaveUp):
            self._add(lint(self.story, self.selection.cards, progress=tick), found)
            self.linted = True
        self.lint_cut_short = not self.linted

    def search(
        self,
        checker: "Checker",
        progress: Progress,
        found: Found = lambda _: None,
        clock: Clock | None = None,
        *,
        retrying: bool = True,
    ) -> None:
        """`found` is also told of what stays unknown, by findings whose code is `UNKNOWN`. These are not kept.

        Unless `retrying`, what the last `game_search` left unknown stays so.
        """
        clock = clock or Clock(self.settings.time_limit)
        if self.searches_game:
            self._search_game(progress, found, clock, retrying)
        else:
            self._search_alone(checker, progress, found, clock)
            if self.settings.visits is None and self.story.format is PLAYBOOK:
                self._judge_playbook(progress, found, clock)
        for judgement in self.judgements:
            if judgement.verdict == "unknown":
                name, cards = judgement.expectation.name, judgement.expectation.cards
                message = f"It is unknown whether “{name}” is met, because {judgement.reason}."
                found(Finding(UNKNOWN, UNKNOWN, cards[0] if cards else None, message, detail=name))

    def _search_game(self, progress: Progress, found: Found, clock: Clock, retrying: bool) -> None:
        from tarinoi_debugger.analysis.search.game.search import GameSearch

        starts = None if self.selection.cards is None else self.selection.starts
        search = GameSearch(
            self.story,
            self.world,
            self.game,
            self.settings,
            starts,
            self.game_search,
            seconds=clock.left,
            retrying=retrying,
        )
        self.game_search = None  # The last one can be freed as soon as this has built on it.
        places: dict[Identity, int] = {}
        next_look = 0.0

        def add(finding: Finding) -> None:
            """A later word on one finding, such as a better way to it, takes its place."""
            if finding.identity in places:
                self.findings[places[finding.identity]] = finding
            else:
                self._add([finding], found)
                places[finding.identity] = _last_index(self.findings, finding)

        def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
            nonlocal next_look
            progress(doing, done, total)
            if (now := time.monotonic()) >= next_look:
                self._take(search.result(), "the search is still running")
                later = time.monotonic()
                next_look = later + max(_SECONDS_BETWEEN_LOOKS, (later - now) * _WORK_PER_LOOK)

        cut_short = "the search was stopped"
        try:
            search.run(tick, add)
            cut_short = ""
        finally:
            result = search.result()
            for finding in result.findings:
                add(finding)
            self._take(result, cut_short)
            self.game_search = search
        for start, status in result.starts.items():
            if status.reason:
                found(_unknown(start, status))

    def _take(self, result: GameResult, cut_short: str) -> None:
        """Until the search has finished, that is the reason for all that is unknown."""

        def why(reason: str) -> str:
            return reason and (cut_short or reason)

        self.statuses = {start: StartStatus(why(s.dead_ends), why(s.lines)) for start, s in result.starts.items()}
        self.judgements = [replace(each, reason=why(each.reason)) for each in result.judgements]
        self.shown, self.undecided = result.shown, result.undecided

    def _search_alone(self, checker: "Checker", progress: Progress, found: Found, clock: Clock) -> None:
        from tarinoi_debugger.analysis.search.all_starts import never_shown

        starts, searched = self.selection.starts, list["Searched"]()
        statuses, shown, undecided = dict[str, StartStatus](), set[str](), set[str]()
        self.statuses, self.shown, self.undecided = statuses, shown, undecided

        def tick(doing: str = "", done: int = 0, total: int = 0) -> None:
            progress("Searching", len(searched), len(starts))

        with closing(checker.check(self.story, self.world, self.settings, starts, tick, clock.left)) as results:
            for each in results:
                self._add(each.findings, found)
                status = statuses[each.outcome.start] = _status(each)
                if status.reason:
                    found(_unknown(each.outcome.start, status))
                shown.update(each.shown)
                undecided.difference_update(each.shown)
                undecided.update(line for line in each.lines if line not in shown)
                searched.append(each)
        for finding in never_shown(self.story, searched, self.settings):
            tick()
            undecided.discard(finding.card or "")
            self._add([finding], found)

    def _judge_playbook(self, progress: Progress, found: Found, clock: Clock) -> None:
        from tarinoi_debugger.analysis.search.playbook.expectations import judge_playbook
        from tarinoi_debugger.formats.playbook.story import PlaybookStory

        def unsettled(start: str, reason: str) -> None:
            if not (status := self.statuses[start]).reason:
                found(_unknown(start, StartStatus(reason)))
            self.statuses = {**self.statuses, start: replace(status, dead_ends=reason)}

        assert isinstance(self.story, PlaybookStory)
        tick = stage(progress, "Checking expectations")
        settings = replace(self.settings, time_limit=clock.left)
        findings, self.judgements = judge_playbook(
            self.story, self.world, self.game, settings, tick, self.selection.starts, unsettled
        )
        self._add(findings, found)

    def _add(self, findings: Iterable[Finding], found: Found) -> None:
        for finding in findings:
            self.findings.append(finding)
            if finding.code in (DEAD_END, NO_WAY_OUT):
                self.dead_ends.add(same_dead_end(finding))
            found(finding)


def _last_index(findings: Sequence[Finding], finding: Finding) -> int:
    """Lint may have added more since."""
    return next(index for index in reversed(range(len(findings))) if findings[index] is finding)


def _status(searched: "Searched") -> StartStatus:
    outcome = searched.outcome
    only_lines = outcome.undecided and not any(goal.cause for goal in outcome.undecided)
    return StartStatus("" if only_lines else outcome.reason, outcome.reason)


def _unknown(start: str, status: StartStatus) -> Finding:
    if status.dead_ends:
        message = f"Not fully searched, because {status.reason}. This dialogue may have dead ends that are not listed."
    else:
        message = f"Its dead ends are settled, but whether some lines can be shown is not, because {status.reason}."
    return Finding(UNKNOWN, UNKNOWN, start, message)
