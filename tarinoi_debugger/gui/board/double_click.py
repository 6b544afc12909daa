"""What a double click on the board answers."""

from tarinoi_debugger.story.commands import Answer, Choose
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Prompt
from tarinoi_debugger.story.graph import Wire


def pick(prompt: Prompt | None, wire: Wire) -> Choose | Answer | None:
    """The command that takes a wire out of the current card, if it is a way that play is waiting to be told."""
    if isinstance(prompt, Asked):
        for option in prompt.options:
            if option.available and option.card == wire.target and option.pin in ("", wire.pin):
                return option.choice
    elif isinstance(prompt, AnswerNeeded) and prompt.shares:
        return next((Answer(arm) for arm in prompt.choices if str(arm) == wire.pin), None)
    return None
