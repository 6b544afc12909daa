"""Events and explanations as a person reads them in a terminal."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace
from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from tarinoi_debugger.analysis.compare.disagreement import disagreement
from tarinoi_debugger.session.explain.setters import setters
from tarinoi_debugger.session.explain.why import ExplainedWire, Explanation, describe, explain
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.transcript import repeats
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.events import (
    OPEN_VERDICTS,
    AnswerNeeded,
    Asked,
    Called,
    Cause,
    Chosen,
    Ended,
    Event,
    Halted,
    Invalidated,
    PinNeeded,
    Said,
    Verdict,
    Warned,
    Write,
)
from tarinoi_debugger.story.phrases import (
    VERDICT_LABELS,
    call_text,
    card_title,
    count,
    full_stop,
    harmless,
    percent,
    quote_card,
)
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.styled_text import Runs, StyledText
from tarinoi_debugger.story.values import Value, show

_LONGEST = 20_000
_WIDEST = 100
_MOST_SETTERS = 3


def words(text: str, style: str | Style = "") -> Text:
    """All text goes through here: a `Text` is never read as markup, and this one holds no escape codes."""
    if len(text) > _LONGEST:  # Wrapping costs more than its length, and nobody reads a megabyte.
        text = f"{text[:_LONGEST]}… ({len(text) - _LONGEST:,} more characters)"
    return Text(harmless(text), style)


def speech(runs: Runs) -> Text:
    return Text.assemble(*map(_run, runs))


def _run(run: StyledText) -> Text:
    text = {"break": "\n", "image": f"[{run.text or run.detail}]"}.get(run.kind, run.text)
    return words(text, Style(bold=run.bold, italic=run.italic, strike=run.strikethrough, underline=bool(run.link)))


class Narrator:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._story = session.story
        self._console = Console()
        self._console.width = min(self._console.width, _WIDEST)

    def say(self, text: str, style: str = "") -> None:
        self._console.print(words(text, style))

    def table(self, rows: Iterable[tuple[Text, Text]]) -> None:
        """Two columns, of which the second wraps beside the first."""
        grid = Table.grid(padding=(0, 2))
        grid.add_column(overflow="fold")
        grid.add_column(overflow="fold")
        for row in rows:
            grid.add_row(*row)
        self._console.print(Padding(grid, (0, 0, 0, 2), expand=False))

    def numbered(self, items: Iterable[str]) -> None:
        self.table((words(f"{number}.", "bold cyan"), words(item)) for number, item in enumerate(items, 1))

    def tell(self, events: Sequence[Event]) -> None:
        match [event for event in events if isinstance(event, Chosen | Said)]:
            case [Chosen() as option, Said() as line] if repeats(self._story, option, line):
                rest = [event for event in events if event is not option and event is not line]
                events = [replace(option, speaker=line.speaker, runs=line.runs), *rest]
        for event in events:
            self._tell(event)
        state = self._session.now.state
        if state.phase is Phase.PAUSED and state.card:
            self.say(full_stop(f"Paused at {quote_card(self._story, state.card)}"), "dim")

    def why(self) -> None:
        explanations = explain(self._session)
        if not explanations:
            self.say("There is no decision to explain yet.")
        for explanation in explanations:
            self._explain(explanation)

    def state(self, variables: Mapping[str, Value]) -> None:
        self.say("Variables" if variables else "There are no variables.", "bold")
        self.table((words(name), words(show(value))) for name, value in variables.items())
        seen = sorted(self._session.now.state.seen)
        self.say("Seen" if seen else "No card has been seen.", "bold")
        self.table((words(card, "dim"), words(quote_card(self._story, card))) for card in seen)

    def _tell(self, event: Event) -> None:
        match event:
            case Chosen() if event.pin:
                mark = f"› {event.speaker}: " if event.speaker else "› "
                self._console.print(Text.assemble(words(mark, "bold cyan"), speech(event.runs)))
            case Said() | Chosen():
                colour = "cyan" if self._story[event.card].role == "player" else "yellow"
                speaker = words(f"{event.speaker}: " if event.speaker else "", f"bold {colour}")
                line = speech(event.runs) if event.runs else words(card_title(self._story, event.card))
                self._console.print(Text.assemble(speaker, line))
            case Asked():
                self._menu(event)
            case PinNeeded():
                self.say(f"Which pin does play leave {quote_card(self._story, event.card)} by?", "bold")
                self.numbered(event.pins)
            case AnswerNeeded() if event.shares:
                self._draw(event)
            case Halted():
                self.say(f"{event.message} Press Enter to try again.", "bold")
            case AnswerNeeded():
                choices = f" ({', '.join(map(show, event.choices))})" if event.choices else ""
                self.say(f"What does {call_text(event.function, event.args, self._story)} return?{choices}", "bold")
            case Write():
                self.say(f"  · {self._story.short_name(event.variable)}: {show(event.old)} → {show(event.new)}", "dim")
            case Called():
                if event.failure:
                    self.say(f"{call_text(event.function, event.args, self._story)} failed: {event.failure}", "red")
                elif event.function == DRAW:
                    self.say(f"  · Random choice: arm {show(event.result)} of {len(event.args)}", "dim")
                elif not event.builtin:
                    result = "" if event.origin == "logged" else f" → {show(event.result)}"
                    self.say(f"  · {call_text(event.function, event.args, self._story)}{result}", "dim")
                for write in event.writes:
                    self._tell(write)
            case Invalidated():
                self.say("The menu is withdrawn, and decided again.", "dim")
            case Warned():
                self.say(f"Warning at {quote_card(self._story, event.card)}: {event.message}", "magenta")
            case Ended(cause=Cause.FLOW_END):
                self.say("The end.", "bold green")
            case Ended():
                self.say(f"Dead end. {event.message}", "bold red")
                self._closed_ways()

    def _menu(self, menu: Asked) -> None:
        closed = self._closed() if not all(option.available for option in menu.options) else []
        by_option = {(way.wire.target, pin): way.sentence for way in closed for pin in ("", way.wire.pin)}
        rows, number = [], 0
        for option in menu.options:
            title = speech(option.runs) if option.runs else words(card_title(self._story, option.card))
            if option.available:
                number += 1
                seen = words(" (seen)" if option.visited else "", "dim")
                rows.append((words(f"{number}.", "bold cyan"), Text.assemble(title, seen)))
            else:
                reason = by_option.get((option.card, option.pin), "Ruled out.")
                rows.append((words("✗", "red"), words(f"{title.plain}\n{reason}", "dim")))
        self.table(rows)

    def _draw(self, question: AnswerNeeded) -> None:
        self.say("A random choice. Press Enter to draw, or type an arm's number to force it.", "bold")
        targets = {wire.pin: wire.target for wire in self._story[question.card].wires}
        self.table(
            (words(f"{arm}.", "bold cyan"), words(f"{percent(share)}  {card_title(self._story, targets[str(arm)])}"))
            for arm, share in zip(question.choices, question.shares, strict=True)
        )

    def _closed_ways(self) -> None:
        ways = {way.wire.target: way for way in self._closed()}.values()
        self.table((words("✗", "red"), words(f"{way.title}\n{way.sentence}", "dim")) for way in ways)

    def _closed(self) -> list[ExplainedWire]:
        explanation = describe(self._session)
        ways = explanation.ways if explanation else ()
        return [way for way in ways if way.verdict in (Verdict.CONDITION_FALSE, Verdict.SPENT)]

    def _explain(self, explanation: Explanation) -> None:
        when = "Next, from" if explanation.forecast else f"Step {explanation.step}, from"
        self.say(f"{when} {quote_card(self._story, explanation.card)}", "bold")
        self.say(explanation.summary)
        if sentence := disagreement(self._session, explanation):
            self.say(f"! {sentence}", "bold magenta")
        self.table(
            (
                words(VERDICT_LABELS[way.verdict], "green" if way.verdict in OPEN_VERDICTS else "red"),
                Text("\n").join([words(way.title), *(words(each, "dim") for each in self._reasons(explanation, way))]),
            )
            for way in explanation.ways
        )

    def _reasons(self, explanation: Explanation, way: ExplainedWire) -> list[str]:
        story, found = self._story, setters(self._story, explanation, way)
        told = [
            each.told(story) + (f"{quote_card(story, each.card)} [{each.card}]" if each.card else "")
            for each in found[:_MOST_SETTERS]
        ]
        more = [f"And {count(len(found) - len(told), 'more card')}."] if found[_MOST_SETTERS:] else []
        return [] if way.goes_without_saying else [way.sentence, *told, *more]
