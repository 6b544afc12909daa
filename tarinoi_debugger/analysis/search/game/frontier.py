"""Which questions are worth asking: those at the edge of what play has come to."""

from collections.abc import Container, Iterable

from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position


class Frontier:
    """`closed` places are proved out of reach. `stuck` ones were asked about in this round, with no answer."""

    def __init__(self, bounds: Bounds, play: Playthroughs) -> None:
        self._entering, self._stands = bounds.entering, play.stands
        self.closed: set[Position] = set()
        self.stuck: set[Position] = set()

    def is_cut_off(self, places: Iterable[Position]) -> bool:
        """Whether every way to the places goes through a closed one."""
        return not self._has_way(places, ())

    def is_held_up(self, places: Iterable[Position]) -> bool:
        """Whether every way goes through a stuck one, so that asking would only repeat its failure."""
        return bool(self.stuck) and not self._has_way(places, self.stuck)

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
