"""One step for every state of a whole game, on BDD bits of its own, so that it is worked out only once."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from tarinoi_debugger.analysis.search.game.model.cells import Cells, Span, number_span
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import (
    CONTEXT,
    KEEP,
    UNASKED,
    ModelSetting,
    SymbolicStep,
)
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Cases, Guard, merge, width
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import ANY
from tarinoi_debugger.story.expressions import Call, CurrentCard, Node
from tarinoi_debugger.story.operations import Operation
from tarinoi_debugger.story.values import read_as

RESET_TO: dict[object, object] = {"answer": UNASKED, "trail": False}
"""The kinds of state that no visit inherits, and what each is reset to."""

_SLOW_PAIRS, _MOST_PAIRS = 200, 20_000
_ORDERINGS = (-1, 0, 1)


class GameStep(SymbolicStep):
    """Each bit is part of the state that was read, a choice of the player's or of luck, or a guess of the model's."""

    def __init__(
        self, setting: ModelSetting, cells: Callable[[BitKey], Cells], follows_context: bool, clock: Clock | None
    ) -> None:
        super().__init__(setting)
        self._clock = clock
        self.state_bits: dict[BitKey, list[int]] = {}
        self.chosen_bits: list[int] = []
        self.guessed_bits: list[int] = []
        self.resets: dict[str, Guard] = {}
        self._cells, self._follows_context = cells, follows_context
        self._orderings: dict[object, Cases] = {}

    def choose(self, owner: BitKey, values: Sequence[Any]) -> Cases:
        return self._spread(values, self.chosen_bits)

    def guess(self, values: Sequence[Any]) -> Cases:
        return self._spread(values, self.guessed_bits)

    def tracks(self, key: BitKey) -> bool:
        return key != CONTEXT or self._follows_context

    def read(self, key: BitKey) -> Cases:
        if key not in self._values:
            self._values[key] = self._spread(self._cells(key).values, self.state_bits.setdefault(key, []))
            if (reset := self.resets.get(str(key[0]))) is not None:
                self.write(key, self.sure(RESET_TO[key[0]]), reset)
        return self._values[key]

    def reset(self, kind: str, value: object, when: Guard) -> None:
        super().reset(kind, value, when)
        if when.satisfiable():
            self.resets[kind] = self.resets[kind] | when if kind in self.resets else when
            self._orderings.clear()

    def unsettle(self, variable: str, when: Guard) -> Cases:
        key = "variable", variable
        picked = self.choose(key, [KEEP, *self.domains.telling(("variable", variable))])
        self._store(variable, picked[1:], when & ~picked[0][1])
        return picked

    def _spread(self, values: Sequence[Any], owned: list[int]) -> Cases:
        bits = self.space.allot(width(len(values)))
        owned += bits
        return list(zip(values, self.space.codes(bits, len(values)), strict=True))

    def _value(self, node: Node, when: Guard) -> Cases:
        if isinstance(node, CurrentCard) and not self.context and not self._follows_context:
            return self.sure(ANY)
        return super()._value(node, when)

    def _apply(self, operation: Operation, call: Call, operands: list[Cases]) -> Cases:
        pairs = prod(map(len, operands))
        if self._clock and pairs > _SLOW_PAIRS:
            self._clock.check()  # One step may weigh thousands of such wires.
        if pairs > _MOST_PAIRS:
            operands = [self.sure(ANY)] * len(operands)
        results: list[tuple[Any, Guard]] = []
        for values, given in self._combinations(operands, self.space.true):
            spanned = operation.types[0] == "number" and any(type(value) is Span for value in values)
            if not spanned and ANY not in values:
                results.append((operation.compute(*map(read_as, operation.types, values)), given))
            elif operation.writes and operation.types[0] == "number":
                # Setting and adding both keep the order of numbers, so the ends go to the ends.
                spans = list(map(number_span, values))
                ends = [_finite(span.low) for span in spans], [_finite(span.high) for span in spans]
                results.append((Span(*(_number(operation.compute(*end)) for end in ends)), given))
            elif operation.writes or len(values) == 1:
                results.append((ANY, given))
            else:
                results += [(result, given & guard) for result, guard in self._compare(operation, call, *values)]
        return results

    def _compare(self, operation: Operation, call: Call, first: Any, second: Any) -> Cases:
        """Of cells that may overlap. The same two operands get the same guess, so a test and its negation agree."""
        a, b = number_span(first), number_span(second)
        possible = [-1] * (a.low < b.high) + [0] * (a.low <= b.high and b.low <= a.high) + [1] * (a.high > b.low)
        if operation.types[0] != "number":
            possible = list(_ORDERINGS)
        if len(possible) == 1:
            return self.sure(operation.compute(possible[0], 0))
        pair, sign = call.args[:2], 1
        if (operation.types, pair[::-1]) in self._orderings:
            pair, sign = pair[::-1], -1
        key = (operation.types, pair) if all(map(self._is_steady, pair)) else id(call)
        if key not in self._orderings:
            self._orderings[key] = self.guess(_ORDERINGS)
        fallback = 0 if 0 in possible else possible[0]
        orders = ((order * sign, guard) for order, guard in self._orderings[key])
        return [(operation.compute(order if order in possible else fallback, 0), guard) for order, guard in orders]

    def _compute(self, core: str, call: Call, args: list[Cases], when: Guard) -> Cases:
        self._orderings.pop(id(call), None)
        return super()._compute(core, call, args, when)

    def _is_steady(self, node: Node) -> bool:
        """Whether it comes to the same each time, until an effect runs."""
        if not isinstance(node, Call):
            return True
        pure = self.scope.is_open(node.function) and self.scope.story.function(node.function).pure
        return pure and not any(isinstance(arg, Call | CurrentCard) for arg in node.args)

    def _store(self, variable: str, new: Cases, when: Guard) -> None:
        key = "variable", variable
        cells = self._cells(key)
        candidates = [(cells.within(cells.mask(value)), guard) for value, guard in new]
        bits = self.space.allot(width(max((len(values) for values, _ in candidates), default=1)))
        self.guessed_bits += bits
        stored = (
            (value, guard & code)
            for values, guard in candidates
            for value, code in zip(values, self.space.codes(bits, len(values)) if values else (), strict=True)
        )
        self.write(key, merge(stored), when)
        self._orderings.clear()


def _finite(number: float) -> float:
    return max(-1.79e308, min(1.79e308, number))


def _number(value: object) -> float:
    assert isinstance(value, int | float)
    return value
