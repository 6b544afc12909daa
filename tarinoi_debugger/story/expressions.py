"""Conditions and calls as trees, and what each part came to when it was evaluated."""

from collections.abc import Iterator

from msgspec import Struct

from tarinoi_debugger.story.values import Argument, CardRef, EntityRef, Value, same

MISCOUNTED = "miscounted"
"""The origin of a call that was not made, since it has the wrong number of arguments."""


class Literal(Struct, frozen=True, eq=False, gc=False):
    value: Value

    def __eq__(self, other: object) -> bool:
        """To Python, 1 equals true. To a core function it does not."""
        return isinstance(other, Literal) and same(self.value, other.value)

    def __hash__(self) -> int:
        return hash(self.value)


class Variable(Struct, frozen=True, gc=False):
    name: str


class Entity(Struct, frozen=True, gc=False):
    name: str


class ListOption(Struct, frozen=True, gc=False):
    list: str
    key: str


class CurrentCard(Struct, frozen=True, gc=False):
    pass


class Call(Struct, frozen=True, gc=False):
    function: str
    args: tuple["Node", ...]


class Not(Struct, frozen=True, gc=False):
    operand: "Node"


class And(Struct, frozen=True, gc=False):
    operands: tuple["Node", ...]


class Or(Struct, frozen=True, gc=False):
    operands: tuple["Node", ...]


Node = Literal | Variable | Entity | ListOption | CurrentCard | Call | Not | And | Or


class Flaw(Struct, frozen=True, gc=False):
    """What is wrong with an expression: `malformed`, `unfilled` or `unportable`, and at which character (from 0)."""

    kind: str
    message: str
    position: int


class Expression(Struct, frozen=True, gc=False):
    """An expression as authored. It has no tree if it is malformed or unfilled."""

    source: str
    tree: Node | None
    flaw: Flaw | None = None


class Trace(Struct, frozen=True, gc=False):
    """One evaluated part. `parts` stops where evaluation short-circuited.

    A variable's value is the one it had at that moment, even where it was passed by reference.
    `origin`, `builtin` and `failure` are those of a call's `Called` event; an unbound function's origin is `unbound`.
    `no_truth`: the engine needed a truth value here, and cannot make one of this value.
    """

    node: Node
    value: Argument
    parts: tuple["Trace", ...] = ()
    origin: str = ""
    builtin: str | None = None
    failure: str = ""
    no_truth: bool = False

    @property
    def holds(self) -> bool:
        return not self.no_truth and is_true(self.value)

    def walk(self) -> Iterator["Trace"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Check(Struct, frozen=True, gc=False):
    """An expression that took part in a decision. `role` is `pin`, `entry` or `selector`.

    In a playbook it is `arm`, `entry` or, on the way out of a skipped card, `own`.
    There is no trace if it was not evaluated: it is flawed, or waits for an answer.
    """

    role: str
    expression: Expression
    trace: Trace | None

    @property
    def passed(self) -> bool:
        return self.trace is None or self.trace.holds


def is_true(value: Argument) -> bool:
    """Null, false, 0, "" and the absent card are false."""
    return bool(value.card if type(value) is CardRef else value)


def is_no_truth_value(value: object) -> bool:
    """What is false in a story whose `text_is_false`."""
    return isinstance(value, (str, EntityRef, CardRef))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Call(_, parts) | And(parts) | Or(parts):
            return parts
        case Not(operand):
            return (operand,)
        case _:
            return ()


def walk(node: Node | None) -> Iterator[Node]:
    """The node and everything beneath it."""
    if node is not None:
        yield node
        for child in children(node):
            yield from walk(child)
