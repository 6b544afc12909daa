"""The check of a whole game: all its questions, the gravest and the cheapest first, for as long as there is time.

Bounds from above settle most at once. A planner then plays toward what is left, and the exact method decides the
rest, in rounds that each allow a question more time than the last.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from tarinoi_debugger.analysis.findings import NO_WAY_OUT, Finding
from tarinoi_debugger.analysis.search.game.answers import METHODS, Answers
from tarinoi_debugger.analysis.search.game.endings import dead_end, no_way_out
from tarinoi_debugger.analysis.search.game.exact.refinement import Blurred
from tarinoi_debugger.analysis.search.game.expectations import judge, question_of
from tarinoi_debugger.analysis.search.game.explain.causes import never_shown
from tarinoi_debugger.analysis.search.game.explain.notes import notes
from tarinoi_debugger.analysis.search.game.frontier import Frontier
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.model.traps import may_trap
from tarinoi_debugger.analysis.search.game.questions import showing
from tarinoi_debugger.analysis.search.game.results import GameResult, Judgement, StartStatus
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Settings
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

__all__ = ["METHODS", "GameSearch"]

_OUT_OF_TIME = "the time limit ran out"
_DEAD_ENDS, _EXPECTATIONS, _LINES = "Looking for dead ends", "Checking expectations", "Looking for lines never shown"
_ROUNDS = (
    (_DEAD_ENDS, 0.5, 0.5),
    (_EXPECTATIONS, 3.0, 0.5),
    (_LINES, 0.0, 0.7),
    (_DEAD_ENDS, 4.0, 0.5),
    (_LINES, 0.3, 0.7),
    (_LINES, 1.5, 0.7),
    (_EXPECTATIONS, 15.0, 0.5),
    (_DEAD_ENDS, 20.0, 0.5),
    (_LINES, 6.0, 0.7),
    (_DEAD_ENDS, 1e9, 0.5),
    (_EXPECTATIONS, 1e9, 0.7),
    (_LINES, 1e9, 1.0),
    (_EXPECTATIONS, 1e9, 1.0),
    (_DEAD_ENDS, 1e9, 1.0),
)
"""What is asked, the seconds for each question (none: only the planner), and the round's share of the time left."""

_SHARE_ASIDE, _LEAST_ASIDE = 0.05, 2.0
"""Notes get this share of the time that the questions took, or this many seconds. Causes get twice that."""


@dataclass(eq=False)
class _Task:
    """`settle` raises `GaveUp` or returns True. False leaves it open, with no more to say. `payer` has the budget."""

    payer: str
    settle: Callable[[Clock, bool], bool]
    reason: str = _OUT_OF_TIME
    hopeless: bool = False


def _too_late(_clock: Clock, _may_prove: bool) -> bool:
    raise GaveUp(_OUT_OF_TIME)


class GameSearch:
    """`starts` choose what is reported. `method` forces one of `METHODS`. Raises `InputError` for a bad game file.

    `seconds` are what is left of the time limit. Unless `retrying`, what the `earlier` search left open stays so.
    """

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        game: GameFile,
        settings: Settings,
        starts: Iterable[str] | None = None,
        earlier: "GameSearch | None" = None,
        method: str | None = None,
        *,
        seconds: float | None = None,
        retrying: bool = True,
    ) -> None:
        self.story, self.world, self.game, self.settings, self._method = story, world, game, settings, method
        self._seconds, self._retrying = settings.time_limit if seconds is None else seconds, retrying
        asked = story.starts if starts is None else map(story.nearest_start, starts)
        self.starts = tuple(dict.fromkeys(asked))
        self.answers: Answers | None = None
        # One that was cancelled before it had a model has nothing to give, but the one before it may.
        self._earlier: GameSearch | None = earlier._earlier if earlier and not earlier.answers else earlier
        self._progress: Progress = no_progress
        self._failure, self._aside = _OUT_OF_TIME, _LEAST_ASIDE
        self._findings: list[Finding] = []
        self._judgements: dict[int, Judgement] = {}
        self._open: dict[str, dict[Any, _Task]] = {_DEAD_ENDS: {}, _EXPECTATIONS: {}, _LINES: {}}
        self._never: set[str] = set()
        self._traps: dict[str, None] = {}
        self._spent = defaultdict[str, float](float)
        self._found: Callable[[Finding], object] = lambda _: None

    def run(self, progress: Progress = no_progress, found: Callable[[Finding], object] = lambda _: None) -> None:
        """Afterwards it is in no reference cycle, so that freeing it needs no full garbage collection."""
        self._found, self._progress = found, progress
        try:
            self._run(lambda *doing: progress(*doing))
        finally:
            self._found, self._progress = lambda _: None, no_progress
            progress = no_progress  # The model's clocks keep the function above.
            for task in (task for tasks in self._open.values() for task in tasks.values()):
                task.settle = _too_late

    def _run(self, progress: Callable[[str, int, int], None]) -> None:
        earlier = self._earlier
        if earlier:
            self.story.share_cards(earlier.story)
        doing: tuple[str, int, int] = "Reading the game", 0, 0
        clock = Clock(self._seconds, lambda *_, **__: progress(*doing))
        conditions = (question_of(self.story, each).condition for each in self.game.expect)
        scope = GameScope(self.story, self.world, self.game, self.settings.variables, filter(None, conditions))
        try:
            answers = Answers(scope, clock, self._method, earlier.answers if earlier else None)
            self._list_questions(answers, clock)
        except GaveUp as stop:
            self._failure = str(stop) if clock.left > 0 else _OUT_OF_TIME
            return
        self.answers, self._earlier = answers, None
        if earlier and earlier.settings == self.settings:
            self._keep_giving_up(earlier, answers.bounds.unsettled)
        del earlier  # Or its model and its story would last as long as this search.
        with suppress(GaveUp):
            for start in scope.starts if self._method is None else ():
                answers.play.advance(answers.play.root, Start(start, start))
                answers.play.spread(clock)
        totals = {kind: len(tasks) for kind, tasks in self._open.items()}
        asking = clock.share(1 - _SHARE_ASIDE)  # A game that takes all the time still gets causes and notes.
        for kind, seconds, share in _ROUNDS:
            tasks, round_clock = self._open[kind], asking.share(share)
            self._frontier.stuck.clear()
            for name in self._frontier.by_stake(tasks) if kind == _LINES and seconds else list(tasks):
                doing = kind, totals[kind] - len(tasks), totals[kind]
                if round_clock.left <= 0:
                    break
                if not tasks[name].hopeless and self._attempt(tasks[name], round_clock, seconds):
                    del tasks[name]
        for task in (task for tasks in self._open.values() for task in tasks.values()):
            task.hopeless |= self._spent[task.payer] >= self.settings.budget
        doing = "Finding causes", 0, 0
        aside = self._aside = max(self._aside, (self._seconds - clock.left) * _SHARE_ASIDE)
        for finding in never_shown(answers, self._never, clock.share(0.6, 2 * aside)):
            self._report(finding)
        doing = "Looking for numbers that run away", 0, 0
        for finding in notes(answers, self._cards(answers), clock.share(1, aside)):
            self._report(finding)

    def result(self) -> GameResult:
        """What is settled so far."""
        story, tasks = self.story, self._open
        lines = frozenset(card.id for card in self._cards(self.answers) if card.kind == "line")
        if self.answers is None:
            unknown = tuple(Judgement(each, "unknown", reason=self._failure) for each in self.game.expect)
            status = StartStatus(self._failure, self._failure)
            return GameResult(dict.fromkeys(self.starts, status), (), unknown, frozenset(), lines)
        shown = lines.intersection(self.answers.play.shown)
        undecided = lines - shown - self._never
        reasons = {task.payer: task.reason for task in reversed(tasks[_DEAD_ENDS].values())}
        starts = {}
        for start in self.starts:
            cards = (card.id for card in story.reached_from([start])) if undecided else ()
            left = next((tasks[_LINES][card].reason for card in cards if card in undecided), "")
            starts[start] = StartStatus(reasons.get(start, ""), left)
        judgements = tuple(
            self._judgements.get(number) or Judgement(each, "unknown", reason=tasks[_EXPECTATIONS][number].reason)
            for number, each in enumerate(self.game.expect)
        )
        return GameResult(starts, tuple(self._findings), judgements, shown, undecided)

    def _keep_giving_up(self, earlier: "GameSearch", edited: set[str]) -> None:
        """What was too hard before is not tried again until its own dialogue is edited."""
        self._aside = earlier._aside
        for kind in (_DEAD_ENDS, _LINES):
            for name, old in earlier._open[kind].items():
                given_up = old.hopeless or not self._retrying
                stays = old.payer not in edited or (kind == _LINES and not self._retrying)
                if given_up and stays and (task := self._open[kind].get(name)):
                    task.hopeless, task.reason = True, old.reason

    def _cards(self, answers: Answers | None) -> Iterable[Card]:
        """Those that are reported on. If that is the whole game, its scope has found them already."""
        if answers and answers.scope.starts == self.starts:
            return answers.scope.cards.values()
        return self.story.reached_from(self.starts)

    def _list_questions(self, answers: Answers, clock: Clock) -> None:
        bounds, shown = answers.bounds, answers.play.shown
        self._frontier = Frontier(bounds, answers.play)
        trapping = {start for place in may_trap(bounds, clock) for start in bounds.starts_at[place]}
        self._traps = dict.fromkeys(start for start in answers.scope.starts if start in trapping)
        dead_ends, costs = self._open[_DEAD_ENDS], dict[str, tuple[int, str]]()
        for start in self.starts:
            clock.check()
            for place, cost in bounds.region(start).items() if start in answers.scope.starts else ():
                if place.stage == "end" and place.goal:
                    dead_ends[start, place] = _Task(start, partial(self._dead_end, answers, start, place))
                elif place.stage in ("enter", "choose") and place.card not in shown:
                    costs[place.card] = min(costs.get(place.card, (cost, start)), (cost, start))
            if start in self._traps:
                dead_ends[start] = _Task(start, partial(self._no_way_out, answers, start))
        for number in range(len(self.game.expect)):
            self._open[_EXPECTATIONS][number] = _Task(f"expectation {number}", partial(self._judge, answers, number))
        lines = [card.id for card in self._cards(answers) if card.kind == "line" and card.id not in shown]
        for line in sorted(lines, key=lambda line: costs.get(line, (0, ""))[0]):
            if any(place in bounds.facts for place in arrivals([line])):
                payer = costs.get(line, (0, ""))[1]
                self._open[_LINES][line] = _Task(payer, partial(self._line, answers, line))
            else:
                self._never.add(line)

    def _attempt(self, task: _Task, clock: Clock, seconds: float) -> bool:
        began, budget = time.thread_time(), self.settings.budget - self._spent[task.payer]
        try:
            return task.settle(clock.share(1, min(budget, seconds or 1.0)), bool(seconds))
        except GaveUp as stop:
            task.hopeless = isinstance(stop, Blurred)
            task.reason = str(stop) if task.hopeless or clock.left > 0 else _OUT_OF_TIME
            return False
        except Exception as error:  # A fault in one question must not cost the answers to the others.
            self._progress()  # If that is what raised, it raises again.
            task.hopeless, task.reason = True, f"the search failed ({type(error).__name__}: {shorten(str(error), 200)})"
            return False
        finally:
            self._spent[task.payer] += time.thread_time() - began

    def _report(self, finding: Finding | None) -> None:
        if finding:
            self._findings.append(finding)
            self._found(finding)

    def _dead_end(self, answers: Answers, start: str, place: Position, clock: Clock, _exactly: bool) -> bool:
        if not self._frontier.is_cut_off([place]):
            self._report(answers.memory.recall((start, place), partial(dead_end, answers, start, place, clock)))
        return True

    def _no_way_out(self, answers: Answers, start: str, clock: Clock, _exactly: bool) -> bool:
        finding = answers.memory.recall((start, NO_WAY_OUT), partial(no_way_out, answers, start, clock))
        self._report(finding)
        if not finding:
            del self._traps[start]
        return True

    def _judge(self, answers: Answers, number: int, clock: Clock, _exactly: bool) -> bool:
        self._judgements[number], finding = judge(answers, self.game.expect[number], list(self._traps), clock)
        self._report(finding)
        return True

    def _line(self, answers: Answers, line: str, clock: Clock, exactly: bool) -> bool:
        play, frontier = answers.play, self._frontier
        if line in play.shown:
            return True
        question = showing([line])
        if not frontier.is_cut_off(question.places):
            if frontier.is_held_up(question.places):
                return False
            frontier.stuck |= question.places
            found = answers.plan(question, clock)
            if not found and not exactly:
                return False
            found = found or answers.ask(question, clock)
            frontier.stuck -= question.places
            if found:
                with suppress(GaveUp):
                    play.spread(clock)
                return True
        frontier.closed |= question.places
        self._never.add(line)
        return True
