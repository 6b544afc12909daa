"""What one card does, in lines of Yarn: its words and effects, and how the next card is found."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from tarinoi_debugger.export.yarn.spelling import Code, literal, words
from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import card_title, one_line, shorten
from tarinoi_debugger.story.story import Story


class Passage(NamedTuple):
    """A card from its arrival on or, once it has been shown or chosen, only its ways `onward`."""

    card: str
    onward: bool = False


YarnRow = tuple[int, str | Passage]
"""How far it is indented, and a line of Yarn or the passage that follows there."""
GuardedCard = tuple[Card, str | None]
"""A card that can follow, and the condition on it."""


class Flow:
    """Cards under the guide's rules, where an option is a card and a condition bars the way to its card."""

    def __init__(self, story: Story, code: Code) -> None:
        self._story, self._code = story, code

    def arrival(self, card: Card) -> Iterator[YarnRow]:
        yield from ((0, line) for line in self._changes(card, seen=card.kind == "line"))
        if card.kind == "line":
            yield 0, self.line(card)
        elif card.kind == "media":
            self._code.lose(card, "A media card is only a comment.")
            yield 0, f"// Media: {one_line(card.text)}"
        yield 0, Passage(card.id, onward=True)

    def _changes(self, card: Card, *, seen: bool) -> Iterator[str]:
        if card.once and seen:
            yield f"<<set {self._seen(card)} to true>>"
        yield from (self._code.effect(effect, card) for effect in card.effects)

    def _seen(self, card: Card) -> str:
        self._code.lose(card, "A card shown once is spent for the whole script, not for each start card.")
        return self._code.own_variable(("seen", card.id), f"seen {gist(self._story, card)}", False)

    def line(self, card: Card) -> str:
        return self.spoken(card, words(one_line(card.text)))

    def spoken(self, card: Card, text: str) -> str:
        """`text` is already escaped."""
        speaker = words(one_line(card.speaker.label)) if card.speaker else ""
        if "\n" in card.text.strip():
            self._code.lose(card, "A line break inside a line becomes a space.")
        if ":" in (speaker or text):
            self._code.lose(card, "Yarn takes what stands before a line's first colon for the speaker.")
        if not text:
            self._code.lose(card, "A line or option that has no words reads “…”.")
        line = f"{speaker}: {text or '…'}" if speaker else text or "…"
        # No backslash disarms the `->`, `=>` or `===` that a line might begin with.
        return f"{{{literal(line[0])}}}{line[1:]}" if line[0] in "-=" else line

    def onward(self, card: Card) -> Iterator[YarnRow]:
        if card.kind == "jump":
            yield from self._follow(card, [Wire(JUMP_PIN, card.jump)] if card.jump else [], selected=True)
        elif card.selector and card.selector.tree and card.wires:
            pins: dict[str, list[Wire]] = {}
            for wire in card.wires:
                pins.setdefault(wire.pin, []).append(wire)
            answer, kind = self._code.value(card.selector.tree, card)
            pin = self._code.own_variable(("pin",), "selected pin", "")
            yield 0, f"<<set {pin} to {answer if kind == 'string' else f'string({answer})'}>>"
            for number, (name, wires) in enumerate(pins.items()):
                yield 0, f"<<{'elseif' if number else 'if'} {pin} == {literal(name)}>>"
                yield from indented(self._follow(card, wires, selected=True))
            yield 0, "<<endif>>"
        else:
            yield from self._follow(card, [] if card.selector else list(card.wires), selected=False)

    def _follow(self, card: Card, wires: list[Wire], *, selected: bool) -> Iterator[YarnRow]:
        """Nothing is ever written after these rows, so the dialogue ends where no condition in them passes."""
        ways = self._ways(card, wires, selected=selected)
        if not ways and all(wire.target != END for wire in wires):
            self._code.lose(card, "Where a card has no way on, the script just stops.")
        if len(ways) > 1 and any(target.kind == "line" and target.role != "npc" for target, _ in ways):
            yield from self._menu(card, ways)
            return
        if len(ways) > 1 and any(target.role != "npc" for target, _ in ways):
            self._code.lose(card, "If several silent cards pass at once, the script takes the highest and asks nobody.")
        yield from first_that_passes([(test, Passage(target.id)) for target, test in ways])

    def _ways(self, card: Card, wires: list[Wire], *, selected: bool) -> list[GuardedCard]:
        """In the order of a menu. Two wires to one card are one way."""
        gates: dict[str, list[str | None]] = {}
        for wire in wires:
            target = self._story.card(wire.target)
            if target and target.kind not in DECORATIONS:
                gate = None if selected else self._code.test(card.pins.get(wire.pin), card)
                gates.setdefault(target.id, []).append(gate)
            elif wire.target != END:
                self._code.lose(card, "A wire to a card that is missing is left out.")
        ways = []
        for target_id, tests in gates.items():
            target = self._story[target_id]
            unspent = f"(not {self._seen(target)})" if target.once else None
            parts = [unspent, _any(tests), self._code.test(target.condition, target)]
            ways.append((target, _joined(" and ", [part for part in parts if part])))
        return sorted(ways, key=lambda way: inf if way[0].y is None else way[0].y)

    def _menu(self, card: Card, ways: list[GuardedCard]) -> Iterator[YarnRow]:
        if sum(test is None for _, test in ways) < 2:
            self._code.lose(card, "If only one option is left, Yarn still shows it as a menu.")
        options: list[YarnRow] = []
        for target, test in ways:
            options.append((0, f"-> {self.line(target)}" + (f" <<if {bare(test)}>>" if test else "")))
            options += [(1, line) for line in self._changes(target, seen=True)]
            options.append((1, Passage(target.id, onward=True)))
        yield from guarded(options, [test for _, test in ways], [])


def gist(story: Story, card: Card) -> str:
    return shorten(card_title(story, card.id), 30)


def guarded(options: list[YarnRow], tests: list[str | None], otherwise: list[YarnRow]) -> list[YarnRow]:
    """Yarn would wait for ever at a menu that has nothing to choose."""
    guard = _any(tests)
    return provided(guard, options, otherwise) if guard else options


def provided(test: str, then: list[YarnRow], otherwise: list[YarnRow]) -> list[YarnRow]:
    rest = [(0, "<<else>>"), *indented(otherwise)] if otherwise else []
    return [(0, f"<<if {bare(test)}>>"), *indented(then), *rest, (0, "<<endif>>")]


def first_that_passes(ways: list[tuple[str | None, Passage]]) -> Iterator[YarnRow]:
    if not ways or ways[0][0] is None:
        yield 0, ways[0][1] if ways else "<<stop>>"
        return
    for number, (test, passage) in enumerate(ways):
        yield 0, f"<<{'elseif' if number else 'if'} {bare(test)}>>" if test else "<<else>>"
        yield 1, passage
        if test is None:
            break
    yield 0, "<<endif>>"


def indented(rows: Iterable[YarnRow]) -> Iterator[YarnRow]:
    return ((depth + 1, row) for depth, row in rows)


def _any(tests: list[str | None]) -> str | None:
    return None if None in tests else _joined(" or ", list(filter(None, tests)))


def _joined(word: str, tests: list[str]) -> str | None:
    return f"({word.join(tests)})" if len(tests) > 1 else next(iter(tests), None)


def bare(test: str) -> str:
    """Code that begins with a bracket is enclosed by it as a whole."""
    return test[1:-1] if test.startswith("(") else test
