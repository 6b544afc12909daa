"""A way to one card: found (and replayed), proved not to exist, or unknown with the reason."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.all_starts import limits_in_words, no_search
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal, Settings
from tarinoi_debugger.analysis.search.obstacles import Obstacle, Survey, loose_ends
from tarinoi_debugger.analysis.search.playbook.one_start import way_in_playbook
from tarinoi_debugger.analysis.search.tarinoi.enumeration import enumerate_states
from tarinoi_debugger.analysis.search.tarinoi.explorer import CallSlot, Explorer, Reached
from tarinoi_debugger.analysis.search.tarinoi.one_start import Search
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness, witness
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.commands import Move
from tarinoi_debugger.story.format import PLAYBOOK, TARINOI
from tarinoi_debugger.story.phrases import quote_card
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage
from tarinoi_debugger.story.values import Value

_NEAR_STEPS = 5000
_STARTS_FOR_A_BETTER_WAY = 8


class Turn(Struct, frozen=True):
    """Before this `step` of a run there was a way, and after it none. `change` ends a sentence on why, or is empty."""

    step: int
    change: str


class RouteResult(Struct, frozen=True):
    """With no `witness`, `reason` says why the answer is unknown. With neither, the `obstacles` bar every way.

    `limits` says what that proof takes for granted, where it is not the visits and the starting variables.
    A search from a step of a run may tell the `turn` at which the card went out of reach.
    """

    card: str
    start: str | None = None
    witness: Witness | None = None
    obstacles: tuple[Obstacle, ...] = ()
    reason: str = ""
    limits: str = ""
    turn: Turn | None = None

    @property
    def complete(self) -> bool:
        return not self.reason


def find_way(
    story: Story,
    world: FakeWorld,
    card: str,
    settings: Settings,
    starts: Sequence[str] = (),
    progress: Progress = no_progress,
) -> RouteResult:
    """From the nearest start that needs no assumption; failing that, by the way that needs fewest."""
    if story.format is PLAYBOOK:
        above = list(_cards_above(card, story.usage.sources))
        assert isinstance(story, PlaybookStory)
        answer = way_in_playbook(story, world, above, settings, starts, stage(progress, "Searching"))
        return RouteResult(card, *answer, limits_in_words(story, settings))
    if story.format is not TARINOI:
        return RouteResult(card, reason=no_search(story))
    ways: list[RouteResult] = []
    tried: list[str] = []
    reason, spare = "", _STARTS_FOR_A_BETTER_WAY
    overall = Clock(settings.time_limit)
    for start in _starts_above(story, card, starts, progress):
        if overall.left <= 0:
            reason = reason or "the time limit ran out"
            break
        settings = replace(settings, budget=min(settings.budget, overall.left))
        tried.append(start)
        tick = stage(progress, f"Searching from {quote_card(story, start)}")
        clock = Clock(settings.budget, tick)
        way = _plain_way(story, world, start, card, settings.visits_in_a_row, clock.share(0.25))
        if way is None and not ways:
            way, why = _any_way(story, world, start, card, replace(settings, budget=settings.budget * 0.75), tick)
            reason = reason or (why and f"from {quote_card(story, start)}, {why}")
        if way:
            ways.append(RouteResult(card, start, way))
        spare -= bool(ways)
        if (way and not way.assumptions) or not spare:
            break
    if ways:
        return min(ways, key=lambda reach: len(reach.witness.assumptions) if reach.witness else 0)
    if reason:
        return RouteResult(card, reason=reason)
    above = list(_cards_above(card, story.usage.sources))
    if not tried:
        return RouteResult(card, obstacles=loose_ends(story, above, starts))
    survey = Survey(story, above)
    for done, start in enumerate(tried):
        tick = partial(progress, "Finding the cause", done, len(tried))
        brief = replace(settings, budget=settings.budget / 4)
        survey.add(Search(story, world, start, brief, tick), Clock(brief.budget / 4, tick))
    return RouteResult(card, obstacles=survey.obstacles())


def _cards_above(card: str, sources: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """The card, and all from which wires lead to it, nearest first."""
    queue, known = [card], {card}
    for each in queue:
        yield each
        fresh = [source for source in sources.get(each, ()) if source not in known]
        known.update(fresh)
        queue += fresh


def _starts_above(story: Story, card: str, only: Sequence[str], progress: Progress) -> Iterator[str]:
    """The card's own board comes first, which mostly spares decoding the others."""
    left = set(only or story.starts)
    for board in (story[card].board, None):
        for _ in story.cards(board):
            progress("Reading cards")
        usage = story.usage if board is None else Usage(story.cards(board), story.functions)
        for each in _cards_above(card, usage.sources):
            if each in left:
                left.remove(each)
                yield each


def _plain_way(story: Story, world: FakeWorld, start: str, card: str, visits: int, clock: Clock) -> Witness | None:
    """The shortest way that assumes nothing, if it is near enough to be found by trying all."""
    explorer, goal = _Unassuming(Domains(Scope(story, world, start, "fixed")), visits), Goal(card)
    with suppress(GaveUp):
        enumerate_states(explorer, [goal], clock, _NEAR_STEPS)
    return witness(explorer, goal) if goal in explorer.met else None


def _any_way(
    story: Story, world: FakeWorld, start: str, card: str, settings: Settings, tick: Progress
) -> tuple[Witness | None, str]:
    """A way, or else why it is unknown whether there is one. The world's own values are tried first."""
    goal = Goal(card)
    modes = {"fixed": 0.3, settings.variables: 1.0 if settings.variables == "fixed" else 0.7}
    for mode, share in modes.items():
        run = Search(story, world, start, replace(settings, variables=mode, budget=settings.budget * share), tick)
        run.settle(goal.__eq__)
        if first := run.explorer.met.pop(goal, None):
            # The search stops at the first way, however roundabout. Trying all near ones gives the shortest.
            with suppress(GaveUp):
                enumerate_states(run.explorer, [goal], Clock(settings.budget / 10, tick), _NEAR_STEPS)
            run.explorer.met.setdefault(goal, first)
            if way := run.witness(goal):
                return way, ""
    return None, run.reason if run.undecided else ""


class _NeedsAnswer(Exception):
    pass


class _Unassuming(Explorer):
    """Leaves every variable as it is, and turns back wherever a function would have to be answered."""

    def every_outcome(self, node: Reached, move: Move) -> Iterator[Reached]:
        with suppress(_NeedsAnswer):
            yield self.advance(node, move, _as_it_is)


def _as_it_is(slot: CallSlot, values: Sequence[Value]) -> Value:
    *_, variable = slot
    if not variable:
        raise _NeedsAnswer
    return values[0]
