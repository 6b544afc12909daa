"""The map with its bar and its page: which view is shown, and how the user got there."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSplitter

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.analysis.map.charts import Chart, neighbourhood, whole
from tarinoi_debugger.analysis.map.folders import Folders
from tarinoi_debugger.analysis.map.game_map import GameMap, Subject
from tarinoi_debugger.analysis.map.marks import Marks
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.export.boards import FORMATS, check_destination, format_of
from tarinoi_debugger.export.map import MAP_FORMATS, MAP_WRITERS
from tarinoi_debugger.gui.features.map.canvas import MapCanvas
from tarinoi_debugger.gui.features.map.layout import MapLayout
from tarinoi_debugger.gui.features.map.overlay import MapOverlay
from tarinoi_debugger.gui.features.map.pages import Pages
from tarinoi_debugger.gui.features.map.picture import map_picture
from tarinoi_debugger.gui.features.map.scene import MapScene
from tarinoi_debugger.gui.shell.actions import show_error, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.widgets.file_dialogs import ask_to_save
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Row, link, note
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace

_MOST_REMEMBERED = 100
_LOW = 340
_LOW_IF_WIDE = 500


class _View(NamedTuple):
    """The neighbourhood of `centre`, or else the whole game. `unfolded` is None until the user has folded anything."""

    centre: Subject | None = None
    unfolded: frozenset[Subject] | None = None

    @property
    def of_variable(self) -> bool:
        return self.centre is not None and self.centre.kind == "variable"


class MapPanel(Panel):
    """`drawn`: the canvas has another scene."""

    drawn = Signal()

    def __init__(self, opener: Opener, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._opener = opener
        self._marks: Marks | None = None
        self._folders = Folders(())
        self._coverage: Coverage | None = None
        self._task: Task | None = None
        self._view = _View()
        self._wanted: Subject | None = None
        self._earlier: list[tuple[_View, Subject | None, float, QPointF]] = []
        self.canvas = MapCanvas(self._blank())
        self.page = Page("About the selection", headed=True)
        self.back_button = tool_button("‹ Back", self._back, "Go back to the last view (Backspace)")
        self.whole_button = tool_button("Whole game", self._show_whole, "Fold the folders, and show everything")
        self.playing_button = tool_button(
            "Around play", self._show_playing, "The neighbourhood of the current dialogue"
        )
        self.export_button = tool_button("Export…", self._ask_to_export, "Save this view as a picture or a diagram")
        self._add_parts()
        self.canvas.selection_changed.connect(self._turn_page)
        self.canvas.opened.connect(self.open)
        self.canvas.back_requested.connect(self._back)
        self.canvas.menu_requested.connect(self._show_menu)
        workspace.problems_changed.connect(self.request_refresh)
        workspace.game_changed.connect(self.request_refresh)
        workspace.project_changed.connect(self._forget)

    def open(self, subject: Subject) -> None:
        """Fold or unfold a folder, or show the neighbourhood of anything else."""
        if self._marks is None:
            self._wanted = subject
        elif subject in self._unfolded:
            inner = {each for each in self._unfolded if subject in self._folders.around(each)}
            self._go(_View(None, self._unfolded - {subject, *inner}), subject, [subject])
        elif folder := subject.kind == "folder" and self._folders.entries.get(subject):
            self._go(_View(None, self._unfolded | {subject}), None, [each.subject for each in folder.entries])
        elif self._marks.game.has(subject):
            self._go(self._view._replace(centre=subject), subject, [subject])
        else:
            self.workspace.notice.emit("No card uses that, so it is not on the map.")

    def show_coverage(self, coverage: Coverage | None) -> None:
        self._coverage = coverage
        self.request_refresh()

    def reset(self) -> None:
        story = self.workspace.story
        if self._task:
            self._task.cancel()
        if self._marks is None or self._marks.game.story is not story:
            # The last map stays in sight meanwhile, but cannot be used.
            self._marks, self.canvas.hint = None, "Drawing the map…"
            self.page.show_rows(())
            self._task = Task(partial(GameMap, story), self, self._take, urgent=True)
            self._task.finished.connect(self._offer_again)
            self.workspace.working.emit(self._task)

    def refresh(self) -> None:
        marks, workspace = self._marks, self.workspace
        if marks and marks.game.story is workspace.story:
            marks.follow(workspace.session.now)
            marks.cover(self._coverage)
            marks.problems = [(row.finding.card, row.kind) for row in workspace.problems.rows if row.finding.card]
            self.canvas.overlay = MapOverlay(self.canvas.scene, marks)
            self.page.show_rows(list(self._rows(marks)))
        self.back_button.setEnabled(bool(marks and self._earlier))
        self.playing_button.setEnabled(bool(marks and marks.path))
        for button in (self.whole_button, self.export_button):
            button.setEnabled(bool(marks and marks.game.dialogues))
        self.canvas.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where there is no height for both, the page stands beside the map."""
        super().resizeEvent(event)
        is_low = self.height() < (_LOW_IF_WIDE if self.width() > 1.5 * self.height() else _LOW)
        wanted = Qt.Orientation.Horizontal if is_low else Qt.Orientation.Vertical
        if wanted != self._parts.orientation():
            self._parts.setOrientation(wanted)
            self._share_room()

    def _offer_again(self) -> None:
        if self._marks is None:
            self.canvas.hint = ""
            self.page.show_rows([note("The map was not drawn. ", link("Draw it", self.reset))])
            self.canvas.update()

    def _add_parts(self) -> None:
        self._parts = parts = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        parts.addWidget(self.canvas)
        parts.addWidget(self.page)
        self._share_room()
        buttons = self.back_button, self.whole_button, self.playing_button, None, self.export_button
        stacked(side_by_side(*buttons, margins=(4, 2, 4, 2)), (parts, 1), on=self, spacing=0)
        self.setFocusProxy(self.canvas)

    def _share_room(self) -> None:
        """A variable's page says more than its neighbourhood does."""
        self._parts.setSizes([4000, 6000] if self._view.of_variable else [7200, 2800])

    def _blank(self) -> MapScene:
        return MapScene(MapLayout(Chart(self.workspace.story, "")))

    def _forget(self) -> None:
        self._view, self._earlier = _View(), []
        self.canvas.show_scene(self._blank(), None)
        if self._marks and self._marks.game.story is self.workspace.story:
            self._take(self._marks.game)

    def _take(self, game: GameMap) -> None:
        """After a reload, the view and the camera stay as they were."""
        self._marks, self._folders = Marks(game), Folders(game.dialogues.values())
        self.canvas.hint = "This project has no dialogues. What you draw in Tarinoi appears here."
        first, centre = self.canvas.scene.empty, self._view.centre
        self._draw(self.canvas.selected)
        if first or centre != self._view.centre:
            self.canvas.frame([])
        if wanted := self._wanted:
            self._wanted = None
            self.open(wanted)

    @property
    def _unfolded(self) -> frozenset[Subject]:
        return self._folders.at_a_glance() if self._view.unfolded is None else self._view.unfolded

    def _go(self, view: _View, selected: Subject | None, framed: list[Subject]) -> None:
        if view != self._view:
            camera = self.canvas.camera
            self._earlier.append((self._view, self.canvas.selected, camera.zoom, camera.area.center()))
            del self._earlier[:-_MOST_REMEMBERED]
        self._view = view
        self._draw(selected)
        self.canvas.frame(framed)
        self.page.scroll_to_top()

    def _back(self) -> None:
        if self._earlier and self._marks:
            self._view, selected, self.canvas.camera.zoom, middle = self._earlier.pop()
            self.canvas.camera.centre_on(middle)
            self._draw(selected)
            self.canvas.steered.emit()

    def _draw(self, selected: Subject | None) -> None:
        if self._marks:
            game, centre = self._marks.game, self._view.centre
            if centre and game.has(centre):
                chart = neighbourhood(game, centre)
            else:
                self._view, chart = self._view._replace(centre=None), whole(game, self._folders, self._unfolded)
            was_variable = not self.canvas.scene.layout.names_links
            self.canvas.show_scene(MapScene(MapLayout(chart)), selected)
            if was_variable != self._view.of_variable:
                self._share_room()
            self.refresh()
            self.drawn.emit()

    def _show_whole(self) -> None:
        self._go(_View(), None, [])

    def _show_playing(self) -> None:
        if self._marks and self._marks.path:
            self.open(Subject("dialogue", self._marks.path[-1]))

    def _show_in_folder(self, dialogue: Subject) -> None:
        self._go(_View(None, self._unfolded | set(self._folders.around(dialogue))), dialogue, [dialogue])

    def _turn_page(self) -> None:
        self.refresh()
        self.page.scroll_to_top()

    def _rows(self, marks: Marks) -> Iterable[Row]:
        pages, layout = Pages(self.workspace, marks, self.open), self.canvas.scene.layout
        subject = self.canvas.selected or self._view.centre
        if subject is None:
            return pages.key(layout.left_out)
        if subject.kind == "folder":
            return pages.folder(self._folders.entries[subject], layout.chart)
        if subject.kind == "variable":
            return pages.variable(subject.name)
        return pages.card(subject) if subject.kind == "card" else pages.dialogue(subject)

    def _show_menu(self, subject: Subject | None, position: QPoint) -> None:
        if self._marks is None:
            return
        menu, workspace = QMenu(self), self.workspace
        menu.aboutToHide.connect(menu.deleteLater)
        workspace.story_changed.connect(menu.close)
        if subject:
            folding = "Fold" if subject in self._unfolded else "Unfold"
            menu.addAction(
                folding if subject.kind == "folder" else "Show its neighbourhood", lambda: self.open(subject)
            )
            if subject.kind == "variable":
                menu.addAction("Must always…", lambda: workspace.variable_expectation_requested.emit(subject.name))
            elif subject.kind != "folder":
                menu.addAction("Open its board", lambda: workspace.reveal(subject.name))
                menu.addAction("Play from here", lambda: workspace.talk(subject.name))
            if subject.kind == "dialogue" and self._view.centre:
                menu.addAction("Show in the whole game", lambda: self._show_in_folder(subject))
            elif above := self._folders.above.get(subject):
                menu.addAction("Fold the folder that it is in", lambda: self.open(above))
            menu.addSeparator()
        menu.addAction("Unfold every folder", lambda: self._go(_View(None, self._folders.all), None, []))
        menu.addAction("Fold every folder", lambda: self._go(_View(None, frozenset()), None, []))
        for entry in menu.actions()[-2:]:
            entry.setVisible(bool(self._folders.all))
        menu.addAction("Fit the map", self.canvas.fit)
        menu.popup(position)

    def _ask_to_export(self) -> None:
        kinds = {suffix[1:]: FORMATS[suffix] for suffix in MAP_FORMATS}
        ask_to_save(self.window(), "Export the map", "map", kinds, self._export)

    def _export(self, path: Path) -> None:
        if self._marks is None:
            return
        chart, marks, project = self.canvas.scene.layout.chart, replace(self._marks), self._opener.opened.content

        def work(report: Progress) -> list[str]:
            suffix = format_of(path, MAP_FORMATS)
            check_destination(path, project)
            made = MAP_WRITERS[suffix](chart) if suffix in MAP_WRITERS else map_picture(chart, suffix, marks, report)
            report("Saving…", 0, 0)  # A cancelled export stops here, and leaves no file.
            write_atomically(path, made[0])
            return made[1]

        task = Task(work, self, lambda notes: self.workspace.notice.emit(" ".join([f"{path} was written.", *notes])))
        task.failed.connect(lambda error: show_error(self, "The map was not exported", str(error)))
        self.workspace.working.emit(task)
