"""Carries out a script's commands on a session."""

import random
from collections.abc import Callable

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.run.script import Action, StepOnce, option_name
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Answer, Choose
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Event, refusal_in
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.values import Value


class Player:
    """A command that is refused raises `InputError`, and changes nothing. Any other is followed by `moved`."""

    def __init__(self, session: Session, moved: Callable[[], None] = lambda: None) -> None:
        self.session = session
        self._moved = moved

    def do(self, request: Action | StepOnce) -> list[Event]:
        action = request.action if isinstance(request, StepOnce) else request
        if isinstance(action, Choose):
            action = self._option(action)
        elif action == Answer(None) and isinstance(asks := self.session.now.state.prompt, AnswerNeeded) and asks.shares:
            action = Answer(None, random.getrandbits(32))
        events = self.session.do(action, single=isinstance(request, StepOnce))
        if reason := refusal_in(events):
            raise InputError(reason)
        self._moved()
        return events

    def back(self) -> None:
        if not self.session.back():
            raise InputError("There is nothing to undo.")
        self._moved()

    def variables(self) -> dict[str, Value]:
        """Every declared variable, and any other that was set."""
        names = sorted({*self.session.story.variables, *self.session.now.world.variables})
        return {name: self.session.value(name) for name in names}

    def _option(self, choice: Choose) -> Choose:
        """A number counts the available options, unless it is the id of one."""
        menu = self.session.now.state.prompt
        if not isinstance(menu, Asked):
            return choice
        named = {option_name(option.choice): option.choice for option in menu.options}
        available = [option.choice for option in menu.options if option.available]
        if not choice.card.isdecimal() or choice in available:
            return named.get(option_name(choice), choice)
        numbered = {str(number): each for number, each in enumerate(available, 1)}
        if choice.card not in numbered:
            raise InputError(
                f"There is no option {shorten(choice.card)}: the menu has {count(len(available), 'option')}."
            )
        return numbered[choice.card]
