"""`play` for people: Enter goes on, a number chooses, and the commands of `--json` work too."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from tarinoi_debugger.app.lookup import cards_called, full_title
from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.cli.narrator import Narrator, words
from tarinoi_debugger.cli.streams import is_terminal, read_command
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.script import (
    Order,
    ScriptLine,
    parse_command,
    parse_value,
    readable,
    split_word,
)
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, PinNeeded
from tarinoi_debugger.story.phrases import leaf, rules_note, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import Value, bare_value, show

T = TypeVar("T")

_HELP = {
    "Enter": "Go on to the next line, draw a random choice, or try a failed effect again.",
    "1, 2, 3…": "Choose an option, a pin, an arm or a start card.",
    "why": "Say why each wire was or was not taken. At a line, say what will happen next.",
    "back": "Undo the last thing you did.",
    "set NAME VALUE": "Change a variable, as in: set coins 5",
    "state": "List the variables and the cards seen.",
    "step": "Go on by one card only.",
    "again": "Talk again: start the same dialogue, keeping the variables and what was seen.",
    "start [CARD]": "Start at a card, by its id, a start card's label or an anchor. Alone, list the start cards.",
    "quit": "Leave.",
}
_PROMPTS = {
    Phase.IDLE: "start",
    Phase.PAUSED: "Enter",
    Phase.LINE: "Enter",
    Phase.MENU: "choose",
    Phase.PIN: "pin",
    Phase.QUESTION: "answer",
    Phase.HALTED: "Enter to try again",
    Phase.ENDED: "again, back, why or quit",
}
_SYNONYMS = {"why": "describe", "exit": "quit", "q": "quit", "undo": "back"}
_COMMANDS = {"next", "choose", "pin", "back", "describe", "state", "step", "quit", *_SYNONYMS}
_YES_OR_NO = {"yes": True, "y": True, "no": False, "n": False}
_MOST_STARTS_LISTED = 30


class TextPlay:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._session = player.session
        self._story = player.session.story
        self._narrator = Narrator(player.session)
        self._listed_starts: list[str] = []
        self._last_start: Start | None = None

    def run(self, start: str | None) -> None:
        if start is None and not self._story.starts:
            raise InputError(f"{self._story.title} has no start card. Name any card with --start CARD.")
        first = cards_called(self._story, start or "")
        if is_terminal(sys.stdin):
            # Importing it gives `input` line editing and history, on systems that have it.
            with suppress(ImportError):
                import readline  # noqa: F401
        self._narrator.say(f"{self._story.title}{rules_note(self._story)}. Type help for help.\n", "dim")
        if opening := self._pick_start(first):
            self._carry_out(opening)
        while True:
            try:
                request = self._understand(self._read())
                if request is Order.QUIT:
                    return
                if request is not None:
                    self._carry_out(request)
            except InputError as error:
                self._narrator.say(str(error), "red")

    def _read(self) -> str:
        phase = Phase.IDLE if self._listed_starts else self._session.now.state.phase
        if is_terminal(sys.stdin):
            with suppress(EOFError):
                return readable(input(f"[{_PROMPTS[phase]}] ")).strip()
        elif line := read_command():
            return readable(line).strip()
        self._narrator.say("")
        return "quit"

    def _carry_out(self, request: ScriptLine) -> None:
        match request:
            case Order.DESCRIBE:
                self._narrator.why()
            case Order.STATE:
                self._narrator.state(self._player.variables())
            case Order.BACK:
                self._player.back()
                self._listed_starts = []
                self._show_again()
            case Order.QUIT:
                pass
            case _:
                events = self._player.do(request)
                if isinstance(request, Start):
                    self._last_start = request
                    self._narrator.say(full_title(self._story, request.card), "bold underline")
                if not isinstance(request, SetVariable):
                    self._listed_starts = []
                self._narrator.tell(events)

    def _show_again(self) -> None:
        state = self._session.now.state
        if state.phase is Phase.IDLE:
            self._list_starts(list(self._story.starts))
        else:
            self._narrator.tell([state.prompt] if state.prompt else [])

    def _understand(self, line: str) -> ScriptLine | None:
        """None if the line has been dealt with already."""
        word, rest = split_word(line)
        verb = word.casefold()
        if verb in ("help", "?"):
            self._narrator.table((words(command, "bold"), words(meaning)) for command, meaning in _HELP.items())
            return None
        # A label such as “Back door” begins like a command.
        if rest and any(self._story[card].text.casefold() == line.casefold() for card in self._listed_starts):
            return self._reply(line)
        if verb == "start":
            return self._pick_start(cards_called(self._story, rest))
        if verb == "again" and self._last_start:
            return self._last_start
        if verb == "set":
            return self._assignment(rest)
        if verb == "answer" and rest:
            return Answer(_loose_value(rest))
        if verb in _COMMANDS:
            return parse_command(f"{_SYNONYMS.get(verb, verb)} {rest}")
        return self._reply(line)

    def _reply(self, line: str) -> ScriptLine | None:
        """A line that is no command answers whatever play waits for."""
        state = self._session.now.state
        if self._listed_starts and not line and state.phase is not Phase.IDLE:
            self._listed_starts = []
            self._show_again()
            return None
        if self._listed_starts or state.phase is Phase.IDLE:
            card = _by_number(line, self._listed_starts)
            return Start(card) if card else self._pick_start(cards_called(self._story, line))
        match state.prompt:
            case Asked(options) if not line and sum(option.available for option in options) == 1:
                return next(option.choice for option in options if option.available)
            case Asked() | PinNeeded() if not line:
                raise InputError("Type a number from the list, or help.")
            case Asked(options) if line.isdecimal():
                return _by_number(line, [option.choice for option in options if option.available]) or Choose(line)
            case PinNeeded(_, pins):
                return PickPin(_by_number(line, pins) or line)
            case AnswerNeeded(shares=shares) if shares and not line:
                return Answer(None)
            case AnswerNeeded(choices=choices) if line:
                return Answer(_answer(line, choices))
        if line:
            hint = did_you_mean(shorten(line), [*_COMMANDS, "again", "help", "set", "start"])
            raise InputError(f"“{shorten(line)}” means nothing here.{hint or ' Type help to see what does.'}")
        return Next()

    def _assignment(self, text: str) -> SetVariable:
        variables = self._story.variables
        name, value = _name_and_value(text, variables)
        if not value:
            raise InputError("Name a variable and its value, as in: set coins 5")
        if name not in variables:
            alike = [each for each in variables if name.casefold() in (each.casefold(), leaf(each).casefold())]
            if len(alike) > 1:
                raise InputError(f"Which one: {' or '.join(alike)}?")
            name = alike[0] if alike else name
        match variables[name].type if name in variables else "any":
            case "boolean":
                return SetVariable(name, _answer(value, (True, False)))
            case "number":
                number = _loose_value(value)
                if isinstance(number, bool | str):
                    raise InputError(f"{name} holds a number, such as 5 or 2.5.")
                return SetVariable(name, number)
            case "string":
                return SetVariable(name, parse_value(value) if value.startswith('"') else value)
            case _:
                return SetVariable(name, _loose_value(value))

    def _pick_start(self, cards: list[str]) -> Start | None:
        if len(cards) == 1:
            return Start(cards[0])
        self._list_starts(cards)
        return None

    def _list_starts(self, cards: list[str]) -> None:
        self._listed_starts = cards[:_MOST_STARTS_LISTED]
        self._narrator.say("Where do you want to start?", "bold")
        self._narrator.numbered(full_title(self._story, card) for card in self._listed_starts)
        if more := len(cards) - len(self._listed_starts):
            self._narrator.say(f"… and {more:,} more. Type part of a board's or a start card's label.", "dim")


def _name_and_value(text: str, variables: Iterable[str]) -> tuple[str, str]:
    """A playbook's key may hold spaces, and is typed with or without quotes."""
    spaced = (spelling for name in variables if " " in name for spelling in (name, f'"{name}"'))
    typed = max((each for each in spaced if text.casefold().startswith(f"{each.casefold()} ")), key=len, default="")
    return (typed.strip('"'), text[len(typed) :].strip()) if typed else split_word(text)


def _by_number(text: str, items: Iterable[T]) -> T | None:
    return next((item for number, item in enumerate(items, 1) if text == str(number)), None)


def _loose_value(text: str) -> Value:
    """People leave the quotes off text, and write True for true."""
    try:
        return parse_value(text) if text.startswith('"') else bare_value(text)
    except InputError:
        return text


def _answer(text: str, choices: tuple[Value, ...]) -> Value:
    """Where only a few answers make sense, anything else is more likely a slip than an answer."""
    if not choices:
        return _loose_value(text)
    if text in choices:
        return text
    spellings = {(each if isinstance(each, str) else show(each)).casefold(): each for each in choices}
    if True in choices:
        spellings |= _YES_OR_NO
    typed = text.strip('"“”').casefold()
    if typed not in spellings:
        raise InputError(f"Type {' or '.join(map(show, choices))}.")
    return spellings[typed]
