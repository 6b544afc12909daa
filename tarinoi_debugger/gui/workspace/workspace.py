"""What the window has open. Panels meet only here: each reads it, acts through it and listens to its signals."""

import random
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tarinoi_debugger.app.problem_list import ProblemList
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.avatars import Avatars
from tarinoi_debugger.session.debug.breakpoints import BreakpointHit, Breakpoints, On
from tarinoi_debugger.session.explain.why import Explanation, explain
from tarinoi_debugger.session.run.edits import Command, Edit
from tarinoi_debugger.session.run.history import History
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Answer, PickPin, Start
from tarinoi_debugger.story.events import PinNeeded, refusal_in
from tarinoi_debugger.story.story import Story

ROUTE_STRETCH = 250
QUICK_TO_DECODE = 3000


class Workspace(QObject):
    """There is always a story: the window opens on the sample if it has nothing else.

    `story_changed`: a new story and session. `moved`: the session stands at another step (also after
    `story_changed`). `reveal_requested`: bring this card into view. `notice`: a sentence for the status bar.
    `remark`: a notice about the current step, which the next move takes away.
    `find_requested`: look for this text; a variable's or function's full name lists where it is used.
    `way_requested`: find a way to this card.
    """

    story_changed = Signal()
    project_changed = Signal()  # Not just a new story of the same project. Filters would hide most of it.
    moved = Signal()
    selection_changed = Signal()
    board_changed = Signal()
    reveal_requested = Signal(str)
    notice = Signal(str)
    remark = Signal(str)
    find_requested = Signal(str)
    way_requested = Signal(str)
    breakpoints_changed = Signal()
    problems_changed = Signal()

    def __init__(self, story: Story, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session = Session(story)
        self.board = next(iter(story.boards), None)
        self.selected: str | None = None
        self.standing_pins: dict[str, str] = {}  # By card: the pin that the user said to pick always.
        self.breakpoints = Breakpoints()
        self.problems = ProblemList()
        self.avatars = Avatars(self)
        self.avatars.notice.connect(self.notice)
        self._history = History()
        self._assumed: set[Step] = set()  # The steps at which a route, and not the user, set a variable.
        self._explanations: list[Explanation] | None = None
        self._awaited: object = None  # Play that is to go on later, unless the user moves first.

    @property
    def story(self) -> Story:
        return self.session.story

    @property
    def explanations(self) -> list[Explanation]:
        """Each decision since the last line or menu, in order; the last is the one at hand."""
        if self._explanations is None:
            self._explanations = explain(self.session)
        return self._explanations

    @property
    def history(self) -> History:
        self._history.follow(self.session)
        return self._history

    def hit(self) -> BreakpointHit | None:
        """The breakpoint that the current step meets."""
        return self.breakpoints.hit(self.session, self.session.now)

    def toggle_breakpoint(self, on: On, target: str = "") -> None:
        self.breakpoints.toggle(on, target)
        self.breakpoints_changed.emit()

    def show_problems(self, problems: ProblemList) -> None:
        self.problems = problems
        self.problems_changed.emit()

    def snapshot(self) -> Session:
        """The run as it stands, for a task to read while the user plays on."""
        run = copy(self.session)
        run.steps, run.branches = list(run.steps), list(run.branches)
        return run

    def use(self, session: Session) -> None:
        """Show another run, of this story or another. The board and the selection stay where they still exist."""
        if self.selected and (described := self.story.places.describe(self.selected)):
            self.selected, _ = session.story.places.follow(self.selected, described)
        self.session, self._explanations = session, None
        self._assumed.clear()
        if self.board not in self.story.boards:
            self.board = next(iter(self.story.boards), None)
        if self.selected and not self.story.card(self.selected):
            self.selected = None
        self.story_changed.emit()
        self.announce_move()

    def do(self, *commands: Command, single: bool = False) -> None:
        """One action of the user's. With `single`, play pauses at the next card, even a silent one."""
        events = self.session.do(*commands, single=single, until=self.hit)
        self._assumed.discard(self.session.now)  # The user may make the very edit that a route made here.
        if reason := refusal_in(events):
            self.remark.emit(reason)
        while not single and events and isinstance(asked := events[-1], PinNeeded) and asked.card in self.standing_pins:
            if self.hit():
                break
            events = self.session.do(PickPin(self.standing_pins[asked.card]), until=self.hit)
        self.announce_move()

    def draw(self) -> None:
        """Settle a random choice by chance. The step keeps its seed, so playing it again draws the same."""
        self.do(Answer(None, random.getrandbits(32)))

    def restart(self, card: str, seen_as: str | None = None) -> None:
        """Play from the card in the world as the user set it up, undoing what play has changed."""
        self._begin(card, seen_as, lambda start: self.do(*self.session.rewind(self._assumed), start))

    def talk_again(self, card: str, seen_as: str | None = None) -> None:
        """Play from the card, keeping all that has changed and been seen."""
        self._begin(card, seen_as, self.do)

    def _begin(self, card: str, seen_as: str | None, play: Callable[[Start], None]) -> None:
        """Whose seen set to use is worked out in a task, if that means reading a large project."""
        story = self.story
        if seen_as or story.start_is_near(card, QUICK_TO_DECODE):
            play(Start(card, seen_as))
            return

        def found(start: str) -> None:
            if self._awaited is task:
                self.notice.emit("")
                play(Start(card, start))

        self.notice.emit("Looking for the start that leads here…")
        self._awaited = task = Task(lambda _report: story.nearest_start(card), self)
        task.succeeded.connect(found)

    def set_up_world(self) -> FakeWorld:
        """The world as the user set it up, without what play or a route has changed. Routes begin in it."""
        trial = Session(self.story, self.session.steps[0].world)
        trial.do(*self.snapshot().rewind(self._assumed))
        return trial.now.world

    def play_route(self, commands: Sequence[Command], then: Callable[[bool], object] = lambda _held: None) -> bool:
        """Play one command a step from `set_up_world`, as a new branch. False, with a notice, if one is refused.

        A long route goes on in stretches after this returns. `then` is told at its end whether it held, unless a
        move of the user's has stopped it.
        """
        session = self.session
        session.do(*session.rewind(self._assumed))

        def play_stretch(first: int) -> bool:
            last = min(first + ROUTE_STRETCH, len(commands))
            held = self._play_without_game(commands[first:last])
            self.announce_move()
            if held and last < len(commands):
                self._awaited = go_on = partial(play_stretch, last)
                self.notice.emit(f"Playing the route: {last:,} of {len(commands):,} steps. Back stops it.")
                QTimer.singleShot(0, self, lambda: self._awaited is go_on and go_on())
            else:
                if held and first:
                    self.notice.emit(f"Played the route's {last:,} steps.")
                then(held)
            return held

        return play_stretch(0)

    def _play_without_game(self, commands: Sequence[Command]) -> bool:
        """A route brings its own answers."""
        session, held, game = self.session, True, self.session.game
        if game:
            session.change_game(None)
        for command in commands:
            events = session.step(command)
            if reason := refusal_in(events):
                self.notice.emit(f"This route no longer holds after step {session.now.number:,}. {reason}")
                held = False
                break
            if isinstance(command, Edit):
                session.now.rested = False
                self._assumed.add(session.now)
        if game:
            session.change_game(game)
        session.now.rested = True
        return held

    def back(self) -> None:
        self.session.back()
        self.announce_move()

    def go_to(self, step: int) -> None:
        self.session.go_to(step)
        self.announce_move()

    def amend(self, explanation: Explanation, edits: Sequence[Edit]) -> None:
        """Change the world just before a decision, and have it made again."""
        self.session.amend(None if explanation.forecast else explanation.step, edits)
        self.announce_move()

    def announce_move(self) -> None:
        """Call this after moving the session directly."""
        self._explanations = self._awaited = None
        self.moved.emit()

    def select(self, card: str | None) -> None:
        if card != self.selected:
            self.selected = card
            self.selection_changed.emit()

    def show_board(self, board: str) -> None:
        if board != self.board:
            self.board = board
            self.board_changed.emit()

    def reveal(self, card: str) -> None:
        """Select a card and bring it into view, on whichever board it lies."""
        if found := self.story.card(card):
            self.show_board(found.board)
            self.select(card)
            self.reveal_requested.emit(card)
        elif (other := self.story.counterpart) and other.card(card):
            self.notice.emit(f"Card {card} is deleted in a draft. Switch to Committed only to see it.")
        else:
            self.notice.emit(f"There is no card {card} in this project.")
