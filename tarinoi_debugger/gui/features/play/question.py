"""The strip under the transcript while play asks for a pin, a function's result or a draw."""

from msgspec.structs import replace
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.shell.actions import named, push_button
from tarinoi_debugger.gui.widgets.labels import plain_label
from tarinoi_debugger.gui.widgets.value_fields import ValueType, read_seed
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetStub
from tarinoi_debugger.session.world.fake_world import Case, Stub
from tarinoi_debugger.story.commands import Answer, PickPin
from tarinoi_debugger.story.events import AnswerNeeded, PinNeeded
from tarinoi_debugger.story.values import Value, is_number

_PLACEHOLDERS = {"number": "A number", "string": "Some text"}


class QuestionBar(QWidget):
    """The usual answers are options on the page. Any other is typed here."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._question: AnswerNeeded | PinNeeded | None = None
        self.field = named(QLineEdit(), "Answer")
        self.send = push_button("Answer", self._answer_as_typed)
        self.always = QCheckBox("Always answer this")
        self.objection = plain_label(color=QPalette.ColorRole.BrightText)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 12, 8)
        grid.addWidget(self.field, 0, 0)
        grid.addWidget(self.send, 0, 1)
        grid.addWidget(self.objection, 1, 0, 1, 2)
        grid.addWidget(self.always, 2, 0, 1, 2)
        self.field.returnPressed.connect(self._answer_as_typed)
        workspace.story_changed.connect(self._carry_over)
        self.hide()

    def follow(self) -> None:
        """Show the open question, if there is one. What was typed stays for as long as the question does."""
        prompt = self._workspace.session.now.state.prompt
        question = prompt if isinstance(prompt, AnswerNeeded | PinNeeded) else None
        if question is self._question:
            return
        self._question = question
        self.field.clear()
        self.objection.hide()
        self.always.setChecked(isinstance(question, PinNeeded) and question.card in self._workspace.standing_pins)
        typed = isinstance(question, AnswerNeeded) and self._returns(question) != "boolean"
        self.field.setVisible(typed)
        self.send.setVisible(typed)
        drawn = isinstance(question, AnswerNeeded) and bool(question.shares)
        self.field.setAccessibleName("Seed" if drawn else "Answer")
        self.send.setText("Use this seed" if drawn else "Answer")
        self.always.setVisible(not drawn)
        self.setVisible(question is not None)
        if drawn:
            self.field.setPlaceholderText("A seed for every draw, such as 7")
        elif isinstance(question, AnswerNeeded):
            wanted = _PLACEHOLDERS.get(self._returns(question), "Text, a number, true or false")
            self.field.setPlaceholderText("Another answer" if question.choices else wanted)
            self.always.setToolTip("Keep the answer to this very call as a stub. The Stubs panel can change it.")
            if typed and not question.choices:
                self.field.setFocus()
        else:
            self.always.setToolTip("Pick the same pin whenever play comes to this card.")

    def answer(self, value: Value) -> None:
        workspace, question, always = self._workspace, self._question, self.always.isChecked()
        if isinstance(question, PinNeeded):
            workspace.standing_pins.pop(question.card, None)
            if always:
                workspace.standing_pins[question.card] = str(value)
            workspace.do(PickPin(str(value)))
        elif question and always:
            stub = workspace.session.now.world.stubs.get(question.function) or Stub()
            cases = (*stub.cases, Case(question.args, value))
            stub = replace(stub, cases=cases) if question.args else replace(stub, returns=value)
            workspace.do(SetStub(question.function, stub))
        elif question:
            workspace.do(Answer(value))

    def _carry_over(self) -> None:
        prompt = self._workspace.session.now.state.prompt
        if isinstance(prompt, AnswerNeeded | PinNeeded) and prompt == self._question:
            self._question = prompt

    def _returns(self, question: AnswerNeeded) -> str:
        return self._workspace.story.function(question.function).returns

    def _answer_as_typed(self) -> None:
        if not isinstance(self._question, AnswerNeeded):
            return
        try:
            if self._question.shares:
                self._workspace.do(SetStub(self._question.function, Stub(seed=read_seed(self.field.text()))))
            else:
                self.answer(self._typed_value(self._question))
        except InputError as error:
            self.objection.setText(str(error))
            self.objection.show()

    def _typed_value(self, question: AnswerNeeded) -> Value:
        text, returns = self.field.text(), self._returns(question)
        kind = ValueType("string" if returns == "string" else "any")
        value = text if text in question.choices else kind.read(text)
        if returns == "number" and not is_number(value):
            raise InputError("This function answers with a number, such as 3 or 2.5.")
        return value
