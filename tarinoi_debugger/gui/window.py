"""The main window. It only puts parts together: a feature is a module of its own, and a few lines here."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, qVersion
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QWidget

from tarinoi_debugger import __version__
from tarinoi_debugger.app.opening import OpenProject
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.features.avatars.menu import AvatarsMenu
from tarinoi_debugger.gui.features.changes.comparing import Comparing
from tarinoi_debugger.gui.features.changes.wiring import add_changes
from tarinoi_debugger.gui.features.coverage.shading import CoverageView
from tarinoi_debugger.gui.features.export.menu import Exporting
from tarinoi_debugger.gui.features.find.field import FindBox
from tarinoi_debugger.gui.features.game.menu import GameMenu
from tarinoi_debugger.gui.features.help.tour import Tour
from tarinoi_debugger.gui.features.logs.menu import Logs
from tarinoi_debugger.gui.features.map.stage import Stage
from tarinoi_debugger.gui.features.play.actions import PlayActions
from tarinoi_debugger.gui.features.play.keys import PlayKeys
from tarinoi_debugger.gui.features.play.panel import PlayPanel
from tarinoi_debugger.gui.features.play.run_to_breakpoint import RunActions
from tarinoi_debugger.gui.features.problems.wiring import Problems
from tarinoi_debugger.gui.features.project.bindings_menu import BindingsMenu
from tarinoi_debugger.gui.features.project.disk_changes import SourceWatcher
from tarinoi_debugger.gui.features.project.engine import EngineQuestion
from tarinoi_debugger.gui.features.project.git_remotes import GitRemotes
from tarinoi_debugger.gui.features.project.polling import LiveSync
from tarinoi_debugger.gui.features.project.story_switches import StorySwitches
from tarinoi_debugger.gui.features.routes.route_finder import RouteFinder
from tarinoi_debugger.gui.features.timeline.actions import TimeActions
from tarinoi_debugger.gui.features.view.actions import BoardActions, TextSizeMenu, theme_menu
from tarinoi_debugger.gui.features.view.status_bar import StatusBar
from tarinoi_debugger.gui.shell import docks
from tarinoi_debugger.gui.shell.actions import MenuButton, MenuEntry, action, fill
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.settings import settings
from tarinoi_debugger.gui.shell.toolbar import Toolbar
from tarinoi_debugger.gui.widgets.focus_ring import FocusRing
from tarinoi_debugger.gui.workspace.named_worlds import WorldsMenu
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import shorten

if TYPE_CHECKING:
    from tarinoi_debugger.gui.features.coverage.plan_panel import PlanPanel
    from tarinoi_debugger.gui.features.logs.console_panel import ConsolePanel
    from tarinoi_debugger.gui.features.logs.triage_panel import TriagePanel
    from tarinoi_debugger.gui.features.map.panel import MapPanel
    from tarinoi_debugger.gui.features.world.panel import WorldPanel
    from tarinoi_debugger.gui.features.world.stubs_panel import StubsPanel

NAME = "Tarinoi Debugger"
ROOMY_SIZE = QSize(1600, 940)
_FRAME_ROOM = QSize(16, 48)  # The title bar and borders cannot be measured before the window is shown.


class MainWindow(QMainWindow):
    def __init__(self, opened: OpenProject, size: QSize = ROOMY_SIZE, *, lay_out: bool = True) -> None:
        """Without `lay_out`, the panels have no places until `restore_layout`."""
        super().__init__()
        self.resize(size)
        self.workspace = workspace = Workspace(opened.story, parent=self)
        self.board = BoardView(workspace)
        self.status = StatusBar(workspace)
        self.setStatusBar(self.status)
        self.worlds = WorldsMenu(workspace, self)
        self.opener = Opener(opened, workspace, self.worlds, self)
        self.opener.started.connect(self.status.watch)
        self.opener.changed.connect(self._show_project)
        self.switches = StorySwitches(self.opener, self)
        self.engine = EngineQuestion(self.opener, workspace, self)
        self.bindings = BindingsMenu(self.opener, workspace, self)
        self.play = PlayPanel(workspace)
        self.play_actions = PlayActions(workspace, self.play.choose_number, self)
        self.run = RunActions(workspace, self.play_actions.start, self)
        self.find_box = FindBox(workspace)
        self.find_box.setMaximumWidth(400)
        self._add_panels()
        if lay_out:
            self.docks.reset()
        self.problems.checking.linted.connect(self.find_box.prepare)
        self.logs = Logs(self.opener, workspace, self.console, self.triage, self)
        self.logs.explaining.connect(self._why.bring_forward)
        self.problems.save_requested.connect(self.logs.save_as)
        self.game = GameMenu(self.opener, workspace, self)
        self.game.explaining.connect(self._why.bring_forward)
        SourceWatcher(self.opener, self)
        self.live = LiveSync(self.opener, workspace, self)
        self.status.insertWidget(1, self.live.age)
        self.git = GitRemotes(self.opener, workspace, self)
        self.ways = RouteFinder(workspace, self.board)
        self.ways.started.connect(self.status.watch)
        self.stage = Stage(self.opener, workspace, self.board)
        self.stage.map_built.connect(self._shade_map)
        self.stage.map_shown.connect(self.docks.stand_aside)
        self.stage.played.connect(self.docks.come_back)
        self.avatars = AvatarsMenu(workspace, self)
        self.tour = Tour(self.opener, workspace, self)
        self._add_board()
        self._route_keys()
        self.opener.arrived.connect(workspace.project_changed)
        self._add_menus()
        self._add_toolbar()
        self._show_project()
        self.board.setFocus()

    def _route_keys(self) -> None:
        keys, actions = PlayKeys(self.workspace, self.board), self.play_actions
        for beginning in (actions.start, actions.talk_again, actions.afresh, actions.from_selected):
            beginning.triggered.connect(keys.take_from_text_field)
        self.problems.played.connect(keys.take_from_text_field)
        self.comparing.played.connect(keys.take_from_text_field)
        self.find_box.left.connect(self.board.setFocus)

    def _add_board(self) -> None:
        middle = QWidget()
        above = self.tour.banner, self.engine.banner, self.game.banner, self.logs.strip, self.ways.banner
        stacked(*above, (self.stage, 1), self.coverage.legend, on=middle, spacing=0)
        middle.setMinimumSize(self.board.minimumSize())  # No strip or map may push the window off a small screen.
        self.setCentralWidget(middle)

    def _add_panels(self) -> None:
        workspace = self.workspace
        self.docks = docks.Docks(self)
        add = self.docks.add
        add("Boards", self._build_boards, docks.UPPER_LEFT)
        world = add("World", self._build_world, docks.LOWER_LEFT)
        stubs = add("Stubs", self._build_stubs, docks.LOWER_LEFT)
        add("Seen", self._build_seen, docks.LOWER_LEFT)
        add("Play", lambda: self.play, docks.UPPER_RIGHT)  # The menus need it, so it is made already.
        add("Card", self._build_card, docks.UPPER_RIGHT)
        self._why = add("Why", self._build_why, docks.LOWER_RIGHT)
        self.time = TimeActions(workspace, self.board, self.docks)
        world.when_built(lambda panel: self.time.serve_variables(panel.rows))
        stubs.when_built(lambda panel: self.time.serve_functions(panel.rows))
        self.status.insertWidget(1, self.time.hit_label)
        self.problems = Problems(workspace, self.board, self.docks, self)
        self.problems.played.connect(self._why.bring_forward)
        self.status.addPermanentWidget(self.problems.summary)
        self.console = add("Console", self._build_console, docks.LOWER_RIGHT, open_by_default=False)
        self.triage = add("Logs", self._build_triage, docks.BOTTOM, open_by_default=False)
        checking = self.problems.checking
        self.comparing = Comparing(self.opener, workspace, checking.searches, lambda: checking.terms)
        checking.settings_changed.connect(self.comparing.follow)
        self.comparing.played.connect(self._why.bring_forward)
        self._changes = add_changes(self.comparing, workspace, self.board, self.docks)
        self.coverage = CoverageView(self.opener, workspace, self.board)
        self.plan = add("Test plan", self._build_plan, docks.BOTTOM, open_by_default=False)
        self.coverage.plan_requested.connect(self.plan.bring_forward)

    def _build_boards(self) -> QWidget:
        from tarinoi_debugger.gui.features.boards.panel import BoardsPanel

        return BoardsPanel(self.workspace)

    def _build_world(self) -> "WorldPanel":
        from tarinoi_debugger.gui.features.world.panel import WorldPanel

        return WorldPanel(self.workspace)

    def _build_stubs(self) -> "StubsPanel":
        from tarinoi_debugger.gui.features.world.stubs_panel import StubsPanel

        panel = StubsPanel(self.workspace)
        panel.applied.connect(self.board.setFocus)  # The next Space is meant for play.
        return panel

    def _build_seen(self) -> QWidget:
        from tarinoi_debugger.gui.features.world.seen_panel import SeenPanel

        return SeenPanel(self.workspace)

    def _build_card(self) -> QWidget:
        from tarinoi_debugger.gui.features.card.panel import CardPanel

        return CardPanel(self.workspace)

    def _build_why(self) -> QWidget:
        from tarinoi_debugger.gui.features.why.panel import WhyPanel

        panel = WhyPanel(self.workspace)
        panel.rules_requested.connect(self.switches.use_rules)
        return panel

    def _build_console(self) -> "ConsolePanel":
        from tarinoi_debugger.gui.features.logs.console_panel import ConsolePanel

        panel = ConsolePanel(self.workspace)
        panel.dead_end_requested.connect(self.ways.find_dead_end)
        return panel

    def _build_triage(self) -> "TriagePanel":
        from tarinoi_debugger.gui.features.logs.triage_panel import TriagePanel

        return TriagePanel(self.opener, self.workspace)

    def _build_plan(self) -> "PlanPanel":
        from tarinoi_debugger.gui.features.coverage.plan_panel import PlanPanel

        checking = self.problems.checking
        panel = PlanPanel(self.workspace, self.coverage, checking.searches, lambda: checking.check)
        checking.renewed.connect(panel.begin_again)
        panel.log_requested.connect(self.logs.open)
        return panel

    def _shade_map(self, panel: "MapPanel") -> None:
        panel.show_coverage(self.coverage.coverage)
        self.coverage.shown.connect(panel.show_coverage)

    def _add_menus(self) -> None:
        find = action(self, "&Find…", self.find_box.activate, "Ctrl+K", "Ctrl+F")
        ring = FocusRing(self.board)
        to_board = action(self, "Board", ring.take_focus, "Ctrl+B")
        self._add_menu(
            "&File",
            *self.opener.entries,
            None,
            *self.live.entries,
            *self.git.entries,
            None,
            Exporting(self.opener, self.workspace, self).entry,
            self.bindings,
            None,
            action(self, "&Quit", self.close, "Ctrl+Q"),
        )
        debugging = (self.run.forward, self.run.backward, self.ways.entry, *self.time.entries)
        self._add_menu(
            "&Play",
            *self.play_actions.entries,
            None,
            *debugging,
            None,
            *self.engine.entries,
            self.switches.rules,
            self.switches.drafts,
        )
        self._add_menu("Pro&blems", *self.problems.entries, None, self._changes)
        left = action(self, "&What is left to test", self.plan.take_focus)
        self._add_menu("&Log", *self.logs.entries, left, None, *self.logs.console_entries)
        self._add_menu("&Game", *self.game.entries)
        self.menuBar().addMenu(self.worlds)
        looks = TextSizeMenu(self), theme_menu(self)
        framing = BoardActions(self.workspace, self.board, self.stage.canvas)
        board_entries = [self.stage.entry, *framing.entries, self.coverage.menu]
        self._add_menu("&View", find, None, *board_entries, None, *self.play.actions(), self.avatars, None, *looks)
        panels = fill(QMenu("&Show or hide", self), self.docks.switches())
        reset = action(self, "&Reset the layout", self.docks.reset)
        self._add_menu("Wi&ndow", to_board, *self.docks.go_to, None, self.docks.reading, panels, reset)
        keys = action(self, "&Keyboard shortcuts", self._show_shortcuts, "Ctrl+/")
        self._add_menu("&Help", *self.tour.entries, keys, None, action(self, f"&About {NAME}", self._about))

    def _add_menu(self, title: str, *entries: MenuEntry) -> None:
        self.menuBar().addMenu(fill(QMenu(title, self), entries))

    def _add_toolbar(self) -> None:
        self.toolbar = toolbar = Toolbar(self, self.find_box)
        for entry in (*self.play_actions.buttons, self.run.forward, None, self.stage.entry, None):
            if entry:
                toolbar.addAction(entry)
            else:
                toolbar.addSeparator()
        self._world_button = MenuButton(self.worlds, "Save the variables, stubs and seen sets, or load others")
        self.worlds.changed.connect(self._show_world)
        self._show_world()
        self._switch_buttons = [*map(toolbar.addWidget, (self.switches.rules_button, self.switches.drafts_button))]
        toolbar.addWidget(self._world_button)

    def restore_layout(self) -> None:
        """Take the size and the docks that the window last had, or else fit the screen."""
        geometry = settings().value("layout/geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(ROOMY_SIZE.boundedTo(room - _FRAME_ROOM))
            if self.size() != ROOMY_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.docks.restore()

    def closeEvent(self, event: QCloseEvent) -> None:
        settings().setValue("layout/geometry", self.saveGeometry())
        self.docks.save()
        self.opener.remember()
        self.live.stop()
        self.game.stop()
        self.logs.journal.close()
        self.problems.checking.stop()
        self.comparing.switch(False)
        super().closeEvent(event)

    def _show_project(self) -> None:
        # Qt takes "[*]" in a title for a placeholder, unless it is doubled.
        self.setWindowTitle(self.opener.opened.title.replace("[*]", "[*][*]"))
        self.time.recall(self.opener.opened.source)
        self.problems.follow_project(self.opener.opened.source)
        self.avatars.follow_project(self.opener.opened.source)
        self._offer_what_applies()

    def _offer_what_applies(self) -> None:
        project, story = self.opener.opened.project, self.opener.opened.story
        for button in self._switch_buttons:
            button.setVisible(len(project.rule_sets) > 1 or project.has_drafts)
        for menu in (self.bindings, self.avatars, self.logs.recorders):
            menu.menuAction().setEnabled(story.format.has_plugins)
        for entry in self.logs.console_entries:
            entry.setEnabled(story.format.has_plugins)

    def _show_world(self) -> None:
        self._world_button.show_setting(f"World: {shorten(self.worlds.name, 24)}")

    def _show_shortcuts(self) -> None:
        from tarinoi_debugger.gui.features.help.shortcuts import ShortcutsDialog

        ShortcutsDialog(self).show()

    def _about(self) -> None:
        purpose = "Step through game dialogue without the game, and see why each wire was or was not taken."
        release = f"<h3>{NAME} {__version__}</h3>"
        box = QMessageBox(self, text=f"{release}<p>{purpose}</p><p>Built with Qt {qVersion()}.</p>")
        box.setWindowTitle(f"About {NAME}")
        box.setIconPixmap(self.windowIcon().pixmap(64))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
