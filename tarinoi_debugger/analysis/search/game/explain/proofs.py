"""Small questions whose answers go into a cause. One that is not settled soon is left unknown."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, partial

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.explain.writes import writes_of
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.questions import Question, showing
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp
from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.story.expressions import Call, Node, walk

_AT_FIRST, _AT_LAST = 0.1, 4.0
"""The seconds for each question, so that a hard one does not take the time of many easy ones."""


class Proofs:
    """The `closed` cards are known never to be shown."""

    def __init__(self, answers: Answers, closed: Collection[str], clock: Clock) -> None:
        self.scope, self.play, self.bounds = answers.scope, answers.play, answers.bounds
        self.story, self.machine = answers.scope.story, answers.bounds.machine
        self._answers, self._closed, self._clock = answers, closed, clock
        self._asked: dict[Question, Reached | bool] = {}
        self._seconds, self._about = _AT_FIRST, ""
        self.writes = cache(partial(writes_of, answers.scope))
        self._lasting: dict[frozenset[str], bool] = {}

    def try_harder(self) -> bool:
        """Forget the questions that were left unknown. False if there are none, or no time."""
        unknown = [question for question, answer in self._asked.items() if not answer]
        for question in unknown:
            del self._asked[question]
        self._seconds = _AT_LAST
        return bool(unknown) and self._clock.left > 0

    def turn_to(self, card: str) -> None:
        """What follows is about this card's condition, so a proof will need what the card's own did."""
        self._about = card

    def ask(self, question: Question) -> Reached | bool:
        """A playthrough, or else whether there is proved to be none."""
        if question not in self._asked:
            self._asked[question] = False
            with suppress(GaveUp):
                if self._clock.left > 0:
                    keys = self._answers.keys
                    if question.condition and question not in keys:
                        keys[question] = dict(keys.get(showing([self._about]), {}))
                    self._asked[question] = self._answers.ask(question, self._clock.share(1, self._seconds)) or True
        return self._asked[question]

    def is_known_closed(self, card: str) -> bool:
        return card in self._closed or not any(place in self.bounds.facts for place in arrivals([card]))

    def is_shown(self, card: str) -> bool | None:
        if card in self.play.shown:
            return True
        if self.is_known_closed(card):
            return False
        answer = self.ask(showing([card]))
        with suppress(GaveUp):
            self.play.spread(self._clock)
        return True if isinstance(answer, Reached) else False if answer else None

    def stand_at(self, card: str) -> Reached | None:
        """A playthrough that is about to leave the card."""
        stands = self.play.stands
        return next((stands[place][0] for place in departures(card) if place in stands), None)

    def never_holds(self, condition: Node, place: Position | None = None) -> bool:
        """By the bounds alone: anywhere, or at the place."""
        bounds = self.bounds
        return not any(
            all(mask & (bounds.at(place, key) if place else bounds.possible(key)) for key, mask in needs.items())
            for arc in self.machine.test(condition).arcs
            for needs in arc.alternatives
        )

    def is_plain(self, condition: Node) -> bool:
        """Whether it only compares variables, and so comes to the same wherever it is tested."""
        if any(self.story.miscounted(node) for node in walk(condition) if isinstance(node, Call)):
            return False
        calls = [node.function for node in walk(condition) if isinstance(node, Call)]
        builtins = [None if name in self.scope.world.stubs else self.story.function(name).builtin for name in calls]
        return all(builtin and not builtin.writes for builtin in builtins)

    def are_lasting(self, variables: Iterable[str]) -> bool:
        """Whether play comes to rest between any two writes of them. The exact method looks only where it rests."""
        names = frozenset(variables)
        if names not in self._lasting:
            self._lasting[names] = self._rests_between(
                {p for n in names for p in self.bounds.writers.get(("variable", n), ())}
            )
        return self._lasting[names]

    def _rests_between(self, writers: set[Position]) -> bool:
        def is_said(place: Position) -> bool:
            return place.stage == "enter" and self.scope.cards[place.card].kind == "line"

        waiting = [place for place in writers if not is_said(place)]
        known = set(waiting)
        for place in waiting:
            for arc in self.bounds.leaving[place]:
                if arc.to.stage != "choose":
                    if arc.to in writers:
                        return False
                    if arc.to not in known and not is_said(arc.to):
                        known.add(arc.to)
                        waiting.append(arc.to)
        return True


def departures(card: str) -> tuple[Position, Position]:
    return Position("leave", card), Position("pass", card)
