"""Whether a dialogue has something new to say, by playing a visit ahead on a throw-away world."""

from collections import deque
from enum import IntEnum
from itertools import islice

from msgspec import Struct

from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step, writes_in
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Chosen, PinNeeded, Said
from tarinoi_debugger.story.phrases import card_title
from tarinoi_debugger.story.runner import State
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, same

# The list is made at every ending, so looking ahead must take no time that the user would notice.
_STEPS_FOR_ONE = 300
_STEPS_FOR_ALL = 5000
_CARDS_FOR_A_STEP = 4


class News(IntEnum):
    """In the order of the list."""

    NEW = 0
    UNMET = 1
    UNTRIED = 2
    UNKNOWN = 3
    NOTHING = 4


class _Look(Struct):
    """What a look ahead found, and all that it went by: the variables that it read, and the cards that it met."""

    world: FakeWorld
    values: dict[str, Value]
    cards: dict[str, tuple[bool, bool]]
    found: tuple[News, str] = News.UNKNOWN, ""


class _Reader(FakeHost):
    def __init__(self, story: Story, world: FakeWorld, look: _Look) -> None:
        super().__init__(story, world)
        self._look = look

    def read(self, variable: str) -> Value:
        if variable not in self._look.values:
            self._look.values[variable] = self._look.world.value(variable, self.story)
        return super().read(variable)


class Lookout:
    """A dialogue is played ahead again only when something that the last look went by has changed."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self._firsts = _Firsts()
        self._looks: dict[str, _Look] = {}
        self._lines: dict[str, frozenset[str] | None] = {}

    def stand_at(self, session: Session) -> None:
        now = session.now
        self._firsts.follow(session)
        self._world, self._steps_left = now.world, _STEPS_FOR_ALL
        self._shown, self._offered = (
            {card for (loaded, card), number in first.items() if loaded == now.loaded and number <= now.number}
            for first in (self._firsts.shown, self._firsts.offered)
        )
        self._shown.update(*now.world.seen.values())

    def news(self, start: str) -> tuple[News, str]:
        """With the first line that would be new, or the first option not tried."""
        if (look := self._looks.get(start)) and self._stands(look, start):
            return look.found
        if self._is_all_shown(start):
            return News.NOTHING, ""
        look = _Look(self._world, {}, {})
        look.found = self._play_ahead(start, look)
        if self._steps_left > 0:
            self._looks[start] = look
        return look.found

    def _stands(self, look: _Look, start: str) -> bool:
        old, new = look.world, self._world
        return (
            old.seen.get(start) is new.seen.get(start)
            and old.stubs is new.stubs
            and old.positions is new.positions
            and all(same(value, new.value(name, self.story)) for name, value in look.values.items())
            and all(known == (card in self._shown, card in self._offered) for card, known in look.cards.items())
        )

    def _is_all_shown(self, start: str) -> bool:
        if start not in self._lines and self._steps_left > 0:
            cards = list(islice(self.story.reached_from([start]), _STEPS_FOR_ONE))
            self._steps_left -= len(cards) // _CARDS_FOR_A_STEP
            # At a fork, a card that is no line may be offered too.
            forked = {target for card in cards if len(card.wires) > 1 for target in card.targets()}
            lines = frozenset(card.id for card in cards if card.kind == "line" or card.is_option or card.id in forked)
            self._lines[start] = lines if len(cards) < _STEPS_FOR_ONE else None
        return (known := self._lines.get(start)) is not None and known <= self._shown

    def _know(self, card: str, look: _Look) -> tuple[bool, bool]:
        """Whether the run has shown the card, and whether it has offered it."""
        look.cards[card] = known = card in self._shown, card in self._offered
        return known

    def _play_ahead(self, start: str, look: _Look) -> tuple[News, str]:
        """Every way, until a line comes that the run has not shown."""
        story, untried, whole = self.story, "", True
        waiting = deque[tuple[State, FakeWorld, frozenset[str], Move]]()
        waiting.append((story.runner.initial, self._world, frozenset(), Start(start)))
        met = set()
        written: set[str] = set()  # Places are told apart by these alone, since a game has thousands of variables.
        for _ in range(min(_STEPS_FOR_ONE, self._steps_left)):
            if not waiting:
                break
            self._steps_left -= 1
            state, world, spent, move = waiting.popleft()
            host = _Reader(story, world, look)
            state, events = story.runner.step(state, move, host)
            for event in events:
                if type(event) is Said or type(event) is Chosen:
                    if not self._know(event.card, look)[0]:
                        return News.NEW, event.text
                    spent |= {event.card} if story[event.card].once else set()
            written.update(write.variable for write in writes_in(events))
            values = ((name, host.read(name)) for name in written)
            changed = frozenset((name, value) for name, value in values if not same(value, look.values[name]))
            place = state.position(), spent, changed, host.world.positions, host.world.answers
            if not state.pending and place in met:
                continue
            met.add(place)
            whole = whole and not (isinstance(state.prompt, AnswerNeeded) and not state.prompt.choices)
            for onward in _moves(state):
                if isinstance(onward, Choose) and self._know(onward.card, look) == (False, True):
                    untried = untried or card_title(story, onward.card)
                else:
                    waiting.append((state, host.world, spent, onward))
        if untried:
            return News.UNTRIED, untried
        return News.NOTHING if whole and not waiting else News.UNKNOWN, ""


class _Firsts:
    """The step at which each card was first `shown` or `offered`, by the step that loaded the world and the card.

    It is kept from ending to ending, so that a long run is read once.
    """

    def __init__(self) -> None:
        self.shown: dict[tuple[int, str], int] = {}
        self.offered: dict[tuple[int, str], int] = {}
        self._read: Step | None = None

    def follow(self, session: Session) -> None:
        read, steps = self._read, session.steps
        if read and steps[read.number : read.number + 1] != [read]:
            self.shown, self.offered, read = {}, {}, None
        for step in steps[read.number + 1 if read else 0 : session.now.number + 1]:
            for event in step.events:
                if type(event) is Said or type(event) is Chosen:
                    self.shown.setdefault((step.loaded, event.card), step.number)
            for card in step.state.open_options:
                self.offered.setdefault((step.loaded, card), step.number)
            read = step
        self._read = read


def _moves(state: State) -> list[Move]:
    match state.prompt:
        case Asked():
            return list(map(Choose, state.open_options))
        case PinNeeded(pins=pins):
            return list(map(PickPin, pins))
        case AnswerNeeded(choices=choices):
            return list(map(Answer, choices))
    return [Next()] if state.in_visit else []
