"""One dialogue as the search sees it: its cards, and what each variable and function is used for."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import UNSET, Struct, field
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.analysis.search.tarinoi.known import OPERATIONS, knows_rules
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    CurrentCard,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Variable,
    children,
)
from tarinoi_debugger.story.operations import Operation
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, is_value

Subject = tuple[str, str]
"""("variable", name) or ("function", name)."""


class Uses(Struct):
    """`tested` for truth; `compared` as a type with an operand; `feeds` into a variable; `expected` exact values."""

    tested: bool = False
    compared: dict[tuple[str, Node | None], None] = field(default_factory=dict)
    feeds: dict[tuple[Operation, str], None] = field(default_factory=dict)
    expected: list[Value] = field(default_factory=list)


class Scope:
    """`writes` holds each variable's core writes with their operand. `exposed` variables are passed to an open
    function that may set them. Only `relevant` variables can change the course of play.
    `doubt`, unless empty, says why nothing may be proved of this dialogue.
    `forgetting` are the endings after which what the visit has seen is not kept.
    """

    INPUT_IN_WORDS = "{} is {} {}"
    """Of a variable, its value and the moment. Another dialogue may be what sets it."""

    def __init__(self, story: Story, world: FakeWorld, start: str, mode: str) -> None:
        self.start, self.seen_as = start, story.nearest_start(start)
        self._survey(story, world, [start])
        unwritten = self.relevant - self.writes.keys() - self.exposed
        self._let_vary({"fixed": set(), "inputs": unwritten, "any": self.relevant}[mode])

    def _survey(self, story: Story, world: FakeWorld, starts: Iterable[str], conditions: Iterable[Node] = ()) -> None:
        """`conditions` count as if they stood on a card."""
        self.story = story
        self.world = world if story.history_store else replace(world, seen=HashTrieMap())
        self.forgetting = RULE_SETS[story.rules].traversal.STALLS if story.history_store else frozenset(Cause)
        self.doubt = "" if knows_rules(story.rules) else f"the search does not know the {story.rules} rules"
        self.cards = {card.id: card for card in story.reached_from(starts)}
        self.uses: defaultdict[Subject, Uses] = defaultdict(Uses)
        self.writes: defaultdict[str, dict[tuple[Operation, Node | None], None]] = defaultdict(dict)
        self.exposed: set[str] = set()
        self._scanned: set[Call] = set()
        self._tests_card = False
        for card in self.cards.values():
            for role, expression in card.expressions():
                if role in ("entry", "pin") and expression.tree:
                    self._scan_condition(expression.tree)
                elif isinstance(expression.tree, Call):
                    self._scan_call(expression.tree)
                    if role == "selector":
                        self.uses["function", expression.tree.function].expected += card.selectable_pins()
        for condition in conditions:
            self._scan_condition(condition)
        self.once = frozenset(card.id for card in self.cards.values() if card.once)
        self.relevant = self._relevant()
        self.exposed &= self.relevant
        for uses in self.uses.values():
            uses.feeds = {feed: None for feed in uses.feeds if feed[1] in self.relevant}

    def _let_vary(self, inputs: set[str]) -> None:
        self.inputs = inputs = {name for name in inputs if not name.endswith(".")}  # No game sets a nameless one.
        self._constant = self.relevant - self.writes.keys() - self.exposed - inputs

    def starting_value(self, variable: str) -> Value:
        return self.world.value(variable, self.story)

    def is_bound(self, function: str) -> bool:
        stub = self.world.stubs.get(function)
        return not (stub and stub.unbound)

    def stubbed_results(self, function: str) -> list[Value]:
        stub = self.world.stubs.get(function)
        if stub is None:
            return []
        if stub.unbound or stub.fails:
            return [False if stub.unbound else None]
        fixed = [] if stub.returns is UNSET else [stub.returns]
        return [*(case.returns for case in stub.cases), *stub.sequence, *fixed]

    def computed_as(self, function: str) -> str | None:
        """The core function that answers when no stub does."""
        if stub := self.world.stubs.get(function):
            if self._fully_stubbed(function) or stub.behaves_as is None:
                return None
            function = stub.behaves_as
        return function if self.story.function(function).builtin else None

    def is_open(self, function: str) -> bool:
        """Whether some call of it has no answer in this world."""
        return not self._fully_stubbed(function) and self.computed_as(function) is None

    def constant(self, node: Node | None) -> tuple[Value] | None:
        """The operand's value, if it is the same throughout. What is no plain value reads as unset."""
        match node:
            case Literal(value):
                return (value,)
            case ListOption(name, key):
                return (self.story.lists.get(name, {}).get(key),)
            case Variable(name):
                return (self.starting_value(name),) if name in self._constant else None
            case Call():
                return None
            case _:
                return (None,)

    def constant_or_unset(self, node: Node | None) -> Value:
        return (self.constant(node) or (None,))[0]

    def _fully_stubbed(self, function: str) -> bool:
        stub = self.world.stubs.get(function)
        return stub is not None and (stub.unbound or bool(stub.fails or stub.sequence) or stub.returns is not UNSET)

    def _scan_condition(self, node: Node) -> None:
        if isinstance(node, Not | And | Or):
            for child in children(node):
                self._scan_condition(child)
        elif isinstance(node, CurrentCard):
            self._tests_card = True
        elif subject := subject_of(node):
            self.uses[subject].tested = True
            if isinstance(node, Call):
                self._scan_call(node)

    def _scan_call(self, call: Call) -> None:
        if call in self._scanned or not self.is_bound(call.function):
            return
        self._scanned.add(call)
        stub = self.world.stubs.get(call.function)
        for position, arg in enumerate(call.args):
            if isinstance(arg, Call):
                self._scan_call(arg)
                matched = [case.args[position] for case in (stub.cases if stub else ()) if position < len(case.args)]
                uses = self.uses["function", arg.function]
                uses.expected += filter(is_value, matched)
                # Which case or standing answer applies depends on this result, so it needs values that differ.
                uses.tested |= bool(matched) or (
                    self.is_open(call.function) and self.story.function(call.function).pure
                )
        core = self.computed_as(call.function)
        if builtin := self.story.function(core).builtin if core else None:
            if builtin not in OPERATIONS:
                self.doubt = f"the search does not know what {core} does"
            self._scan_operands(builtin, call.args)
        elif self.is_open(call.function) and not self.story.function(call.function).pure:
            self.exposed |= {arg.name for arg in call.args if isinstance(arg, Variable)}

    def _scan_operands(self, builtin: Operation, args: tuple[Node, ...]) -> None:
        first, second, *_ = *args[: len(builtin.types)], None, None
        if not builtin.writes:
            for operand, other in ((first, second), (second, first)):
                if subject := subject_of(operand):
                    self.uses[subject].compared[builtin.types[0], other] = None
        elif isinstance(first, Variable):
            self.writes[first.name][builtin, second] = None
            if subject := subject_of(second):
                self.uses[subject].feeds[builtin, first.name] = None

    def _relevant(self) -> set[str]:
        waiting = [
            name for (kind, name), uses in self.uses.items() if kind == "variable" and (uses.tested or uses.compared)
        ]
        relevant = set(waiting)
        while waiting:
            for _, operand in self.writes.get(waiting.pop(), ()):
                if isinstance(operand, Variable) and operand.name not in relevant:
                    relevant.add(operand.name)
                    waiting.append(operand.name)
        return relevant


def subject_of(node: Node | None) -> Subject | None:
    if isinstance(node, Variable):
        return "variable", node.name
    return ("function", node.function) if isinstance(node, Call) else None
