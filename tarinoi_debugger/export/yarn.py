"""A board as a Yarn Spinner script, in the syntax that versions 2 and 3 share."""

from collections import Counter
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from tarinoi_debugger.export.yarn_code import Code, Names, literal, one_line, words
from tarinoi_debugger.story.graph import DECORATIONS, END, JUMP_PIN, Card, Wire
from tarinoi_debugger.story.phrases import card_title, count, shorten
from tarinoi_debugger.story.story import Story

_INDENT = "    "
_DEEPEST = 4
_ALWAYS_LOST = "Only the flow and the words are carried over: not positions, notes, templates or other properties."


class Passage(NamedTuple):
    """A card from its arrival on or, once it has been shown or chosen, only its ways `onward`."""

    card: str
    onward: bool = False


Row = tuple[int, str | Passage]
"""How far it is indented, and a line of Yarn or the passage that follows there."""
Way = tuple[Card, str | None]
"""A card that can follow, and the condition on it."""


def yarn(story: Story, board: str) -> tuple[str, list[str]]:
    """Cards on other boards come along where this one leads to them, so that the script plays by itself."""
    script = _Script(story)
    own = [card.id for card in story.cards(board) if card.kind not in DECORATIONS]
    cards = [card for card in story.reached_from([*story.boards[board].starts, *own]) if card.kind not in DECORATIONS]
    nodes = script.nodes(cards, story.boards[board].starts)
    notes = [_ALWAYS_LOST, *script.code.notes()]
    if len(cards) > len(own):
        notes.append(f"It includes {count(len(cards) - len(own), 'card')} that this board leads to on other boards.")
    if story.rules == "plugin":
        notes.append("The script follows the guide's rules, not the plugins'.")
    notes = list(map(one_line, notes))
    head = [
        one_line(f"{story.title} › {story.boards[board].label}, exported by Tarinoi Debugger."),
        "What Yarn could not carry over, or does differently:",
        *(f"- {note}" for note in notes),
    ]
    nodes = nodes or [("Start", ["<<stop>>"])]
    nodes[0][1][:0] = script.code.declarations()
    bodies = ("\n".join([f"title: {title}", "---", *lines, "==="]) for title, lines in nodes)
    return "".join(f"// {line}\n" for line in head) + "\n" + "\n\n".join(bodies) + "\n", notes


class _Script:
    def __init__(self, story: Story) -> None:
        self._story = story
        self.code = Code(story)
        self._titles = Names()
        self._rows: dict[Passage, list[Row]] = {}
        self._uses: Counter[Passage] = Counter()

    def nodes(self, cards: list[Card], starts: tuple[str, ...]) -> list[tuple[str, list[str]]]:
        """A passage that only one place leads to is written there. Every other is a node."""
        roots = [Passage(card) for card in starts]
        for root in roots:
            self._title(root)
            self._gather(root)
        targets = {target for card in cards for target in card.targets()}
        # Cards that no start reaches are kept too, beginning with those that nothing leads to.
        for card in sorted(cards, key=lambda card: card.id in targets):
            if Passage(card.id, onward=True) not in self._rows:
                roots.append(Passage(card.id))
                self._gather(roots[-1])
        queued = set(roots)
        # The list grows as nodes jump to passages that it does not yet hold.
        return [(self._title(root), list(self._write(root, roots, queued))) for root in roots]

    def _gather(self, root: Passage) -> None:
        stack = [root]
        while stack:
            passage = stack.pop()
            self._uses[passage] += 1
            if passage not in self._rows:
                card = self._story[passage.card]
                rows = self._rows[passage] = list(self._onward(card) if passage.onward else self._arrival(card))
                stack += [row for _, row in reversed(rows) if isinstance(row, Passage)]

    def _write(self, root: Passage, roots: list[Passage], queued: set[Passage]) -> Iterator[str]:
        stack = self._rows[root][::-1]
        while stack:
            depth, row = stack.pop()
            if isinstance(row, str):
                yield _INDENT * depth + row
            elif row not in queued and self._fits_in_place(row, depth):
                stack += [(depth + more, inner) for more, inner in reversed(self._rows[row])]
            else:
                if row not in queued:
                    queued.add(row)
                    roots.append(row)
                yield f"{_INDENT * depth}<<jump {self._title(row)}>>"

    def _fits_in_place(self, passage: Passage, depth: int) -> bool:
        return (self._uses[passage] == 1 and depth < _DEEPEST) or self._rows[passage] == [(0, "<<stop>>")]

    def _title(self, passage: Passage) -> str:
        return self._titles.of(passage, "After " * passage.onward + self._gist(passage.card))

    def _gist(self, card: str) -> str:
        return shorten(card_title(self._story, card), 30)

    def _arrival(self, card: Card) -> Iterator[Row]:
        yield from ((0, line) for line in self._changes(card, seen=card.kind == "line"))
        if card.kind == "line":
            yield 0, self._line(card)
        elif card.kind == "media":
            self.code.lose(card, "A media card is only a comment.")
            yield 0, f"// Media: {one_line(card.text)}"
        yield 0, Passage(card.id, onward=True)

    def _changes(self, card: Card, *, seen: bool) -> Iterator[str]:
        if card.once and seen:
            yield f"<<set {self._seen(card)} to true>>"
        yield from (self.code.effect(effect, card) for effect in card.effects)

    def _seen(self, card: Card) -> str:
        self.code.lose(card, "A card shown once is spent for the whole script, not for each start card.")
        return self.code.own_variable(("seen", card.id), f"seen {self._gist(card.id)}", False)

    def _line(self, card: Card) -> str:
        text, speaker = one_line(card.text), one_line(card.speaker.label) if card.speaker else ""
        if "\n" in card.text.strip():
            self.code.lose(card, "A line break inside a line becomes a space.")
        if ":" in (speaker or text):
            self.code.lose(card, "Yarn takes what stands before a line's first colon for the speaker.")
        if not text:
            self.code.lose(card, "A line or option that has no words reads “…”.")
        line = words(f"{speaker}: {text or '…'}" if speaker else text or "…")
        # No backslash disarms the `->`, `=>` or `===` that a line might begin with.
        return f"{{{literal(line[0])}}}{line[1:]}" if line[0] in "-=" else line

    def _onward(self, card: Card) -> Iterator[Row]:
        if card.kind == "jump":
            yield from self._follow(card, [Wire(JUMP_PIN, card.jump)] if card.jump else [], selected=True)
        elif card.selector and card.selector.tree and card.wires:
            pins: dict[str, list[Wire]] = {}
            for wire in card.wires:
                pins.setdefault(wire.pin, []).append(wire)
            answer, kind = self.code.value(card.selector.tree, card)
            pin = self.code.own_variable(("pin",), "selected pin", "")
            yield 0, f"<<set {pin} to {answer if kind == 'string' else f'string({answer})'}>>"
            for number, (name, wires) in enumerate(pins.items()):
                yield 0, f"<<{'elseif' if number else 'if'} {pin} == {literal(name)}>>"
                yield from _indented(self._follow(card, wires, selected=True))
            yield 0, "<<endif>>"
        else:
            yield from self._follow(card, [] if card.selector else list(card.wires), selected=False)

    def _follow(self, card: Card, wires: list[Wire], *, selected: bool) -> Iterator[Row]:
        """Nothing is ever written after these rows, so the dialogue ends where no condition in them passes."""
        ways = self._ways(card, wires, selected=selected)
        if not ways and all(wire.target != END for wire in wires):
            self.code.lose(card, "Where a card has no way on, the script just stops.")
        if len(ways) > 1 and any(target.kind == "line" and target.role != "npc" for target, _ in ways):
            yield from self._menu(card, ways)
            return
        if len(ways) > 1 and any(target.role != "npc" for target, _ in ways):
            self.code.lose(card, "If several silent cards pass at once, the script takes the highest and asks nobody.")
        yield from _first_that_passes([(test, Passage(target.id)) for target, test in ways])

    def _ways(self, card: Card, wires: list[Wire], *, selected: bool) -> list[Way]:
        """In the order of a menu. Two wires to one card are one way."""
        gates: dict[str, list[str | None]] = {}
        for wire in wires:
            target = self._story.card(wire.target)
            if target and target.kind not in DECORATIONS:
                gate = None if selected else self.code.test(card.pins.get(wire.pin), card)
                gates.setdefault(target.id, []).append(gate)
            elif wire.target != END:
                self.code.lose(card, "A wire to a card that is missing is left out.")
        ways = []
        for target_id, tests in gates.items():
            target = self._story[target_id]
            unspent = f"(not {self._seen(target)})" if target.once else None
            parts = [unspent, _any(tests), self.code.test(target.condition, target)]
            ways.append((target, _joined(" and ", [part for part in parts if part])))
        return sorted(ways, key=lambda way: inf if way[0].y is None else way[0].y)

    def _menu(self, card: Card, ways: list[Way]) -> Iterator[Row]:
        if sum(test is None for _, test in ways) < 2:
            self.code.lose(card, "If only one option is left, Yarn still shows it as a menu.")
        options: list[Row] = []
        for target, test in ways:
            options.append((0, f"-> {self._line(target)}" + (f" <<if {_bare(test)}>>" if test else "")))
            options += [(1, line) for line in self._changes(target, seen=True)]
            options.append((1, Passage(target.id, onward=True)))
        # Yarn would wait for ever at a menu that has nothing to choose.
        if guard := _any([test for _, test in ways]):
            options = [(0, f"<<if {_bare(guard)}>>"), *_indented(iter(options)), (0, "<<endif>>")]
        yield from options


def _first_that_passes(ways: list[tuple[str | None, Passage]]) -> Iterator[Row]:
    if not ways or ways[0][0] is None:
        yield 0, ways[0][1] if ways else "<<stop>>"
        return
    for number, (test, passage) in enumerate(ways):
        yield 0, f"<<{'elseif' if number else 'if'} {_bare(test)}>>" if test else "<<else>>"
        yield 1, passage
        if test is None:
            break
    yield 0, "<<endif>>"


def _indented(rows: Iterator[Row]) -> Iterator[Row]:
    return ((depth + 1, row) for depth, row in rows)


def _any(tests: list[str | None]) -> str | None:
    return None if None in tests else _joined(" or ", list(filter(None, tests)))


def _joined(word: str, tests: list[str]) -> str | None:
    return f"({word.join(tests)})" if len(tests) > 1 else next(iter(tests), None)


def _bare(test: str) -> str:
    """Code that begins with a bracket is enclosed by it as a whole."""
    return test[1:-1] if test.startswith("(") else test
