"""The board that the workspace has open, with play shown on it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu

from tarinoi_debugger.gui.board.canvas import Canvas
from tarinoi_debugger.gui.board.double_click import pick
from tarinoi_debugger.gui.board.framing import frame_card, frame_opening, frame_play
from tarinoi_debugger.gui.board.geometry.layout import Layout, WireEnd
from tarinoi_debugger.gui.board.geometry.listing import is_listed, way_at
from tarinoi_debugger.gui.board.menu import fill_card_menu
from tarinoi_debugger.gui.board.painting.overlay import Overlay, outline, stroke
from tarinoi_debugger.gui.board.painting.scene import Scene, box_of
from tarinoi_debugger.gui.board.scene_loader import Scenes
from tarinoi_debugger.gui.board.tips import card_tip, wire_tip
from tarinoi_debugger.gui.shell.actions import ticked
from tarinoi_debugger.gui.shell.drawing import draw_box
from tarinoi_debugger.gui.shell.keys import ARROWS, ENTER
from tarinoi_debugger.gui.shell.theme import colors, faded, isolated
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.graph import DECORATIONS, Card, Wire
from tarinoi_debugger.story.phrases import card_title, shorten

Mark = Callable[[QPainter, Card, QRectF], None]
"""Paints on one card, given its rectangle in the painter's units. The painter is restored only after the last card."""
Ground = Callable[[QPainter, QRectF, float], None]
"""Paints over the board and beneath play, given the area in view and the zoom."""

_KEY_PAN = 120
_WIRE_REACH = 6


class BoardView(Canvas[Scene]):
    """To show something more on cards, add to `marks`, and call `update` when it changes.

    `card_menu_opening(menu, card id)` lets others add entries to a card's menu.
    """

    following_changed = Signal(bool)
    card_menu_opening = Signal(QMenu, str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(Scene(Layout(workspace.story, None)))
        self.workspace = workspace
        self.marks: list[Mark] = []
        self.grounds: list[Ground] = []
        self.overlay = Overlay(self.scene, workspace.session.now, ())
        self._following = True
        self._chosen_zoom: float | None = None  # None until the user zooms.
        self._framed_zoom = self.camera.zoom
        # How the view was last framed. It is done again on a resize, until the user steers.
        self._framing: Callable[[], None] | None = None
        self._hovered: int | None = None
        self._scenes = Scenes(self)
        self._scenes.ready.connect(self._show_scene)
        self._scenes.progressed.connect(self.update)
        self.setAccessibleName("Board")
        self.setMouseTracking(True)
        self.clicked.connect(self._click)
        self.steered.connect(self._steered)
        workspace.story_changed.connect(self._open_board)
        workspace.board_changed.connect(self._open_board)
        workspace.moved.connect(self._moved)
        workspace.selection_changed.connect(self._selection_changed)
        workspace.reveal_requested.connect(self._reveal)
        self._open_board()
        self._moved()

    @property
    def following(self) -> bool:
        """Whether each step brings the current card into view, on whichever board it lies."""
        return self._following

    @following.setter
    def following(self, following: bool) -> None:
        if following != self._following:
            self._following = following
            self.following_changed.emit(following)
            self._moved()

    @property
    def caption(self) -> str:
        board = self.workspace.story.boards.get(self.workspace.board or "")
        parts = [
            isolated(shorten(board.label)) if board else "",
            f"{self.camera.zoom:.{int(self.camera.zoom < 0.01)}%}",
        ]
        return "  ·  ".join(filter(None, [*parts, "following play" if self._following else ""]))

    def fit(self) -> None:
        super().fit()
        self._framing = self.fit

    def card_rect(self, card: str) -> QRectF | None:
        """Where a card of this board is in the widget, in view or not."""
        number = self.scene.layout.index.get(card)
        return None if number is None else self.camera.transform.mapRect(self.scene.rect(number))

    def tip_at(self, position: QPointF) -> str:
        point = self.camera.to_board(position)
        if (link := self._link_at(point)) is not None:
            return wire_tip(self.scene, self.overlay, link)
        card = self.scene.layout.card_at(point.x(), point.y())
        if card is None:
            return ""
        problems = self.workspace.problems.sentences(self.scene.layout.cards[card].id)
        return card_tip(self.scene, self.overlay, card, problems)

    def _open_board(self) -> None:
        story, board, shown = self.workspace.story, self.workspace.board, self.scene.layout
        if shown.story is not story or shown.board != board or self._scenes.progress:
            if shown.story.title != story.title:
                self._chosen_zoom = None
            # Under other rules the same board stays as it was framed.
            if shown.board != board or shown.story.title != story.title:
                self._framing = lambda: frame_opening(self.camera, self.overlay, self._chosen_zoom, self.minimap.room)
            self._scenes.request(story, board)

    def _show_scene(self, scene: Scene) -> None:
        self.set_scene(scene)
        self._hovered = None
        self._show_play()

    def _moved(self) -> None:
        card = self.workspace.story.card(self.workspace.session.now.state.card or "")
        if self._following and card:
            self.workspace.show_board(card.board)
            self._framing = lambda: frame_play(self.camera, self.overlay, self._chosen_zoom, self.minimap.room)
        self._show_play()

    def _show_play(self) -> None:
        self.overlay = Overlay(self.scene, self.workspace.session.now, self.workspace.explanations)
        self.minimap.current = None if self.overlay.current is None else self.scene.rect(self.overlay.current)
        self._frame()

    def _reveal(self, card: str) -> None:
        self._framing = lambda: frame_card(self.camera, self.scene, card)
        self._frame()

    def _frame(self) -> None:
        if self._framing and self.scene.layout.cards:
            self._framing()
            self._framed_zoom = self.camera.zoom
        self.redraw()

    def _steered(self) -> None:
        self._framing = None
        if self.camera.zoom != self._framed_zoom:
            self._chosen_zoom = self._framed_zoom = self.camera.zoom

    def _selection_changed(self) -> None:
        selected = self.workspace.selected
        self.setAccessibleDescription(shorten(card_title(self.workspace.story, selected), 200) if selected else "")
        self.update()

    @property
    def _selected(self) -> int | None:
        return self.scene.layout.index.get(self.workspace.selected or "")

    def _card_at(self, point: QPointF) -> Card | None:
        number = self.scene.layout.card_at(point.x(), point.y())
        return None if number is None else self.scene.layout.cards[number]

    def _link_at(self, point: QPointF) -> int | None:
        zoom = self.camera.zoom
        link = self.overlay.pill_at(point, zoom)
        if link is None and self.scene.shows_cards(zoom) and self._card_at(point) is None:
            return self.scene.wires.at(point, _WIRE_REACH / zoom)
        return link

    def _click(self, point: QPointF) -> None:
        link = self._link_at(point)
        if link is not None and self.scene.layout.links[link].reach in (WireEnd.OTHER_BOARD, WireEnd.JUMP):
            self.workspace.reveal(self.scene.layout.links[link].wire.target)
        else:
            card = self._card_at(point)
            self.workspace.select(card.id if card else None)

    def _move_selection(self, dx: int, dy: int) -> None:
        layout = self.scene.layout
        if self._selected is not None:
            number = layout.neighbour(self._selected, dx, dy)
        elif (number := self.overlay.current) is None:
            candidates = [*layout.cards_in(box_of(self.camera.area))[-1:], *range(len(layout.cards))[-1:]]
            number = candidates[0] if candidates else None
        if number is not None:
            self._framing = None
            self.camera.bring_in(self.scene.rect(number).adjusted(-40, -40, 40, 40))
            self.workspace.select(layout.cards[number].id)
            self.redraw()

    def _takes(self, event: QKeyEvent) -> bool:
        """Enter and Escape belong to the window's own commands unless a card is selected."""
        if event.modifiers() & ~(Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.ShiftModifier):
            return False
        return event.key() in ARROWS or (self._selected is not None and event.key() in (*ENTER, Qt.Key.Key_Escape))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._takes(event):
            super().keyPressEvent(event)
        elif event.key() in ARROWS and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(*ARROWS[event.key()]) * _KEY_PAN)
        elif event.key() in ARROWS:
            self._move_selection(*ARROWS[event.key()])
        elif card := self.workspace.story.card(self.workspace.selected or ""):
            # With the selection gone, a second Enter goes on instead of starting over.
            self.workspace.select(None)
            if event.key() in ENTER and card.kind not in DECORATIONS:
                self.workspace.talk(card.id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(None if event.buttons() else self._link_at(self.camera.to_board(event.position())))

    def leaveEvent(self, _: QEvent) -> None:
        self._hover(None)

    def _hover(self, link: int | None) -> None:
        if link != self._hovered:
            self._hovered = link
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point, prompt = self.camera.to_board(event.position()), self.workspace.session.now.state.prompt
        card, left = self._card_at(point), event.button() == Qt.MouseButton.LeftButton
        if left and (command := next(filter(None, (pick(prompt, wire) for wire in self._ways_at(point))), None)):
            self.workspace.select(None)
            self.workspace.do(command)
        elif left and card and card.jump:
            self.workspace.reveal(card.jump)
        else:
            self.mousePressEvent(event)

    def _ways_at(self, point: QPointF) -> list[Wire]:
        """The ways on that a point stands for: by their wire, their row on the current card, or their target."""
        layout, current, card = self.scene.layout, self.overlay.current, self._card_at(point)
        if (link := self._link_at(point)) is not None:
            return [layout.links[link].wire] if layout.links[link].source == current else []
        if card is None:
            return []
        if current is not None and card is layout.cards[current] and is_listed(card):
            pin = way_at(card, point.y() - self.scene.rect(current).top())
            return [wire for wire in card.wires if wire.pin == pin]
        wires = () if current is None else layout.cards[current].wires
        return [wire for wire in wires if wire.target == card.id] or [Wire("", card.id)]

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        position, card = event.pos(), self._card_at(self.camera.to_board(QPointF(event.pos())))
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            number = self.overlay.current if self._selected is None else self._selected
            card = None if number is None else self.scene.layout.cards[number]
            if card and (rect := self.card_rect(card.id)) and rect.intersects(QRectF(self.rect())):
                position = rect.center().toPoint()
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        if card:
            self.workspace.select(card.id)
            fill_card_menu(menu, self.workspace, card)
            self.card_menu_opening.emit(menu, card.id)
        else:
            menu.addAction("Fit the board", self.fit)
            menu.addAction("Actual size", self.zoom_to_actual)
            follow = menu.addAction("Follow play", lambda: setattr(self, "following", not self.following))
            ticked(follow, self.following)
        menu.popup(self.mapToGlobal(position))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._frame()

    def paintEvent(self, _: object) -> None:
        with QPainter(self) as painter:
            self.paint_scene(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.save()
            painter.setTransform(self.camera.transform)
            self._paint_play(painter)
            painter.restore()
            self._paint_words(painter)

    def _paint_play(self, painter: QPainter) -> None:
        scene, area, zoom = self.scene, self.camera.area, self.camera.zoom
        scene.pin_titles(painter, area, zoom)
        for ground in self.grounds:
            ground(painter, area, zoom)
        if self._hovered is not None:
            scene.wires.draw(painter, self._hovered, stroke(faded(colors().text, 0.45), 4, zoom))
        self.overlay.paint(painter, area, zoom)
        if self._selected is not None:
            outline(painter, scene, self._selected, stroke(colors().text, 1.5, zoom), 5)
        if self.marks and scene.shows_cards(zoom):
            in_view = scene.cards_in(area.adjusted(-20, -20, 20, 20))
            for mark in self.marks:
                painter.save()
                for card, rect in in_view:
                    mark(painter, card, rect)
                painter.restore()

    def _paint_words(self, painter: QPainter) -> None:
        centred, metrics = Qt.AlignmentFlag.AlignCenter, self.fontMetrics()
        painter.setPen(colors().muted)
        if not self.scene.layout.cards:
            empty = "This board has no cards." if self.workspace.board is not None else "This project has no boards."
            hint = self._scenes.progress or f"{empty} What you draw in Tarinoi appears here."
            painter.drawText(self.rect(), centred | Qt.TextFlag.TextWordWrap, hint)
            return
        room = self.width() - 40 - (self.minimap.width() if self.minimap.isVisible() else 0)
        caption = metrics.elidedText(self.caption, Qt.TextElideMode.ElideRight, room)
        rect = QRectF(
            8, self.height() - metrics.height() - 18, metrics.horizontalAdvance(caption) + 18, metrics.height() + 8
        )
        draw_box(painter, rect, 6, colors().canvas)
        painter.setPen(colors().text if self.hasFocus() else colors().muted)
        painter.drawText(rect, centred, caption)
