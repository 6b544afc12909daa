"""Every value that a variable can hold, as a short list of cells: single values, and spans of numbers between them."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec import Struct

from tarinoi_debugger.analysis.search.tarinoi.values_to_try import ANY, SMALL_DOMAIN, Domains, distinct, identity
from tarinoi_debugger.story.operations import SET_NUMBER
from tarinoi_debugger.story.values import Value, is_number, read_as, tidy

_EXACT_STEP = 2**32
_EXACT_SUM = 2**52


class Span(Struct, frozen=True, gc=False):
    """Some number from `low` to `high`."""

    low: float
    high: float


EVERY_NUMBER = Span(-math.inf, math.inf)


class Cells:
    """A set of cells is a mask, with a bit for each of `values`. With a `limit`, all numbers past it are one cell."""

    def __init__(self, values: Sequence[Any], limit: tuple[int, float] | None = None) -> None:
        self.values, self.limit = values, limit
        self.every = (1 << len(values)) - 1
        self._masks = {identity(value): 1 << index for index, value in enumerate(values)}
        spans = (
            (_as_span(value), index) for index, value in enumerate(values) if type(value) is Span or is_number(value)
        )
        ordered = sorted(spans, key=lambda each: each[0].low)
        self._lows, self._highs = [span.low for span, _ in ordered], [span.high for span, _ in ordered]
        self._numbers = [index for _, index in ordered]

    @property
    def blurred(self) -> bool:
        """Whether some cell stands for values that act differently."""
        return any(value is ANY or type(value) is Span for value in self.values)

    def mask(self, value: Any) -> int:
        """The cells that the value, or some number of the span, may lie in."""
        if value is ANY:
            return self.every
        if mask := self._masks.get(identity(value)):
            return mask
        if type(value) is not Span and not is_number(value):
            return self._masks.get(identity(ANY), 0)
        span = _as_span(value)
        if self.limit:
            clamp = min if self.limit[0] > 0 else max
            span = Span(clamp(span.low, self.limit[1]), clamp(span.high, self.limit[1]))
        overlapping = self._numbers[bisect_left(self._highs, span.low) : bisect_right(self._lows, span.high)]
        return sum(1 << index for index in overlapping) or self._masks.get(identity(ANY), 0)

    def index(self, cell: Any) -> int:
        return self._masks[identity(cell)].bit_length() - 1

    def within(self, mask: int) -> list[Any]:
        return [self.values[index] for index in indices(mask)]


def indices(mask: int) -> list[int]:
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


def cells_of(domains: Domains, variable: str, detail: int) -> Cells:
    """A variable with too many values to list keeps its first `detail`, and those that it is compared with."""
    if variable not in domains.wide:
        return Cells(domains.closure(SMALL_DOMAIN)[0][variable], domains.limits.get(variable))
    first = domains.closure(max(detail, SMALL_DOMAIN))[0][variable][:detail]
    seeds, writes = domains.seeds(variable), domains.scope.writes[variable]
    values: list[Any] = [value for value in distinct([*seeds, *first]) if not is_number(value)]
    types = {operation.types[0] for operation, _ in writes}
    if "number" in types:
        cuts = [number for number in (0, *seeds, *first, *domains.thresholds(variable)) if is_number(number)]
        values += _number_cells(sorted(set(cuts)), _lattice(domains, variable, seeds, cuts))
    else:
        values += [seed for seed in seeds if is_number(seed)]
    if "boolean" in types:
        values += [True, False]
    return Cells(
        distinct([*values, *domains.telling(("variable", variable)), ANY]) if "string" in types else distinct(values)
    )


def _lattice(domains: Domains, variable: str, seeds: list[Value], cuts: list[float]) -> tuple[int, int] | None:
    """One value and a step, if the variable only ever holds whole steps from that value: a sum of twos is never odd."""
    scope, writes = domains.scope, domains.scope.writes[variable]
    if not all(scope.constant(operand) and write.types[0] == "number" for write, operand in writes):
        return None
    origins = [*seeds, *(scope.constant_or_unset(operand) for write, operand in writes if write is SET_NUMBER)]
    numbers = [read_as("number", value) for value in origins]
    whole = [int(n) for n in (*numbers, *domains.additions(variable)) if is_number(n) and n == int(n)]
    if len(whole) < len(numbers) + len(domains.additions(variable)) or max(map(abs, whole)) > _EXACT_STEP:
        return None
    step = math.gcd(*(n - whole[0] for n in whole[: len(numbers)]), *whole[len(numbers) :])
    return (whole[0], step) if step and max(map(abs, cuts)) < _EXACT_SUM else None


def _number_cells(cuts: list[float], lattice: tuple[int, int] | None) -> list[Any]:
    cells: list[Any] = [tidy(cut) for cut in cuts if not lattice or (cut - lattice[0]) % lattice[1] == 0]
    for below, above in pairwise([-math.inf, *cuts, math.inf]):
        low, high = math.nextafter(below, math.inf), math.nextafter(above, -math.inf)
        if lattice and below > -math.inf:
            low = (whole := math.floor(below) + 1) + (lattice[0] - whole) % lattice[1]
        if lattice and above < math.inf:
            high = (whole := math.ceil(above) - 1) - (whole - lattice[0]) % lattice[1]
        if low <= high:
            cells.append(tidy(low) if low == high else Span(low, high))
    return cells


def _as_span(value: Any) -> Span:
    return value if type(value) is Span else Span(value, value)


def number_span(value: Any) -> Span:
    """A cell as a core function reads it where it wants a number."""
    return EVERY_NUMBER if value is ANY else value if type(value) is Span else _as_span(read_as("number", value))
