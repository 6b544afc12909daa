"""Words, names, conditions and effects as Yarn spells them, and the record of what it cannot."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable
from decimal import Decimal

from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    Entity,
    Expression,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Variable,
)
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import harmless, one_line, quote_card
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import PLAIN_TYPES, ZEROS, Value, read_as, tidy, type_of

_SPECIAL = re.compile(r"[\\<>{}#\[\]]|/(?=/)|(?<=/)/")
_PLAIN_ARGUMENT = re.compile(r"[\w .,!?'-]*")
_SPELLINGS = {
    operations.SET_FLAG: "true",
    operations.CLEAR_FLAG: "false",
    operations.TOGGLE_FLAG: "not {0}",
    operations.SET_NUMBER: "{1}",
    operations.ADD: "{0} + {1}",
    operations.SET_TEXT: "{1}",
    operations.IS_SET: "{0}",
    operations.SAME_NUMBER: "({0} == {1})",
    operations.AT_LEAST: "({0} >= {1})",
    operations.MORE: "({0} > {1})",
    operations.AT_MOST: "({0} <= {1})",
    operations.LESS: "({0} < {1})",
    operations.SAME_TEXT: "({0} == {1})",
}
_MOST_NAMED = 5


def words(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def literal(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return format(Decimal(repr(tidy(value))), "f")  # Yarn has no exponents.
    return _quoted(harmless(value or "").replace("\n", " "))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


class Names:
    """Identifiers that differ for different things, even to a reader that ignores case."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def of(self, thing: Hashable, wish: str) -> str:
        if thing not in self._given:
            letters = unicodedata.normalize("NFKD", wish.replace("'", "")).encode("ascii", "ignore").decode()
            name = stem = "_".join(re.findall("[A-Za-z0-9]+", letters))[:60]
            if not stem[:1].isalpha():
                name = stem = f"n{stem}"
            while name.lower() in self._taken:
                self._tries[stem.lower()] += 1
                name = f"{stem}_{self._tries[stem.lower()] + 1}"
            self._taken.add(name.lower())
            self._given[thing] = name
        return self._given[thing]


class Code:
    """It remembers the variables and functions that the script has used, and each loss with its cards."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._variable_names, self._function_names = Names(), Names()
        self._declared: dict[str, Value] = {}
        self._wanted: dict[str, None] = {}
        self._losses: dict[str, dict[str, None]] = {}

    def lose(self, card: Card, what: str) -> None:
        self._losses.setdefault(what, {})[card.id] = None

    def notes(self) -> list[str]:
        notes = [f"The game must provide: {', '.join(self._wanted)}."] if self._wanted else []
        for what, cards in self._losses.items():
            named = ", ".join(f"{quote_card(self._story, card)} ({card})" for card in list(cards)[:_MOST_NAMED])
            more = f" and {len(cards) - _MOST_NAMED:,} more" if len(cards) > _MOST_NAMED else ""
            notes.append(f"{what} See {named}{more}.")
        return notes

    def declarations(self) -> list[str]:
        return [f"<<declare {name} = {literal(value)}>>" for name, value in sorted(self._declared.items())]

    def own_variable(self, thing: tuple[str, ...], wish: str, default: Value) -> str:
        """One that the script needs, and the story does not have."""
        name = "$" + self._variable_names.of(thing, wish)
        self._declared[name] = default
        return name

    def test(self, expression: Expression | None, card: Card) -> str | None:
        """None if it always passes. The result can stand beside `and` and `or` as it is."""
        if expression and expression.tree is None:
            self.lose(card, "A condition that cannot be read is left out, and so counts as true.")
        return self._truth(expression.tree, card) if expression and expression.tree is not None else None

    def effect(self, expression: Expression, card: Card) -> str:
        call = expression.tree
        builtin = self._story.function(call.function).builtin if isinstance(call, Call) else None
        if isinstance(call, Call) and not builtin:
            arguments = (self._argument(self.value(argument, card)[0]) for argument in call.args)
            return f"<<{' '.join([self._function(call, card, 'command'), *arguments])}>>"
        if isinstance(call, Call) and builtin and (assignment := self._assignment(call, builtin, card)):
            return assignment
        self.lose(card, "An effect that cannot be read, or sets no variable of its own type, is only a comment.")
        return f"// Left out: {one_line(expression.source)}"

    def value(self, node: Node, card: Card, expected: str = "string") -> tuple[str, str]:
        """The code and its type. Whatever has no type of its own takes the `expected` one."""
        match node:
            case Literal() | ListOption():
                known = node.value if isinstance(node, Literal) else self._story.lists.get(node.list, {}).get(node.key)
                if known is None:
                    self.lose(card, "Yarn has no unset value: it is false, 0 or empty text.")
                    known = ZEROS[expected]
                return literal(known), type_of(known)
            case Variable(name):
                return self._variable(name, card, expected)
            case Not(operand):
                return f"(not {self._truth(operand, card)})", "boolean"
            case And(operands) | Or(operands):
                word = " and " if isinstance(node, And) else " or "
                return f"({word.join(self._truth(part, card) for part in operands)})", "boolean"
            case Call():
                return self._call(node, card, expected)
            case _:
                self.lose(card, "An entity is passed as its name, and the current card as its id.")
                return literal(node.name if isinstance(node, Entity) else card.id), "string"

    def _truth(self, node: Node, card: Card) -> str:
        code, kind = self.value(node, card, "boolean")
        return code if kind == "boolean" else f"({code} != {literal(ZEROS[kind])})"

    def typed(self, node: Node, card: Card, expected: str) -> str:
        """A core function reads a value of another type as zero, where Yarn would refuse the script."""
        code, kind = self.value(node, card, expected)
        if kind != expected:
            self.lose(card, "A value of the wrong type counts as false, 0 or empty text.")
        return code if kind == expected else literal(ZEROS[expected])

    def _variable(self, variable: str, card: Card, expected: str) -> tuple[str, str]:
        name, declared = "$" + self._variable_names.of(variable, variable), self._story.variables.get(variable)
        if name not in self._declared:
            default = declared.default if declared else None
            kind = PLAIN_TYPES.get(declared.type if declared else "") or PLAIN_TYPES.get(type_of(default), expected)
            self._declared[name] = read_as(kind, default)
            if default is None:
                self.lose(card, "A variable that has no default begins as false, 0 or empty text.")
        return name, type_of(self._declared[name])

    def _call(self, call: Call, card: Card, expected: str) -> tuple[str, str]:
        function = self._story.function(call.function)
        builtin = function.builtin
        if builtin in _SPELLINGS and not builtin.writes and len(call.args) == len(builtin.types):
            parts = [self.typed(arg, card, kind) for arg, kind in zip(call.args, builtin.types, strict=True)]
            return _SPELLINGS[builtin].format(*parts), "boolean"
        arguments = ", ".join(self.value(argument, card)[0] for argument in call.args)
        return f"{self._function(call, card, 'function')}({arguments})", PLAIN_TYPES.get(function.returns, expected)

    def _assignment(self, call: Call, builtin: operations.Operation, card: Card) -> str | None:
        if not (builtin.writes and len(call.args) == len(builtin.types) and isinstance(call.args[0], Variable)):
            return None
        name, kind = self.value(call.args[0], card, builtin.types[0])
        if kind != builtin.types[0] or builtin not in _SPELLINGS:
            return None
        operands = [self.typed(arg, card, builtin.types[1]) for arg in call.args[1:]]
        return f"<<set {name} to {_SPELLINGS[builtin].format(name, *operands)}>>"

    def _function(self, call: Call, card: Card, use: str) -> str:
        # The prefix keeps a name such as `stop` or `visited` from being taken for Yarn's own.
        name = self._function_names.of(
            call.function, call.function if "." in call.function else f"game {call.function}"
        )
        self._wanted[f"the {use} {name}"] = None
        if not self._story.function(call.function).pure and any(isinstance(arg, Variable) for arg in call.args):
            self.lose(card, "The game's function gets a variable's value, and so cannot change the variable.")
        return name

    def _argument(self, code: str) -> str:
        """A command is text, which the game splits at spaces and quotes after Yarn has filled in its braces."""
        if code.startswith('"'):
            return code if _PLAIN_ARGUMENT.fullmatch(code[1:-1]) else f'"{{{_quoted(code[1:-1])}}}"'
        if re.fullmatch(r"true|false|-?[\d.]+", code):
            return code
        return f'"{{{code}}}"'
