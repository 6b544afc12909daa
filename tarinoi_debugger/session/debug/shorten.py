"""Cutting a run down to the fewest steps that can be found with the same ending."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import count

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.debug.variations import AnsweredCommand, Retracer, actions_to, place
from tarinoi_debugger.session.debug.watches import Watch
from tarinoi_debugger.session.run.edits import Edit
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Next, Start
from tarinoi_debugger.story.expressions import is_true

# Effort is counted in steps played, not in seconds, so that every machine finds the same result.
SEARCH_STEPS = 20_000
CUTTING_STEPS = 40_000
CUTTING_STEPS_PER_STEP = 4


def shorten(session: Session, progress: Progress = no_progress, until: str = "") -> Session:
    """A new session that ends as this one stands now, in no more steps. `progress` cancels by raising.

    With `until`, it ends where that condition is true. Raises `InputError` if the run so far never makes it true.
    """
    retracer = Retracer(session, _condition(session, until) if until else None)
    origin, *rest = [*_Shortener(session, retracer, progress).run().backward()][::-1]
    short = Session(session.story, origin.world)
    short.now, short.steps = origin, [origin]
    short.effects_before = session.effects_before
    for step in rest:
        short.add(step)
    return short


def _condition(session: Session, text: str) -> Callable[[Step], bool]:
    watch = Watch(session.story, text)

    def holds(step: Step) -> bool:
        with suppress(InputError):  # It may have no value yet.
            return is_true(watch.read(step.world, step.state.card))
        return False

    if not any(map(holds, session.now.backward())):
        watch.read(session.now.world, session.now.state.card)  # Raises what is wrong with it, if anything is.
        raise InputError(f"“{text}” is true at no step of this run.")
    return holds


class _OutOfEffortError(Exception):
    pass


class _Shortener:
    def __init__(self, session: Session, retracer: Retracer, progress: Progress) -> None:
        self._retracer = retracer
        self._progress = progress
        self._best = next(filter(self._retracer.arrived, session.steps))
        self._actions = actions_to(self._best)
        self._cutting_steps = CUTTING_STEPS + CUTTING_STEPS_PER_STEP * self._best.number
        self._limit = 0

    def run(self) -> Step:
        for stage, steps in (
            (self._search_from_anywhere, SEARCH_STEPS),
            (self._cut, self._cutting_steps),
            (self._search_from_last_edit_or_start, SEARCH_STEPS),
        ):
            self._limit = self._retracer.played + steps
            with suppress(_OutOfEffortError):
                stage()
        return self._best

    def _check_effort(self) -> None:
        total = 2 * SEARCH_STEPS + self._cutting_steps
        self._progress(done=min(self._retracer.played, total), total=total)
        if self._retracer.played > self._limit:
            raise _OutOfEffortError

    def _keep(self, end: Step) -> None:
        self._best, self._actions = end, actions_to(end)

    def _cut(self) -> None:
        """Leave out visits, round trips and ever smaller stretches, until nothing more can go."""
        longest = None
        while longest != self._best.number:
            longest = self._best.number
            self._cut_stretches(Start)
            self._cut_round_trips()
            self._cut_stretches(object)

    def _cut_stretches(self, beginning_with: type) -> None:
        bounds = self._bounds(beginning_with)
        size = len(bounds) - 1
        while size:
            first = 0
            while first < len(bounds) - 1:
                if self._drop(bounds[first], bounds[min(first + size, len(bounds) - 1)]):
                    bounds = self._bounds(beginning_with)
                else:
                    first += size
            size //= 2

    def _bounds(self, kind: type) -> list[int]:
        commands = enumerate(action.command for action in self._actions)
        return [*(n for n, each in commands if isinstance(each, kind) and each != Next()), len(self._actions)]

    def _cut_round_trips(self) -> None:
        first = 0
        while first < len(self._actions):
            if not any(self._drop(first, last) for last in self._returns_to(first)):
                first += 1

    def _returns_to(self, first: int) -> Iterator[int]:
        """The last and the next time that play came back to the card where this action was taken."""
        self._check_effort()
        if self._actions[first].command != Next():
            card = self._actions[first].before.state.card
            later = [n for n in range(first + 1, len(self._actions)) if self._actions[n].before.state.card == card]
            self._retracer.played += len(self._actions) // 100
            yield from dict.fromkeys(later[-1:] + later[:1])

    def _drop(self, first: int, last: int) -> bool:
        """Try the run without these actions, and then with only the edits among them."""
        edits = [action for action in self._actions[first:last] if isinstance(action.command, Edit)]
        for kept in ([], edits) if 0 < len(edits) < last - first else ([],):
            self._check_effort()
            rest = [*kept, *self._actions[last:]]
            self._retracer.played += len(rest) // 100
            if end := self._retracer.follow(self._actions[first].before, rest, self._best.number - 1):
                self._keep(end)
                return True
        return False

    def _search_from_anywhere(self) -> None:
        self._search(self._actions)

    def _search_from_last_edit_or_start(self) -> None:
        """A search of the whole run may have spent itself on the early steps."""
        bounds = [n for n, action in enumerate(self._actions) if isinstance(action.command, Edit | Start)]
        self._search(self._actions[bounds[-1] if bounds else 0 :])

    def _search(self, actions: Sequence[AnsweredCommand]) -> None:
        """Look for a shortcut, fewest steps first, from where any of these actions was taken."""
        order = count()
        queue = [(action.before.number, next(order), action.before) for action in actions]
        visited: set[Hashable] = set()
        while queue and queue[0][0] < self._best.number - 1:
            self._check_effort()
            step = heapq.heappop(queue)[2]
            if (situation := self._situation(step)) in visited:
                continue
            visited.add(situation)
            for action in self._retracer.ways_on(step):
                after = self._retracer.act(step, action)
                if after.number < self._best.number and self._retracer.arrived(after):
                    self._keep(after)
                heapq.heappush(queue, (after.number, next(order), after))

    def _situation(self, step: Step) -> Hashable:
        """What the rest of a run depends on. If two are wrongly taken for one, a shortcut is missed, nothing worse."""
        world, state = step.world, step.state
        self._retracer.played += (len(step.written) + len(step.spent_at)) // 20
        written = frozenset([(name, world.variables[name]) for name in step.written])
        answers = state.pending and repr(state.pending.replies), world.answers, world.positions
        # Hashed here, so that the search does not keep a copy of the variables for each situation.
        return hash((place(state), state.start, written, frozenset(step.spent_at), id(world.stubs), answers))
