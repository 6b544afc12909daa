"""What the window has open. Panels meet only here: each reads it, acts through it and listens to its signals."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from tarinoi_debugger.app.checking.problem_list import ProblemList
from tarinoi_debugger.app.game.kept import KeptGame
from tarinoi_debugger.app.playing.play import Play
from tarinoi_debugger.app.review.marks import ChangeMarks
from tarinoi_debugger.gui.shell.actions import close_menus
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.workspace.avatars import Avatars
from tarinoi_debugger.session.debug.breakpoints import On
from tarinoi_debugger.session.run.edits import Command
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.story import Story

ROUTE_STRETCH = 250
QUICK_TO_DECODE = 3000


class Workspace(Play, QObject):
    """There is always a story: the window opens on the sample if it has nothing else.

    `story_changed`: a new story and session. `moved`: the session stands at another step (also after
    `story_changed`). `reveal_requested`: bring this card into view. `notice`: a sentence for the status bar.
    `remark`: a notice about the current step, which the next move takes away.
    `find_requested`: look for this text; a variable's or function's full name lists where it is used.
    `way_requested`: find a way to this card. `working`: show this task's progress, and offer to cancel it.
    `game_changed`: `game` may be another. Emit it after changing `kept_game`; it also follows `story_changed`.
    """

    story_changed = Signal()
    project_changed = Signal()  # Not just a new story of the same project. Filters would hide most of it.
    moved = Signal()
    selection_changed = Signal()
    board_changed = Signal()
    reveal_requested = Signal(str)
    board_requested = Signal()
    notice = Signal(str)
    remark = Signal(str)
    find_requested = Signal(str)
    way_requested = Signal(str)
    talk_requested = Signal()  # Ask whom to talk to.
    breakpoints_changed = Signal()
    problems_changed = Signal()
    changes_marked = Signal()
    game_changed = Signal()
    variable_expectation_requested = Signal(str)  # Ask what must always hold of this variable.
    variable_page_requested = Signal(str)  # Show who sets this variable and who tests it.
    working = Signal(Task)

    def __init__(self, story: Story, parent: QObject | None = None) -> None:
        QObject.__init__(self, parent)
        Play.__init__(self, story, self.remark.emit)
        self.board = next(iter(story.boards), None)
        self.selected: str | None = None
        self.problems = ProblemList()
        self.changes = ChangeMarks()
        self.kept_game = KeptGame(story)
        self.avatars = Avatars(self)
        self.avatars.notice.connect(self.notice)
        self._awaited: object = None  # Play that is to go on later, unless the user moves first.

    @property
    def game(self) -> GameFile:
        """The project's game file as it stands, in this story's names."""
        return self.kept_game.game

    def toggle_breakpoint(self, on: On, target: str = "") -> None:
        self.breakpoints.toggle(on, target)
        self.breakpoints_changed.emit()

    def show_problems(self, problems: ProblemList) -> None:
        self.problems = problems
        self.problems_changed.emit()

    def show_changes(self, marks: ChangeMarks) -> None:
        self.changes = marks
        self.changes_marked.emit()

    def use(self, session: Session) -> None:
        """Show another run, of this story or another. The board and the selection stay where they still exist."""
        close_menus()  # Their entries are about the run and the story before.
        if self.selected and (described := self.story.places.describe(self.selected)):
            self.selected, _ = session.story.places.follow(self.selected, described)
        self.take_up(session)
        if self.board not in self.story.boards:
            self.board = next(iter(self.story.boards), None)
        if self.selected and not self.story.card(self.selected):
            self.selected = None
        self.kept_game.follow(self.story)
        self.story_changed.emit()
        self.game_changed.emit()
        self.announce_move()

    def restart(self, card: str, seen_as: str | None = None) -> None:
        """Play from the card, in the world as the user set it up."""
        self._begin(card, seen_as, self.afresh)

    def talk(self, card: str, seen_as: str | None = None) -> None:
        """Play from the card, keeping all that has changed and been seen."""
        self._begin(card, seen_as, self._talk)

    def _talk(self, start: Start) -> None:
        objection = self.talks.objection(self.session, self.game, start.card)
        self.do(start)
        if objection:
            self.remark.emit(f"A player could not have started this now: {objection}.")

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
        self._awaited = task = Task(lambda _report: story.nearest_start(card), self, found)

    def play_route(
        self, commands: Sequence[Command], then: Callable[[bool], object] = lambda _held: None, *, onward: bool = False
    ) -> bool:
        """Play one command a step from `set_up_world`, or `onward` from here. False, with a notice, if one is refused.

        A long route goes on in stretches after this returns. `then` is told at its end whether it held, unless a
        move of the user's has stopped it.
        """
        if not onward:
            self.rewind()

        def play_stretch(first: int) -> bool:
            last = min(first + ROUTE_STRETCH, len(commands))
            if refusal := self.follow_route(commands[first:last]):
                self.notice.emit(refusal)
            self.announce_move()
            if not refusal and last < len(commands):
                self._awaited = go_on = partial(play_stretch, last)
                self.notice.emit(f"Playing the route: {last:,} of {len(commands):,} steps. Back stops it.")
                QTimer.singleShot(0, self, lambda: self._awaited is go_on and go_on())
            else:
                if not refusal and first:
                    self.notice.emit(f"Played the route's {last:,} steps.")
                then(not refusal)
            return not refusal

        return play_stretch(0)

    def announce_move(self) -> None:
        super().announce_move()
        self._awaited = None
        self.moved.emit()

    def select(self, card: str | None) -> None:
        if card != self.selected:
            self.selected = card
            self.selection_changed.emit()

    def show_board(self, board: str) -> None:
        if board != self.board:
            self.board = board
            self.board_changed.emit()

    def reveal_board(self, board: str) -> None:
        """The user asked to see it, so the map gives way. `show_board` only changes what lies behind the map."""
        self.show_board(board)
        self.board_requested.emit()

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
