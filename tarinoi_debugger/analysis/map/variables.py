"""What the cards do with one variable, as they are written. Whether play gets to each is the search's question."""

from collections.abc import Iterator
from typing import NamedTuple

from tarinoi_debugger.analysis.map.folders import as_people_sort
from tarinoi_debugger.analysis.map.game_map import GameMap
from tarinoi_debugger.story import operations
from tarinoi_debugger.story.expressions import Call, ListOption, Literal, Node, Variable, children, walk
from tarinoi_debugger.story.operations import Operation
from tarinoi_debugger.story.phrases import leaf, phrase, phrase_node, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, read_as, show, tidy_value

_FLAGS = {operations.SET_FLAG: (True,), operations.CLEAR_FLAG: (False,), operations.TOGGLE_FLAG: (True, False)}


class Use(NamedTuple):
    """`how` is the effect or the condition, in a writer's words."""

    card: str
    how: str


class VariableFacts:
    """`values` has the cards that give each fixed value, by the value as it is shown, the `default` first.

    `changes` give a value that depends on something: they add, copy, or hand the variable to the game's own function.
    `tests` are conditions, and `reads` the other uses. No start leads to those `out_of_reach`, so they count as none.
    """

    def __init__(self, game: GameMap, name: str) -> None:
        story = game.story
        self.name, self.default = name, show(tidy_value(story.default(name)))
        self.values: dict[str, list[Use]] = {self.default: []}
        self.changes: list[Use] = []
        self.tests: list[Use] = []
        self.reads: list[Use] = []
        self.out_of_reach: list[str] = []
        self._story = story
        for card in dict.fromkeys([*story.usage.writes.get(name, ()), *story.usage.reads.get(name, ())]):
            if card in game.reached:
                self._read(card)
            else:
                self.out_of_reach.append(card)
        order = sorted(self.values, key=lambda value: (value != self.default, as_people_sort(value)))
        self.values = {value: self.values[value] for value in order}

    def summary(self, *, game_sets: bool) -> str:
        """An upper bound on the values, where the cards give one."""
        if not self._story.format.has_plugins:
            return "A playbook only reads it. Its value comes from the game."
        begins = f"It begins as {shorten(self.default)}."
        if game_sets:
            return f"{begins} The game file says that the game sets it too, so it can have other values than these."
        if self.changes:
            return f"{begins} Some cards work out its next value, so it may have other values than these."
        if len(self.values) == 1:
            return f"{begins} No card that a start leads to changes that, so it stays so unless the game sets it."
        return f"{begins} Unless the game sets it, it has no value but these. Play may not get to each."

    def _read(self, card: str) -> None:
        story, variable = self._story, Variable(self.name)
        if self.name in story[card].queries:
            self.reads.append(Use(card, "in its words or chances"))
        for role, expression in story[card].expressions():
            for node in walk(expression.tree):
                if isinstance(node, Call) and variable in node.args:
                    self._note_write(card, node)
            if variable in _read_in(story, expression.tree):
                (self.reads if role == "effect" else self.tests).append(Use(card, phrase(story, expression)))

    def _note_write(self, card: str, call: Call) -> None:
        function, use = self._story.function(call.function), Use(card, phrase_node(self._story, call))
        if function.builtin is None:
            if not function.pure:
                self.changes.append(Use(card, f"{use.how}: the game’s {leaf(call.function)} may set it"))
        elif function.builtin.writes and call.args[0] == Variable(self.name):
            values = _fixed_values(self._story, function.builtin, call)
            for value in values:
                self.values.setdefault(show(tidy_value(value)), []).append(use)
            if not values:
                self.changes.append(use)


def _fixed_values(story: Story, operation: Operation, call: Call) -> tuple[Value, ...]:
    if operation not in (operations.SET_NUMBER, operations.SET_TEXT):
        return _FLAGS.get(operation, ())
    match call.args[1] if len(call.args) > 1 else Literal(None):
        case Literal(value):
            return (read_as(operation.types[1], value),)
        case ListOption(options, key):
            return (read_as(operation.types[1], story.lists.get(options, {}).get(key)),)
        case _:
            return ()


def _read_in(story: Story, node: Node | None) -> Iterator[Node]:
    """Every part but the variables that a core function only writes."""
    if node is not None:
        yield node
        parts = children(node)
        builtin = story.function(node.function).builtin if isinstance(node, Call) else None
        written = bool(builtin and builtin.writes and parts and isinstance(parts[0], Variable))
        for part in parts[written:]:
            yield from _read_in(story, part)
