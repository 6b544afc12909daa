"""A step of the model, kept: exactly, as BDDs, and roughly, as masks of cells that quick methods can read."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.model.cells import Cells, indices
from tarinoi_debugger.analysis.search.game.model.symbolic_step import GameStep
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import OpenCall
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Cases, Guard, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position, SymbolicExit

Needs = Mapping[BitKey, int]
"""For some parts of the state, the mask of the cells that each has to be in."""

NO_NEEDS: Needs = {}
ALWAYS = (NO_NEEDS,)
_MOST_ALTERNATIVES = 12


class Arc(Struct, frozen=True, eq=False, gc=False):
    """A way on, which play can take `when` its guard holds. Then at least one of `alternatives` is met.

    The guard depends on `keys` alone, and on choices.
    """

    source: Position
    to: Position
    when: Guard
    alternatives: tuple[Needs, ...]
    keys: tuple[BitKey, ...]
    pin: str | None


class Effects(Struct, frozen=True, eq=False, gc=False):
    """What a step reads and changes. `tables` gives, for each cell of a written key, the cells that it can go to."""

    state_bits: dict[BitKey, list[int]]
    chosen_bits: list[int]
    guessed_bits: list[int]
    writes: dict[BitKey, Cases]
    tables: dict[BitKey, tuple[int, ...]]
    resets: dict[str, Guard]
    open_calls: list[OpenCall]


class Transition(Struct, frozen=True, eq=False, gc=False):
    arcs: tuple[Arc, ...]
    effects: Effects


def after(table: Sequence[int], mask: int) -> int:
    """Where a write takes these cells."""
    reached = 0
    for index in indices(mask):
        reached |= table[index]
    return reached


def before(table: Sequence[int], mask: int) -> int:
    """From where a write can come to these cells."""
    return sum(1 << index for index, reached in enumerate(table) if reached & mask)


def summary(
    step: GameStep, source: Position, exits: Sequence[SymbolicExit], cells: Callable[[BitKey], Cells]
) -> Transition:
    reader = _Reader(step, cells) if step.state_bits else None
    arcs = []
    for exit in exits:
        alternatives, keys = reader.read(exit.when) if reader and not exit.when.valid() else (ALWAYS, ())
        arcs.append(Arc(source, exit.to, exit.when, alternatives, keys, exit.pin))
    tables = {}
    for key, cases in step.writes.items():
        table = [0] * len(cells(key).values)
        for value, guard in cases:
            origins = reader.hull(guard, key) if reader else cells(key).every
            for index in indices(origins):
                table[index] |= 1 << cells(key).index(value)
        tables[key] = tuple(table)
    parts = step.state_bits, step.chosen_bits, step.guessed_bits, step.writes, tables, step.resets, step.open_calls
    return Transition(tuple(arcs), Effects(*parts) if any(parts) else _NO_EFFECTS)


_NO_EFFECTS = Effects({}, [], [], {}, {}, {}, [])


def hull(alternatives: Sequence[Needs]) -> Needs:
    """What all of them need."""
    common = alternatives[0]
    for other in alternatives[1:]:
        common = {key: mask | other[key] for key, mask in common.items() if key in other}
    return common


def cells_guard(space: Space, bits: Sequence[int], count: int, mask: int) -> Guard:
    """That the bits spell one of the cells of the mask."""
    codes, guard = space.codes(bits, count), space.false
    for index in indices(mask):
        guard |= codes[index]
    return guard


class _Reader:
    """Reads guards key by key. Each key's bits lie together, in the order in which the step read them."""

    def __init__(self, step: GameStep, cells: Callable[[BitKey], Cells]) -> None:
        self._space, self._cells = step.space, cells
        self._free = step.space.cube([*step.chosen_bits, *step.guessed_bits])
        self._owners = {bit: (key, place) for key, bits in step.state_bits.items() for place, bit in enumerate(bits)}
        self._known: dict[Guard, list[Needs]] = {step.space.true: [NO_NEEDS], step.space.false: []}

    def read(self, guard: Guard) -> tuple[tuple[Needs, ...], tuple[BitKey, ...]]:
        alternatives = self._read(guard.exists(self._free))
        return tuple(alternatives), tuple(self._support(guard))

    def hull(self, guard: Guard, key: BitKey) -> int:
        return hull(self._read(guard.exists(self._free))).get(key, self._cells(key).every)

    def _support(self, guard: Guard) -> dict[BitKey, None]:
        keys, visited, stack = dict[BitKey, None](), {guard}, [guard]
        while stack:
            node = stack.pop()
            if (halves := node.cofactors()) is not None:
                if owner := self._owners.get(node.node_var() or 0):
                    keys[owner[0]] = None
                fresh = [half for half in halves if half not in visited]
                visited.update(fresh)
                stack += fresh
        return keys

    def _read(self, guard: Guard) -> list[Needs]:
        # No recursion, since a menu may have thousands of options.
        stack, known = [guard], self._known
        while stack:
            node = stack[-1]
            if node in known:
                stack.pop()
                continue
            key, branches = self._branches(node)
            if waiting := [branch for branch in branches if branch not in known]:
                stack += waiting
                continue
            ways: list[Needs] = [{key: mask, **rest} for branch, mask in branches.items() for rest in known[branch]]
            known[node] = [hull(ways)] if len(ways) > _MOST_ALTERNATIVES else ways
        return known[guard]

    def _branches(self, node: Guard) -> tuple[BitKey, dict[Guard, int]]:
        key = self._owners[node.node_var() or 0][0]
        cells, branches, stack = self._cells(key), dict[Guard, int](), [(node, self._cells(key).every)]
        halves = bit_masks(self._space, len(cells.values))
        while stack:
            node, mask = stack.pop()
            cofactors = node.cofactors()
            owner = self._owners[node.node_var() or 0] if cofactors else None
            if cofactors and owner and owner[0] == key:
                stack += [(half, mask & part) for half, part in zip(cofactors, halves[owner[1]], strict=True)]
            elif mask:
                branches[node] = branches.get(node, 0) | mask
        return key, branches


_BIT_MASKS: dict[int, list[tuple[int, int]]] = {}


def bit_masks(space: Space, count: int) -> list[tuple[int, int]]:
    """For each bit of a code: the cells whose code allows it to be set, and those whose code allows it to be clear."""
    if count not in _BIT_MASKS:
        bits = range((count - 1).bit_length())
        codes = list(enumerate(space.codes(bits, count)))
        literals = [(space.manager.var(bit), space.manager.not_var(bit)) for bit in bits]
        masks = [
            [sum(1 << i for i, code in codes if (code & each).satisfiable()) for each in pair] for pair in literals
        ]
        _BIT_MASKS[count] = [(high, low) for high, low in masks]
    return _BIT_MASKS[count]
