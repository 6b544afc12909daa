"""A playbook against what its designers expect, and the conversations in it that can never end."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations, product

from msgspec.structs import replace
from oxidd.util import DDMemoryError

from tarinoi_debugger.analysis.findings import EXPECTATION_BROKEN, NO_WAY_OUT, Finding
from tarinoi_debugger.analysis.search.all_starts import limits_in_words
from tarinoi_debugger.analysis.search.game.results import Judgement
from tarinoi_debugger.analysis.search.game.wording import any_of, assuming, broken_in_words, is_broken, shown_in_words
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Settings
from tarinoi_debugger.analysis.search.playbook.keys import WHOLE
from tarinoi_debugger.analysis.search.playbook.questions import Runs
from tarinoi_debugger.analysis.search.route import RouteResult
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.debug.watches import Watch, parse_condition
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import Expectation, GameFile
from tarinoi_debugger.story.events import Chosen
from tarinoi_debugger.story.expressions import Literal, Variable, is_true, walk
from tarinoi_debugger.story.phrases import quote_card, shorten
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.values import Value, is_number, same, show

_NO_MOVES = Witness((), ())


def judge_playbook(
    story: PlaybookStory,
    world: FakeWorld,
    game: GameFile,
    settings: Settings,
    progress: Progress = no_progress,
    starts: Iterable[str] | None = None,
    unsettled: Callable[[str, str], object] = lambda _start, _reason: None,
) -> tuple[list[Finding], list[Judgement]]:
    """A search for `no_way_out` that is not finished is told to `unsettled`, with its start and the reason."""
    judge, findings = _Judge(story, world, settings, progress), []
    for start in story.starts if starts is None else starts:
        try:
            with _giving_up():
                clock = judge.clock()
                findings += [_no_way_out(story, start, *each) for each in judge.runs(start, clock).trapped(clock)]
        except GaveUp as error:
            unsettled(start, str(error))
    judgements = [judge.judge(each) for each in game.expect]
    return [*findings, *(_broken(story, world, each) for each in judgements if each.verdict == "broken")], judgements


class _Judge:
    def __init__(self, story: PlaybookStory, world: FakeWorld, settings: Settings, progress: Progress) -> None:
        self._story, self._world, self._settings = story, world, settings
        self._whole = Clock(settings.time_limit, progress)
        self._openings = list(_openings(story))
        self._runs: dict[str, Runs] = {}

    def clock(self) -> Clock:
        return self._whole.share(1, self._settings.budget)

    def runs(self, start: str, clock: Clock) -> Runs:
        runs = self._runs.get(start) or Runs(self._story, self._world, start, self._settings.variables, clock)
        if start in self._openings:
            self._runs[start] = runs
        return runs

    def judge(self, expectation: Expectation) -> Judgement:
        try:
            with _giving_up():
                way = self._way(expectation, self.clock())
        except (GaveUp, InputError) as error:
            return Judgement(expectation, "unknown", reason=str(error).rstrip("."))
        return Judgement(expectation, "holds" if bool(way) == (expectation.kind == "reachable") else "broken", way)

    def _way(self, expectation: Expectation, clock: Clock) -> Witness | None:
        kind, cards = expectation.kind, expectation.cards
        if kind == "always":
            mode = self._settings.variables
            return way_to_condition(self._story, self._world, expectation.holds, mode, clock, wanted=False)
        leading = [runs for start in self._openings if (runs := self.runs(start, clock)).may_show(cards)]
        if kind == "stays_reachable":
            return next(filter(None, (runs.losing(cards, clock) for runs in leading)), None) if leading else _NO_MOVES
        if kind == "at_most_once":
            return next(filter(None, (runs.showing_twice(cards, clock) for runs in leading)), None)
        return next(filter(None, (runs.showing(cards, clock, expectation.first) for runs in leading)), None)


def _openings(story: PlaybookStory) -> Iterator[str]:
    """A run begins at the entry, or at a scene to which nothing leads from there, since the game must start that."""
    covered: set[str] = set()
    for start in story.starts:
        if start not in covered:
            covered.update(card.id for card in story.reached_from([start]))
            yield start


@contextmanager
def _giving_up() -> Iterator[None]:
    try:
        yield
    except DDMemoryError:
        raise GaveUp("it has too many states to hold in memory") from None


def _no_way_out(story: PlaybookStory, start: str, card: str, way: Witness) -> Finding:
    message = (
        f"Once play is at {quote_card(story, card)}, this conversation can never end: every way on leads back into it."
    )
    return Finding(NO_WAY_OUT, "error", card, assuming(message, way), start=start, witness=way)


def _broken(story: PlaybookStory, world: FakeWorld, judgement: Judgement) -> Finding:
    expectation, way = judgement.expectation, judgement.witness
    session, card, step = Session(story, world), next(iter(expectation.cards), None), "starting"
    for command in way.commands if way else ():
        state = session.now.state
        chosen = [event.text for event in session.step(command) if isinstance(event, Chosen)]
        if expectation.kind != "stays_reachable":
            card = session.now.state.card or card
        elif state.card and state.phase is not Phase.PAUSED and not isinstance(command, SetVariable):
            card, step = state.card, f"choosing “{shorten(chosen[0])}”" if chosen else quote_card(story, state.card)
    if expectation.kind == "always":
        when = "once the game changes a key" if way and way.commands else "at the outset"
        message = is_broken(expectation, f"it is false {when}")
    elif not (way and way.commands):
        message = broken_in_words(story, expectation, None)
    elif expectation.kind == "stays_reachable":
        message = is_broken(expectation, f"after {step}, no way is left to {any_of(story, expectation.cards)}")
    else:
        message = shown_in_words(story, expectation, card or "")
    message = assuming(message, way) if way else message
    return Finding(EXPECTATION_BROKEN, "error", card, message, witness=way, detail=expectation.name)


def way_to_condition(
    story: PlaybookStory, world: FakeWorld, text: str, mode: str, clock: Clock, *, wanted: bool = True
) -> Witness | None:
    """The fewest keys to set for the condition to be as `wanted`. Only the game changes a key, so no move is needed."""
    nodes = list(walk(parse_condition(story, text.strip())))
    watch, constants = Watch(story, text), [node.value for node in nodes if isinstance(node, Literal)]
    keys = dict.fromkeys(node.name for node in nodes if isinstance(node, Variable) and mode != "fixed")
    others = {
        key: [value for value in _telling(story, key, constants) if not same(value, world.value(key, story))]
        for key in keys
    }
    for changed in (each for size in range(len(keys) + 1) for each in combinations(keys, size)):
        for values in product(*map(others.__getitem__, changed)):
            clock.check()
            changes = dict(zip(changed, values, strict=True))
            if is_true(watch.read(replace(world, variables=world.variables.update(changes)), None)) == wanted:
                session, commands = Session(story, world), tuple(SetVariable(*each) for each in changes.items())
                session.do(*commands)
                return Witness(
                    commands, tuple(f"{key} is {show(value)} at the start" for key, value in changes.items())
                )
    return None


def route_to_condition(
    story: PlaybookStory, world: FakeWorld, text: str, settings: Settings, progress: Progress
) -> RouteResult:
    try:
        way = way_to_condition(story, world, text, settings.variables, Clock(settings.budget, progress))
    except GaveUp as error:
        return RouteResult("", reason=str(error))
    return RouteResult("", witness=way, limits=limits_in_words(story, settings))


def _telling(story: PlaybookStory, key: str, constants: list[Value]) -> list[Value]:
    numbers: list[Value] = [0, WHOLE, *(each + by for each in constants if is_number(each) for by in (0, -1, 1))]
    texts: list[Value] = ["", key, *(each for each in constants if isinstance(each, str))]
    kind = story.variables[key].type if key in story.variables else "any"
    flags: list[Value] = [True, False]
    return {"boolean": flags, "number": numbers, "string": texts}.get(kind, flags + numbers + texts)
