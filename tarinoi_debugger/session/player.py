"""Carries out a script's commands on a session."""

from collections.abc import Callable

from tarinoi_debugger.session.script import Action, Step
from tarinoi_debugger.session.session import Session
from tarinoi_debugger.story.commands import Choose
from tarinoi_debugger.story.errors import InputError
from tarinoi_debugger.story.events import Asked, Event, Refused
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.values import Value


class Player:
    """A command that is refused raises `InputError`, and changes nothing. Any other is followed by `moved`."""

    def __init__(self, session: Session, moved: Callable[[], None] = lambda: None) -> None:
        self.session = session
        self._moved = moved

    def do(self, request: Action | Step) -> list[Event]:
        action = request.action if isinstance(request, Step) else request
        if isinstance(action, Choose):
            action = self._option(action)
        events = self.session.do(action, single=isinstance(request, Step))
        if events and isinstance(events[-1], Refused):
            raise InputError(events[-1].reason)
        self._moved()
        return events

    def back(self) -> None:
        if self.session.now.parent is None:
            raise InputError("There is nothing to undo.")
        self.session.back()
        self._moved()

    def variables(self) -> dict[str, Value]:
        """Every declared variable, and any other that was set."""
        names = sorted({*self.session.story.variables, *self.session.now.world.variables})
        return {name: self.session.value(name) for name in names}

    def _option(self, choice: Choose) -> Choose:
        """A number counts the available options, unless it is the id of one."""
        menu = self.session.now.state.prompt
        if not isinstance(menu, Asked) or not choice.card.isdecimal():
            return choice
        available = [option.card for option in menu.options if option.available]
        if choice.card in available:
            return choice
        numbered = {str(number): card for number, card in enumerate(available, 1)}
        if choice.card not in numbered:
            raise InputError(
                f"There is no option {shorten(choice.card)}: the menu has {count(len(available), 'option')}."
            )
        return Choose(numbered[choice.card])
