"""A run as numbered steps, which a tester can follow in the game."""

from collections.abc import Collection, Iterator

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


def tester_steps(run: Session, new_lines: Collection[str], title: str) -> str:
    """Markdown. Each of the `new_lines` is marked where it is first shown."""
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
    number = 0
    for step in run.steps[1 : run.now.number + 1]:
        if order := _order(story, step):
            number += 1
            if isinstance(step.command, Choose) and _is_new(step, step.command.card, unseen):
                order += " (**new**)"
            text.append(f"{number}. {order}")
        indent = " " * len(f"{number}. ")
        text += (f"{indent}- {sight}" for sight in _sights(story, step, unseen))
    return "\n".join(text) + "\n"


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
