"""A playbook's keys as variables: their types, their defaults, and conditions on them that a user types."""

import re
from collections.abc import Container

from tarinoi_debugger.base import limits
from tarinoi_debugger.story.declarations import VariableDeclaration
from tarinoi_debugger.story.expressions import And, Expression, Flaw, Node, Not, Or, Variable, is_true
from tarinoi_debugger.story.values import Value, show, type_of

# Small enough to leave an `auto` arm beside it a share.
DEFAULT_WEIGHT = 10

_WORD = re.compile(r'"[^"]+"|`[^`]+`|&&|\|\||[()!]|[^\s()!&|"`]+|\S')
_OPERATORS = {"and": "&&", "or": "||", "not": "!"}
_SIGNS = ("&&", "||", "!", "(", ")", "&", "|", '"', "`", "")


def declare(key: str, types: set[str]) -> VariableDeclaration:
    """A key that is used as several types starts unset, and so takes each use's default."""
    kind = next(iter(types)) if len(types) == 1 else "any"
    return VariableDeclaration(key, kind, _default(key, kind))


def answer_as(kind: str, key: str, value: Value) -> Value:
    """What the key's value comes to where a `boolean`, a `string` or a `number` is needed."""
    if type_of(value) == kind:
        return value
    if value is None or kind == "number":
        return _default(key, kind)
    return is_true(value) if kind == "boolean" else show(value)


def _default(key: str, kind: str) -> Value:
    defaults: dict[str, Value] = {"boolean": True, "string": key, "number": DEFAULT_WEIGHT}
    return defaults.get(kind)


def parse_keys(source: str, keys: Container[str]) -> Expression:
    """Keys joined by `and`, `or`, `not` and brackets. A key with such a word or sign in it goes in quotes."""
    if source.strip() in keys:
        return Expression(source, Variable(source.strip()))
    try:
        return Expression(source, _Parser(source, keys).whole())
    except _Malformed as error:
        return Expression(source, None, Flaw("malformed", *error.args))


class _Malformed(Exception):
    pass


class _Parser:
    def __init__(self, source: str, keys: Container[str]) -> None:
        if len(source) > limits.EXPRESSION_CHARACTERS:
            raise _Malformed(f"It is longer than the limit of {limits.EXPRESSION_CHARACTERS:,} characters", 0)
        self._keys = keys
        words = [(_OPERATORS.get(word[0].casefold(), word[0]), word.start()) for word in _WORD.finditer(source)]
        self._words = [("", len(source)), *reversed(words)]

    def whole(self) -> Node:
        tree = self._joined("||", 0)
        self._expect("", "“and” or “or”")
        return tree

    def _joined(self, sign: str, depth: int) -> Node:
        parts: list[Node] = []
        while not parts or self._take(sign):
            parts.append(self._joined("&&", depth) if sign == "||" else self._operand(depth))
        return parts[0] if len(parts) == 1 else (Or if sign == "||" else And)(tuple(parts))

    def _operand(self, depth: int) -> Node:
        position = self._words[-1][1]
        if depth > limits.EXPRESSION_DEPTH:
            raise _Malformed(f"It is nested deeper than the limit of {limits.EXPRESSION_DEPTH}", position)
        if self._take("!"):
            return Not(self._operand(depth + 1))
        if self._take("("):
            inner = self._joined("||", depth + 1)
            self._expect(")", "a closing bracket")
            return inner
        words = []
        while self._words[-1][0] not in _SIGNS:
            word = self._words.pop()[0]
            words.append(word[1:-1] if word[0] in '"`' else word)
        if (key := " ".join(words)) not in self._keys:
            raise _Malformed(f"There is no key {key}" if key else "Expected a key", position)
        return Variable(key)

    def _take(self, sign: str) -> bool:
        return self._words[-1][0] == sign and bool(self._words.pop())

    def _expect(self, sign: str, wanted: str) -> None:
        if not self._take(sign):
            raise _Malformed(f"Expected {wanted}", self._words[-1][1])
