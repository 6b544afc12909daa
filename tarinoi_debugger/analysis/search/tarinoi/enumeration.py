"""The exact method for small dialogues: visit every distinct state of the real runner, nearest first."""

from collections import deque
from collections.abc import Collection, Hashable

from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal
from tarinoi_debugger.analysis.search.tarinoi.explorer import Explorer, Reached
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import identity
from tarinoi_debugger.story.runner import NOTHING_SEEN

MOST_STEPS = 500_000


def enumerate_states(explorer: Explorer, goals: Collection[Goal], clock: Clock, most_steps: int = MOST_STEPS) -> None:
    """Returns when every goal is met or no state is left. Then the goals not in `explorer.met` cannot be met."""
    waiting = {goal for goal in goals if goal not in explorer.met}
    queue, known, steps = deque([explorer.root]), set(), 0
    key = StateKeys(explorer)
    while queue and waiting:
        node = queue.popleft()
        for move in explorer.moves(node):
            for after in explorer.every_outcome(node, move):
                steps += 1
                if steps % 20 == 0:
                    clock.check()
                if steps > most_steps:
                    raise GaveUp("it has too many states to list")
                waiting.discard(after.goal)
                if (place := key(after)) not in known:
                    known.add(place)
                    queue.append(after)


class StateKeys:
    """Everything about a node that can affect what follows, and little else."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer = explorer
        self._once = NOTHING_SEEN.update(explorer.scope.once)

    def __call__(self, node: Reached, ignoring: Collection[str] = ()) -> Hashable:
        explorer, world, state = self._explorer, node.world, node.state
        scope, saturate = explorer.scope, explorer.domains.saturate
        changed = (
            (name, identity(saturate(name, value)))
            for name, value in world.variables.items()
            if name in scope.relevant
            and name not in ignoring
            and identity(value) != identity(scope.starting_value(name))
        )
        saved = world.seen.get(scope.seen_as, NOTHING_SEEN) if node.visit < explorer.visits else NOTHING_SEEN
        return (
            node.visit,
            state.position() if state.in_visit or node.visit < explorer.visits else None,
            state.seen.intersection(self._once) if state.in_visit else None,
            saved.intersection(self._once),
            frozenset(changed),
            node.settled if state.in_visit else None,
            world.positions,
            frozenset((question, identity(answer)) for question, answer in world.answers.items()),
        )
