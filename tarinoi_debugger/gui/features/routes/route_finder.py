"""Find a way here: search in the background, then play the route or say what bars it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.routes import can_play_on, find_dead_end, find_route, find_route_from, turn_in_words
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell.actions import action
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.rows import Row, TextSpan, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.events import Ended
from tarinoi_debugger.story.format import PLAYBOOK
from tarinoi_debugger.story.graph import DECORATIONS
from tarinoi_debugger.story.phrases import count, quote_card, quote_start

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.route import RouteResult, Turn

_MOST_LISTED = 50
_USUAL = Settings()


class RouteFinder(QObject):
    """A way goes on from the current step if a run is under way, and else begins in the world as it was set up.

    `started` carries each search. `answered` follows when the banner tells how it went.
    """

    started = Signal(Task)
    answered = Signal()

    def __init__(self, workspace: Workspace, board: BoardView) -> None:
        super().__init__(board)
        self._workspace = workspace
        self._task: Task | None = None
        self._arrival: Step | None = None
        self._since: Step | None = None  # Where the latest search went on from.
        self._seeks_dead_end = False
        self.banner = Banner("Find a way here")
        self.entry = action(self, "Find a &way to the selected card", self._find_selected, "Ctrl+G")
        board.card_menu_opening.connect(self._extend_menu)
        workspace.way_requested.connect(self.find)
        workspace.story_changed.connect(self._drop)
        workspace.moved.connect(self._moved)

    def find(self, card: str, settings: Settings = _USUAL, afresh: bool = False) -> None:
        workspace = self._workspace
        if not self._playable(card):
            workspace.notice.emit("Select a line, or another card that can be played, to find a way to it.")
            return
        self._drop()
        story, now, game = workspace.story, workspace.session.now, workspace.game
        self._since = now if can_play_on(story, now) and not afresh else None
        if self._since:
            work = partial(find_route_from, story, now, card, settings, game)
        else:
            work = partial(find_route, story, workspace.set_up_world(), card, settings, (), game=game)
        self._search(work, settings)

    def find_dead_end(self, card: str, answer: str | None) -> None:
        """From the beginning, since the run at hand is not the one that met it."""
        workspace = self._workspace
        self._drop()
        self._since, self._seeks_dead_end = None, True
        world = workspace.set_up_world()
        self._search(partial(find_dead_end, workspace.story, world, card, answer, _USUAL, workspace.game), _USUAL)

    def _search(self, work: Callable[[Progress], "RouteResult"], settings: Settings) -> None:
        workspace = self._workspace
        self._task = task = Task(work, self)
        task.succeeded.connect(lambda reach: self._take(reach, settings))
        task.failed.connect(lambda error: workspace.notice.emit(f"The search for a way failed: {error}"))
        self.started.emit(task)

    def _playable(self, card: str) -> bool:
        found = self._workspace.story.card(card)
        return found is not None and found.kind not in DECORATIONS

    def _find_selected(self) -> None:
        self.find(self._workspace.selected or "")

    def _extend_menu(self, menu: QMenu, card: str) -> None:
        if self._playable(card):
            separator = next(each for each in menu.actions() if each.isSeparator())
            menu.insertAction(separator, action(menu, "Find a way here", lambda: self.find(card)))

    def _drop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._arrival = None
        self._seeks_dead_end = False
        self.banner.hide()

    def _moved(self) -> None:
        """What the banner says of a route holds only on its branch."""
        if self._arrival and not self._workspace.session.is_on_branch(self._arrival):
            self._arrival = None
            self.banner.hide()

    def _take(self, reach: "RouteResult", settings: Settings) -> None:
        workspace, since = self._workspace, self._since
        if reach.witness is None:
            self._arrival = since
            self.banner.tell(partial(self._barred if reach.complete else self._unknown, reach, settings))
            workspace.reveal(reach.obstacles[0].card if reach.obstacles else reach.card)
            self.answered.emit()
        elif since and since is not workspace.session.now:
            self._arrive(reach, settings, held=False)
        else:
            workspace.play_route(reach.witness.commands, partial(self._arrive, reach, settings), onward=bool(since))

    def _again(self, text: str, card: str, settings: Settings) -> TextSpan:
        return link(text, self.find, card, settings, self._since is None)

    def _from_the_beginning(self, card: str, settings: Settings) -> list[TextSpan]:
        offer = link("Search from the beginning", self.find, card, settings, True)
        return [words(" · ", colors().muted), offer] if self._since else []

    def _find_before(self, step: int, card: str, settings: Settings) -> None:
        self._workspace.go_to(step - 1)
        self.find(card, settings)

    def _arrive(self, reach: "RouteResult", settings: Settings, held: bool) -> None:
        workspace = self._workspace
        if held and workspace.session.now.state.card == reach.card:
            self._arrival = workspace.session.now
            self.banner.tell(partial(self._found, reach))
            # With no selection, Enter goes on from here instead of starting over.
            workspace.select(None)
        else:
            self.banner.tell(partial(self._outdated, reach, settings))
        self.answered.emit()

    def _title(self, card: str | None) -> str:
        return quote_card(self._workspace.story, card or "")

    def _heading(self, sign: TextSpan, text: str) -> Row:
        return Row(runs=(words(text, colors().text, bold=True),), mark=sign, aside=link("Close", self.banner.hide))

    def _found(self, reach: "RouteResult") -> list[Row]:
        assert reach.witness is not None
        c, assumptions = colors(), reach.witness.assumptions
        steps = count(len(reach.witness.commands), "step")
        if self._since:
            origin = f"on from step {self._since.number:,} of your run"
        else:
            origin = f"from {quote_start(self._workspace.story, _first_start(reach))}, in the world as you set it up"
        assumed = "It assumes that:" if assumptions else "It assumes nothing."
        stuck = self._seeks_dead_end and isinstance(reach.witness.prompt, Ended)
        missed = "No way into the dead end was found. The game may have other values, or another copy of the story."
        return [
            self._heading(
                words("✓", c.good), f"Played a way to {'the dead end at ' if stuck else ''}{self._title(reach.card)}"
            ),
            *([note(missed)] if self._seeks_dead_end and not stuck else []),
            note(f"{steps} {origin}. {assumed}" if reach.witness.commands else "Play stands there already."),
            *_bullets([(words(each, c.text),) for each in assumptions]),
        ]

    def _barred(self, reach: "RouteResult", settings: Settings) -> list[Row]:
        c, reveal = colors(), self._workspace.reveal
        lack = f"From step {self._since.number:,}, no way leads" if self._since else "No run comes"
        rows = [self._heading(words("✕", c.bad), f"{lack} to {self._title(reach.card)}")]
        if self._since and reach.turn:
            rows += self._turn_rows(self._since, reach.turn, reach.card, settings)
        elif self._since and reach.obstacles:
            rows.append(note("There was none when this run began, either."))
        elif self._since:
            rows.append(
                note("The step at which it was lost is unknown.", *self._from_the_beginning(reach.card, settings))
            )
        rows += _bullets(
            [(words(f"{each.message} ", c.text), link("Show the card", reveal, each.card)) for each in reach.obstacles]
        )
        if reach.limits:
            offer = "Let the game set any variable" if self._since else "Try any starting values"
            offer = "Let them change after any line" if self._workspace.story.format is PLAYBOOK else offer
            wider = self._again(offer, reach.card, Settings(variables="any"))
            rows.append(note(f"Proved {reach.limits}. ", *([] if settings.variables == "any" else [wider])))
        elif any(each.source for each in reach.obstacles):
            scope = f"Proved for up to {count(settings.visits_in_a_row, 'visit')}, with your stubs and seen sets"
            if settings.variables == "any":
                rows.append(note(f"{scope}, whatever the variables hold at the start."))
            else:
                wider = self._again("Try any starting values", reach.card, Settings(variables="any"))
                rows.append(note(f"{scope}. Variables that the dialogue writes begin as you set them. ", wider))
        return rows

    def _turn_rows(self, since: Step, turn: "Turn", card: str, settings: Settings) -> list[Row]:
        c, workspace = colors(), self._workspace
        step = link(f"step {turn.step:,}", workspace.go_to, turn.step)
        cause = words(turn_in_words(workspace.story, since, turn), c.text)
        before = link("Play a way from just before it", self._find_before, turn.step, card, settings)
        return [
            Row(runs=(words("It became impossible at ", c.text), step, cause), space=4),
            Row(runs=(before,), space=4),
        ]

    def _unknown(self, reach: "RouteResult", settings: Settings) -> list[Row]:
        longer = Settings(variables=settings.variables, budget=5 * settings.budget, time_limit=5 * settings.time_limit)
        return [
            self._heading(words("?", colors().warning), f"Unknown whether a run comes to {self._title(reach.card)}"),
            note(
                f"No way was found, nor ruled out: {reach.reason}. ",
                self._again("Search longer", reach.card, longer),
                *self._from_the_beginning(reach.card, settings),
            ),
        ]

    def _outdated(self, reach: "RouteResult", settings: Settings) -> list[Row]:
        return [
            self._heading(words("?", colors().warning), f"The way to {self._title(reach.card)} no longer holds"),
            note("The run has changed since the search began. ", self._again("Search again", reach.card, settings)),
        ]


def _first_start(reach: "RouteResult") -> str:
    commands = reach.witness.commands if reach.witness else ()
    return next((each.card for each in commands if isinstance(each, Start)), reach.start or "")


def _bullets(items: list[tuple[TextSpan, ...]]) -> list[Row]:
    rows = [Row(runs=runs, mark=words("•", colors().muted), space=2) for runs in items[:_MOST_LISTED]]
    return rows + ([note(f"And {len(items) - _MOST_LISTED:,} more.")] if items[_MOST_LISTED:] else [])
