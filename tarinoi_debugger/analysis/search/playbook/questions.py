"""What an expectation asks of the runs from one start of a playbook. Each answer is exact, and each way is replayed."""

from collections.abc import Callable, Collection, Iterable, Iterator

from msgspec.structs import replace

from tarinoi_debugger.analysis.lint.flow import cycles
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal
from tarinoi_debugger.analysis.search.playbook.edges import GuardedEdge, GuardedEdges, Marked, NodeStage, StageOrGoal
from tarinoi_debugger.analysis.search.playbook.state_sets import PlaybookLeg, Spread
from tarinoi_debugger.analysis.search.playbook.witness import Player, replayed
from tarinoi_debugger.analysis.search.tarinoi.one_start import NO_REPLAY
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Guard
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Cause

_ROUTES_COMPARED = 16


class Runs:
    """A method that returns None has proved that there is no such run. One that cannot tell raises `GaveUp`."""

    def __init__(self, story: PlaybookStory, world: FakeWorld, start: str, mode: str, clock: Clock) -> None:
        self._story, self._world = story, world
        ways = GuardedEdges(story, world, start, mode, clock)
        # A short cut to a loop's ending passes over the cards that play shows on its way round.
        self._ways = ways.rewired(way for way in ways if way.target != Goal(way.target.card, Cause.LOOP))
        self._keys = ways.keys
        self._spread = Spread(self._ways)
        self._spread.run(clock)

    def may_show(self, cards: Collection[str]) -> bool:
        return any(Goal(card) in self._spread.arrivals for card in cards)

    def showing(self, cards: Collection[str], clock: Clock, without: Collection[str] = ()) -> Witness | None:
        """A way to one of the cards that has not shown one of `without` before."""
        barred = set(map(Goal, without))
        spread = self._over((way for way in self._ways if way.source not in barred), clock) if barred else self._spread

        def bears_out(player: Player) -> bool:
            shown = player.shown
            return bool(shown) and shown[-1] in cards and set(without).isdisjoint(shown[:-1])

        return self._first([spread.route(goal) for goal in map(Goal, cards) if goal in spread.arrivals], bears_out)

    def showing_twice(self, cards: Collection[str], clock: Clock) -> Witness | None:
        routes = []
        for card in [card for card in cards if self.may_show([card])]:
            spread = self._over(self._remembering(card, cards), clock)
            again = [Marked(Goal(each), mark) for each in cards for mark in ("loud", "quiet")]
            again.remove(Marked(Goal(card), "quiet"))
            routes += [spread.route(place) for place in again if place in spread.arrivals]
        return self._first(routes, lambda player: sum(card in cards for card in player.shown) > 1)

    def losing(self, cards: Collection[str], clock: Clock) -> Witness | None:
        """A way whose last move is the first after which none of the cards can be shown."""
        targets: dict[StageOrGoal, Guard] = {Goal(card): self._keys.true for card in cards}
        hopeful = self._while_keys_are_free(self._spread.leading_to(targets, clock))
        lost = {place: ~states for place, states in hopeful.items()}
        ways = (
            replace(way, guard=way.guard & hopeful[way.source]) for way in self._known() if way.source not in targets
        )
        routes = self._routes_to(ways, lost, clock)

        def bears_out(player: Player, card: str) -> bool:
            arrived = player.session.now.state.card == card
            player.come_to_rest()
            return arrived and set(cards).isdisjoint(player.shown)

        if not routes:
            return None
        place, route = min(routes.items(), key=lambda each: _cost(each[1]))
        return self._first([route], lambda player: bears_out(player, place.card))

    def trapped(self, clock: Clock) -> Iterator[tuple[str, Witness]]:
        """For each circle that a run can never leave: a line or menu in it, and a way there."""
        spread, true = self._spread, self._keys.true
        speaking: dict[StageOrGoal, Guard] = {
            place: true
            for place in spread.reached
            if place == Goal(place.card) and self._story[place.card].kind == "line"
        }
        for way in self._known():
            if way.source == Goal(way.source.card) and self._story[way.source.card].kind == "choice":
                speaking[way.source] = speaking.get(way.source, self._keys.false) | (way.guard & ~way.quiet)
        # A run that will never speak again ends, if only as a silent loop.
        silent = {place: ~states for place, states in spread.leading_to(speaking, clock).items()}
        free = self._while_keys_are_free(spread.leading_to(silent, clock))
        stuck = {place: states & ~free[place] for place, states in spread.reached.items()}
        onward = {
            place: [way.target for way in self._ways.leaving[place] if (states & way.guard).satisfiable()]
            for place, states in stuck.items()
            if states.satisfiable()
        }
        for circle in cycles(onward):
            inside = {place: stuck[place] & speaking[place] for place in speaking if place in circle}
            if routes := self._routes_to(self._known(), inside, clock):
                place, route = min(routes.items(), key=lambda each: _cost(each[1]))
                yield place.card, self._replayed_to(place.card, route)

    def _replayed_to(self, card: str, route: list[PlaybookLeg]) -> Witness:
        def bears_out(player: Player) -> bool:
            player.come_to_rest()
            return player.session.now.state.card == card and player.session.now.state.in_visit

        way = self._first([route], bears_out)
        assert way
        return way

    def _known(self) -> Iterator[GuardedEdge]:
        return (way for way in self._ways if way.source in self._spread.reached)

    def _while_keys_are_free(self, sets: dict[StageOrGoal, Guard]) -> dict[StageOrGoal, Guard]:
        """Where the game may still change the keys, any values are as good as the best."""
        for place in (self._ways.root, *(way.target for way in self._known() if way.frees)):
            if place in sets and sets[place].satisfiable():
                sets[place] = self._keys.true
        return sets

    def _remembering(self, first: str, cards: Collection[str]) -> Iterator[GuardedEdge]:
        """The ways until `first` is shown, and marked copies for afterwards.

        While all has been quiet since, play cannot come back to it, for the runner ends such a loop.
        """
        for way in self._known():
            source, target = way.source, way.target
            assert not isinstance(source, Marked) and not isinstance(target, Marked)
            if source != Goal(source.card) or source.card not in cards:
                yield way
            yield replace(way, source=Marked(source, "loud"), target=Marked(target, "loud"))
            for place in [source] if source == Goal(first) else [Marked(source, "quiet")]:
                yield replace(way, source=place, target=Marked(target, "quiet"), guard=way.quiet)
                yield replace(way, source=place, target=Marked(target, "loud"), guard=way.guard & ~way.quiet)

    def _routes_to(
        self, ways: Iterable[GuardedEdge], wanted: dict[StageOrGoal, Guard], clock: Clock
    ) -> dict[StageOrGoal, list[PlaybookLeg]]:
        """To the first few of the places that play comes to with its keys among the values wanted there."""
        false, live = self._keys.false, self._spread.live
        tests = [
            GuardedEdge(place, Marked(place, "wanted"), states, false, live[place])
            for place, states in wanted.items()
            if isinstance(place, NodeStage | Goal)
        ]
        spread = self._over([*ways, *tests], clock)
        met = [place for place in spread.arrivals if isinstance(place, Marked)][:_ROUTES_COMPARED]
        routes: dict[StageOrGoal, list[PlaybookLeg]] = {}
        for place in met:
            routes[place.place] = spread.route(place)[:-1]
        return routes

    def _over(self, ways: Iterable[GuardedEdge], clock: Clock) -> Spread:
        spread = Spread(self._ways.rewired(ways))
        spread.run(clock)
        return spread

    def _first(self, routes: list[list[PlaybookLeg]], bears_out: Callable[[Player], bool]) -> Witness | None:
        for route in sorted(routes, key=_cost):
            if way := replayed(self._story, self._world, route, bears_out):
                return way
        if routes:
            raise GaveUp(NO_REPLAY)
        return None


def _cost(route: list[PlaybookLeg]) -> tuple[int, int]:
    return sum(len(leg.changes) for leg in route), len(route)
