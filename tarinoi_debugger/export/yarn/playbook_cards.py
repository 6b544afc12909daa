"""A playbook's cards in lines of Yarn. Its options are pins, and a card whose condition is false is skipped."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from tarinoi_debugger.export.yarn.spelling import literal, words
from tarinoi_debugger.export.yarn.tarinoi_cards import (
    Flow,
    Passage,
    YarnRow,
    bare,
    first_that_passes,
    guarded,
    provided,
)
from tarinoi_debugger.story.expressions import Variable
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card, Wire
from tarinoi_debugger.story.phrases import harmless, one_line
from tarinoi_debugger.story.styled_text import StyledText

Branches = list[tuple[str | None, Passage]]


class ArmFlow(Flow):
    def arrival(self, card: Card) -> Iterator[YarnRow]:
        *played, onward = super().arrival(card)
        test = self._code.test(card.condition, card)
        if test is None:
            yield from [*played, onward]
        elif _arms(card):
            yield from provided(test, [*played, onward], list(first_that_passes(_fall_through(card))))
        else:
            yield from [*(provided(test, played, []) if played else []), onward]

    def onward(self, card: Card) -> Iterator[YarnRow]:
        arms = [(self._code.test(card.pins[wire.pin], card), Passage(wire.target)) for wire in _arms(card)]
        if card.kind == "choice":
            options: list[YarnRow] = []
            for wire, (test, passage) in zip(_arms(card), arms, strict=True):
                label = self.spoken(card, self._label(card, card.labels.get(wire.pin, "")))
                options += [(0, f"-> {label}" + (f" <<if {bare(test)}>>" if test else "")), (1, passage)]
            yield from guarded(options, [test for test, _ in arms], list(first_that_passes(_fall_through(card))))
        elif card.kind == "random":
            yield from self._draw(card, arms)
        else:
            yield from first_that_passes(arms + _fall_through(card))

    def line(self, card: Card) -> str:
        text = " ".join("".join(self._run(card, run) for run in card.runs).split())
        tags = [re.sub(r"[^\w:.-]", "_", run.detail.replace("=", ":", 1)) for run in card.runs if run.kind == "tag"]
        return " #".join([self.spoken(card, text), *tags])

    def _run(self, card: Card, run: StyledText) -> str:
        if run.kind == "command":
            self._code.lose(card, "A command inside a line runs before the line.")
        if run.kind == "image" or run.link is not None:
            self._code.lose(card, "A link or an image keeps only its words.")
        text = self._query(card, run.detail) if run.kind == "query" else words(harmless(run.text))
        for styled, mark in ((run.bold, "b"), (run.italic, "i"), (run.strikethrough, "s")):
            text = f"[{mark}]{text}[/{mark}]" if styled and text else text
        return text

    def _label(self, card: Card, label: str) -> str:
        self._code.lose(card, "An option keeps its words, but not their styles or tags.")
        if not card.queries:
            return words(one_line(label))
        parts = re.split(rf"\{{({'|'.join(map(re.escape, card.queries))})\}}", label)
        return one_line("".join(self._query(card, part) if n % 2 else words(part) for n, part in enumerate(parts)))

    def _query(self, card: Card, key: str) -> str:
        return f"{{{self._code.value(Variable(key), card)[0]}}}"

    def _draw(self, card: Card, arms: Branches) -> Iterator[YarnRow]:
        """Each arm has a stretch of a line as long as its share, and a random point falls in one of them."""
        weights = list(card.weights.values())
        if card.queries or any(test for test, _ in arms):
            limits = [self._number(f"share {number}") for number in range(1, len(arms) + 1)]
            yield from self._shares(card, [test for test, _ in arms], limits)
            yield from ((0, f"<<set {limit} to {limit} + {before}>>") for before, limit in pairwise(limits))
        else:
            spare = max(0, 100 - sum(weight for weight in weights if isinstance(weight, int | float)))
            each = spare / max(1, weights.count(None))
            limits = list(
                map(literal, accumulate(weight if isinstance(weight, int | float) else each for weight in weights))
            )
        draw = self._number("draw")
        yield 0, f"<<set {draw} to random() * {limits[-1]}>>"
        stretches: Branches = [(f"({draw} < {limit})", arm) for limit, (_, arm) in zip(limits, arms, strict=True)]
        yield from first_that_passes(stretches + _fall_through(card))

    def _shares(self, card: Card, tests: list[str | None], shares: list[str]) -> Iterator[YarnRow]:
        """An open `auto` arm first counts as 1, so that their sum tells how many share what is left of 100."""
        weights = card.weights.values()
        for weight, test, share in zip(weights, tests, shares, strict=True):
            if isinstance(weight, Variable):
                amount = self._code.typed(weight, card, "number")
            else:
                amount = "1" if weight is None else literal(weight)
            row: YarnRow = (0, f"<<set {share} to {amount}>>")
            yield from provided(test, [row], [(0, f"<<set {share} to 0>>")]) if test else [row]
        autos = [share for share, weight in zip(shares, weights, strict=True) if weight is None]
        if autos:
            spare, number = self._number("spare share"), " + ".join(autos)
            given = [share for share, weight in zip(shares, weights, strict=True) if weight is not None]
            yield 0, f"<<set {spare} to {' - '.join(['100', *given])}>>"
            divided: YarnRow = (0, f"<<set {spare} to {spare} / ({number})>>")
            yield from provided(f"({spare} > 0 and {number} > 0)", [divided], [(0, f"<<set {spare} to 0>>")])
            yield from ((0, f"<<set {share} to {share} * {spare}>>") for share in autos)

    def _number(self, name: str) -> str:
        return self._code.own_variable((name,), name, 0)


def _arms(card: Card) -> list[Wire]:
    return [wire for wire in card.wires if wire.pin != DEFAULT_PIN]


def _fall_through(card: Card) -> Branches:
    return [(None, Passage(wire.target)) for wire in card.wires if wire.pin == DEFAULT_PIN and wire.target != END]
