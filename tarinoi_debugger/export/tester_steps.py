"""A run as numbered steps, which a tester can follow in the game."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from tarinoi_debugger.export.markdown import code, escape
from tarinoi_debugger.session.run.edits import SetStub, SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Answer, Choose, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Cause, Chosen, Ended, PinNeeded, Said
from tarinoi_debugger.story.phrases import board_path, call_text, card_title, count, shorten, start_title
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

_LONGEST_QUOTE = 160
_PART_STEPS = 50  # A part ends at the next start of a dialogue, where a game can be saved.
_MOST_PART_STEPS = 200  # Or else at the next choice.
_MOST_BOARDS = 3


@dataclass
class _Part:
    """One sitting. It has the tester's steps from `first` to `last`, and begins after the log's step `origin`."""

    origin: Step
    first: int
    last: int = 0
    boards: dict[str, None] = field(default_factory=dict)
    text: list[str] = field(default_factory=list)


def tester_steps(run: Session, new_lines: Collection[str], title: str, log: str) -> str:
    """Markdown. Each of the `new_lines` is marked where it is first shown. `log` names the run's file."""
    story, world, unseen = run.story, run.steps[0].world, set(new_lines)
    text = [f"# {escape(title)}", ""]
    text += [
        f"Begin a new game of {_quote(story.title)}. Between the steps, go on past each line. "
        f"This shows {count(len(unseen), 'line')} marked **new**.",
        "",
    ]
    if world.variables:
        values = (f"{code(name)} is {code(show(value))}" for name, value in sorted(world.variables.items()))
        text += [f"At the outset, {', '.join(values)}.", ""]
    parts = _parts(run, unseen)
    text += _in_parts(parts, log) if parts[1:] else parts[0].text
    return "\n".join(text) + "\n"


def _in_parts(parts: list[_Part], log: str) -> Iterator[str]:
    yield (
        f"Its {parts[-1].last:,} steps are in {len(parts):,} parts. Save the game after each, under its number: "
        f"you can then stop, or hand over. To come to a part without a save, open {code(log)} in the debugger, go in "
        "**Timeline** to the step that the part names, and choose **Game › Play this in the game**."
    )
    for number, part in enumerate(parts, 1):
        boards = ", ".join(map(escape, list(part.boards)[:_MOST_BOARDS]))
        more = f" and {len(part.boards) - _MOST_BOARDS:,} more" if len(part.boards) > _MOST_BOARDS else ""
        yield from ("", f"## Part {number:,} of {len(parts):,}: {boards}{more}", "")
        span = f"Steps {part.first:,} to {part.last:,}."
        if number > 1:
            place = "in the same dialogue" if part.origin.state.in_visit else f"from the save of part {number - 1:,}"
            span += f" Go on {place}, or from step {part.origin.number:,} in Timeline."
        yield from (span, "", *part.text)


def _parts(run: Session, unseen: set[str]) -> list[_Part]:
    story, number, parts = run.story, 0, [_Part(run.steps[0], 1)]
    for step in run.steps[1 : run.now.number + 1]:
        if order := _order(story, step):
            number += 1
            most = _PART_STEPS if isinstance(step.command, Start) else _MOST_PART_STEPS
            if isinstance(step.command, Start | Choose) and step.parent and number - parts[-1].first >= most:
                parts.append(_Part(step.parent, number))
            parts[-1].last = number
            if isinstance(step.command, Start | Choose):
                parts[-1].boards[board_path(story, step.command.card)] = None
            if isinstance(step.command, Choose) and _is_new(step, step.command.card, unseen):
                order += " (**new**)"
            parts[-1].text.append(f"{number}. {order}")
        indent = " " * len(f"{number}. ")
        parts[-1].text += (f"{indent}- {sight}" for sight in _sights(story, step, unseen))
    return parts


def _order(story: Story, step: Step) -> str:
    """What the tester does at this step, if anything."""
    prompt = step.parent.state.prompt if step.parent else None
    match step.command:
        case Start(card):
            return f"**Start {_quote(start_title(story, card))}**, in {escape(board_path(story, card))}."
        case Choose() as choice if isinstance(prompt, Asked):
            return _choice(prompt, choice)
        case PickPin(pin) if isinstance(prompt, PinNeeded):
            return f"At {_quote(card_title(story, prompt.card))}, the game must take the pin {code(pin)}."
        case Answer(value) if isinstance(prompt, AnswerNeeded) and prompt.shares:
            return f"The random choice must take arm {code(show(value))}. If it does not, try again."
        case Answer(value) if isinstance(prompt, AnswerNeeded):
            return (
                f"The game must answer {code(call_text(prompt.function, prompt.args, story))} with {code(show(value))}."
            )
        case SetVariable(name, value):
            return f"Have the game set {code(name)} to {code(show(value))}."
        case SetStub(function):
            return f"From here on, {code(function)} is the game's own."
    return ""


def _choice(menu: Asked, choice: Choose) -> str:
    offered = [option for option in menu.options if option.available]
    chosen = next(option for option in offered if option.card == choice.card and choice.pin in ("", option.pin))
    words = _quote(chosen.text)
    is_plain = chosen.text.strip() and sum(_quote(option.text) == words for option in offered) == 1
    return f"Choose {words}" if is_plain else f"Choose option {offered.index(chosen) + 1}, {words}"


def _sights(story: Story, step: Step, unseen: set[str]) -> Iterator[str]:
    card, prompt = step.state.card or "", step.state.prompt
    if _is_new(step, card, unseen):
        speaker = next((event.speaker for event in step.events if isinstance(event, Said | Chosen)), None)
        yield f"**new:** {f'{escape(speaker)}: ' if speaker else ''}{_quote(card_title(story, card))}"
    if isinstance(prompt, Ended) and not isinstance(step.command, SetVariable | SetStub):
        is_sound = prompt.cause is Cause.FLOW_END
        yield "The dialogue ends." if is_sound else f"A known dead end: {escape(prompt.message)}"


def _is_new(step: Step, card: str, unseen: set[str]) -> bool:
    """True only once for each line."""
    state = step.state
    is_shown = state.card == card and (state.phase is Phase.LINE or (state.phase is Phase.PAUSED and not state.skipped))
    if is_shown and card in unseen:
        unseen.remove(card)
        return True
    return False


def _quote(words: str) -> str:
    return f"“{escape(shorten(words, _LONGEST_QUOTE))}”"
