"""The BDD bits of the keys that one question tracks, and relations between their values before and after a step."""

from collections.abc import Sequence
from functools import cached_property

from oxidd.bdd import BDDFunction, BDDSubstitution
from oxidd.util import BooleanOperator

from tarinoi_debugger.analysis.search.game.model.machine import Machine
from tarinoi_debugger.analysis.search.game.model.transitions import Effects, Needs, bit_masks, cells_guard
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Cases, Guard, width

MARK: BitKey = ("mark",)
"""Whether one of a question's marks has been shown."""

_AND = BooleanOperator.AND


class KeyBits:
    """They lie below the bits that the steps use, in the order of `keys`."""

    def __init__(self, machine: Machine, keys: Sequence[BitKey]) -> None:
        self.keys, self.space, self._machine = keys, machine.space, machine
        self.true, self.false = machine.space.true, machine.space.false
        self.now: dict[BitKey, list[int]] = {}
        self.after: dict[BitKey, list[int]] = {}
        self.space.begin_step()
        self.space.allot(machine.step_bits)
        for key in keys:
            bits = self.space.allot(2 * width(self._count(key)))
            self.now[key], self.after[key] = bits[::2], bits[1::2]

    def within(self, masks: Needs) -> Guard:
        states = self.true
        for key in reversed(self.keys):
            if key in masks:
                states &= cells_guard(self.space, self.now[key], self._count(key), masks[key])
        return states

    def becomes(self, key: BitKey, mask: int) -> Guard:
        return cells_guard(self.space, self.after[key], self._count(key), mask)

    def copies(self, key: BitKey, source: BitKey) -> Guard:
        var, copying = self.space.manager.var, self.true
        for after, now in zip(self.after[key], self.now[source], strict=True):
            copying &= var(after).equiv(var(now))
        return copying

    def takes(self, key: BitKey, cases: Cases) -> Guard:
        cells, taking = self._machine.cells(key), self.false
        codes = self.space.codes(self.after[key], len(cells.values))
        for value, guard in cases:
            taking |= guard & codes[cells.index(value)]
        return taking

    def one_of(self, states: Guard) -> Needs:
        """One state of the set, as a single cell for each key."""
        setting, state = states.pick_cube() or [], {}
        for key in self.keys:
            mask = self._machine.cells(key).every
            for bit, (high, low) in zip(self.now[key], bit_masks(self.space, self._count(key)), strict=True):
                mask &= high if setting[bit] else low
            state[key] = mask
        return state

    def _count(self, key: BitKey) -> int:
        return len(self._machine.cells(key).values)


class Relation:
    """`exact` is over the keys before, the `written` keys after, and the bits of the step whose `effects` it has."""

    def __init__(self, bits: KeyBits, exact: Guard, written: Sequence[BitKey], effects: Effects | None = None) -> None:
        self.written, self._exact, self._effects, self._space = written, exact, effects, bits.space
        self._pairs = [pair for key in written for pair in zip(bits.now[key], bits.after[key], strict=True)]

    def image(self, states: Guard) -> Guard:
        if not self._pairs:
            return states & self._possible
        return states.apply_exists(_AND, self._possible, self._now_bits).substitute(self._to_now)

    def preimage(self, states: Guard, *, exact: bool = False) -> Guard:
        """The states that may lead into these. If `exact`, the step's own bits are left in, to say when they do."""
        relation = self._exact if exact else self._possible
        if not self._pairs:
            return states & relation
        return states.substitute(self._to_after).apply_exists(_AND, relation, self._after_bits)

    @cached_property
    def _possible(self) -> Guard:
        if (effects := self._effects) is None:
            return self._exact
        read = (bit for bits in effects.state_bits.values() for bit in bits)
        return self._exact.exists(self._space.cube([*read, *effects.chosen_bits, *effects.guessed_bits]))

    @cached_property
    def _now_bits(self) -> Guard:
        return self._space.cube(now for now, _ in self._pairs)

    @cached_property
    def _after_bits(self) -> Guard:
        return self._space.cube(after for _, after in self._pairs)

    @cached_property
    def _to_now(self) -> BDDSubstitution:
        return BDDFunction.make_substitution([(after, self._space.manager.var(now)) for now, after in self._pairs])

    @cached_property
    def _to_after(self) -> BDDSubstitution:
        return BDDFunction.make_substitution([(now, self._space.manager.var(after)) for now, after in self._pairs])
