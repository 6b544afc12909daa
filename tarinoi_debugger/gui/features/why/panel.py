"""The Why panel: every way out of the card at hand, and of each card passed since the last line."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

from msgspec.structs import replace
from PySide6.QtCore import Signal

from tarinoi_debugger.analysis.compare.disagreement import disagreement
from tarinoi_debugger.gui.features.why.condition_rows import check_rows
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task, read_usage
from tarinoi_debugger.gui.shell.theme import colors, mix, verdict_color
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Deed, Lead, Look, Row, TextSpan, button, link, note, words
from tarinoi_debugger.gui.widgets.speech import has_arms, pin_name
from tarinoi_debugger.gui.workspace.workspace import QUICK_TO_DECODE, Workspace
from tarinoi_debugger.session.explain.remedy import remedy
from tarinoi_debugger.session.explain.setters import setters
from tarinoi_debugger.session.explain.why import MOST_SILENT_STEPS, ExplainedWire, Explanation
from tarinoi_debugger.story.events import OPEN_VERDICTS, Verdict
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import VERDICT_LABELS, card_title, count, percent, quote_card, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

WAYS_AT_ONCE = 20
CARDS_AT_ONCE = 12
SETTERS_AT_ONCE = 3
DISAGREEMENTS_AT_ONCE = 3
_INDENT = 14
_ROLES = {"pin": "The pin’s condition", "entry": "The card’s condition", "own": "This card’s condition"}
# What a writer most wants explained comes first.
_TELLING = (
    Verdict.CONDITION_FALSE,
    Verdict.MISSING,
    Verdict.PREEMPTED,
    Verdict.DROPPED,
    Verdict.SKIPPED,
    Verdict.SPENT,
)


class WhyPanel(Panel):
    """Decisions are known by their place in `workspace.explanations`, and ways by their place in the decision."""

    rules_requested = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = Page("Why", headed=True)
        self.setFocusProxy(self.page)
        stacked(self.page, on=self)
        self._as_written = False
        self._explanations: list[Explanation] | None = None
        self._selected: str | None = None
        self._unfolded: set[int] = set()
        self._opened: tuple[int, int] | None = None
        self._room: dict[int, int] = {}
        self._all_cards = False
        self._disagreements: list[tuple[Explanation, str]] = []
        self._setters_shown = SETTERS_AT_ONCE
        self._read: Story | None = None  # A large story, once all its cards are decoded.
        self._reading: Task | None = None
        workspace.selection_changed.connect(self.request_refresh)

    def reset(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._read = self._reading = None

    def refresh(self) -> None:
        explanations, selected = self.workspace.explanations, self.workspace.selected
        session, moved = self.workspace.session, explanations is not self._explanations
        if moved:
            self._explanations, self._room, self._all_cards = explanations, {}, False
            self._unfolded, self._setters_shown = {len(explanations) - 1}, SETTERS_AT_ONCE
            self._opened = self._most_telling()
            found = ((each, sentence) for each in explanations if (sentence := disagreement(session, each)))
            self._disagreements = list(islice(found, DISAGREEMENTS_AT_ONCE))
        # A selection left from earlier counts only where it has something to tell.
        wanted = (
            self._way_to(selected, closed_only=selected == self._selected)
            if moved or selected != self._selected
            else None
        )
        self._selected = selected
        if wanted:
            self._opened = wanted
        if self._opened and (moved or wanted):
            self._unfolded.add(self._opened[0])
        at_hand = moved and self._opened is not None and self._opened[0] == len(explanations) - 1
        # A disagreement stands at the top, and must not be scrolled away as it appears.
        self._show(follow=(bool(wanted) or at_hand) and not (moved and self._disagreements), from_top=moved)

    def _rulings(self) -> Iterator[tuple[tuple[int, int], str, Verdict, bool]]:
        """Each way's place, target, verdict and whether it had a condition; the latest decision first."""
        for at, explanation in reversed(list(enumerate(self.workspace.explanations))):
            for index, ruling in enumerate(explanation.decision.rulings):
                yield (at, index), ruling.wire.target, ruling.verdict, bool(ruling.checks)

    def _most_telling(self) -> tuple[int, int] | None:
        def rank(way: tuple[tuple[int, int], str, Verdict, bool]) -> tuple[bool, int, int]:
            (at, _), _, verdict, _ = way
            return verdict not in _TELLING, -at, _TELLING.index(verdict) if verdict in _TELLING else 0

        worth_it = (way for way in self._rulings() if way[2] in _TELLING or way[3])
        best = min(worth_it, key=rank, default=None)
        return best[0] if best else None

    def _way_to(self, card: str | None, *, closed_only: bool) -> tuple[int, int] | None:
        if card is None:
            return None
        ways = (way for way in self._rulings() if way[1] == card and not (closed_only and way[2] in OPEN_VERDICTS))
        return next((way[0] for way in ways), None)

    def _show(self, *, follow: bool = False, from_top: bool = False) -> None:
        """With `follow`, the open way is scrolled into view."""
        explanations = self.workspace.explanations
        if not explanations:
            self.page.show_rows([note(self._nothing_to_explain())])
            return
        last = len(explanations) - 1
        rows = [self._heading_row(explanations[last]), *self._disagreement_rows()]
        ways_from = len(rows)
        rows += self._decision_rows(last)
        if last:
            rows.append(
                Row(
                    runs=(words("On the way here, latest first", colors().muted, small=True),), look=Look.RULE, space=14
                )
            )
        shown = [
            at for at in reversed(range(last)) if self._all_cards or last - at <= CARDS_AT_ONCE or at in self._unfolded
        ]
        for at in shown:
            rows.append(self._passed_row(at))
            if at in self._unfolded:
                rows += self._decision_rows(at)
        if len(shown) < last:
            rows.append(
                note(f"{count(last - len(shown), 'earlier card')} not shown. ", link("Show all", self._show_all_cards))
            )
        elif len(explanations) >= MOST_SILENT_STEPS:
            earliest = self._step_link(explanations[0].step)
            rows.append(note(f"Only the last {MOST_SILENT_STEPS} steps are listed. For those before, go to ", earliest))
        boxed = [index for index, row in enumerate(rows) if row.tint is not None and index >= ways_from]
        self.page.show_rows(rows, (boxed[0], boxed[-1]) if follow and boxed else None, from_top=from_top)

    def _nothing_to_explain(self) -> str:
        if self.workspace.session.now.state.phase is Phase.IDLE:
            return "Start a dialogue. Every way out of the current card appears here, with why it is open or closed."
        if self.workspace.session.now.state.phase is Phase.HALTED:
            return "An effect of this card has failed. Its ways out are weighed once the effect succeeds."
        return "No wire has been weighed at this step. The ways out appear here as soon as play moves on."

    def _heading_row(self, explanation: Explanation) -> Row:
        c, title = colors(), quote_card(self.workspace.story, explanation.card)
        when = f"What comes next, after {title}" if explanation.forecast else f"Decided at {title}"
        heading, reveal = (
            words(explanation.summary, c.text, bold=True),
            Deed(self.workspace.reveal, (explanation.card,)),
        )
        return Row(runs=(words(when, c.muted, small=True),), heading=heading, deed=reveal)

    def _disagreement_rows(self) -> list[Row]:
        story, c = self.workspace.story, colors()
        if not self._disagreements or story.counterpart is None:
            return []
        tint, rules = mix(c.panel, c.warning, 0.16).rgb(), story.counterpart.rules
        rows = []
        for explanation, sentence in self._disagreements:
            at_hand = explanation is self.workspace.explanations[-1]
            where = f"On the way here, at {quote_card(story, explanation.card)}"
            rows.append(
                Row(
                    runs=(words(sentence, c.text),),
                    heading=None if at_hand else words(where, c.text, bold=True, small=True),
                    mark=words("≠", c.warning, bold=True),
                    space=6,
                    tint=tint,
                    deed=Deed(self.workspace.reveal, (explanation.card,)),
                    tip="The two sets of rules disagree here. Click to see the card",
                )
            )
        switch = Deed(self.rules_requested.emit, (rules,))
        return [*rows, button(f"Play by the {rules} rules", switch, indent=18, tint=tint)]

    def _passed_row(self, at: int) -> Row:
        c, explanation = colors(), self.workspace.explanations[at]
        rulings = explanation.decision.rulings
        passable = sum(ruling.verdict in OPEN_VERDICTS for ruling in rulings)
        tally = f"{passable} of {len(rulings)} open · " if len(rulings) > 1 else ""
        unfolded = at in self._unfolded
        return Row(
            runs=(words(shorten(card_title(self.workspace.story, explanation.card), 80), c.text, bold=unfolded),),
            mark=words("▾" if unfolded else "▸", c.muted),
            aside=words(f"{tally}left at step {explanation.step}", c.muted, small=True),
            space=2,
            deed=Deed(self._fold, (at,)),
            tip=explanation.summary,
        )

    def _decision_rows(self, at: int) -> list[Row]:
        explanation, rows = self.workspace.explanations[at], []
        rulings = explanation.decision.rulings
        if explanation.selector:
            parts = check_rows(self.workspace.story, explanation.selector, as_written=self._as_written)
            rows += [self._caption("The selector picks the pin", toggles=True), *parts]
        if not rulings:
            rows.append(note("No wire leads from this card to another, or to the end."))
        room = self._room.get(at, WAYS_AT_ONCE)
        # However many ways there are, the first open ones and the one being explained are among those shown.
        passable = islice((index for index, ruling in enumerate(rulings) if ruling.verdict in OPEN_VERDICTS), 5)
        opened = [self._opened[1]] if self._opened and self._opened[0] == at else []
        # Top to bottom, as on the board and in Play's menu.
        wanted = sorted({*range(min(room, len(rulings))), *passable, *opened})
        shown = sorted(wanted, key=lambda index: self._height(rulings[index].wire.target))
        several_pins = len({ruling.wire.pin for ruling in rulings}) > 1
        for index in shown:
            rows += self._way_rows((at, index), explanation.way(rulings[index]), several_pins)
        if left_out := len(rulings) - len(shown):
            rows.append(
                note(
                    f"{count(left_out, 'more way')} not shown. ", link("Show more", self._widen, at, room * 3), space=8
                )
            )
        return rows

    def _height(self, target: str) -> float:
        card = self.workspace.story.card(target)
        return card.y if card and card.y is not None else math.inf

    def _way_rows(self, place: tuple[int, int], way: ExplainedWire, several_pins: bool) -> list[Row]:
        c, opened = colors(), place == self._opened
        explanation = self.workspace.explanations[place[0]]
        share = explanation.decision.rulings[place[1]].share
        chance = percent(share) if share and way.verdict is Verdict.UNKNOWN else ""
        pin = _pin_remark(self.workspace.story[explanation.card], way.wire.pin) if several_pins else ""
        label = "next" if explanation.forecast and way.verdict is Verdict.TAKEN else VERDICT_LABELS[way.verdict]
        header = Row(
            runs=(words(shorten(way.title, 400 if opened else 120), c.text),),
            mark=words(chance or label, verdict_color(way.verdict), bold=True, small=True),
            lead=Lead.PILL,
            aside=words(pin, c.muted, small=True) if pin else None,
            authored=True,
            space=5,
            deed=Deed(self._toggle, (place,)),
            tip="" if opened else "Show how this was decided",
        )
        sentence = tuple(
            words(span.text, c.text if opened else c.muted, bold=opened)
            if span.step is None
            else self._step_link(span.step, span.text)
            for span in way.spans
        )
        if not opened and way.goes_without_saying:
            return [header]
        if not opened:
            forget = remedy(self.workspace.session, explanation, way) if way.verdict is Verdict.SPENT else None
            aside = replace(link(forget.label, self._cure, place), small=True) if forget else None
            return [header, Row(runs=sentence, aside=aside, indent=_INDENT)]
        details = [Row(runs=sentence, space=2), *self._setter_rows(explanation, way), *self._condition_rows(way)]
        if cure := remedy(self.workspace.session, explanation, way):
            tip = "Change the world" if explanation.forecast else "Change the world, and have this decided again"
            details.append(button(cure.label, Deed(self._cure, (place,)), tip=tip))
        closed = not chance and way.verdict not in (*OPEN_VERDICTS, Verdict.MISSING)
        if closed and self.workspace.story.card(way.wire.target):
            find = Deed(self.workspace.way_requested.emit, (way.wire.target,))
            details.append(
                button("Find a way here", find, tip="Play on from this step to that card, through any dialogues")
            )
        tint = mix(c.panel, c.text, 0.05).rgb()
        return [replace(header, tint=tint), *(replace(row, indent=row.indent + _INDENT, tint=tint) for row in details)]

    def _setter_rows(self, explanation: Explanation, way: ExplainedWire) -> list[Row]:
        story, c = self.workspace.story, colors()
        if not way.failed_check:
            return []
        if story.card_count > QUICK_TO_DECODE and self._read is not story:
            if self._reading is None:
                self._reading = Task(partial(read_usage, story), self, partial(self._note_read, story))
            return [note("Looking for who can change that…")]
        found, rows = setters(story, explanation, way), []
        for setter in found[: self._setters_shown]:
            place = [link(quote_card(story, setter.card), self.workspace.reveal, setter.card)] if setter.card else []
            rows.append(Row(runs=(words(setter.told(story), c.text), *place), space=2))
        if more := len(found) - len(rows):
            rows.append(note(f"And {count(more, 'more card')}. ", link("Show more", self._show_more_setters), space=2))
        return rows

    def _note_read(self, story: Story, _usage: object) -> None:
        self._read = story
        self.request_refresh()

    def _show_more_setters(self) -> None:
        self._setters_shown *= 5
        self._show()

    def _condition_rows(self, way: ExplainedWire) -> list[Row]:
        rows = []
        # The plugins may test one condition twice; the later test is the one that counted.
        for index, check in enumerate({check.role: check for check in way.checks}.values()):
            rows.append(self._caption(_ROLES.get(check.role, "The condition"), toggles=index == 0))
            rows += check_rows(self.workspace.story, check, as_written=self._as_written)
        return rows

    def _caption(self, text: str, *, toggles: bool) -> Row:
        switch = link("hide source" if self._as_written else "as written", self._toggle_source)
        aside = replace(switch, small=True) if toggles else None
        return Row(runs=(words(text, colors().muted, small=True),), aside=aside, space=6)

    def _step_link(self, step: int, text: str = "") -> TextSpan:
        return link(text or f"step {step}", self.workspace.go_to, step)

    def _toggle(self, place: tuple[int, int]) -> None:
        target = self.workspace.explanations[place[0]].decision.rulings[place[1]].wire.target
        self._opened = None if place == self._opened else place
        if self._opened and self.workspace.story.card(target):
            # Another wire to the same card must not take this one's place.
            self._selected = target
            self.workspace.reveal(target)
        self._show(follow=True)

    def _fold(self, at: int) -> None:
        self._unfolded ^= {at}
        self._show()

    def _widen(self, at: int, room: int) -> None:
        self._room[at] = room
        self._show()

    def _show_all_cards(self) -> None:
        self._all_cards = True
        self._show()

    def _toggle_source(self) -> None:
        self._as_written = not self._as_written
        self._show()

    def _cure(self, place: tuple[int, int]) -> None:
        explanation = self.workspace.explanations[place[0]]
        way = explanation.way(explanation.decision.rulings[place[1]])
        if cure := remedy(self.workspace.session, explanation, way):
            self.workspace.amend(explanation, cure.edits)
            # The reader wants to see what has become of this way, and not the next one that is closed.
            if cured := self._way_to(way.wire.target, closed_only=False):
                self._opened = cured
                self._unfolded.add(cured[0])
                self._show(follow=not self._disagreements)


def _pin_remark(card: Card, pin: str) -> str:
    """An option's words are its title already."""
    if card.kind == "choice" and pin in card.labels:
        return ""
    return shorten(pin_name(card, pin), 24) if has_arms(card) else f"pin {shorten(pin)}"
