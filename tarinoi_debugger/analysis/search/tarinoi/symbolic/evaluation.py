"""Evaluates expressions for all states at once. It mirrors `story.evaluation` and the fake host."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import product
from math import prod
from operator import or_
from typing import Any

import msgspec
from msgspec import UNSET, Struct, field

from tarinoi_debugger.analysis.search.goals import GaveUp
from tarinoi_debugger.analysis.search.tarinoi.counter_folding import LEAP, Fold
from tarinoi_debugger.analysis.search.tarinoi.explorer import Picks
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Cases, Guard, Space, merge, width
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import ANY, Domains, distinct
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    CurrentCard,
    Entity,
    Node,
    Not,
    Or,
    Variable,
    is_no_truth_value,
    is_true,
)
from tarinoi_debugger.story.operations import ADD, SET_NUMBER, SET_TEXT, Operation
from tarinoi_debugger.story.values import CardRef, EntityRef, Value, VariableRef, read_as, same

UNASKED = "\0unasked"
KEEP = "\0keep"
CONTEXT: BitKey = ("context",)

_MOST_COMBINATIONS = 100_000


class OpenCall(Struct, frozen=True):
    """A call that the world leaves open, with what a witness has to pick for it. Inputs have no function."""

    when: Guard
    function: str
    card: str
    picks: dict[str, Cases]


def pin_down(calls: Sequence[OpenCall], whole: Guard, turns: Counter[tuple[str, str]]) -> tuple[Guard, Picks]:
    """Settle which open calls are made and what is picked for each, preferring to change nothing."""
    picks: Picks = {}
    for call in calls:
        if not (whole & call.when).satisfiable():
            continue
        whole &= call.when
        for variable, cases in call.picks.items():
            value, whole = next((value, both) for value, guard in cases if (both := whole & guard).satisfiable())
            if value is not KEEP:
                picks[call.function, call.card, turns[call.function, call.card], variable] = value
        turns[call.function, call.card] += 1
    return whole, picks


class ModelSetting(Struct):
    """What all steps of one model share. If `bounding`, a vague function's result may be anything at all.

    A model that is `sliced` covers part of the dialogue, and yields no ways.
    """

    domains: Domains
    space: Space
    bounding: bool = True
    sliced: bool = False
    folds: dict[str, Fold] = field(default_factory=dict)


def possible(domains: Domains, key: BitKey) -> Sequence[Any]:
    """What a part of the state can hold. The first is what it starts as."""
    scope = domains.scope
    if key == CONTEXT:
        return [None, *scope.cards]
    kind, name = key[0], str(key[1])
    if kind == "variable":
        return domains.bounding(name)
    if kind == "position":
        size = len(scope.world.stubs[name].sequence)
        return [(scope.world.positions.get(name, 0) + step) % size for step in range(size)]
    if kind == "answer":
        return [UNASKED, *domains.answers(name)]
    starts_seen = kind != "trail" and name in scope.world.seen.get(scope.seen_as, ())
    return [starts_seen, not starts_seen]


class SymbolicStep:
    """One step, for every state. Each method takes the guard `when` under which play gets that far.

    A part of the state that the space does not track reads as a free choice, which can only allow more.
    """

    def __init__(self, setting: ModelSetting) -> None:
        self.domains, self.space, self.scope = setting.domains, setting.space, setting.domains.scope
        self._setting = setting
        self.reads: set[BitKey] = set()
        self.writes: dict[BitKey, Cases] = {}
        self.touched: dict[str, dict[BitKey, None]] = {}
        self.open_calls: list[OpenCall] = []
        self.choices: Counter[BitKey] = Counter()
        self.carrier = ""
        self.context: str | None = None
        self._values: dict[BitKey, Cases] = {}
        self.space.begin_step()

    def sure(self, value: object) -> Cases:
        return [(value, self.space.true)]

    def concerning(self, kind: str, names: Collection[str]) -> Collection[str]:
        """Of the names of a whole dialogue, those that this model has to go through."""
        if not self._setting.sliced:
            return names
        return [str(key[1]) for key in self.space.tracked_by_kind[kind] if key[1] in names]

    def choose(self, owner: BitKey, values: Sequence[Any]) -> Cases:
        offset = self.choices[owner]
        self.choices[owner] += width(len(values))
        self.touched.setdefault(self.carrier, {})[owner] = None
        return self.space.choice(owner, offset, values)

    def guess(self, values: Sequence[Any]) -> Cases:
        """Like a choice, but one that nobody makes: the model cannot tell which value it is."""
        return self.choose(("card", self.carrier), values)

    def tracks(self, key: BitKey) -> bool:
        return key in self.space.tracked

    def read(self, key: BitKey) -> Cases:
        self.touched.setdefault(self.carrier, {})[key] = None
        if key not in self._values:
            self.reads.add(key)
            tracked = key in self.space.tracked
            self._values[key] = self.space.value(key) if tracked else self.choose(key, possible(self.domains, key))
        return self._values[key]

    def write(self, key: BitKey, new: Cases, when: Guard) -> None:
        self.touched.setdefault(self.carrier, {})[key] = None
        if not when.valid():
            old = self.read(key)
            new = merge([*((value, guard & when) for value, guard in new), *((v, g & ~when) for v, g in old)])
        self.writes[key] = self._values[key] = new

    def reset(self, kind: str, value: object, when: Guard) -> None:
        """Write every key of a kind, without tying them to the card in the order of bits."""
        carrier, self.carrier = self.carrier, ""
        for key in {**self.space.tracked_by_kind.get(kind, {}), **self._values}:
            if key[0] == kind:
                self.write(key, self.sure(value), when)
        self.carrier = carrier

    def unsettle(self, variable: str, when: Guard) -> Cases:
        """Let a variable take any telling value, or keep its own."""
        key, domains = ("variable", variable), self.domains
        picked = self.choose(key, [KEEP, *domains.telling(("variable", variable))])
        if key in self.space.tracked or variable not in domains.wide:
            kept = [(value, guard & picked[0][1]) for value, guard in self.read(key)]
            self._store(variable, merge([*kept, *picked[1:]]), when)
        else:
            self._store(variable, (), when)
        return picked

    def truth(self, cases: Cases) -> Guard:
        result = unknown = self.space.false
        for value, guard in cases:
            if value is ANY:
                unknown |= guard
            elif is_true(value):
                result |= guard
        if unknown.satisfiable():
            # The cases exclude each other, so one choice serves all. One for each would make the BDD exponential.
            result |= unknown & self.guess((True, False))[0][1]
        return result

    def holds(self, node: Node, when: Guard) -> Guard:
        """The part of `when` in which the condition is true."""
        if not when.satisfiable():
            return when
        if isinstance(node, Not):
            return when & ~self.holds(node.operand, when)
        if isinstance(node, And):
            for operand in node.operands:
                when = self.holds(operand, when)
            return when
        if isinstance(node, Or):
            undecided = when
            for operand in node.operands:
                undecided &= ~self.holds(operand, undecided)
            return when & ~undecided
        cases = self._value(node, when)
        if self.scope.story.text_is_false:
            cases = [(value, guard) for value, guard in cases if value is ANY or not is_no_truth_value(value)]
        return when & self.truth(cases)

    def call(self, call: Call, when: Guard, pins: Sequence[Value] = (), *, used: bool = True) -> Cases:
        """The result; it means nothing outside `when`."""
        if not self.scope.is_bound(call.function):
            return self.sure(False)
        stub = self.scope.world.stubs.get(call.function)
        remembered = used and self.scope.is_open(call.function) and self.scope.story.function(call.function).pure
        args = [self._argument(arg, when, remembered or bool(stub and stub.cases)) for arg in call.args]
        if self.scope.story.miscounted(call):
            return self.sure(None)
        results: list[tuple[Any, Guard]] = []
        left = when
        for case in stub.cases if stub and not stub.fails else ():
            matches = left if len(case.args) == len(args) else self.space.false
            for expected, arg in zip(case.args, args, strict=False):
                matches &= self.truth([(ANY if value is ANY else same(value, expected), g) for value, g in arg])
            results.append((case.returns, matches))
            left &= ~matches
        core = self.scope.computed_as(call.function)
        if core is None:
            results += self._uncomputed(call, args, left, pins, used)
        else:
            results += self._compute(core, call, args, left)
        if not self.scope.story.function(call.function).pure:
            self.reset("answer", UNASKED, when & ~left if core else when)
        return merge(results)

    def _value(self, node: Node, when: Guard) -> Cases:
        if isinstance(node, Variable):
            constant = self.scope.constant(node) if node.name in self.scope.relevant else (None,)
            return self.sure(constant[0]) if constant else self.read(("variable", node.name))
        if isinstance(node, Call):
            return self.call(node, when)
        if isinstance(node, CurrentCard):
            cards = self.sure(self.context) if self.context else self.read(CONTEXT)
            return [(CardRef(card), guard) for card, guard in cards]
        if isinstance(node, Entity):
            return self.sure(EntityRef(node.name))
        return self.sure(self.scope.constant_or_unset(node))

    def _argument(self, node: Node, when: Guard, matters: bool) -> Cases:
        if isinstance(node, Variable):
            return self.sure(VariableRef(node.name))
        return self.sure(CardRef(None)) if isinstance(node, CurrentCard) and not matters else self._value(node, when)

    def _uncomputed(self, call: Call, args: list[Cases], when: Guard, pins: Sequence[Value], used: bool) -> Cases:
        function, stub = call.function, self.scope.world.stubs.get(call.function)
        if stub and stub.fails:
            return [(None, when)]
        if stub and stub.sequence:
            key = "position", function
            places = self.read(key)
            self.write(key, [((place + 1) % len(stub.sequence), guard) for place, guard in places], when)
            return [(stub.sequence[place], guard & when) for place, guard in places]
        if stub and stub.returns is not UNSET:
            return [(stub.returns, when)]
        pure = self.scope.story.function(function).pure
        result = self._answer(function, args, when, pins, pure) if used else self.sure(None)
        picks = {"": result}
        for name in () if pure else distinct(arg.name for arg in call.args if isinstance(arg, Variable)):
            if name in self.scope.exposed:
                picks[name] = self.unsettle(name, when)
        self.open_calls.append(OpenCall(when, function, self.carrier, picks))
        return [(value, guard & when) for value, guard in result]

    def _answer(self, function: str, args: list[Cases], when: Guard, pins: Sequence[Value], pure: bool) -> Cases:
        domains = self.domains
        if self._setting.bounding and function in domains.vague:
            return self.sure(ANY)
        fresh = self.choose(("card", self.carrier), pins or domains.answers(function))
        if not pure:
            return fresh
        results: list[tuple[Any, Guard]] = []
        for values, given in self._combinations(args, when):
            if any(value is ANY for value in values):
                results += [(value, guard & given) for value, guard in self.guess([value for value, _ in fresh])]
                continue
            key = "answer", function, msgspec.json.encode((function, values))
            known = self.read(key)
            unasked = next((guard for value, guard in known if value is UNASKED), self.space.false)
            answer = merge([*(case for case in known if case[0] is not UNASKED), *((v, g & unasked) for v, g in fresh)])
            self.write(key, answer, given)
            results += [(value, guard & given) for value, guard in answer]
        return results

    def _compute(self, core: str, call: Call, args: list[Cases], when: Guard) -> Cases:
        builtin = self.scope.story.function(core).builtin
        assert builtin is not None
        target = call.args[0].name if call.args and isinstance(call.args[0], Variable) else None
        results: Cases = []
        if not builtin.writes or target in self.scope.relevant:
            operands = [self.sure(None)] * len(builtin.types)
            for index, (node, arg) in enumerate(zip(call.args[: len(operands)], args, strict=False)):
                # What overwrites a variable does not depend on it, and reading it would keep it live.
                if index or builtin not in (SET_NUMBER, SET_TEXT):
                    operands[index] = self._value(node, when) if isinstance(node, Variable) else arg
            results = self._apply(builtin, call, operands)
        if not builtin.writes:
            passes = self.truth(results)
            return [(True, when & passes), (False, when & ~passes)]
        if target in self.scope.relevant and target is not None:
            self._store(target, self._folded(target, results, when) if builtin is ADD else results, when)
        self.reset("answer", UNASKED, when)
        return [(None, when)]

    def _apply(self, operation: Operation, call: Call, operands: list[Cases]) -> Cases:
        return [
            (ANY if ANY in values else operation.compute(*map(read_as, operation.types, values)), given)
            for values, given in self._combinations(operands, self.space.true)
        ]

    def _folded(self, counter: str, sums: Cases, when: Guard) -> Cases:
        if (fold := self._setting.folds.get(counter)) is None:
            return sums
        (_, stays), (_, leaves) = self.choose(("fold", counter), (False, True))
        kept, left = [], []
        for value, guard in sums:
            near, *far = fold.stand_ins(value)
            kept.append((near, guard & stays if far else guard))
            left += [(each, guard & leaves) for each in far]
        leaps = reduce(or_, (guard for _, guard in left), self.space.false)
        self.open_calls.append(OpenCall(when & leaps, LEAP, self.carrier, {counter: left}))
        return [*kept, *left]

    def _store(self, variable: str, new: Cases, when: Guard) -> None:
        key, domains = ("variable", variable), self.domains
        if key not in self.space.tracked and variable in domains.wide:
            # Its few stand-in values cannot be added to, so it is simply unknown again.
            new = self.choose(key, possible(self.domains, key))
        self.write(key, merge((domains.saturate(variable, value), guard) for value, guard in new), when)

    def _combinations(self, operands: list[Cases], when: Guard) -> list[tuple[tuple[Any, ...], Guard]]:
        if prod(map(len, operands)) > _MOST_COMBINATIONS:
            raise GaveUp("a comparison has too many pairs of values")
        combinations = []
        for cases in product(*operands):
            given = when
            for _, guard in cases:
                given &= guard
            if given.satisfiable():
                combinations.append((tuple(value for value, _ in cases), given))
        return combinations
