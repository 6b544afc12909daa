"""The Card panel: everything about the selected card, or else the one at which play stands."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication, QGridLayout, QPushButton, QTextBrowser, QWidget

from tarinoi_debugger.gui.features.card.page import AVATAR_SIDE, AVATAR_URL, CardPage
from tarinoi_debugger.gui.shell.actions import named, push_button
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.speaker_colors import speaker_color
from tarinoi_debugger.gui.shell.tasks import Task, read_usage
from tarinoi_debugger.gui.widgets.labels import empty_hint
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.avatars import initials_disc
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.usage import Usage


class CardPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._page: CardPage | None = None
        self._usage: Usage | None = None
        self._task: Task | None = None

        self.view = named(QTextBrowser(openLinks=False), "Card details")
        self.view.document().setDocumentMargin(10)
        self.view.anchorClicked.connect(self._follow)
        self.play_button = push_button("Play from here", self._play)
        self.way_button = push_button("Find a way here", self._find_way)
        self.copy_button = push_button("Copy id", self._copy_id)
        self.raw_button = named(QPushButton("JSON"), "Show the card's raw JSON")
        self.raw_button.setToolTip("Show the card as it is stored")
        self.raw_button.setCheckable(True)
        self.raw_button.toggled.connect(self.request_refresh)
        self.hint = empty_hint("Click a card on the board, or start a dialogue, to see its details here.")

        self._buttons = QWidget()
        buttons = QGridLayout(self._buttons)
        buttons.setContentsMargins(8, 6, 8, 6)
        # Two rows, or the buttons would set the width of the whole column of panels.
        for place, button in enumerate((self.play_button, self.way_button, self.copy_button, self.raw_button)):
            buttons.addWidget(button, *divmod(place, 2))
        stacked((self.view, 1), self._buttons, (self.hint, 1), on=self, spacing=0)
        workspace.selection_changed.connect(self.request_refresh)
        workspace.problems_changed.connect(self.request_refresh)
        workspace.avatars.changed.connect(self.request_refresh)

    def reset(self) -> None:
        if self._task:
            self._task.cancel()
        self._usage = self._task = None

    def refresh(self) -> None:
        workspace = self.workspace
        card = workspace.story.card(workspace.selected or workspace.session.now.state.card or "")
        self.hint.setVisible(card is None)
        self.view.setVisible(card is not None)
        self._buttons.setVisible(card is not None)
        if card is None:
            self._page = None
            return
        if self._usage is None and self._task is None:
            self._task = Task(partial(read_usage, workspace.story), self, self._use)
            self._task.failed.connect(lambda error: workspace.notice.emit(f"Cannot tell what leads here: {error}"))
        self._show_avatar(card)
        previous = self._page
        problems = workspace.problems.sentences(card.id)
        page = self._page = CardPage(workspace.story, card, self._usage, problems, raw=self.raw_button.isChecked())
        self.play_button.setEnabled(page.playable)
        self.way_button.setEnabled(page.playable)
        # An unchanged page is left alone, so that a step does not take away the reader's selection or place.
        if previous is None or previous.html != page.html:
            same_view = previous and (previous.card.id, previous.raw) == (card.id, page.raw)
            position = self.view.verticalScrollBar().value() if same_view else 0
            self.view.setHtml(page.html)
            self.view.verticalScrollBar().setValue(position)

    def _show_avatar(self, card: Card) -> None:
        if speaker := card.speaker:
            picture, size = self.workspace.avatars.picture(speaker), (AVATAR_SIDE, self.devicePixelRatioF())
            disc = (
                picture.disc(*size)
                if picture
                else initials_disc(speaker, speaker_color(self.workspace.story, card), *size)
            )
            self.view.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(AVATAR_URL), disc)
            self.view.viewport().update()

    def _use(self, usage: Usage) -> None:
        self._usage, self._task = usage, None
        self.request_refresh()

    def _follow(self, url: QUrl) -> None:
        if self._page:
            kind, target = self._page.links[int(url.path())]
            if kind == "card":
                self.workspace.reveal(target)
            else:
                self.workspace.find_requested.emit(target)

    def _play(self) -> None:
        if self._page:
            self.workspace.talk(self._page.card.id)
            self.workspace.select(None)

    def _find_way(self) -> None:
        if self._page:
            self.workspace.way_requested.emit(self._page.card.id)

    def _copy_id(self) -> None:
        if self._page:
            QApplication.clipboard().setText(self._page.card.id)
            self.workspace.notice.emit(f"Copied {self._page.card.id}.")
