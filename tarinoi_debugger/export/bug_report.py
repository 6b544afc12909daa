"""A run as a bug report in Markdown: what happens, how to get there, why, and the values behind it."""

from collections.abc import Iterator, Sequence

from tarinoi_debugger.export.markdown import code, escape
from tarinoi_debugger.session.explain.reasons import deciding_parts
from tarinoi_debugger.session.explain.why import Explanation, explain
from tarinoi_debugger.session.run.edits import ForgetSeen, LoadWorld, SetSeen, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Called, Cause, Chosen, Ended, PinNeeded, Said
from tarinoi_debugger.story.expressions import Call, Variable, walk
from tarinoi_debugger.story.graph import END
from tarinoi_debugger.story.phrases import (
    VERDICT_LABELS,
    call_text,
    card_title,
    count,
    phrase_node,
    rules_note,
    shorten,
    start_title,
)
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import same, show

MOST_ITEMS = 200
_LAST_DECISIONS = 3


def bug_report(session: Session, difference: str = "", *, title: str = "", remarks: Sequence[str] = ()) -> str:
    """The run up to where it stands now. `difference` says how that departs from a log, `remarks` what else it had."""
    story, steps = session.story, session.steps[: session.now.number + 1]
    explanations = explain(session)[-_LAST_DECISIONS:]
    writer = _Writer(story, steps)
    sections = {
        "In the log": _bullets([escape(each) for each in remarks if each]),
        "Before you start": _bullets(writer.setting(steps[0].world)),
        "Steps": _numbered(writer.steps()),
        "What happens": writer.outcome(),
        "How this differs from the log": escape(difference),
        "Why": "\n\n".join(map(writer.reason, explanations)),
        "Values that mattered": _bullets([*dict.fromkeys(v for each in explanations for v in writer.values(each))]),
    }
    facts = f"{escape(story.title)}{rules_note(story)}, after {count(session.now.number, 'step')}."
    body = [f"## {heading}\n\n{text}" for heading, text in sections.items() if text]
    return "\n\n".join([f"# {escape(title) or writer.title()}", facts, *body]) + "\n"


def _bullets(items: Sequence[str]) -> str:
    more = [f"… and {len(items) - MOST_ITEMS:,} more."] if items[MOST_ITEMS:] else []
    return "\n".join(f"- {item}" for item in [*items[:MOST_ITEMS], *more])


def _numbered(items: Sequence[str]) -> str:
    skipped = max(0, len(items) - MOST_ITEMS)
    note = f"The first {skipped:,} are left out. Shorten the run, or attach its log.\n\n" if skipped else ""
    return note + "\n".join(f"{number}. {item}" for number, item in enumerate(items[skipped:], skipped + 1))


class _Writer:
    def __init__(self, story: Story, steps: Sequence[Step]) -> None:
        self._story = story
        self._steps = steps
        self._state = steps[-1].state
        # A game's world may hold thousands of values, of which this run could depend on few.
        self._met = {step.state.card for step in steps} | {
            ruling.wire.target for step in steps if step.decision for ruling in step.decision.rulings
        }
        self._named = {
            node.name
            for card in map(story.card, filter(None, self._met))
            if card
            for _, expression in card.expressions()
            for node in walk(expression.tree)
            if isinstance(node, Variable)
        }

    def title(self) -> str:
        if not self._state.card:
            return "No dialogue has started"
        match self._state.prompt:
            case Ended(card, Cause.FLOW_END):
                return f"The dialogue ends at {self._quote(card)}"
            case Ended(card, Cause.HANG):
                return f"Hang at {self._quote(card)}"
            case Ended(card):
                return f"Dead end at {self._quote(card)}"
            case Asked():
                return f"The menu after {self._quote(self._state.card)}"
        return f"At {self._quote(self._state.card)}"

    def setting(self, world: FakeWorld) -> list[str]:
        """What this run met of a world that is not as in a new game."""
        values = [
            f"{code(name)} is {escape(show(world.variables[name]))}"
            for name in sorted(self._named)
            if name in world.variables and not same(world.variables[name], self._story.default(name))
        ]
        starts = sorted({step.state.start or "" for step in self._steps})
        seen = dict.fromkeys(card for start in starts for card in sorted(world.seen.get(start, ())))
        spent = [card for card in map(self._story.card, seen) if card and card.once and card.id in self._met]
        return [*values, *(f"{self._card(card.id)} has been seen" for card in spent)]

    def steps(self) -> list[str]:
        """One item for each thing that a tester does, with the debugger's step number, which Why refers to."""
        items: list[tuple[str, int, list[str]]] = []
        lines = 0
        for before, step in zip(self._steps, self._steps[1:], strict=False):
            if isinstance(step.command, Next) and before.state.phase is Phase.LINE:
                lines += 1
                line = self._card(before.state.card or "")
                if lines == 1:
                    items.append((f"Continue past {line}", step.number, []))
                else:
                    items[-1] = f"Continue past {lines:,} lines, the last being {line}", step.number, items[-1][2]
            elif instruction := self._instruction(step):
                items.append((instruction, step.number, []))
                lines = 0
            if items:
                items[-1][2].extend(self._answers(step))
        return [
            " ".join([f"{text}.", *dict.fromkeys(answers), f"*(step {number})*"]) for text, number, answers in items
        ]

    def outcome(self) -> str:
        if not self._state.card:
            return ""
        card = self._story.card(self._state.card)
        where = self._card(self._state.card)
        if card:
            where += f" on the board {escape(show(self._story.boards[card.board].label))}"
        match self._state.prompt:
            case Ended(_, cause, stalled, message):
                stall = " The game is not told that the dialogue is over." if stalled else ""
                return f"Play ends at {where}, with the cause {code(cause)}. {escape(message)}{stall}"
            case Asked(options):
                rows = [
                    self._card(each.card, each.text) + ("" if each.available else ": ruled out") for each in options
                ]
                return f"A menu opens after {where}:\n\n{_bullets(rows)}"
            case Said():
                return f"The line {where} is shown."
            case PinNeeded():
                return f"Play waits for a pin to be picked at {where}."
            case AnswerNeeded(function, args):
                return f"Play waits for the answer of {escape(call_text(function, args, self._story))} at {where}."
        return f"Play is paused at {where}."

    def reason(self, explanation: Explanation) -> str:
        when = "Next, from" if explanation.forecast else f"At step {explanation.step}, from"
        ways = [
            f"**{VERDICT_LABELS[way.verdict].capitalize()}:** {self._card(way.wire.target, way.title)}. "
            + escape(way.sentence)
            for way in explanation.ways
        ]
        return f"{when} {self._card(explanation.card)}. {explanation.summary}\n\n{_bullets(ways)}".rstrip()

    def values(self, explanation: Explanation) -> Iterator[str]:
        checks = [explanation.selector, *(check for way in explanation.ways for check in way.checks)]
        parts = (part for check in checks if check and check.trace for part in deciding_parts(check.trace))
        for leaf in (leaf for part in parts for leaf in part.walk()):
            if isinstance(leaf.node, Variable):
                yield f"{code(leaf.node.name)} is {escape(show(leaf.value))}"
            elif isinstance(leaf.node, Call) and not leaf.builtin:  # Only a game can answer it.
                result = "is not bound" if leaf.origin == "unbound" else f"returned {escape(show(leaf.value))}"
                yield f"{code(phrase_node(self._story, leaf.node))} {result}"

    def _instruction(self, step: Step) -> str:
        match step.command:
            case Start(card):
                where = self._card(card, start_title(self._story, card))
                return f"Start {'another' if step.parent and step.parent.visit else 'the'} dialogue at {where}"
            case Choose(card):
                words = next((event.text for event in step.events if isinstance(event, Chosen)), "")
                return f"Choose {self._card(card, words)}"
            case PickPin(pin):
                return f"Leave by the pin {escape(show(pin))}"
            case SetVariable(name, value) as edit if name in self._named or not edit.is_games_own:
                return f"{'The game sets' if edit.is_games_own else 'Set'} {code(name)} to {escape(show(value))}"
            case SetSeen(_, card, seen):
                return f"Mark {self._card(card)} as {'seen' if seen else 'not seen'}"
            case ForgetSeen(start):
                return f"Forget what was seen from {self._card(start)}" if start else "Forget all that was seen"
            case LoadWorld(world, name):
                setting = "; ".join(self.setting(world)[:MOST_ITEMS])
                which = f"the world {escape(show(name))}" if name else "a world"
                return f"Load {which}, in which {setting}" if setting else f"Load {which}"
        # Stubs and typed answers show as what the function returned, which is what a tester has to bring about.
        return ""

    def _answers(self, step: Step) -> Iterator[str]:
        for call in step.events:
            if isinstance(call, Called) and not call.builtin and call.result is not None:
                asked = call_text(call.function, call.args, self._story)
                yield f"Here {escape(asked)} returns {escape(show(call.result))}."

    def _quote(self, card: str, words: str = "") -> str:
        return escape(f"“{shorten(words or card_title(self._story, card), 100)}”")

    def _card(self, card: str, words: str = "") -> str:
        """A playbook's options and scenes have `words` that are not those of their card."""
        return "the end of the dialogue" if card == END else f"{self._quote(card, words)} ({code(card)})"
