"""Whom the player can talk to now, and who has something new to say."""

from collections import deque
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step, writes_in
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Chosen, PinNeeded, Said
from tarinoi_debugger.story.expressions import is_true
from tarinoi_debugger.story.phrases import card_title, count, shorten, start_title
from tarinoi_debugger.story.runner import NOTHING_SEEN, State
from tarinoi_debugger.story.story import Story

# The list is made at every ending, so looking ahead must take no time that the user would notice.
_STEPS_FOR_ONE = 300
_STEPS_FOR_ALL = 5000


class News(IntEnum):
    """In the order of the list."""

    NEW = 0
    UNMET = 1
    UNTRIED = 2
    UNKNOWN = 3
    NOTHING = 4


_MARKS = {
    News.NEW: "something new",
    News.UNMET: "not met yet",
    News.UNTRIED: "options not tried",
    News.UNKNOWN: "",
    News.NOTHING: "nothing new",
}


class Talk(Struct, frozen=True):
    """`line` is the first that would be new. `objection` says why the game would not start the dialogue now."""

    start: str
    title: str
    board: str
    visits: int
    news: News
    line: str = ""
    objection: str = ""

    @property
    def mark(self) -> str:
        return "not now" if self.objection else _MARKS[self.news]

    @property
    def detail(self) -> str:
        if self.objection:
            return f"{self.objection[0].upper()}{self.objection[1:]}."
        return f"“{shorten(self.line, 120)}”" if self.line else count(self.visits, "visit") if self.visits else ""


class Talks:
    """It keeps what it has worked out for the latest step."""

    def __init__(self) -> None:
        self._watches: dict[str, Watch] = {}
        self._firsts = _Firsts()
        self._latest: tuple[Step, GameFile, list[Talk]] | None = None

    def at(self, session: Session, game: GameFile) -> list[Talk]:
        """Every dialogue: those with news first, and those that the game does not allow last."""
        if not (self._latest and self._latest[0] is session.now and self._latest[1] is game):
            talks = sorted(self._list(session, game), key=lambda talk: (bool(talk.objection), talk.news))
            self._latest = session.now, game, talks
        return self._latest[2]

    def objection(self, session: Session, game: GameFile, start: str) -> str:
        """Why the game would not start the dialogue now, as the end of a sentence, or nothing."""
        rule = game.starts.get(start)
        if rule and rule.once and start in session.now.visits:
            return "the game starts it only once"
        if not (rule and rule.when):
            return ""
        watch = self._watches.get(rule.when)
        if watch is None or watch.story is not session.story:
            watch = self._watches[rule.when] = Watch(session.story, rule.when)
        try:
            holds = is_true(watch.read(session.now.world, None, session.game))
        except InputError:
            return ""  # A condition with no answer rules nothing out.
        return "" if holds else f"the game starts it only when {shorten(rule.when, 120)}"

    def _list(self, session: Session, game: GameFile) -> Iterator[Talk]:
        story, now = session.story, session.now
        self._firsts.follow(session)
        lookout = _Lookout(story, now, self._firsts)
        for start in story.starts:
            objection, visits = self.objection(session, game, start), now.visits.get(start, 0)
            met = visits or now.world.seen.get(start)
            news, line = (News.UNKNOWN, "") if objection else lookout.news(start) if met else (News.UNMET, "")
            board = story.boards[story[start].board].label
            yield Talk(start, start_title(story, start), board, visits, news, line, objection)


def matching(talks: list[Talk], text: str) -> list[Talk]:
    """Those whose title and board hold every word, in any letter case."""
    wanted = text.casefold().split()
    return [talk for talk in talks if all(word in f"{talk.title} {talk.board}".casefold() for word in wanted)]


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


class _Lookout:
    """Plays a visit on a throw-away world, every way, until a line comes that the run has not shown."""

    def __init__(self, story: Story, now: Step, firsts: _Firsts) -> None:
        self._story, self._world, self._steps_left = story, now.world, _STEPS_FOR_ALL
        self._shown, self._offered = (
            {card for (loaded, card), number in first.items() if loaded == now.loaded and number <= now.number}
            for first in (firsts.shown, firsts.offered)
        )
        self._shown.update(*now.world.seen.values())

    def news(self, start: str) -> tuple[News, str]:
        story, untried, whole = self._story, "", True
        waiting: deque[tuple[State, FakeWorld, Move]] = deque([(story.runner.initial, self._world, Start(start))])
        met, before, seen_before = set(), self._world.variables, self._world.seen.get(start, NOTHING_SEEN)
        written: set[str] = set()  # Places are told apart by these alone, since a game has thousands of variables.
        for _ in range(min(_STEPS_FOR_ONE, self._steps_left)):
            if not waiting:
                break
            self._steps_left -= 1
            state, world, move = waiting.popleft()
            host = FakeHost(story, world)
            state, events = story.runner.step(state, move, host)
            for event in events:
                if isinstance(event, Said | Chosen) and event.card not in self._shown:
                    return News.NEW, event.text
            written.update(write.variable for write in writes_in(events))
            values = ((name, host.world.variables.get(name)) for name in written)
            changed = frozenset((name, value) for name, value in values if value != before.get(name))
            fresh = state.seen - seen_before if state.seen != seen_before else ()
            spent = frozenset(card for card in fresh if (seen := story.card(card)) and seen.once)
            place = state.position(), spent, changed, host.world.positions, host.world.answers
            if not state.pending and place in met:
                continue
            met.add(place)
            whole = whole and not (isinstance(state.prompt, AnswerNeeded) and not state.prompt.choices)
            for onward in _moves(state):
                if isinstance(onward, Choose) and onward.card in self._offered and onward.card not in self._shown:
                    untried = untried or card_title(story, onward.card)
                else:
                    waiting.append((state, host.world, onward))
        if untried:
            return News.UNTRIED, untried
        return News.NOTHING if whole and not waiting else News.UNKNOWN, ""


def _moves(state: State) -> list[Move]:
    match state.prompt:
        case Asked():
            return list(map(Choose, state.open_options))
        case PinNeeded(pins=pins):
            return list(map(PickPin, pins))
        case AnswerNeeded(choices=choices):
            return list(map(Answer, choices))
    return [Next()] if state.in_visit else []
