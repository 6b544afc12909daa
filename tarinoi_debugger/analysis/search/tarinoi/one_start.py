"""Searches one start card. Each question ends as found (and replayed), proved, or unknown with the reason."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from msgspec import Struct
from oxidd.util import DDMemoryError

from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal, Settings
from tarinoi_debugger.analysis.search.tarinoi.counter_folding import Fold, fold_counters
from tarinoi_debugger.analysis.search.tarinoi.counter_laps import Laps
from tarinoi_debugger.analysis.search.tarinoi.enumeration import enumerate_states
from tarinoi_debugger.analysis.search.tarinoi.explorer import Explorer
from tarinoi_debugger.analysis.search.tarinoi.guided_play import Walker
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import ModelSetting, possible
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey, Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Model
from tarinoi_debugger.analysis.search.tarinoi.upper_bound import Sketch
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import SMALL_DOMAIN, Domains
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness, witness
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Cause, Ended
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.story import Story

NO_REPLAY = "a way that the search found did not replay"
_FEW_STEPS = 1500
_LARGE_DOMAIN = 4096
_FOLD_MARGINS = (4, 4, 4, SMALL_DOMAIN)


class DeadEnd(Struct, frozen=True):
    ending: Ended
    witness: Witness


class StartResult(Struct, frozen=True):
    """`entered`: the cards that some run enters or chooses. `undecided`: what is neither found nor ruled out.

    `reason` says why the search is not complete, and is empty if it is.
    """

    start: str
    dead_ends: tuple[DeadEnd, ...]
    entered: frozenset[str]
    undecided: frozenset[Goal]
    reason: str

    @property
    def complete(self) -> bool:
        return not self.reason


def search(
    story: Story,
    world: FakeWorld,
    start: str,
    settings: Settings,
    progress: Progress = no_progress,
    method: str | None = None,
) -> StartResult:
    """Every dead end and every line. `method`, `enumeration` or `bdd`, has that exact method do all the work."""
    run = Search(story, world, start, settings, progress)
    run.settle(lambda goal: goal.cause is not None or story[goal.card].kind == "line", method)
    dead_ends = []
    for goal in [goal for goal in run.explorer.met if goal.cause]:
        if (way := run.witness(goal)) and isinstance(way.prompt, Ended):
            dead_ends.append(DeadEnd(way.prompt, way))
    entered = frozenset(goal.card for goal in run.explorer.met if goal.cause is None)
    return StartResult(start, tuple(dead_ends), entered, frozenset(run.undecided), run.reason if run.undecided else "")


class Search:
    """After `settle`, a wanted goal is in `explorer.met`, or in `undecided` (see `reason`), or cannot be met."""

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        start: str,
        settings: Settings,
        progress: Progress = no_progress,
    ) -> None:
        if story.format is not TARINOI:
            raise TypeError("This search knows only Tarinoi's rules.")
        self._clock = Clock(settings.budget, progress)
        self.scope = Scope(story, world, start, settings.variables)
        self._domains = Domains(self.scope)
        self.explorer = Explorer(self._domains, settings.visits_in_a_row)
        self._laps = Laps(self.explorer)
        self.reason = NO_REPLAY
        self._curable = False
        self._open: list[Goal] = []
        self._unreplayed: list[Goal] = []

    @property
    def undecided(self) -> list[Goal]:
        return [goal for goal in self._open if goal not in self.explorer.met] + self._unreplayed

    def witness(self, goal: Goal) -> Witness | None:
        """For a goal that was met. If an ordinary session does not bear it out, the goal is undecided after all."""
        way = witness(self.explorer, goal)
        if way is None:
            self._unreplayed.append(goal)
        return way

    def settle(self, wanted: Callable[[Goal], bool], method: str | None = None) -> None:
        """From the cheapest method to the dearest, each given only what the others left open."""
        sketch = None
        if method != "enumeration":
            with suppress(GaveUp, DDMemoryError):
                sketch = Sketch(self._domains, self.explorer.visits, self._clock.share(0.5))
        goals = sketch.goals if sketch else [goal for card in self.scope.cards.values() for goal in _conceivable(card)]
        self._open = list(filter(wanted, goals))
        if self.scope.doubt:
            self.reason = self.scope.doubt
            with suppress(GaveUp):
                enumerate_states(self.explorer, self._open, self._clock, _FEW_STEPS)
            return
        attempts: list[Callable[[], None]] = []
        if method is None:
            attempts.append(lambda: Walker(self.explorer, self._clock.share(0.25)).pursue(self.undecided))
            attempts.append(lambda: self._enumerate(_FEW_STEPS))
        if sketch:
            attempts.append(lambda: self._bound_slices(sketch))
            attempts.append(lambda: self._bound_nearby(sketch))
            attempts.append(lambda: self._bound(sketch, sketch.keys, share=0.7))
            attempts.append(lambda: self._count_exactly(sketch, SMALL_DOMAIN))
        if method is None:
            attempts.append(lambda: Walker(self.explorer, self._clock.share(0.4)).count_up(self.undecided, self._laps))
        if sketch:
            attempts.append(lambda: self._bound_folded(sketch))
            attempts.append(lambda: self._count_exactly(sketch, _LARGE_DOMAIN))
        if method != "bdd":
            attempts.append(self._enumerate)
        for attempt in attempts:
            try:
                if self.undecided:
                    attempt()
            except GaveUp as error:
                self._explain(error)
            except DDMemoryError:
                self._explain(GaveUp("it has too many states to hold in memory"))

    def _explain(self, error: GaveUp) -> None:
        """A reason that names something the writer can change beats one that is only about size."""
        if error.curable or not self._curable:
            self.reason, self._curable = str(error), error.curable

    def _enumerate(self, *most_steps: int) -> None:
        enumerate_states(self.explorer, self.undecided, self._clock, *most_steps)
        self._rule_out(self.undecided, exact=True)

    def _bound_slices(self, sketch: Sketch) -> None:
        from tarinoi_debugger.analysis.search.tarinoi.slices import Slicer  # It imports networkx, which is slow.

        slicer = Slicer(self._domains, sketch, self.explorer.visits, self._clock.share(0.6))
        for goals in slicer.impossible(self.undecided):
            self._rule_out(goals, exact=False)

    def _bound_nearby(self, sketch: Sketch) -> None:
        keys, _ = sketch.deciding(self.undecided)
        if len(keys) < len(sketch.keys):
            self._bound(sketch, keys, share=0.2)

    def _bound(self, sketch: Sketch, keys: Collection[BitKey], share: float) -> None:
        """Track some of the state and let the rest be anything. What is still out of reach is out of reach for good."""
        setting = ModelSetting(self._domains, Space(self._narrow(keys), sketch.order))
        self._rule_out(self._unreachable(setting, sketch, self._clock.share(share))[0], exact=False)

    def _bound_folded(self, sketch: Sketch) -> None:
        """A way that does not replay shows up laps that the folds did not allow for, so the next try is finer."""
        domains, clock = self._domains, self._clock.share(0.6)
        counters = [name for name in sorted(domains.wide & domains.limits.keys()) if ("variable", name) in sketch.keys]
        folds: dict[str, Fold] = {}
        for margin in _FOLD_MARGINS:
            finer = fold_counters(domains, counters, self._laps.gains, margin) if self.undecided else {}
            if finer and finer != folds:
                folds = finer
                tracked = self._narrow(sketch.keys)
                tracked.update((("variable", name), fold.values) for name, fold in folds.items())
                setting = ModelSetting(domains, Space(tracked, sketch.order), folds=folds)
                self._rule_out(self._unreachable(setting, sketch, clock)[0], exact=False)

    def _narrow(self, keys: Collection[BitKey]) -> dict[BitKey, Sequence[object]]:
        domains = self._domains
        return {key: possible(domains, key) for key in keys if key[0] != "variable" or key[1] not in domains.wide}

    def _count_exactly(self, sketch: Sketch, size: int) -> None:
        """Track the wide counters too, each over its first values. That is exact unless play takes one beyond them."""
        if not (self._domains.wide or self._domains.vague):
            return
        tracked = {key: possible(self._domains, key) for key in sketch.keys}
        for name, values in self._domains.closure(size)[0].items():
            if ("variable", name) in tracked:
                tracked["variable", name] = values
        setting = ModelSetting(self._domains, Space(tracked, sketch.order), bounding=False)
        unreachable, beyond = self._unreachable(setting, sketch, self._clock.share(0.5))
        if beyond:
            raise GaveUp(f"{min(str(key[1]) for key in beyond)} takes too many values", curable=True)
        self._rule_out(unreachable, exact=True)

    def _unreachable(self, setting: ModelSetting, sketch: Sketch, clock: Clock) -> tuple[set[Goal], set[BitKey]]:
        """Each goal that the model reaches is tried on the real runner."""
        from tarinoi_debugger.analysis.search.tarinoi.symbolic.state_sets import (
            Reachability,  # It imports networkx, which is slow.
        )

        explorer, unreached = self.explorer, set(self.undecided)
        model = Model(setting, explorer.visits, sketch.cyclic, clock)
        reachability = Reachability(model, set(unreached), explorer.visits, clock)
        for place in reachability.explore():
            unreached.discard(place.goal)
            if place.goal not in explorer.met:
                self._laps.follow(reachability.legs_to(place), setting.folds, clock)
            if not unreached:
                break
        return unreached, reachability.out_of_range() if unreached else set()

    def _rule_out(self, goals: Collection[Goal], *, exact: bool) -> None:
        if exact and goals and self._domains.vague:
            raise GaveUp(
                f"{min(self._domains.vague)} has no stub, and may return too many values; give it one", curable=True
            )
        ruled_out = set(goals)
        self._open = [goal for goal in self._open if goal not in ruled_out]


def _conceivable(card: Card) -> list[Goal]:
    return [Goal(card.id), *(Goal(card.id, cause) for cause in Cause if cause is not Cause.FLOW_END)]
