"""Expressions that the user types to watch, or as a breakpoint's condition. Reading one changes nothing.

One is either in the story's own language, or spelled as the window shows conditions: `pence ≥ 5 and not met`.
"""

import ast
import operator
import re
from collections.abc import Callable, Collection
from typing import Any

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost, Game
from tarinoi_debugger.story.evaluation import Evaluator, Question
from tarinoi_debugger.story.events import Called, Event, Warned
from tarinoi_debugger.story.expressions import And, Call, ListOption, Literal, Node, Not, Or, Variable, walk
from tarinoi_debugger.story.phrases import call_text, leaf, shorten
from tarinoi_debugger.story.runner import Choices
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import VALUE_WORDS, Argument, Value, VariableRef, is_number, is_value, same, show

_SIGNS = {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "≤": operator.le,
    ">": operator.gt,
    "≥": operator.ge,
}
_RESPELLED = {"≥": ">=", "≤": "<=", "≠": "!=", "=": "==", "&&": " and ", "||": " or ", "!": " not "}
_PIECE = re.compile(r"""["“](?P<text>[^"”]*)["”]|'[^']*'|[<>!=]=|&&|\|\||[≥≤≠=!]|(?P<name>[^\W\d][\w.]*|`[^`]+`)""")


class Watch:
    """Made once for each story, since looking names up is slow in a large one."""

    def __init__(self, story: Story, text: str) -> None:
        self.story = story
        self._tree: Node = Literal(None)
        self._flaw = ""
        try:
            self._tree = parse_condition(story, text.strip())
            _refuse_effects(story, self._tree)
        except InputError as error:
            self._flaw = str(error)
        names = {node.name for node in walk(self._tree) if isinstance(node, Variable)}
        self._undeclared = {
            name: _no_such("variable", name, story.variables) for name in names - story.variables.keys()
        }

    def read(self, world: FakeWorld, card: str | None, game: Game | None = None) -> Argument:
        """Raises `InputError` if it has no value."""
        if self._flaw:
            raise InputError(self._flaw)
        for name, message in self._undeclared.items():
            if name not in world.variables:
                raise InputError(message)
        events: list[Event] = []
        evaluator = Evaluator(self.story, _Comparing(self.story, world, game, rehearsing=True), events, typed=True)
        try:
            value = evaluator.evaluate(self._tree, card or "", card).value
        except Question as question:
            call = shorten(call_text(question.prompt.function, question.prompt.args, self.story))
            raise InputError(f"Only the game knows what {call} answers. Give it a stub.") from None
        for event in events:
            if isinstance(event, Warned):
                raise InputError(event.message)
            if isinstance(event, Called) and event.failure:
                raise InputError(f"{leaf(event.function)} failed: {event.failure}")
        return value


class _Comparing(FakeHost):
    """Knows each comparison sign as a function."""

    def is_bound(self, function: str) -> bool:
        return function in _SIGNS.values() or super().is_bound(function)

    def call(
        self, function: str, args: tuple[Argument, ...], card: str, choices: Choices, answer: tuple[Value] | None = None
    ) -> Called | None:
        if function not in _SIGNS.values():
            return super().call(function, args, card, choices, answer)
        left, right = (self.read(arg.var) if isinstance(arg, VariableRef) else arg for arg in args)
        if function not in _ORDERS:
            return Called(function, args, same(left, right) == (function == "="), card)
        for value in (left, right):
            if not is_number(value):
                raise InputError(f"{function} compares numbers, and {shorten(show(value))} is not one.")
        return Called(function, args, _ORDERS[function](left, right), card)


def parse_condition(story: Story, text: str) -> Node:
    """A plain comparison becomes a call of its sign, such as `≥`. Raises `InputError`."""
    if text in story.variables:
        return Variable(text)
    own = story.parse(text)
    if own.tree is not None:
        return own.tree
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(f"It is longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters.")
    names: list[str] = []

    def respell(piece: re.Match[str]) -> str:
        if piece["text"] is not None:
            return repr(piece["text"])
        if not piece["name"]:
            return _RESPELLED.get(piece[0], piece[0])
        if piece[0].casefold() in ("and", "or", "not"):
            return piece[0].casefold()
        # A variable may be called `class` or `pass`, so Python gets only its number.
        names.append(piece[0].strip("`"))
        return f" _{len(names) - 1}"

    try:
        return _PlainSpelling(story, names).node(ast.parse(_PIECE.sub(respell, text).strip(), mode="eval").body, 0)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            "This cannot be read. Type a variable, a comparison such as coins >= 5 and not met, "
            "or a condition as it stands on a card."
        ) from None


class _PlainSpelling:
    """Python only parses the text. Nothing is run."""

    def __init__(self, story: Story, names: list[str]) -> None:
        self._story = story
        self._names = names

    def node(self, part: ast.expr, depth: int) -> Node:
        if depth > limits.EXPRESSION_DEPTH:
            raise InputError(f"It is nested deeper than the limit of {limits.EXPRESSION_DEPTH}.")
        match part:
            case ast.Name(number):
                return self._named(self._names[int(number[1:])])
            case ast.Constant(value) if is_value(value):
                return Literal(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(value)) if is_number(value):
                return Literal(-value)
            case ast.UnaryOp(ast.Not(), operand):
                return Not(self.node(operand, depth + 1))
            case ast.BoolOp(word, operands):
                return (And if isinstance(word, ast.And) else Or)(self._nodes(operands, depth))
            case ast.Compare(left, [sign], [right]) if type(sign) in _SIGNS:
                return Call(_SIGNS[type(sign)], self._nodes([left, right], depth))
            case ast.Call(ast.Name(number), args, []):
                function = _full_name("function", self._names[int(number[1:])], self._story.functions)
                return Call(function, self._nodes(args, depth))
        raise SyntaxError

    def _nodes(self, parts: list[ast.expr], depth: int) -> tuple[Node, ...]:
        return tuple(self.node(part, depth + 1) for part in parts)

    def _named(self, name: str) -> Node:
        if name.casefold() in VALUE_WORDS:
            return Literal(VALUE_WORDS[name.casefold()])
        story = self._story
        if own := story.parse(name).tree:
            return own
        variable = _full_name("variable", name, story.variables)
        return Variable(variable) if variable in story.variables else self._option(name) or Variable(variable)

    def _option(self, key: str) -> ListOption | None:
        """Cards show a list's option by its bare key."""
        meanings = {show(values[key]): name for name, values in self._story.lists.items() if key in values}
        if len(meanings) > 1:
            spelled = " or ".join(f"Ls.{name}.{key}" for name in sorted(meanings.values())[:3])
            raise InputError(f"More than one list has an option {key}. Write {spelled}.")
        return next((ListOption(name, key) for name in meanings.values()), None)


def _full_name(noun: str, typed: str, known: Collection[str]) -> str:
    """With or without its group or the language's prefix, in any letter case. An unknown name stays as typed."""
    for fold in (str, str.casefold):
        wanted = fold(".".join(typed.split(".")[-2:]))
        found = sorted(name for name in known if wanted in (fold(name), fold(leaf(name))))
        if len(found) > 1:
            raise InputError(f"More than one {noun} is called {typed}. Add its group: {' or '.join(found[:3])}.")
        if found:
            return found[0]
    return typed


def _refuse_effects(story: Story, tree: Node) -> None:
    for node in walk(tree):
        if isinstance(node, Call) and node.function not in _SIGNS.values() and not story.function(node.function).pure:
            if node.function not in story.functions:
                raise InputError(_no_such("function", node.function, story.functions))
            raise InputError(f"{leaf(node.function)} has an effect, so it is not called here.")


def _no_such(noun: str, name: str, known: Collection[str]) -> str:
    return f"There is no {noun} {shorten(name)}.{did_you_mean(name, known if '.' in name else map(leaf, known))}"
