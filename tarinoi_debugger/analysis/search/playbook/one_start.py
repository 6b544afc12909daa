"""A playbook's dead ends and shown lines, and a way to one of its cards."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from oxidd.util import DDMemoryError

from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal, Settings
from tarinoi_debugger.analysis.search.obstacles import Obstacle, loose_ends
from tarinoi_debugger.analysis.search.playbook.edges import GuardedEdges, NodeStage
from tarinoi_debugger.analysis.search.playbook.state_sets import Spread
from tarinoi_debugger.analysis.search.playbook.witness import witness
from tarinoi_debugger.analysis.search.tarinoi.one_start import NO_REPLAY, DeadEnd, StartResult
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Cause, Ended
from tarinoi_debugger.story.phrases import quote_card, quote_start, shorten


class PlaybookSearch:
    """Unless there is a `reason`, a goal that is not `met` cannot be."""

    def __init__(
        self, story: PlaybookStory, world: FakeWorld, start: str, settings: Settings, progress: Progress
    ) -> None:
        self._story, self._world = story, world
        self.reason = ""
        self._spread: Spread | None = None
        clock = Clock(settings.budget, progress)
        try:
            self._spread = Spread(GuardedEdges(story, world, start, settings.variables, clock))
            self._spread.run(clock)
        except GaveUp as error:
            self.reason = str(error)
        except DDMemoryError:
            self.reason, self._spread = "it has too many states to hold in memory", None
        self.places = self._spread.arrivals.keys() if self._spread else ()
        self.met = dict.fromkeys(place for place in self.places if isinstance(place, Goal))

    def witness(self, goal: Goal) -> Witness | None:
        if not self._spread or goal not in self.met:
            return None
        way = witness(self._story, self._world, self._spread.route(goal), goal)
        self.reason = self.reason or ("" if way else NO_REPLAY)
        return way


def _searches(
    story: PlaybookStory, world: FakeWorld, start: str, settings: Settings, progress: Progress
) -> Iterator[PlaybookSearch]:
    """The world's own values come first, since a way that changes no key is the most convincing."""
    if settings.variables != "fixed":
        yield PlaybookSearch(story, world, start, replace(settings, variables="fixed"), progress)
    yield PlaybookSearch(story, world, start, settings, progress)


def search_playbook(
    story: PlaybookStory, world: FakeWorld, start: str, settings: Settings, progress: Progress = no_progress
) -> StartResult:
    run = PlaybookSearch(story, world, start, settings, progress)
    dead_ends, undecided = [], set()
    for goal in [goal for goal in run.met if goal.cause]:
        progress()
        if (way := run.witness(goal)) and isinstance(way.prompt, Ended):
            dead_ends.append(DeadEnd(way.prompt, way))
        else:
            undecided.add(goal)
    entered = frozenset(goal.card for goal in run.met if goal.cause is None)
    return StartResult(start, tuple(dead_ends), entered, frozenset(undecided), run.reason)


def way_in_playbook(
    story: PlaybookStory,
    world: FakeWorld,
    above: Sequence[str],
    settings: Settings,
    starts: Sequence[str],
    progress: Progress,
) -> tuple[str | None, Witness | None, tuple[Obstacle, ...], str]:
    """A start and a way from it; or else the obstacles; or else why it is unknown. The entry is tried first.

    `above` holds the card, and then all that lead to it.
    """
    goal, leading, reason = Goal(above[0]), set(above), ""
    reached: set[object] = set()
    for start in [start for start in starts or story.starts if start in leading]:
        for run in _searches(story, world, start, settings, progress):
            if way := run.witness(goal):
                return start, way, (), ""
            reached.update(run.places)
        reason = reason or (run.reason and f"from {quote_start(story, start)}, {run.reason}")
    if reason:
        return None, None, (), reason
    return None, None, tuple(_obstacles(story, above[0], reached)) if reached else loose_ends(story, above, starts), ""


def _obstacles(story: PlaybookStory, wanted: str, reached: set[object]) -> Iterator[Obstacle]:
    """Nearest to the card first."""
    queue, known = [wanted], {wanted}
    for card in queue:
        title, condition = quote_card(story, card), story[card].condition
        if Goal(card, Cause.KEY_NEEDED_BOTH_WAYS) in reached:
            yield Obstacle(card, None, f"{title} needs one key as two types, so play ends on coming to it.")
        elif NodeStage(card, "arriving") in reached and condition:
            yield Obstacle(card, None, f"{title} needs “{shorten(condition.source)}”, which never holds there.")
        else:
            for source in dict.fromkeys(story.usage.sources.get(card, ())):
                if Goal(source) in reached:
                    yield Obstacle(card, source, _never_taken(story, source, card))
                elif source not in known:
                    known.add(source)
                    queue.append(source)


def _never_taken(story: PlaybookStory, source: str, card: str) -> str:
    before = story[source]
    needs = [condition.source for wire in before.wires if wire.target == card and (condition := before.pins[wire.pin])]
    closed = f"“{shorten(needs[0])}” is false, or " if needs else ""
    rival = "the weights leave it no chance" if before.kind == "random" else "another way on is taken first"
    cause = closed + rival
    return f"Play never goes from {quote_card(story, source)} to {quote_card(story, card)}: in every run, {cause}."
