"""Tarinoi's expression language. A mistake becomes a `Flaw` on the expression, never an exception."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from sys import intern

from tarinoi_debugger.base import limits
from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    CurrentCard,
    Entity,
    Expression,
    Flaw,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Variable,
)
from tarinoi_debugger.story.values import is_number, tidy

_TOKEN = re.compile(
    r"""(?P<name>[^\W\d]\w*) | (?P<number>-?[0-9]+(?:\.[0-9]+)?) | (?P<text>"[^"]*")
      | (?P<sign>&&|\|\||[!(),.]) | (?P<stray>\S)""",
    re.VERBOSE,
)
_ASCII_TOKEN = re.compile(_TOKEN.pattern.replace(r"\S", r"[^ \t\r\n]"), re.VERBOSE | re.ASCII)
_STRAY_HINTS = {
    "<>=": "Tarinoi has no comparison signs: use a function such as Fn.tarinoi.NumberAtLeast",
    "&|": "Write && for “and”, and || for “or”",
    '"': "This text has no closing quote",
    "'“”‘’": 'Text goes between straight double quotes (")',
}


@lru_cache(maxsize=200_000)
def parse_condition(source: str, differences: d.Differences = frozenset()) -> Expression:
    return _parse(source, differences, _Parser.whole_condition)


@lru_cache(maxsize=200_000)
def parse_call(source: str, differences: d.Differences = frozenset()) -> Expression:
    """A selector, or a call among a card's properties."""
    return _parse(source, differences, _Parser.whole_call)


def _parse(source: str, differences: d.Differences, rule: Callable[["_Parser"], Node]) -> Expression:
    if "$" in source:
        return Expression(source, None, Flaw("unfilled", "A template's $ was never filled in", source.index("$")))
    try:
        parser = _Parser(source, differences)
        return Expression(source, rule(parser), parser.unportable)
    except _Malformed as error:
        return Expression(source, None, Flaw("malformed", *error.args))


def _stray(sign: str) -> str:
    if hint := next((hint for signs, hint in _STRAY_HINTS.items() if sign in signs), None):
        return hint
    if sign.isalnum():
        return f"The official plugins cannot read “{sign}” in a name: use only A to Z, digits and _"
    if sign.isprintable():
        return f"“{sign}” means nothing here"
    name = unicodedata.name(sign, "control character").lower()
    return f"There is an invisible character here, U+{ord(sign):04X} ({name}): delete it"


class _Malformed(Exception):
    """Its arguments are the message and the position."""


class _Parser:
    def __init__(self, source: str, differences: d.Differences) -> None:
        if len(source) > limits.EXPRESSION_CHARACTERS:
            raise _Malformed(f"It is longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters", 0)
        self.unportable: Flaw | None = None
        self._differences = differences
        self._any_case = d.ANY_CASE in differences
        span = (len(source) - len(source.lstrip()), len(source.rstrip())) if d.TRIMS_ANY_SPACE in differences else ()
        matches = (_ASCII_TOKEN if d.ASCII_ONLY in differences else _TOKEN).finditer(source, *span)
        self._tokens = [(match.lastgroup or "", match[0], match.start()) for match in matches]
        # The plugins cut the whole text into tokens first, so a stray sign spoils even the part that they ignore.
        for kind, text, position in self._tokens:
            if kind == "stray":
                raise _Malformed(_stray(text), position)
            if text[0] == "-" and d.NO_NEGATIVES in differences:
                raise _Malformed("The official plugins cannot read a negative number: put it in a list", position)
        self._tokens.append(("end", "", len(source)))
        self._tokens.reverse()
        self._depth = 0

    def whole_condition(self) -> Node:
        tree = self._any_of()
        if self._tokens[-1][0] != "end":
            raise self._expected("&&, || or the end")
        return tree

    def whole_call(self) -> Node:
        if not self._is_at("Fn"):
            raise self._expected("a function call, Fn.group.Name(…)")
        tree = self._reference()
        if self._tokens[-1][0] != "end":
            if d.NOTHING_AFTER_CALL in self._differences:
                raise self._expected("nothing more after the call")
            if d.NO_BARE_VALUES in self._differences:
                self._not_portable("The text after the call is ignored")
            self._not_portable("Godot and Unity ignore the text after the call, and Unreal rejects the whole of it")
        return tree

    def _any_of(self) -> Node:
        operands = [self._all_of()]
        while self._take("||"):
            operands.append(self._all_of())
        return Or(tuple(operands)) if len(operands) > 1 else operands[0]

    def _all_of(self) -> Node:
        operands = [self._term()]
        while self._take("&&"):
            operands.append(self._term())
        return And(tuple(operands)) if len(operands) > 1 else operands[0]

    def _term(self) -> Node:
        if self._take("!"):
            return Not(self._nested(self._term))
        if self._take("("):
            inner = self._nested(self._any_of)
            self._require(")")
            return inner
        if self._tokens[-1][0] in ("number", "text"):
            self._bare("a bare number or text as a condition")
        return self._argument()

    def _argument(self) -> Node:
        kind, text, position = self._tokens[-1]
        if kind == "number":
            if not is_number(float(text)):
                raise _Malformed("This number is too large", position)
            literal = Literal(tidy(float(text)))
        elif kind == "text":
            literal = Literal(text[1:-1])
        elif self._is_at("true") or self._is_at("false"):
            literal = Literal(self._is_at("true"))
        else:
            return self._reference()
        self._tokens.pop()
        return literal

    def _reference(self) -> Node:
        if self._take("Var"):
            return Variable(self._full_name(may_be_empty=d.EMPTY_NAMES in self._differences))
        if self._take("Ent"):
            return Entity(self._full_name())
        if self._take("Ls"):
            return ListOption(self._full_name(), self._key())
        if self._take("Card"):
            self._member()
            return CurrentCard()
        if not self._take("Fn"):
            raise self._expected("Fn, Var, Ent, Ls, Card, true or false")
        function = self._full_name()
        self._require("(")
        args = []
        if not self._take(")"):
            args.append(self._nested(self._argument))
            while self._take(","):
                args.append(self._nested(self._argument))
            self._require(")")
        return Call(function, tuple(args))

    def _full_name(self, *, may_be_empty: bool = False) -> str:
        return intern(f"{self._member()}.{self._member(may_be_empty=may_be_empty)}")

    def _member(self, *, may_be_empty: bool = False) -> str:
        self._require(".")
        if self._tokens[-1][0] != "name":
            if may_be_empty:
                return ""
            raise self._expected("a name")
        return self._tokens.pop()[1]

    def _key(self) -> str:
        if self._tokens[-1][1] != "." or not self._tokens[-2][1].isdigit():
            return self._member()
        self._tokens.pop()
        self._bare("a list key made of digits")
        return self._tokens.pop()[1]

    def _nested(self, rule: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise _Malformed(f"It is nested deeper than the limit of {limits.EXPRESSION_DEPTH}", self._tokens[-1][2])
        node = rule()
        self._depth -= 1
        return node

    def _is_at(self, text: str) -> bool:
        return self._tokens[-1][1] == text or (self._any_case and self._tokens[-1][1].lower() == text.lower())

    def _take(self, text: str) -> bool:
        found = self._is_at(text)
        if found:
            self._tokens.pop()
        return found

    def _require(self, text: str) -> None:
        if not self._take(text):
            raise self._expected(f"“{text}”")

    def _expected(self, what: str) -> _Malformed:
        _, text, position = self._tokens[-1]
        return _Malformed(f"Expected {what}, but found {f'“{text}”' if text else 'the end'}", position)

    def _bare(self, what: str) -> None:
        if d.NO_BARE_VALUES in self._differences:
            raise _Malformed(f"The plugin cannot read {what}", self._tokens[-1][2])
        if d.BARE_VALUES not in self._differences:
            self._not_portable(f"Only Unreal reads {what}")

    def _not_portable(self, message: str) -> None:
        self.unportable = self.unportable or Flaw("unportable", message, self._tokens[-1][2])
