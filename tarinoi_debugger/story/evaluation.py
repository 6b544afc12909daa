"""Evaluates an expression against a host, and keeps what each part came to."""

from msgspec.structs import replace

from tarinoi_debugger.story.events import AnswerNeeded, Event, Warned
from tarinoi_debugger.story.expressions import (
    MISCOUNTED,
    And,
    Call,
    Entity,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Trace,
    Variable,
    is_no_truth_value,
)
from tarinoi_debugger.story.phrases import leaf, phrase_node
from tarinoi_debugger.story.runner import Choices, Host
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, CardRef, EntityRef, Value, VariableRef

YES_OR_NO: tuple[Value, ...] = (True, False)


class Question(Exception):
    """The host has no result for a call, so evaluation cannot go on."""

    def __init__(self, prompt: AnswerNeeded) -> None:
        self.prompt = prompt


class Evaluator:
    """Calls and warnings are added to `events`. `card` carries the expression; `context` is the current card.

    What the user has `typed` never reaches the engine, so text in it is true if it is not empty.
    """

    def __init__(self, story: Story, host: Host, events: list[Event], *, typed: bool = False) -> None:
        self._text_is_false = story.text_is_false and not typed
        self._story = story
        self._host = host
        self._events = events

    def test(self, node: Node, card: str, context: str | None) -> Trace:
        """Evaluate it where a truth value is needed."""
        trace = self.evaluate(node, card, context)
        if not (self._text_is_false and is_no_truth_value(trace.value)):
            return trace
        name, engine = phrase_node(self._story, node), self._story.engine
        self._events.append(Warned(card, f"{name} is no truth value. In {engine} that is a script error, and false."))
        return replace(trace, no_truth=True)

    def evaluate(self, node: Node, card: str, context: str | None, choices: tuple[Value, ...] = YES_OR_NO) -> Trace:
        """`choices` are the results that make sense for a call in this place."""
        match node:
            case Call():
                return self.call(node, card, context, choices)
            case Variable():
                return Trace(node, self._host.read(node.name))
            case Literal():
                return Trace(node, node.value)
            case Not():
                operand = self.test(node.operand, card, context)
                return Trace(node, not operand.holds, (operand,))
            case And() | Or():
                decisive = isinstance(node, Or)
                parts = []
                for part in node.operands:
                    parts.append(self.test(part, card, context))
                    if parts[-1].holds == decisive:
                        return Trace(node, decisive, tuple(parts))
                return Trace(node, not decisive, tuple(parts))
            case ListOption():
                return Trace(node, self._list_value(node, card))
            case Entity():
                return Trace(node, EntityRef(node.name))
            case _:
                return Trace(node, CardRef(context))

    def call(self, node: Call, card: str, context: str | None, choices: Choices) -> Trace:
        if not self._host.is_bound(node.function):
            outcome = "is skipped" if choices is None else "counts as false"
            self._events.append(Warned(card, f"The game has not bound {node.function}, so the call {outcome}."))
            return Trace(node, False, origin="unbound")
        parts: list[Trace] = []
        passed: list[Argument] = []
        for arg in node.args:
            if type(arg) is Variable:
                parts.append(Trace(arg, self._host.read(arg.name)))
                passed.append(VariableRef(arg.name))
            else:
                parts.append(Trace(arg, arg.value) if type(arg) is Literal else self.evaluate(arg, card, context, ()))
                passed.append(parts[-1].value)
        if self._story.miscounted(node):
            engine = self._story.engine or "the plugin"
            message = f"{leaf(node.function)} has the wrong number of arguments, so {engine} does not call it."
            self._events.append(Warned(card, message))
            return Trace(node, None, tuple(parts), MISCOUNTED)
        args = tuple(passed)
        called = self._host.call(node.function, args, card, choices)
        if called is None:
            if not choices and self._story.function(node.function).returns == "boolean":
                choices = YES_OR_NO
            raise Question(AnswerNeeded(node.function, args, card, choices or ()))
        self._events.append(called)
        if called.warning:
            self._events.append(Warned(card, called.warning))
        return Trace(node, called.result, tuple(parts), called.origin, called.builtin, called.failure)

    def _list_value(self, option: ListOption, card: str) -> Value:
        values = self._story.lists.get(option.list)
        if values is None or option.key not in values:
            missing = f"There is no list {option.list}" if values is None else f"{option.list} has no key {option.key}"
            self._events.append(Warned(card, f"{missing}, so it reads as unset."))
            return None
        return values[option.key]
