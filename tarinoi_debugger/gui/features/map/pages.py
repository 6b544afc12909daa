"""The page beneath the map, about whatever is selected."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from tarinoi_debugger.analysis.map.charts import Chart, Link, box_for, neighbourhood
from tarinoi_debugger.analysis.map.folders import Entry
from tarinoi_debugger.analysis.map.game_map import Subject
from tarinoi_debugger.analysis.map.marks import Marks
from tarinoi_debugger.analysis.map.variables import Use, VariableFacts
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.problem_marks import SIGNS, kind_color
from tarinoi_debugger.gui.widgets.rows import Row, TextSpan, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import count, quote_card, shorten
from tarinoi_debugger.story.values import show

_MOST_ROWS = 60
_MOST_NAMED = 8
_INDENT = 14
_Item = TypeVar("_Item")


class Pages:
    """`go` opens a subject: it folds or unfolds a folder, and shows the neighbourhood of anything else."""

    def __init__(self, workspace: Workspace, marks: Marks, go: Callable[[Subject], object]) -> None:
        self._workspace, self._marks, self._game, self._go = workspace, marks, marks.game, go

    def key(self, left_out: int) -> Iterator[Row]:
        yield _title(f"{count(len(self._game.dialogues), 'dialogue')}")
        yield note(
            "An arrow leads from a dialogue that can set a variable to one that tests or reads it. A dashed one is a "
            "jump. Double-click a folder to unfold it, or a dialogue to see its neighbourhood."
        )
        if left_out:
            yield note(f"Only the strongest links are drawn. Select a box to see its share of the other {left_out:,}.")
        if path := self._marks.path:
            yield _heading("This playthrough")
            first = max(0, len(path) - _MOST_ROWS)
            turns = [
                (words(f"{turn + 1} ", colors().muted), self._dialogue(path[turn])) for turn in range(first, len(path))
            ]
            yield Row(runs=tuple(_joined(turns, "  →  ")))

    def folder(self, folder: Entry, chart: Chart) -> Iterator[Row]:
        yield _title(folder.path, link("Unfold", self._go, folder.subject))
        yield from self._state(folder.dialogues)
        yield from self._links(chart, folder.subject)

    def dialogue(self, subject: Subject) -> Iterator[Row]:
        dialogue = self._game.dialogues[subject.name]
        title = " › ".join(map(shorten, dialogue.folder)) + " › " * bool(dialogue.folder) + dialogue.label
        yield _title(title, link("Open its board", self._workspace.reveal, subject.name))
        yield from self._state([subject.name])
        yield from self._links(neighbourhood(self._game, subject), subject)

    def card(self, subject: Subject) -> Iterator[Row]:
        title = box_for(self._game, subject).title
        yield _title(title, link("Show on its board", self._workspace.reveal, subject.name))
        if subject.name not in self._game.reached:
            yield note("No start leads to this card.")
        yield from self._links(neighbourhood(self._game, subject), subject)

    def variable(self, name: str) -> Iterator[Row]:
        workspace, facts = self._workspace, VariableFacts(self._game, name)
        yield _title(name, words(f"now {shorten(show(workspace.session.value(name)))}", colors().text))
        yield note(facts.summary(game_sets=name in workspace.game.game_sets))
        if workspace.story.format.has_plugins:
            yield from _listed(list(facts.values.items()), lambda each: self._value(facts, *each))
        for heading, uses in (("Changed by", facts.changes), ("Tested by", facts.tests), ("Read by", facts.reads)):
            if uses:
                yield _heading(heading)
                yield from _listed(uses, self._use)
        if not facts.tests:
            yield note("No card that a start leads to tests it.")
        if facts.out_of_reach:
            yield _heading("Also used by cards that no start leads to")
            yield from _listed([Use(card, "") for card in facts.out_of_reach], self._use)

    def _value(self, facts: VariableFacts, value: str, uses: list[Use]) -> Iterator[Row]:
        parts = ["at the beginning"] * (value == facts.default) + ["set by"] * bool(uses)
        yield Row(
            runs=(words(shorten(value, 80), colors().text, bold=True), _aside(f"  {', and '.join(parts)}")), space=6
        )
        yield from _listed([Use(use.card, "") for use in uses], self._use)

    def _use(self, use: Use) -> Iterator[Row]:
        card = link(quote_card(self._game.story, use.card), self._workspace.reveal, use.card)
        home = self._game.home.get(use.card)
        where = (self._dialogue(home), _aside(" at ")) if home else ()
        how = words(f"   {shorten(use.how, 200)}", colors().text, mono=True)
        yield Row(runs=(*where, card, how), indent=_INDENT, space=2)

    def _state(self, dialogues: Sequence[str]) -> Iterator[Row]:
        marks, workspace, within = self._marks, self._workspace, set(dialogues)
        share, turns = marks.share(dialogues), marks.turns(dialogues)
        lines = count(sum(map(self._game.lines.__getitem__, dialogues)), "line")
        played = f"Number {', '.join(map(str, turns[-_MOST_NAMED:]))} in" if turns else "Not in"
        yield note(f"{f'{share[0]:,} of {lines} played' if share else lines}. {played} this playthrough.")

        def problem(card: str) -> Iterator[Row]:
            for row in workspace.problems.on_card[card]:
                runs = words(f"{shorten(row.sentence, 120)}  ", colors().text), link("Show", workspace.reveal, card)
                yield Row(runs=runs, mark=words(SIGNS[row.kind], kind_color(row.kind)), space=2)

        cards = [card for card in workspace.problems.on_card if self._game.home.get(card) in within]
        yield from _listed(cards, problem, 5)

    def _links(self, chart: Chart, subject: Subject) -> Iterator[Row]:
        own = 0 if chart.centre else [box.subject for box in chart.boxes].index(subject)
        links = sorted(chart.links, key=lambda each: -each.strength)

        def row(each: Link) -> Iterator[Row]:
            box = chart.boxes[each.source if each.target == own else each.target]
            names = each.words(chart.story)
            plain = len(names) - len(each.variables)
            parts = [(_aside(name),) for name in names[:plain]]
            for name, variable in zip(names[plain:], each.variables[:_MOST_NAMED], strict=False):
                parts.append((link(shorten(name), self._go, Subject("variable", variable)),))
            parts += [(_aside(f"{len(names) - len(parts):,} more"),)] * (len(names) > len(parts))
            runs = link(shorten(box.title), self._go, box.subject), _aside(":  "), *_joined(parts, ", ")
            yield Row(runs=runs, indent=_INDENT, space=2)

        before, after = [each for each in links if each.target == own], [each for each in links if each.source == own]
        for heading, listed in (("Depends on", before), ("Bears on", after)):
            if listed:
                yield _heading(heading)
                yield from _listed(listed, row)
        if not before and not after:
            yield note("No jump or variable links it to another dialogue.")

    def _dialogue(self, name: str) -> TextSpan:
        return link(shorten(self._game.dialogues[name].label), self._go, Subject("dialogue", name))


def _title(text: str, aside: TextSpan | None = None) -> Row:
    return Row(runs=(words(shorten(text, 160), colors().text, bold=True),), aside=aside)


def _heading(text: str) -> Row:
    return Row(runs=(words(text, colors().muted, bold=True),), space=8)


def _aside(text: str) -> TextSpan:
    return words(text, colors().muted)


def _joined(parts: Iterable[Sequence[TextSpan]], between: str) -> Iterator[TextSpan]:
    for number, part in enumerate(parts):
        yield from (_aside(between), *part) if number else part


def _listed(items: Sequence[_Item], rows: Callable[[_Item], Iterable[Row]], most: int = _MOST_ROWS) -> Iterator[Row]:
    for item in items[:most]:
        yield from rows(item)
    if len(items) > most:
        yield note(f"And {len(items) - most:,} more.", indent=_INDENT)
