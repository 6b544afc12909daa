"""The strip above the board that says how a replay went: what was recorded beside what happens now."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QWidget

from tarinoi_debugger.gui.shell.actions import menu_text, named, push_button, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import colors, isolate_quotes, mix, plain_tooltip
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.rows import Row, note, words
from tarinoi_debugger.story.phrases import count, shorten

_MOST_NOTES = 200
_HIGHEST_NOTES = 76
_LONGEST_SIDE = 260


class ReplayStrip(QFrame):
    """Hidden until there is something to tell. It never takes the keyboard or stops play, as a dialog would."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("Replay")
        self.setAccessibleName("Replay")
        self._failed = False
        self._notes: Sequence[str] = ()
        self._colors = colors()
        self.headline, self.detail, self.recorded, self.actual = (_label() for _ in range(4))
        self.headline.setStyleSheet("font-weight: bold")
        self.notes = Page("Notes on the replay")
        self.notes.arranged.connect(lambda height: self.notes.setFixedHeight(min(height, _HIGHEST_NOTES)))
        self._buttons = QHBoxLayout()
        close = tool_button("×", self.hide, name="Close this message")
        top = side_by_side((self.headline, 1), self._buttons, close)
        self._sides = QWidget()
        side_by_side((_side("Recorded", self.recorded), 1), (_side("Actual", self.actual), 1), on=self._sides)
        stacked(top, self.detail, self._sides, self.notes, on=self, margins=(12, 6, 8, 8))
        self.hide()

    def tell(
        self,
        headline: str,
        detail: str = "",
        *,
        sides: tuple[str, str] | None = None,
        alarming: bool = False,
        notes: Sequence[str] = (),
        buttons: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        """`sides` is what was recorded and what happens instead."""
        self._failed, self._notes = alarming or sides is not None, notes
        _set_text(self.headline, headline, 120)
        _set_text(self.detail, detail, 2 * _LONGEST_SIDE)
        for label, text in zip((self.recorded, self.actual), sides or ("", ""), strict=True):
            _set_text(label, text, _LONGEST_SIDE)
        self.detail.setVisible(bool(detail))
        self._sides.setVisible(sides is not None)
        # Beside a difference the notes start folded, or a small screen would have no room left for the board.
        self.notes.setVisible(bool(notes) and not self._failed)
        unfold = {count(len(notes), "note"): self._fold_notes} if notes and self._failed else {}
        self._offer({**unfold, **(buttons or {})})
        self._paint()
        self.show()

    def button(self, text: str) -> QPushButton:
        return next(each for each in self.findChildren(QPushButton) if each.text() == text and not each.isHidden())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self._colors is not colors():
            self._paint()

    def _fold_notes(self) -> None:
        self.notes.setVisible(self.notes.isHidden())

    def _offer(self, buttons: Mapping[str, Callable[[], object]]) -> None:
        for old in self.findChildren(QPushButton):
            old.hide()
            old.deleteLater()
        for text, run in buttons.items():
            button = push_button(menu_text(text), run)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._buttons.addWidget(button)
            button.show()

    def _paint(self) -> None:
        self._colors = c = colors()
        tint = mix(c.panel, c.bad if self._failed else c.accent, 0.1)
        self.setStyleSheet(
            f"#Replay {{ background: {tint.name()}; border-bottom: 1px solid {c.border.name()} }}"
            f"#Side {{ background: {c.panel.name()}; border: 1px solid {c.border.name()}; border-radius: 6px }}"
        )
        rows = [Row(runs=(words(text, c.text),), mark=words("•", c.muted)) for text in self._notes[:_MOST_NOTES]]
        if (rest := len(self._notes) - _MOST_NOTES) > 0:
            rows.append(note(f"And {count(rest, 'more note')}."))
        self.notes.show_rows(rows)


def _label() -> QLabel:
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    label.setMinimumWidth(80)  # Or else one long word would widen the window.
    return label


def _set_text(label: QLabel, text: str, limit: int) -> None:
    label.setText(isolate_quotes(shorten(text, limit)))
    label.setToolTip(plain_tooltip(shorten(text, 3000)) if len(text) > limit else "")


def _side(title: str, text: QLabel) -> QFrame:
    side = named(QFrame(), title)
    side.setObjectName("Side")
    text.setAlignment(Qt.AlignmentFlag.AlignTop)
    stacked(plain_label(title), (text, 1), on=side, margins=(10, 6, 10, 8), spacing=2)
    return side
