"""Results, each with what it rests on, so that an edit undoes only those that it can affect."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar, cast

from msgspec import Struct, field

from tarinoi_debugger.analysis.search.tarinoi.explorer import Reached
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position

_Result = TypeVar("_Result")


class Grounds(Struct):
    """Playthroughs that end at `nodes`, and proofs about the `keys` and `places` that looked at the `starts` alone."""

    nodes: set[Reached] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)
    keys: set[BitKey] = field(default_factory=set)
    places: set[Position] = field(default_factory=set)


class Memory:
    def __init__(self) -> None:
        self.results: dict[Hashable, tuple[Any, Grounds]] = {}
        self._working: list[Grounds] = []

    def recall(self, name: Hashable, work: Callable[[], _Result]) -> _Result:
        """The work is done only if its result is not known. Whatever it notes meanwhile is what that rests on."""
        if name not in self.results:
            self._working.append(grounds := Grounds())
            try:
                self.results[name] = work(), grounds
            finally:
                self._working.pop()
        result, grounds = self.results[name]
        self.note(grounds.nodes, grounds.starts, grounds.keys, grounds.places)
        return cast(_Result, result)

    def note(
        self,
        nodes: Iterable[Reached | None] = (),
        starts: Iterable[str] = (),
        keys: Iterable[BitKey] = (),
        places: Iterable[Position] = (),
    ) -> None:
        if self._working:
            grounds = self._working[-1]
            grounds.nodes.update(filter(None, nodes))
            grounds.starts.update(starts)
            grounds.keys.update(keys)
            grounds.places.update(places)
