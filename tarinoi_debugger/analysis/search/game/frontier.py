"""Which questions are worth asking: those at the edge of what play has come to."""

from collections.abc import Collection, Container, Iterable

from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.machine import arrivals
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position


class Frontier:
    """`closed` places are proved out of reach. `stuck` ones were asked about in this round, with no answer."""

    def __init__(self, bounds: Bounds, play: Playthroughs) -> None:
        self._entering, self._leaving, self._stands = bounds.entering, bounds.leaving, play.stands
        self.closed: set[Position] = set()
        self.stuck: set[Position] = set()

    def is_cut_off(self, places: Iterable[Position]) -> bool:
        """Whether every way to the places goes through a closed one."""
        return not self._has_way(places, ())

    def is_held_up(self, places: Iterable[Position]) -> bool:
        """Whether every way goes through a stuck one, so that asking would only repeat its failure."""
        return bool(self.stuck) and not self._has_way(places, self.stuck)

    def by_stake(self, lines: Collection[str]) -> list[str]:
        """First the line at the edge that has the most of the others behind it, then those, and so on."""
        cone = [place for place in arrivals(lines) if place in self._entering]
        within, edge = set(cone), list[tuple[Position, str]]()
        for place in cone:
            if place in self._stands or place.stage == "gate":
                edge.append((place, ""))
            else:
                fresh = {arc.source for arc in self._entering[place]} - within - self.closed
                within |= fresh
                cone += fresh
        edge.sort(key=lambda each: (each[0].card, each[0].stage))  # Sets have no steady order.
        within.difference_update(place for place, _ in edge)
        behind: dict[str, dict[str, None]] = {}
        for place, first in edge:
            for arc in self._leaving[place]:
                if arc.to in within:
                    within.remove(arc.to)
                    line = arc.to.card if arc.to.card in lines and arc.to.stage in ("enter", "choose") else ""
                    edge.append((arc.to, first or line))
                    if line:
                        behind.setdefault(first or line, {})[line] = None
        ordered = (line for group in sorted(behind.values(), key=len, reverse=True) for line in group)
        return list(dict.fromkeys([*ordered, *lines]))

    def _has_way(self, places: Iterable[Position], barred: Container[Position]) -> bool:
        waiting = [place for place in places if place in self._entering and place not in self.closed]
        known = set(waiting)
        for place in waiting:
            if place in self._stands or place.stage == "gate":
                return True
            for arc in self._entering[place]:
                source = arc.source
                if source not in known and source not in self.closed:
                    known.add(source)
                    if source not in barred:
                        waiting.append(source)
                    elif Position("leave", source.card) in self._stands:
                        return True
        return False
