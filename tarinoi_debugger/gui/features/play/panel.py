"""The Play panel: the transcript, and beneath it whatever play is waiting for."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent

from tarinoi_debugger.gui.features.play.effects import halted_rows, latest_effects
from tarinoi_debugger.gui.features.play.question import QuestionBar
from tarinoi_debugger.gui.features.play.talk import ending_rows, suggestions
from tarinoi_debugger.gui.shell.actions import ticked
from tarinoi_debugger.gui.shell.keys import PRESSING
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.speaker_colors import speaker_color
from tarinoi_debugger.gui.shell.theme import colors, verdict_color
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import (
    AVATAR,
    LONGEST_TEXT,
    Deed,
    Lead,
    Look,
    Row,
    TextSpan,
    button,
    link,
    note,
    outcome,
    words,
)
from tarinoi_debugger.gui.widgets.speech import filled_queries, speech
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.transcript import EntryKind, TranscriptEntry, transcript
from tarinoi_debugger.story.commands import Choose, Next
from tarinoi_debugger.story.events import OPEN_VERDICTS, AnswerNeeded, Asked, Halted, Option, PinNeeded, Ruling, Verdict
from tarinoi_debugger.story.phrases import call_text, card_title, count, full_stop, percent, quote_card, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.styled_text import Runs
from tarinoi_debugger.story.values import Value, show

OPTIONS_AT_ONCE = 30
ENTRIES_AT_ONCE = 30
_TEXT_INDENT = AVATAR + 10


class PlayPanel(Panel):
    """`actions()` are its switches, for the View menu and its own context menu."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = Page("Play")
        self.question = QuestionBar(workspace)
        self.effects = self._add_switch("Show &effects in Play", "play/effects", default=True)
        self.players_view = self._add_switch(
            "&Player’s view: hide ruled-out options", "play/players_view", default=False
        )
        self.players_view.toggled.connect(self._restyle)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFocusProxy(self.page)
        stacked((self.page, 1), self.question, on=self, spacing=0)
        self._rows: dict[TranscriptEntry, Row] = {}
        self._colors = colors()
        self._room = OPTIONS_AT_ONCE
        self._entries = ENTRIES_AT_ONCE
        self._complete = True
        workspace.avatars.changed.connect(self._restyle)
        workspace.game_changed.connect(self.request_refresh)
        self.page.verticalScrollBar().actionTriggered.connect(self._note_scrolling, Qt.ConnectionType.QueuedConnection)

    def choose_number(self, number: int) -> None:
        """Take the option, pin or answer with this number, counted from 1. It works while the panel is hidden, too."""
        prompt = self.workspace.session.now.state.prompt
        self.question.follow()
        if isinstance(prompt, Asked):
            options = [option for option in prompt.options if option.available]
            if 1 <= number <= len(options):
                self.workspace.do(options[number - 1].choice)
                return
        elif isinstance(prompt, PinNeeded | AnswerNeeded) and 1 <= number <= len(_answers(prompt)):
            self.question.answer(_answers(prompt)[number - 1])
            return
        elif 1 <= number <= len(talks := suggestions(self.workspace)):
            self.workspace.talk(talks[number - 1].start)
            return
        self.workspace.remark.emit(f"There is no option {number} to choose now.")

    def reset(self) -> None:
        self._rows = {}

    def refresh(self) -> None:
        self._entries = ENTRIES_AT_ONCE
        self._show(OPTIONS_AT_ONCE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        phase = self.workspace.session.now.state.phase
        if Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self.choose_number(event.key() - Qt.Key.Key_0)
        elif event.key() in PRESSING and self.page.hasFocus() and phase in (Phase.LINE, Phase.PAUSED):
            self._go_on()
        else:
            super().keyPressEvent(event)

    def _add_switch(self, text: str, key: str, *, default: bool) -> QAction:
        action = ticked(QAction(text, self), bool(settings().value(key, default, bool)))
        action.toggled.connect(lambda checked: settings().setValue(key, checked))
        action.toggled.connect(self.request_refresh)
        self.addAction(action)
        return action

    def _restyle(self) -> None:
        self.reset()
        self.request_refresh()

    def _note_scrolling(self) -> None:
        bar = self.page.verticalScrollBar()
        if not (self._complete or bar.value() or bar.isSliderDown()):
            self._show_earlier()

    def _show_earlier(self) -> None:
        """Laying out text is most of what a jump costs, so earlier entries wait until they are asked for."""
        bar = self.page.verticalScrollBar()
        below = bar.maximum() - bar.value()
        self._entries += 4 * ENTRIES_AT_ONCE
        self._show(self._room)
        bar.setValue(bar.maximum() - below)

    def _show(self, room: int) -> None:
        """`room` is how many options to build."""
        self._room = room
        now = self.workspace.session.now
        told = transcript(self.workspace.story, now, effects=self.effects.isChecked(), most=self._entries)
        self._complete = told.complete
        known = self._rows if self._colors is colors() else {}
        self._colors = colors()
        self._rows = {entry: known.get(entry) or self._entry_row(entry) for entry in told.entries}
        earlier = link("Show earlier", self._show_earlier)
        rows = [] if told.complete else [note("Only the latest part of this run is shown. ", earlier)]
        last_line = len(rows)
        failures = latest_effects(self.workspace)
        latest = {(entry.card, entry.text): place for place, entry in enumerate(told.entries)}
        for place, entry in enumerate(told.entries):
            if entry.kind in (EntryKind.SAID, EntryKind.CHOSEN, EntryKind.VISIT, EntryKind.END, EntryKind.DEAD_END):
                last_line = len(rows)
            rows.append(self._rows[entry])
            if (fail := failures.get((entry.card, entry.text))) and latest[entry.card, entry.text] == place:
                rows[-1] = replace(
                    rows[-1], aside=TextSpan("make it fail", colors().accent.rgb(), small=True, link=fail)
                )
            if entry.kind is EntryKind.PIN and entry.card in self.workspace.standing_pins:
                again = link("Ask me again", self._forget_pin, entry.card)
                rows.append(note("This pin is always picked. ", again, indent=_TEXT_INDENT, space=0))
        # The last line stays in view with the options, unless that would push the first of them far down.
        first = max(last_line, len(rows) - 4, 0)
        prompt = now.state.prompt
        if isinstance(prompt, Halted) or (isinstance(prompt, AnswerNeeded) and prompt.shares):
            first = len(rows)  # These need the room, and no line leads up to them.
        rows += self._waiting_rows()
        if self.question.isAncestorOf(self.window().focusWidget() or self):
            self.page.setFocus()
        self.question.follow()
        self.page.show_rows(rows, (first, len(rows) - 1) if room == OPTIONS_AT_ONCE else None)

    def _entry_row(self, entry: TranscriptEntry) -> Row:
        c, text = colors(), entry.text
        deed = Deed(self.workspace.reveal, (entry.card,)) if entry.card else None
        match entry.kind:
            case EntryKind.SAID | EntryKind.CHOSEN:
                card = self.workspace.story.card(entry.card or "")
                color = speaker_color(self.workspace.story, card)
                # An option that is only words is the player's, and speech with no name is the script's own voice.
                name = shorten(entry.heading) or ("You" if card and card.kind == "choice" else "")
                name = name or ("Narration" if entry.runs else "")
                speaker = name or "No speaker"
                return Row(
                    runs=self._speech(text, entry.runs, c.text) or (words("(empty line)", c.muted),),
                    tip=filled_queries(entry.runs),
                    heading=words(
                        f"{speaker} · chosen" if entry.kind is EntryKind.CHOSEN else speaker,
                        color,
                        bold=True,
                        small=True,
                    ),
                    mark=words(name, color, bold=True, small=True),
                    lead=Lead.AVATAR,
                    picture=self.workspace.avatars.picture(card.speaker if card else None),
                    authored=True,
                    space=4,
                    deed=deed,
                )
            case EntryKind.VISIT:
                return Row(runs=(words(text, c.muted, small=True),), look=Look.RULE, space=4, deed=deed)
            case EntryKind.END | EntryKind.DEAD_END:
                color, sign = (c.good, "✓") if entry.kind is EntryKind.END else (c.bad, "✕")
                return outcome(entry.heading, text, sign, color, deed)
            case EntryKind.WARNING | EntryKind.FAILURE:
                color, sign = (c.warning, "!") if entry.kind is EntryKind.WARNING else (c.bad, "✕")
                run = words(text, color, small=True)
            case EntryKind.EFFECT:
                color, sign, run = c.muted, "+", words(text, c.muted, mono=True, small=True)
            case _:
                color, sign, run = c.warning, "›", words(text, c.muted, small=True)
        return Row(runs=(run,), mark=words(sign, color, bold=True, small=True), indent=_TEXT_INDENT - 19, deed=deed)

    def _speech(self, text: str, runs: Runs, color: QColor) -> tuple[TextSpan, ...]:
        return speech(text, runs, color, remarks=not self.players_view.isChecked())

    def _waiting_rows(self) -> list[Row]:
        story, state = self.workspace.story, self.workspace.session.now.state
        go_on = button("Continue", Deed(self._go_on), indent=_TEXT_INDENT - 6)
        match state.prompt:
            case Asked(options):
                return self._menu_rows(options)
            case AnswerNeeded() as draw if draw.shares:
                return self._draw_rows(draw)
            case Halted() as halted:
                return halted_rows(self.workspace, halted)
            case PinNeeded() | AnswerNeeded() as question:
                return self._question_rows(question)
        if state.phase is Phase.LINE:
            return [go_on]
        if state.phase is Phase.PAUSED:
            return [note(full_stop(f"Paused at {quote_card(story, state.card or '')}"), indent=_TEXT_INDENT), go_on]
        if state.phase is Phase.ENDED and state.start:
            return ending_rows(self.workspace, state.start)
        return [note("Nothing has been said yet. Press Start, or right-click any card and play from there.")]

    def _menu_rows(self, options: Sequence[Option]) -> list[Row]:
        available = [option for option in options if option.available]
        ruled_out = [] if self.players_view.isChecked() else [option for option in options if not option.available]
        # Ruled-out options never crowd out those that can be chosen.
        numbers = {option.choice: number for number, option in enumerate(available[: self._room], 1)}
        closed = {option.choice for option in ruled_out[: self._room]}
        rulings = self._closed_rulings() if closed else {}
        rows = []
        for option in options:
            if option.choice in numbers:
                choose, taken = Deed(self.workspace.do, (option.choice,)), "taken" if option.visited else ""
                label = self._label(option, colors().muted if taken else colors().text)
                rows.append(_option_row(numbers[option.choice], label, choose, taken))
            elif option.choice in closed:
                label = self._label(option, colors().muted)
                rows.append(self._ruled_out_row(label, option.card, rulings.get(option.choice)))
        return rows + self._more_rows(len(available) + len(ruled_out) - len(rows))

    def _label(self, option: Option, color: QColor) -> tuple[TextSpan, ...]:
        own = self._speech(option.text, option.runs, color) if option.pin else ()
        return own or (words(card_title(self.workspace.story, option.card), color),)

    def _closed_rulings(self) -> dict[Choose, Ruling]:
        explanations = self.workspace.explanations
        rulings = explanations[-1].decision.rulings if explanations else ()
        # Of two wires to one card, the one on the selected pin tells more.
        closed = sorted((r for r in rulings if r.verdict not in OPEN_VERDICTS), key=_is_selected)
        return {Choose(ruling.wire.target, pin): ruling for ruling in closed for pin in ("", ruling.wire.pin)}

    def _ruled_out_row(self, label: tuple[TextSpan, ...], card: str, ruling: Ruling | None) -> Row:
        c = colors()
        way = self.workspace.explanations[-1].way(ruling) if ruling else None
        hint, color = (shorten(way.hint, 80), verdict_color(way.verdict)) if way else ("ruled out", c.muted)
        return Row(
            runs=label,
            mark=words("", c.muted),
            aside=words(hint, color, small=True),
            look=Look.RULED_OUT,
            authored=True,
            space=5,
            deed=Deed(self.workspace.reveal, (card,)),
            tip=way.sentence[:LONGEST_TEXT] if way else "",
        )

    def _draw_rows(self, draw: AnswerNeeded) -> list[Row]:
        c, story = colors(), self.workspace.story
        hint = "Draw as the game would, or force an arm by its number."
        heading = self._question_heading("%", "A random choice", hint, draw.card)
        at_random = button("Draw", Deed(self.workspace.draw), tip="Draw once, by these shares  (Space)")
        targets = {wire.pin: wire.target for wire in story[draw.card].wires}
        rows = []
        for number, (arm, share) in enumerate(zip(draw.choices[: self._room], draw.shares, strict=False), 1):
            label = (words(shorten(card_title(story, targets[show(arm)]), 120), c.text),)
            row = _option_row(number, label, Deed(self.choose_number, (number,)))
            rows.append(replace(row, aside=words(percent(share), c.text, bold=True, small=True)))
        more = self._more_rows(len(draw.choices) - len(rows))
        closed = {} if self.players_view.isChecked() else self._closed_rulings()
        never = [ruling for choice, ruling in closed.items() if choice.pin and ruling.share == 0]
        for ruling in never[: self._room]:
            label = (words(shorten(card_title(story, ruling.wire.target), 120), c.muted),)
            rows.append(self._ruled_out_row(label, ruling.wire.target, ruling))
        return [heading, at_random, *rows, *more]

    def _question_rows(self, question: PinNeeded | AnswerNeeded) -> list[Row]:
        c = colors()
        if isinstance(question, PinNeeded):
            asked = f"Which pin should play leave {quote_card(self.workspace.story, question.card)} by?"
            reason = "Nothing selects one here, so the game would have to pick."
        else:
            asked = f"What does {call_text(question.function, question.args, self.workspace.story)} answer?"
            reason = "Only the game knows, and no stub stands in for it."
        heading = self._question_heading("?", asked, reason, question.card)
        answers = _answers(question)
        texts = (value if isinstance(value, str) else show(value) for value in answers[: self._room])
        rows = [
            _option_row(number, (words(text, c.text),), Deed(self.choose_number, (number,)))
            for number, text in enumerate(texts, 1)
        ]
        return [heading, *rows, *self._more_rows(len(answers) - len(rows))]

    def _question_heading(self, sign: str, asked: str, hint: str, card: str) -> Row:
        c, deed = colors(), Deed(self.workspace.reveal, (card,))
        heading, mark = words(asked, c.text, bold=True), words(sign, c.warning, bold=True)
        runs = (words(hint, c.muted, small=True),)
        return Row(runs=runs, heading=heading, mark=mark, lead=Lead.PILL, space=8, deed=deed)

    def _more_rows(self, left_out: int) -> list[Row]:
        more = link("Show more", self._show, self._room * 3)
        return [note(f"{count(left_out, 'more option')} not shown. ", more)] if left_out else []

    def _go_on(self) -> None:
        self.workspace.do(Next())

    def _forget_pin(self, card: str) -> None:
        del self.workspace.standing_pins[card]
        self.question.always.setChecked(False)
        self.refresh()


def _answers(question: PinNeeded | AnswerNeeded) -> Sequence[Value]:
    return question.pins if isinstance(question, PinNeeded) else question.choices


def _is_selected(ruling: Ruling) -> bool:
    return ruling.verdict is not Verdict.NOT_SELECTED


def _option_row(number: int, label: tuple[TextSpan, ...], deed: Deed, taken: str = "") -> Row:
    c = colors()
    row = Row(
        runs=label,
        mark=words(str(number), c.accent, bold=True),
        look=Look.OPTION,
        authored=True,
        space=5,
        deed=deed,
    )
    return replace(row, look=Look.TAKEN_OPTION, aside=words(taken, c.muted, small=True)) if taken else row
