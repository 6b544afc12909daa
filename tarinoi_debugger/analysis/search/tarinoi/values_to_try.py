"""The values worth trying: for a variable that the search may set, for an open function, and for a proof."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import chain, count, islice, pairwise, product
from typing import TypeVar
from weakref import proxy

from tarinoi_debugger.analysis.search.tarinoi.comparison_chains import Chain, chains
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope, Subject, Uses
from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.story.expressions import Call, ListOption, Node, Variable
from tarinoi_debugger.story.operations import ADD, Operation
from tarinoi_debugger.story.values import ZEROS, Value, is_number, read_as, tidy, type_of

T = TypeVar("T")

ANY = "\0any"
"""Stands, in a bound from above, for a value about which nothing is known."""

SMALL_DOMAIN = 256
_FAR = 1_000_000
_MOST_SUMS = 16


def identity(value: T) -> tuple[bool, T]:
    """A key under which 1 and true differ."""
    return isinstance(value, bool), value


def distinct(values: Iterable[T]) -> list[T]:
    return list({identity(value): value for value in values}.values())


class Domains:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        # Through a proxy, since a cycle here would keep the whole story alive.
        self.telling = cache(partial(Domains._telling, proxy(self)))
        self.closure = cache(partial(Domains._closure, proxy(self)))
        self.limits = {name: limit for name in scope.writes if (limit := self._limit(name))}

    def tries(self, variable: str, current: Value) -> list[Value]:
        """The current value comes first, so that a search changes nothing until it has to."""
        return distinct([current, *self.telling(("variable", variable))])

    def seeds(self, variable: str) -> list[Value]:
        """What it can hold without any core function having written it."""
        scope, first = self.scope, self.scope.starting_value(variable)
        return self.tries(variable, first) if variable in scope.inputs or variable in scope.exposed else [first]

    def thresholds(self, variable: str) -> list[float]:
        return self._thresholds(self._uses(("variable", variable)))

    def additions(self, variable: str) -> list[float]:
        """The constants that are added to it."""
        writes = self.scope.writes.get(variable, ())
        added = (self.scope.constant(operand) for write, operand in writes if write is ADD)
        return [constant[0] for constant in added if constant and is_number(constant[0])]

    def adds_exactly(self, counter: str, value: float) -> bool:
        """Whether a double counts from this value to the limit with no rounding. Halves do, but tenths do not."""
        numbers = [value, *self.additions(counter)]
        furthest = abs(self.limits[counter][1]) + sum(map(abs, numbers))
        return furthest < 2**52 / max(Fraction(number).denominator for number in numbers)

    def answers(self, function: str) -> list[Value]:
        return self.telling(("function", function)) or [True]

    def saturate(self, variable: str, value: Value) -> Value:
        """All values of a one-way counter beyond its last threshold act alike."""
        limit = self.limits.get(variable)
        return limit[1] if limit and is_number(value) and (value - limit[1]) * limit[0] > 0 else value

    @cached_property
    def vague(self) -> set[str]:
        """Open functions whose result is added up, or compared with something that varies: no few values cover it."""
        subjects = self.scope.uses
        return {name for kind, name in subjects if kind == "function" and self._is_vague(name)}

    @cached_property
    def wide(self) -> set[str]:
        """Variables with too many values to list."""
        return self.closure(SMALL_DOMAIN)[1]

    def bounding(self, variable: str) -> list[Value]:
        """Values that between them act in every way that the variable can."""
        values = self.closure(SMALL_DOMAIN)[0][variable]
        if variable not in self.wide:
            return values
        uses, writes = self._uses(("variable", variable)), self.scope.writes.get(variable, {})
        numeric = all(b.types[0] == "number" for b, _ in writes) and all(v is None or is_number(v) for v in values)
        if not numeric or uses.feeds or self._entangled(uses):
            return [ANY]
        steady = all(self.scope.constant(operand) for _, operand in writes)
        numbers = [value or 0 for value in values if not isinstance(value, str)]
        whole = steady and all(number == int(number) for number in numbers)
        landmarks = _around(self._thresholds(uses), between=not whole)
        direction = self._direction(variable)
        if not direction:
            return landmarks
        first = min(numbers, key=lambda number: number * direction)
        return distinct([first, *(n for n in landmarks if is_number(n) and (n - first) * direction > 0)])

    def _uses(self, subject: Subject) -> Uses:
        return self.scope.uses.get(subject) or Uses()

    def _entangled(self, uses: Uses) -> bool:
        return any(self.scope.constant(other) is None for _, other in uses.compared)

    def _is_vague(self, function: str) -> bool:
        uses = self._uses(("function", function))
        return self.scope.is_open(function) and (self._entangled(uses) or any(self._blurs(*f) for f in uses.feeds))

    def _blurs(self, builtin: Operation, variable: str) -> bool:
        """Whether storing a result here makes more of it matter than how it compares with constants."""
        uses = self._uses(("variable", variable))
        adds = any(write is ADD for write, _ in self.scope.writes[variable])
        return adds or bool(uses.feeds) or self._entangled(uses)

    def _thresholds(self, uses: Uses) -> list[float]:
        constants = [self._landmark(other, "number") for kind, other in uses.compared if kind == "number"]
        return [number for number in constants if is_number(number)] + ([0] if uses.tested else [])

    def _landmark(self, other: Node | None, kind: str) -> Value:
        if isinstance(other, Variable):
            return read_as(kind, self.scope.starting_value(other.name))
        return read_as(kind, self.scope.constant_or_unset(other))

    def _borrowed(self, subject: Subject, kind: str) -> list[Value]:
        """What tells for a variable tells for one that is compared with it: `gold > 100 && price > gold` can hold."""
        nodes = [other for compared_as, other in self._uses(subject).compared if compared_as == kind]
        if subject[0] == "variable":
            nodes += [operand for _, operand in self.scope.writes.get(subject[1], ())]
        values = [constant[0] for node in nodes if (constant := self.scope.constant(node))]
        values = [value for value in values if type_of(value) == kind]
        return _around([value for value in values if is_number(value)]) if values and kind == "number" else values

    def _first_sums(self, counter: str) -> list[float]:
        """What cards' additions first make of it, so that what is compared with it can equal it."""
        steps = self.additions(counter)
        set_to = (self.scope.constant(each) for write, each in self.scope.writes.get(counter, ()) if write is not ADD)
        origins = [self.scope.starting_value(counter), *(constant[0] for constant in set_to if constant)]
        sums = distinct(each if is_number(each) else 0 for each in origins) if steps else []
        for total in sums:
            if len(sums) < _MOST_SUMS:
                sums += [each for each in distinct(tidy(total + step) for step in steps) if each not in sums]
        return sums[:_MOST_SUMS]

    def _telling(self, subject: Subject) -> list[Value]:
        scope, (kind, name) = self.scope, subject
        declared = scope.story.variables.get(name) if kind == "variable" else None
        own_type = declared.type if declared else scope.story.function(name).returns if kind == "function" else "any"
        listed = own_type == "list-reference"
        own_type = "string" if listed else own_type
        constants: dict[str, list[Value]] = {}
        lists = [declared.list] if declared and declared.list else []
        room = 1
        for reached, through in self._downstream(subject).items():
            uses = self._uses(reached)
            for compared_as, other in uses.compared:
                constants.setdefault(compared_as, []).append(self._landmark(other, compared_as))
                if isinstance(other, Variable) and not scope.constant(other):
                    constants[compared_as] += self._borrowed(("variable", other.name), compared_as)
                    constants[compared_as] += self._first_sums(other.name) if compared_as == "number" else []
                elif isinstance(other, Call):
                    constants[compared_as] += [read_as(compared_as, v) for v in scope.stubbed_results(other.function)]
                    if scope.is_open(other.function):
                        constants[compared_as] += self._borrowed(("function", other.function), compared_as)
                if listed and isinstance(other, ListOption):
                    lists.append(other.list)
            for compared_as in ("number", "string"):
                if linked := self._chains.get((reached, compared_as)):
                    constants[compared_as] += linked.landmarks
                    room = max(room, linked.length)
            if through or uses.tested:
                tested_as = through or (own_type if own_type in ZEROS else next(iter(constants), "boolean"))
                constants.setdefault(tested_as, []).extend([ZEROS[tested_as]] if uses.tested else [])
        values: list[Value] = []
        for compared_as, landmarks in constants.items():
            members = [each for name in distinct(lists) for each in self._members(name, compared_as, landmarks)]
            if compared_as == "boolean" and not (declared and own_type in ZEROS and own_type != "boolean"):
                values += [True, False]
            elif declared and own_type in ZEROS and compared_as != own_type:
                values += members
            elif compared_as == "number":
                values += _around([number for number in landmarks if is_number(number)] or [0], room=room)
            else:
                values += [*landmarks, *(members or islice(_unlisted(landmarks), room))]
        return distinct([*values, *self._out_of_reach(subject), *self._uses(subject).expected])

    def _members(self, name: str, kind: str, landmarks: list[Value]) -> list[Value]:
        """What a reference to this list can hold: its values if cards compare those, and otherwise its keys."""
        options = self.scope.story.lists.get(name, {})
        values = [value for value in options.values() if type_of(value) == kind]
        if kind != "string":
            return values
        values = [read_as(kind, value) for value in options.values()]
        by_value = any(value in landmarks and value not in options for value in values if value)
        return values if by_value else [*options]

    def _out_of_reach(self, subject: Subject) -> list[Value]:
        """Cards' additions can take a counter past every constant, so what is compared with it needs to go further."""
        declared = self.scope.story.variables.get(subject[1])
        if subject[0] == "variable" and declared and declared.type != "number":
            return []
        counters = [other for kind, other in self._uses(subject).compared if kind == "number"]
        steps = [step for other in counters if isinstance(other, Variable) for step in self.additions(other.name)]
        return [*([_FAR] * any(step > 0 for step in steps)), *([-_FAR] * any(step < 0 for step in steps))]

    @cached_property
    def _chains(self) -> dict[tuple[Subject, str], Chain]:
        return chains(self.scope)

    def _downstream(self, subject: Subject) -> dict[Subject, str]:
        """Itself, then every variable that it flows into, with the type that it flows as."""
        reached = {subject: ""}
        waiting = [subject]
        while waiting:
            for builtin, variable in self._uses(waiting.pop()).feeds:
                if ("variable", variable) not in reached:
                    reached["variable", variable] = builtin.types[1]
                    waiting.append(("variable", variable))
        return reached

    def _direction(self, variable: str) -> int:
        """1 for a counter that is only ever added to, -1 for one only subtracted from. Setting it does not count."""
        if not all(self.scope.constant(operand) for _, operand in self.scope.writes.get(variable, ())):
            return 0
        steps = self.additions(variable)
        return 1 if min(steps, default=0) >= 0 else -1 if max(steps) <= 0 else 0

    def _limit(self, variable: str) -> tuple[int, float] | None:
        uses, direction = self._uses(("variable", variable)), self._direction(variable)
        if self.scope.doubt or not direction or uses.feeds or self._entangled(uses):
            return None
        last = max(self._thresholds(uses), key=lambda number: number * direction, default=0)
        # Past 2**53, adding one changes nothing.
        return (direction, tidy(last + direction)) if abs(last) < 2**52 else None

    def _closure(self, limit: int) -> tuple[dict[str, list[Value]], set[str]]:
        """Every value that each variable can come to hold, in any order of writes, and those cut off at the limit."""
        scope = self.scope
        found: dict[str, dict[tuple[bool, Value], Value]] = {}
        for name in scope.relevant:
            give_way()
            seeds = self.seeds(name)
            found[name] = {identity(value): value for value in (self.saturate(name, seed) for seed in seeds)}
        cut: set[str] = set()
        growing = sorted(scope.relevant & scope.writes.keys())
        copying = [name for name in growing if any(isinstance(o, Variable) for _, o in scope.writes[name])]
        while growing:
            before = sum(map(len, found.values())) + len(cut)
            for name in growing:
                give_way()
                self._grow(name, found, cut, limit)
            growing = copying if sum(map(len, found.values())) + len(cut) > before else []
        return {name: list(values.values()) for name, values in found.items()}, cut

    def _grow(self, name: str, found: dict[str, dict[tuple[bool, Value], Value]], cut: set[str], limit: int) -> None:
        writes = []
        for builtin, operand in self.scope.writes[name]:
            operands = self.scope.constant(operand) or (
                found[operand.name].values() if isinstance(operand, Variable) else self._results(operand)
            )
            writes.append((builtin, distinct(read_as(builtin.types[-1], value) for value in operands)))
            varies = operand.name in cut if isinstance(operand, Variable) else False
            if varies or (isinstance(operand, Call) and operand.function in self.vague):
                cut.add(name)
        known = found[name]
        waiting = list(known.values())
        for old in waiting:
            for builtin, amounts in writes:
                for args in product([read_as(builtin.types[0], old)], *[amounts][: len(builtin.types) - 1]):
                    new = self.saturate(name, builtin.compute(*args))
                    if identity(new) in known:
                        continue
                    if len(known) >= limit and type_of(new) == "number":
                        cut.add(name)
                        return
                    known[identity(new)] = new
                    waiting.append(new)

    def _results(self, call: Node | None) -> list[Value]:
        assert isinstance(call, Call)
        results = self.scope.stubbed_results(call.function) + [None] * self.scope.story.miscounted(call)
        if self.scope.is_open(call.function):
            return results + self.answers(call.function)
        return [*results, None] if self.scope.computed_as(call.function) else results


def _unlisted(landmarks: list[Value]) -> Iterator[str]:
    texts = chain(("", "other"), (f"other {number}" for number in count(2)))
    return (text for text in texts if text not in landmarks)


def _around(numbers: list[float], *, between: bool = False, room: int = 1) -> list[Value]:
    """Each number, and `room` more on either side of it."""
    ordered = sorted(set(numbers) or {0})
    halves = between or any(number != int(number) for number in ordered)
    gaps = pairwise(ordered) if halves else ()
    middles = [(low * (room - n) + high * (n + 1)) / (room + 1) for low, high in gaps for n in range(room)]
    steps = [(number, max(1, abs(number) / 2**40) * (n + 1)) for n in range(room) for number in ordered]
    sides = [side for number, step in steps for side in (number + step, number - step)]
    return distinct(map(tidy, [*ordered, *sides, *middles]))
