"""The calls of a run, by function."""

from collections.abc import Iterator, Sequence

from tarinoi_debugger.session.moment import Moment
from tarinoi_debugger.session.session import Session
from tarinoi_debugger.story.events import Called


class CallsSoFar:
    """Catching up costs only the steps that differ, however long the run is."""

    def __init__(self) -> None:
        self._moments: list[Moment] = []
        self._calls: dict[str, list[tuple[int, Called]]] = {}

    def __getitem__(self, function: str) -> Sequence[tuple[int, Called]]:
        """Each call with its step, oldest first."""
        return self._calls.get(function, ())

    def follow(self, session: Session) -> None:
        """The session may have gone on, gone back or taken another branch."""
        known, branch, last = self._moments, session.moments, session.now.number
        while known and (len(known) > last + 1 or known[-1] is not branch[len(known) - 1]):
            for call in _calls_in(known.pop()):
                self._calls[call.function].pop()
        for step in range(len(known), last + 1):
            known.append(branch[step])
            for call in _calls_in(known[-1]):
                self._calls.setdefault(call.function, []).append((step, call))


def _calls_in(moment: Moment) -> Iterator[Called]:
    return (event for event in moment.events if isinstance(event, Called))
