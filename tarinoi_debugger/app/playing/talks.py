"""Whom the player can talk to now, those with something new to say first."""

from collections.abc import Iterator

from msgspec import Struct

from tarinoi_debugger.app.playing.news import Lookout, News
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.expressions import is_true
from tarinoi_debugger.story.phrases import count, shorten, start_title
from tarinoi_debugger.story.story import Story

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
        self._lookout: Lookout | None = None
        self._latest: tuple[Step, GameFile, list[Talk]] | None = None

    def at(self, session: Session, game: GameFile) -> list[Talk]:
        """Every dialogue: those with news first, and those that the game does not allow last.

        Of those with the same mark, the nearest folder comes first, since a quest is usually kept together.
        """
        if not (self._latest and self._latest[0] is session.now and self._latest[1] is game):
            story, here = session.story, _folder(session.story, session.now.state.card)

            def rank(talk: Talk) -> tuple[bool, News, int]:
                there = _folder(story, talk.start)
                shared = sum(here[:depth] == there[:depth] for depth in range(1, len(here) + 1))
                return bool(talk.objection), talk.news, -shared

            talks = sorted(self._list(session, game), key=rank)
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
        if self._lookout is None or self._lookout.story is not story:
            self._lookout = Lookout(story)
        lookout = self._lookout
        lookout.stand_at(session)
        for start in story.starts:
            objection, visits = self.objection(session, game, start), now.visits.get(start, 0)
            met = visits or now.world.seen.get(start)
            news, line = (News.UNKNOWN, "") if objection else lookout.news(start) if met else (News.UNMET, "")
            board = story.boards[story[start].board].label
            yield Talk(start, start_title(story, start), board, visits, news, line, objection)


def _folder(story: Story, card_id: str | None) -> tuple[str, ...]:
    card = story.card(card_id) if card_id else None
    return story.boards[card.board].folder if card else ()


def matching(talks: list[Talk], text: str) -> list[Talk]:
    """Those whose title and board hold every word, in any letter case."""
    wanted = text.casefold().split()
    return [talk for talk in talks if all(word in f"{talk.title} {talk.board}".casefold() for word in wanted)]
