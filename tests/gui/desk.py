"""Play and Why side by side, with no window round them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from tarinoi_debugger.gui.features.play.panel import PlayPanel
from tarinoi_debugger.gui.features.why.panel import WhyPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Start
from tests.builders import npc, player, start, story, variable

HUB = (
    start("s", "hub"),
    npc("hub", "ask", "pay", "again", "bye", do="Fn.tarinoi.SetFlag(Var.v.met)"),
    player("ask", "hub", once=True),
    player("pay", "flow:end", y=1, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5) && Var.v.met"),
    player("again", "hub", y=2),
    player("bye", "flow:end", y=3),
    variable("coins", 3),
    variable("met", False),
)


class Desk(QWidget):
    """Both panels, 300 pixels wide, with play begun at `s`."""

    def __init__(self, qtbot, documents, rules="guide"):
        super().__init__()
        self.qtbot = qtbot
        self.workspace = Workspace(story(*documents, rules=rules))
        self.play, self.why = PlayPanel(self.workspace), WhyPanel(self.workspace)
        layout = QHBoxLayout(self)
        for panel in (self.play, self.why):
            panel.setFixedSize(300, 500)
            layout.addWidget(panel)
        qtbot.addWidget(self)
        with qtbot.waitActive(self):
            self.show()
            self.activateWindow()
        self.workspace.do(Start("s"))

    def click(self, panel, words):
        """Whatever lies uppermost there gets the click, as it would from a mouse."""
        centre = panel.page.control(words).geometry().center()
        self.qtbot.mouseClick(panel.page.viewport().childAt(centre), Qt.MouseButton.LeftButton)

    def press(self, *keys):
        for key in keys:
            self.qtbot.keyClick(self.focusWidget(), key)


def at_the_hub(qtbot):
    desk = Desk(qtbot, HUB)
    desk.click(desk.play, "Continue")
    desk.play.setFocus()
    return desk
