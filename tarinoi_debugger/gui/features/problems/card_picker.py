"""A dialog that asks for one card of the project, by its words."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from tarinoi_debugger.analysis.find.matches import fold, words
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.shell.actions import named
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.story.graph import DECORATIONS
from tarinoi_debugger.story.phrases import card_title, shorten
from tarinoi_debugger.story.story import Story


class CardPicker(QDialog):
    def __init__(
        self, story: Story, title: str, question: str, take: Callable[[str], object], parent: QWidget, but: str = ""
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._story, self._take, self._but = story, take, but
        self._words: dict[str, str] | None = None
        self.filter = named(QLineEdit(placeholderText="Type some of its words"), "Words of the card")
        self.filter.textChanged.connect(self._list)
        self.rows = RowList("Cards", self._row, (2, 2), names=False, lines=2)
        self.rows.triggered.connect(self._pick)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Pick this card", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(lambda: self._pick(self.rows.current_key))
        buttons.rejected.connect(self.reject)
        label = plain_label(question, self.foregroundRole())
        stacked(label, self.filter, (self.rows, 1), buttons, on=self, margins=None)
        self._go.setDefault(True)
        self.resize(560, 400)
        self._list()
        Task(self._read, self, self._show)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up) and self.filter.hasFocus():
            self.rows.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _read(self, progress: Progress) -> dict[str, str]:
        story, found = self._story, {}
        for card in story.cards():
            progress()
            if card.kind not in DECORATIONS and card.id != self._but:
                found[card.id] = fold(f"{card_title(story, card.id)} {story.boards[card.board].label} {card.id}")
        return found

    def _show(self, found: dict[str, str]) -> None:
        self._words = found
        self._list()

    def _list(self) -> None:
        cards = list(self._words or ())
        for word in words(self.filter.text()) if self._words else ():
            cards = [card for card in cards if self._words and word in self._words[card]]
        self.rows.show_keys(cards, "Reading the cards…" if self._words is None else "No card has these words.")
        if cards and self.rows.current_key is None:
            self.rows.setCurrentIndex(self.rows.index_of(cards[0]))
        self._go.setEnabled(bool(cards))

    def _row(self, card: str) -> ListRow:
        title, board = card_title(self._story, card), self._story.boards[self._story[card].board].label
        return ListRow(title=shorten(title, 200), tooltip=shorten(title, 600), below=shorten(board, 100))

    def _pick(self, card: str | None) -> None:
        if card:
            self.accept()
            self._take(card)
