"""The Timeline panel: every step of the run, a slider over them, and the other branches."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSlider

from tarinoi_debugger.gui.features.timeline.step_list import StepList
from tarinoi_debugger.gui.shell.actions import MenuButton, menu_text, named, ticked, tool_button
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.shell.theme import isolated
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.history import summarize
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.values import show


class TimelinePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._variable = ""
        self.steps = StepList(workspace)
        self.setFocusPolicy(self.steps.focusPolicy())
        self.setFocusProxy(self.steps)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Step")
        self.slider.valueChanged.connect(workspace.go_to)
        self.all_steps = tool_button("", lambda: self.show_history(""), "Show every step again")
        self.next_change = tool_button("", self._go_to_next_change, "Go to the next step that the last edit changed")
        self.branches = QMenu(self)
        self.branches.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.branches.aboutToShow.connect(self._list_branches)
        self.branch_button = MenuButton(self.branches, "Acting in the past starts a branch. The old one is kept here")
        buttons = self.next_change, self.all_steps, self.branch_button
        footer = side_by_side((self.slider, 1), *buttons, margins=(12, 0, 6, 2), spacing=8)
        stacked((self.steps, 1), footer, on=self, margins=(0, 2, 0, 0), spacing=0)

    def show_history(self, variable: str) -> None:
        """List only the steps that wrote the variable. With "", list all again."""
        self._variable = variable
        self.request_refresh()

    def refresh(self) -> None:
        session, variable = self.workspace.session, self._variable
        last = len(session.steps) - 1
        if variable:
            steps = self.workspace.history.writes(variable)
            value = shorten(show(session.value(variable)))
            self.steps.show_steps(steps, f"No step of this run writes {variable}. It is {value}.", variable)
            self.all_steps.setText(menu_text(f"{count(len(steps), 'write')} of {shorten(variable, 32)}  ×"))
        else:
            hint = "Every step of your run appears here, with what it changed. Click one to go there."
            self.steps.show_steps(range(1, last + 1), hint)
        self.all_steps.setVisible(bool(variable))
        changed = self._changed_steps()
        self.next_change.setText(f"◆ {len(changed):,} changed")
        self.next_change.setVisible(bool(changed))
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, last)
            self.slider.setPageStep(max(last // 10, 1))
            self.slider.setValue(session.now.number)
        self.slider.setEnabled(last > 0)
        self.branch_button.show_setting(f"Branches: {len(session.branches) + 1:,}")
        self.branch_button.setEnabled(bool(session.branches))

    def _changed_steps(self) -> list[int]:
        session = self.workspace.session
        return sorted(step.number for step in session.changes if session.is_on_branch(step))

    def _go_to_next_change(self) -> None:
        if changed := self._changed_steps():
            now = self.workspace.session.now.number
            self.workspace.go_to(next((step for step in changed if step > now), changed[0]))

    def _list_branches(self) -> None:
        session = self.workspace.session
        self.branches.clear()
        current = self.branches.addAction(f"This branch: {count(len(session.steps) - 1, 'step')}")
        ticked(current, True).triggered.connect(lambda: self.workspace.go_to(len(session.steps)))
        for branch in reversed(session.branches):
            own = session.unshared(branch)
            first = next(iter(own), branch)
            label = (
                f"From step {first.number:,}: {self._words(first)}  →  step {branch.number:,}: {self._words(branch)}"
            )
            label += "  ◆ changed" * any(step in session.changes for step in own)
            self.branches.addAction(menu_text(label), partial(self._switch_to, branch))

    def _words(self, step: Step) -> str:
        summary = summarize(self.workspace.story, step)
        return f"{summary.kind} · {isolated(shorten(summary.text, 36))}"

    def _switch_to(self, branch: Step) -> None:
        self.workspace.session.switch_to(branch)
        self.workspace.announce_move()
