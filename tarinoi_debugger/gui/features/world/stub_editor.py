"""The form for one function's stub."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise

from msgspec import UNSET
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit, QToolButton, QVBoxLayout, QWidget

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.gui.features.world.stub_words import (
    ArgumentChoices,
    Arguments,
    fallback,
    pin_warning,
    result_type,
    selected_pins,
)
from tarinoi_debugger.gui.shell.actions import named, push_button, tool_button
from tarinoi_debugger.gui.shell.keys import ENTER, keeps_key
from tarinoi_debugger.gui.shell.layouts import side_by_side, stacked
from tarinoi_debugger.gui.widgets.labels import small_note
from tarinoi_debugger.gui.widgets.value_fields import ValueBox, ValueLine, line_of, read_seed, split_items, value_field
from tarinoi_debugger.session.world.fake_world import FAILS_AS_TOLD, Case, Stub
from tarinoi_debugger.story.declarations import DRAW, Function
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import count, leaf
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value

_MOST_CASES_SHOWN = 50


class StubKind(StrEnum):
    NONE = "Ask me"
    FIXED = "A fixed value"
    CASES = "A value by argument"
    SEQUENCE = "A sequence"
    CORE = "Behave as a core function"
    UNBOUND = "Unbound"
    FAILS = "Make it fail"
    SEED = "Draw from a seed"


_HELP = {
    StubKind.SEQUENCE: "Put commas between the values. Each call takes the next, and the end starts over.",
    StubKind.CORE: "It is computed from the world's variables, like the core function.",
    StubKind.UNBOUND: "As in a game that forgot the function: it counts as false, or is skipped.",
    StubKind.FAILS: "Each call fails for this reason, until you change the stub.",
    StubKind.SEED: "Play draws every random choice itself. The same seed gives the same draws.",
}


class StubEditor(QWidget):
    """Nothing changes until Apply, since a half-made stub would answer a question that play has open."""

    applied = Signal(object)

    def __init__(
        self, story: Story, function: Function, stub: Stub | None, callers: list[Card], arguments: Sequence[Arguments]
    ) -> None:
        super().__init__()
        self.stub = stub
        self._function = function
        self._type = result_type(function, callers)
        self._pins = selected_pins(function, callers)
        self._arguments = ArgumentChoices(story)
        self._offers = list(dict.fromkeys(map(self._arguments.write, arguments)))
        self._given = given = stub or Stub()
        self.cases: list[tuple[ValueBox, ValueLine | ValueBox]] = []
        self._remove_buttons: dict[ValueBox, QToolButton] = {}
        self.kind = named(QComboBox(), "Kind of stub")
        self._kinds = [kind for kind in StubKind if kind in (*_kinds_for(story, function), _kind_of(stub))]
        self._unstubbed = _without_a_stub(story, function)
        self.kind.addItems([self._unstubbed[0] if kind is StubKind.NONE else kind for kind in self._kinds])
        self.kind.setCurrentIndex(self._kinds.index(_kind_of(stub)))
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.apply_button = push_button("Apply", self._apply)
        self.message = small_note()
        self._help = small_note()
        returns = "" if given.returns is UNSET else self._type.write(given.returns)
        self.value = self._result_field("Value", returns)
        self.sequence = named(ValueLine(self._type), "Values in turn")
        self.sequence.setPlaceholderText(", ".join(list(self._type.choices)[:3]) or "1, 2, 3")
        self.sequence.setText(", ".join(self._type.write(each, listed=True) for each in given.sequence))
        self.sequence.textChanged.connect(self._check)
        self.reason = self._line("Why it fails", given.fails or FAILS_AS_TOLD)
        self.seed = self._line("Seed", str(1 if given.seed is None else given.seed))
        self.core = self._core_box(story)
        self.otherwise = self._result_field("Otherwise", returns)
        line_of(self.otherwise).setPlaceholderText(fallback(replace(given, returns=UNSET)))
        self.add_button = tool_button("+ Add a case", self._add_blank_case)
        self._case_rows = QVBoxLayout()
        self._pages = {
            StubKind.FIXED: self.value,
            StubKind.SEQUENCE: self.sequence,
            StubKind.FAILS: self.reason,
            StubKind.SEED: self.seed,
            StubKind.CORE: self.core,
            StubKind.CASES: self._cases_page(),
        }
        applying = side_by_side(self.apply_button, (self.message, 1), spacing=4)
        stacked(self.kind, *self._pages.values(), self._help, applying, on=self)
        for case in given.cases[:_MOST_CASES_SHOWN]:
            self._add_case(self._arguments.write(case.args), self._type.write(case.returns))
        for box in (self.kind, self.core):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._show_kind()

    def event(self, event: QEvent) -> bool:
        return keeps_key(event, ENTER) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._apply()
        else:
            super().keyPressEvent(event)

    def _line(self, name: str, text: str) -> QLineEdit:
        line = named(QLineEdit(text), name)
        line.setPlaceholderText(name)
        line.textChanged.connect(self._check)
        return line

    def _result_field(self, name: str, text: str) -> ValueLine | ValueBox:
        field = named(value_field(self._type), name)
        line_of(field).setText(text)
        line_of(field).setPlaceholderText("answer")
        line_of(field).textChanged.connect(self._check)
        return field

    def _core_box(self, story: Story) -> QComboBox:
        box = named(QComboBox(), "Core function")
        # The likeliest comes first: one that also reads, or also writes, and takes as many arguments.
        takes = len(self._function.parameters or (None,))
        core = [each for each in story.functions.values() if each.builtin]
        for each in sorted(core, key=lambda c: (c.pure != self._function.pure, len(c.parameters or ()) != takes)):
            box.addItem(leaf(each.name), each.name)
        box.setCurrentIndex(max(box.findData(self._given.behaves_as), 0))
        box.currentIndexChanged.connect(self._check)
        return box

    def _cases_page(self) -> QWidget:
        page = QWidget()
        layout = stacked(self._case_rows, on=page)
        if more := self._given.cases[_MOST_CASES_SHOWN:]:
            layout.addWidget(small_note(f"And {count(len(more), 'more case')}, which you can edit in a world file."))
        layout.addWidget(self.add_button, 0, Qt.AlignmentFlag.AlignLeft)
        layout.addLayout(side_by_side(QLabel("Otherwise"), (self.otherwise, 1), spacing=4))
        return page

    def _add_blank_case(self) -> None:
        taken = {arguments.line.text() for arguments, _ in self.cases}
        self._add_case(next((offer for offer in self._offers if offer not in taken), ""), "")
        self.cases[-1][0].setFocus()

    def _add_case(self, args: str, returns: str) -> None:
        arguments = named(ValueBox(self._offers), "Arguments")
        result = self._result_field("Answer for these arguments", returns)
        arguments.line.setText(args)
        arguments.line.setCursorPosition(0)
        arguments.line.setPlaceholderText("arguments")
        arguments.line.textChanged.connect(self._check)
        row = QWidget()

        def remove_case() -> None:
            self.cases.remove((arguments, result))
            del self._remove_buttons[arguments]
            self.add_button.setFocus()
            row.hide()
            row.deleteLater()
            self._check()

        remove = self._remove_buttons[arguments] = tool_button("×", remove_case, "Remove this case", "Remove this case")
        side_by_side((arguments, 4), (result, 3), remove, on=row, spacing=4)
        self.cases.append((arguments, result))
        self._case_rows.addWidget(row)
        row.show()
        # Widgets made later would otherwise come last in the order of Tab.
        rows = (widget for case in self.cases for widget in (*case, self._remove_buttons[case[0]]))
        for before, after in pairwise((self.core, *rows, self.add_button, self.otherwise, self.apply_button)):
            self.setTabOrder(before, after)
        self._check()

    def _show_kind(self) -> None:
        kind = self._kinds[self.kind.currentIndex()]
        if kind is StubKind.CASES and not self.cases:
            self._add_case(next(iter(self._offers), ""), "")
        for each, page in self._pages.items():
            page.setVisible(each is kind)
        self._help.setText(self._unstubbed[1] if kind is StubKind.NONE else _HELP.get(kind, ""))
        self._help.setVisible(bool(self._help.text()))
        self._check()

    def _check(self) -> None:
        try:
            # To Python, 1 equals true; their spellings differ.
            changed = repr(draft := self._draft()) != repr(self.stub)
            notes = pin_warning(draft, self._pins), "Not applied yet." if changed else ""
            self.message.setText(" ".join(filter(None, notes)))
        except InputError as error:
            changed = False
            self.message.setText(str(error))
        self.apply_button.setEnabled(changed)

    def _apply(self) -> None:
        if self.apply_button.isEnabled():
            self.stub = self._draft()
            if self.apply_button.hasFocus():
                self.kind.setFocus()
            self._check()
            self.applied.emit(self.stub)

    def _draft(self) -> Stub | None:
        match self._kinds[self.kind.currentIndex()]:
            case StubKind.NONE:
                return None
            case StubKind.FIXED:
                return Stub(returns=self._answer(self.value, "Give the answer."))
            case StubKind.SEQUENCE:
                if items := split_items(self.sequence.text()):
                    return Stub(sequence=tuple(self._type.read(item, listed=True) for item in items))
                raise InputError("Give the answers.")
            case StubKind.CORE:
                return Stub(behaves_as=self.core.currentData())
            case StubKind.UNBOUND:
                return self._given if self._given.unbound else Stub(unbound=True)
            case StubKind.FAILS:
                return Stub(fails=self.reason.text().strip() or FAILS_AS_TOLD)
            case StubKind.SEED:
                return Stub(seed=read_seed(self.seed.text()))
            case StubKind.CASES:
                return self._draft_cases()

    def _draft_cases(self) -> Stub:
        cases = [
            Case(self._arguments.read(arguments.line.text()), self._answer(result, "Give each case an answer."))
            for arguments, result in self.cases
        ]
        cases += self._given.cases[_MOST_CASES_SHOWN:]
        if not cases:
            raise InputError("Add a case.")
        if len({repr(case.args) for case in cases}) < len(cases):
            raise InputError("Two cases have the same arguments.")
        if line_of(self.otherwise).text().strip():
            return Stub(cases=tuple(cases), returns=self._answer(self.otherwise, ""))
        return replace(self._given, cases=tuple(cases), returns=UNSET, unbound=False, fails="")

    def _answer(self, field: ValueLine | ValueBox, if_blank: str) -> Value:
        text = line_of(field).text()
        if not text.strip():
            raise InputError(if_blank)
        return self._type.read(text)


def _kinds_for(story: Story, function: Function) -> tuple[StubKind, ...]:
    if function.name == DRAW:
        return StubKind.NONE, StubKind.FIXED, StubKind.SEQUENCE, StubKind.SEED
    if story.format.waits_for_effects:
        return StubKind.NONE, StubKind.FAILS
    return StubKind.NONE, StubKind.FIXED, StubKind.CASES, StubKind.SEQUENCE, StubKind.CORE, StubKind.UNBOUND


def _without_a_stub(story: Story, function: Function) -> tuple[str, str]:
    """What to call having no stub, and what it means."""
    if function.builtin:
        return "Compute it", "A core function needs no stub."
    if function.name == DRAW:
        return StubKind.NONE, "Play shows the shares and waits. A value here is the number of an arm, from 1."
    if story.format.waits_for_effects:
        return "Let it succeed", "The effect appears in Play, and play goes on."
    return StubKind.NONE, "Play asks when it needs the result, and otherwise just logs the call."


def _kind_of(stub: Stub | None) -> StubKind:
    if stub is None:
        return StubKind.NONE
    applies = {
        StubKind.UNBOUND: stub.unbound,
        StubKind.FAILS: stub.fails,
        StubKind.CASES: stub.cases,
        StubKind.SEQUENCE: stub.sequence,
        StubKind.SEED: stub.seed is not None,
        StubKind.FIXED: stub.returns is not UNSET,
        StubKind.CORE: stub.behaves_as,
    }
    return next((kind for kind, given in applies.items() if given), StubKind.NONE)
