"""The Stubs panel: every function, what stands in for it, and its calls so far."""

import html
from collections.abc import Collection, Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QMenu, QScrollArea, QStackedLayout, QVBoxLayout, QWidget

from tarinoi_debugger.gui.features.world.stub_editor import StubEditor
from tarinoi_debugger.gui.features.world.stub_words import about_function, signature, stub_summary, written_arguments
from tarinoi_debugger.gui.shell.actions import named, tool_button
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.theme import colors, mono_font, small_font
from tarinoi_debugger.gui.widgets.labels import small_note
from tarinoi_debugger.gui.widgets.lazy_list import ListRow, RowList
from tarinoi_debugger.gui.widgets.name_list import NamesPanel
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetStub
from tarinoi_debugger.session.world.bound_game import runs_code
from tarinoi_debugger.session.world.fake_world import Stub
from tarinoi_debugger.story.events import AnswerNeeded, Called
from tarinoi_debugger.story.phrases import call_text, count, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage
from tarinoi_debugger.story.values import show

_MOST_CALLS_SHOWN = 12
_MOST_CALLERS_READ = 300


class StubsPanel(NamesPanel):
    """A dock has no room for both, so a function's page takes the place of the list."""

    noun = "functions"
    applied = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, RowList("Functions", self._row, (0, 1), names=True, lines=2))
        self.editor: StubEditor | None = None
        self._function = ""
        self._stubs: object = None
        self.rows.triggered.connect(self.open_function)
        self.rows.menu_opening.connect(self._fill_menu)
        self.back_button = tool_button("‹ All functions", self._close_function)
        self._title = small_note()
        self._title.setFont(mono_font())
        self._title.setForegroundRole(self.foregroundRole())
        self._about = small_note()
        self.history = named(QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True), "Calls so far")
        self.history.setMinimumWidth(1)
        self.history.setFont(small_font(self.font()))
        self.history.setTextInteractionFlags(
            Qt.TextInteractionFlag.LinksAccessibleByMouse | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
        )
        self.history.linkActivated.connect(lambda step: workspace.go_to(int(step)))
        self._form = QVBoxLayout()
        listing = QWidget()
        stacked(self.bar, (self.rows, 1), on=listing, spacing=0)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(listing)
        self._pages.addWidget(self._function_page())
        workspace.project_changed.connect(self._show_list)

    def _function_page(self) -> QWidget:
        content = QWidget()
        layout = stacked(self.back_button, self._title, self._about, self._form, on=content, margins=(10, 4, 8, 8))
        layout.setAlignment(self.back_button, Qt.AlignmentFlag.AlignLeft)
        layout.addSpacing(4)
        layout.addWidget(self.history)
        layout.addStretch()
        page = QScrollArea(widgetResizable=True)
        page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        page.setWidget(content)
        page.viewport().setAutoFillBackground(False)
        content.setAutoFillBackground(False)
        return page

    def declared(self) -> Collection[str]:
        return self.workspace.story.functions

    def used(self, usage: Usage) -> Collection[str]:
        return usage.calls

    def ordered(self, names: Iterable[str]) -> list[str]:
        """The game's own functions come first, since core ones need no stub."""
        story = self.workspace.story
        return sorted(names, key=lambda name: (bool(story.function(name).builtin), name.casefold()))

    def reset(self) -> None:
        """An open editor stays, with what is being typed in it."""
        self._stubs = None
        if self._function:
            self._describe(self._function)
        super().reset()

    def refresh(self) -> None:
        session = self.workspace.session
        if self._stubs is not session.now.world.stubs:
            self._stubs = session.now.world.stubs
            self.include(session.now.world.stubs.keys())
        super().refresh()
        if self._function and self.editor:
            if repr(self.editor.stub) != repr(self._stub(self._function)):
                self._make_editor()
            self.history.setText(self._history_html())

    def open_function(self, name: str) -> None:
        self._function = name
        self._describe(name)
        editor = self._make_editor()
        self.history.setText(self._history_html())
        self._pages.setCurrentIndex(1)
        editor.kind.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._function:
            self._close_function()
        else:
            super().keyPressEvent(event)

    def _describe(self, name: str) -> None:
        story = self.workspace.story
        self._title.setText(signature(story.function(name)))
        self._about.setText(about_function(story, name))

    def _show_list(self) -> None:
        self._function = ""
        self._pages.setCurrentIndex(0)

    def _close_function(self) -> None:
        self._show_list()
        self.rows.setFocus()

    def _make_editor(self) -> StubEditor:
        story, name = self.workspace.story, self._function
        callers = [story[card] for card in (self.usage.calls.get(name, []) if self.usage else [])[:_MOST_CALLERS_READ]]
        prompt = self.workspace.session.now.state.prompt
        arguments = [prompt.args] if isinstance(prompt, AnswerNeeded) and prompt.function == name else []
        arguments += [call.args for _, call in self._latest_calls(name)]
        arguments += written_arguments(story, name, callers)
        if self.editor:
            self.editor.hide()
            self.editor.deleteLater()
        self.editor = StubEditor(story, story.function(name), self._stub(name), callers, arguments)
        self.editor.applied.connect(lambda stub: self.workspace.do(SetStub(name, stub)))
        self.editor.applied.connect(self.applied)
        self._form.addWidget(self.editor)
        self.editor.show()
        self.setTabOrder(self.editor.apply_button, self.history)
        return self.editor

    def _stub(self, name: str) -> Stub | None:
        return self.workspace.session.now.world.stubs.get(name)

    def _is_bound(self, name: str) -> bool:
        stub = self._stub(name)
        return runs_code(self.workspace.session.game, name) and not (stub and stub.unbound)

    def _call_count(self, name: str) -> int:
        return self.workspace.history.call_count(name, self.workspace.session.now.number)

    def _latest_calls(self, name: str) -> list[tuple[int, Called]]:
        return self.workspace.history.latest_calls(name, self.workspace.session.now.number, _MOST_CALLS_SHOWN)

    def _next_answer(self, name: str) -> str:
        stub = self._stub(name)
        if not stub or stub.unbound or not stub.sequence:
            return ""
        position = self.workspace.session.now.world.positions.get(name, 0) % len(stub.sequence)
        return f"Next in the sequence: {shorten(show(stub.sequence[position]))}."

    def _row(self, name: str) -> ListRow:
        story, stub, calls = self.workspace.story, self._stub(name), self._call_count(name)
        function, theme = story.function(name), colors()
        summary, bound = stub_summary(function, stub), self._is_bound(name)
        if bound:
            summary = "bound, stub unused" if stub else "bound to your code"
        tooltip = f"{about_function(story, name)}\nNow: {summary}. {self._next_answer(name)}"
        failing = stub and (stub.unbound or stub.fails)
        return ListRow(
            title=signature(function),
            value=f"{calls:,}×" if calls else "",
            color=theme.accent,
            dim=bool(function.builtin and not stub and not bound),
            below=f"◆ {summary}" if stub else summary,
            below_color=(theme.bad if failing else theme.warning) if stub else theme.accent if bound else None,
            below_right=function.effect if name in story.functions else "undeclared",
            tooltip=f"{tooltip}\n{count(calls, 'call')} so far.",
        )

    def _history_html(self) -> str:
        calls, theme = self._call_count(self._function), colors()
        lines = [f"<b>{count(calls, 'call')} so far</b>" if calls else "Play has not called it yet."]
        if following := self._next_answer(self._function):
            lines.insert(0, html.escape(following))
        if self._is_bound(self._function):
            lines.insert(0, "<b>Bound to your code</b>, which answers instead of any stub but “unbound”.")
        link = f"color:{theme.accent.name()}; text-decoration:none"
        for step, call in self._latest_calls(self._function):
            words = _call_words(self.workspace.story, call)
            lines.append(f'<a href="{step}" style="{link}">step {step}</a>&nbsp; {html.escape(words)}')
        if calls > _MOST_CALLS_SHOWN:
            lines.append(f"and {calls - _MOST_CALLS_SHOWN:,} earlier")
        return "".join(f'<p style="margin:0 0 4px 0">{line}</p>' for line in lines)

    def _fill_menu(self, menu: QMenu, name: str) -> None:
        if name:
            menu.addAction("Edit the stub", lambda: self.open_function(name))
            remove = menu.addAction("Remove the stub", lambda: self.workspace.do(SetStub(name, None)))
            remove.setEnabled(self._stub(name) is not None)
            menu.addSeparator()
            self.add_name_actions(menu, name)


def _call_words(story: Story, call: Called) -> str:
    words = shorten(call_text(call.function, call.args, story), 120)
    if call.failure:
        return f"{words} failed"
    return words if call.result is None else f"{words} → {shorten(show(call.result))}"
