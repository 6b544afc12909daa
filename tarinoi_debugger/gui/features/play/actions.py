"""Start, Talk again, Talk to…, Start afresh, Back, Step, Next and the number keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from tarinoi_debugger.gui.features.play.talk import suggestions
from tarinoi_debugger.gui.shell.actions import MenuEntry, action, fill, menu_text, set_tip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Answer, Move, Next, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, PinNeeded
from tarinoi_debugger.story.graph import DECORATIONS
from tarinoi_debugger.story.phrases import percent, quote_start, shorten
from tarinoi_debugger.story.runner import Phase, State, refusal
from tarinoi_debugger.story.values import show


class PlayActions(QObject):
    def __init__(self, workspace: Workspace, choose_number: Callable[[int], None], window: QWidget) -> None:
        super().__init__(window)
        self._workspace = workspace
        self.start = action(self, "&Start", self._start, "F5", image="start")
        self.talk_again = action(self, "&Talk again", self._talk_again, "F6", image="again")
        self.talk_to = action(self, "Talk t&o…", lambda: _ask_whom(workspace, window), "Ctrl+T")
        self.afresh = action(self, "Start a&fresh", self._start_afresh, "Ctrl+F5", image="afresh")
        self.from_selected = action(self, "Play from the selected &card", self._play_from_selected, "Shift+F5")
        self.back = action(self, "&Back", workspace.back, "Alt+Left", "Ctrl+Z", image="back")
        self.step = action(self, "St&ep", self._step, "Alt+Right", "F10", image="step")
        self.next = action(self, "&Next", self._next, "Space", "Return", "Enter", image="next")
        set_tip(self.back, "Undo your last move or change")
        set_tip(self.step, "Move one card, even a silent one")
        set_tip(self.next, "Go on to the next line or menu")
        self._numbers = [action(self, "", partial(choose_number, number), str(number)) for number in range(1, 10)]
        self._choose = fill(QMenu("C&hoose", window), self._numbers)
        self.buttons = [self.start, self.talk_again, self.afresh, None, self.back, self.step, self.next]
        self.entries: list[MenuEntry] = [*self.buttons, self._choose]
        self.entries[2:2] = [self.talk_to, self.from_selected]
        workspace.talk_requested.connect(self.talk_to.trigger)
        for signal in (workspace.moved, workspace.selection_changed, workspace.board_changed, workspace.game_changed):
            signal.connect(self._update)
        self._update()

    def _start_card(self) -> str | None:
        """The selected start card, else the dialogue being played while its board is in view, else the board's own."""
        workspace, story, state = self._workspace, self._workspace.story, self._workspace.session.now.state
        if workspace.selected and story[workspace.selected].is_start:
            return workspace.selected
        played = (story.card(card) for card in (state.start, state.card) if card)
        if state.start and any(card and card.board == workspace.board for card in played):
            return state.start
        on_board = story.boards[workspace.board].starts if workspace.board else ()
        return next(iter(on_board or story.starts), None)

    def _start(self) -> None:
        if card := self._start_card():
            self._workspace.talk(card)

    def _start_afresh(self) -> None:
        if card := self._start_card():
            self._workspace.restart(card)

    def _talk_again(self) -> None:
        if card := self._workspace.session.now.state.start:
            self._workspace.talk(card)

    def _play_from_selected(self) -> None:
        if card := self._workspace.selected:
            self._workspace.talk(card)

    def _next(self) -> None:
        if isinstance(_onward(self._workspace.session.now.state), Answer):
            self._workspace.draw()
        else:
            self._workspace.do(Next())

    def _step_move(self) -> Move | None:
        """After Back, Step repeats the choice or answer that was undone, to walk through what came of it."""
        session = self._workspace.session
        if not refusal(session.now.state, Next()):
            return Next()
        if session.now.state.phase is Phase.IDLE:
            return Start(card) if (card := self._start_card()) else None
        undone = session.following.command if session.following else None
        return undone if isinstance(undone, Move) else _onward(session.now.state)

    def _step(self) -> None:
        if move := self._step_move():
            self._workspace.do(move, single=True)

    def _update(self) -> None:
        workspace, story, now = self._workspace, self._workspace.story, self._workspace.session.now
        start, again = self._start_card(), now.state.start
        for entry, how in (
            (self.start, "in the world as it is now"),
            (self.afresh, "in the world as you set it up, undoing all that play has changed"),
        ):
            entry.setEnabled(start is not None)
            lack = "This project has no start card. Select any card and play from there"
            set_tip(entry, f"Play {quote_start(story, start)} {how}" if start else lack)
        self.talk_to.setEnabled(start is not None and story.format.keeps_seen)
        self.talk_again.setEnabled(again is not None)
        dialogue = quote_start(story, again) if again else "the dialogue"
        set_tip(self.talk_again, f"Visit {dialogue} again, keeping all that has changed and been seen")
        self.from_selected.setEnabled(bool(workspace.selected and story[workspace.selected].kind not in DECORATIONS))
        self.back.setEnabled(now.parent is not None)
        self.next.setEnabled(_onward(now.state) is not None)
        self.step.setEnabled(self._step_move() is not None)
        replies = _replies(now.state) or [each.title for each in suggestions(workspace)]
        self._choose.menuAction().setEnabled(bool(replies))
        for index, number in enumerate(self._numbers):
            number.setVisible(index < len(replies))
            number.setText(menu_text(shorten(replies[index])) if number.isVisible() else "")


def _onward(state: State) -> Move | None:
    """What Next does. A random choice needs no decision of the user's, so Next draws."""
    if isinstance(state.prompt, AnswerNeeded) and state.prompt.shares:
        return Answer(None)
    return None if refusal(state, Next()) else Next()


def _replies(state: State) -> list[str]:
    """What the number keys stand for, in order."""
    match state.prompt:
        case Asked(options):
            return [option.text for option in options if option.available]
        case PinNeeded(pins=pins):
            return list(pins)
        case AnswerNeeded(choices=arms, shares=shares) if shares:
            return [f"Arm {show(arm)}: {percent(share)}" for arm, share in zip(arms, shares, strict=True)]
        case AnswerNeeded(choices=choices):
            return [show(choice) for choice in choices]
    return []


def _ask_whom(workspace: Workspace, window: QWidget) -> None:
    from tarinoi_debugger.gui.features.play.talk_dialog import TalkDialog

    TalkDialog(workspace, window).open()
