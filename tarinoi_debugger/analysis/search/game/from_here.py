"""A way on from a step of a user's run, or the step of that run after which there was none.

A run can stand where no playthrough does: after an edit, a start that the game forbids, or a start in mid-dialogue.
So the game is modelled from the run's own world, and its bounds are made to cover where the run has stood.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from msgspec.structs import replace
from rpds import HashTrieSet

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.no_return import first_lost, what_changed
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs, place_of
from tarinoi_debugger.analysis.search.game.questions import answer_at, showing
from tarinoi_debugger.analysis.search.game.routes import price, replayed, way_to
from tarinoi_debugger.analysis.search.game.scope import GameScope, UnderWay
from tarinoi_debugger.analysis.search.game.ways import IN_ANY_PLAYTHROUGH, MANY_DIALOGUES, SECONDS_NEARBY, way_in_game
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Goal, Settings
from tarinoi_debugger.analysis.search.route import RouteResult, Turn
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Reached, every_picker
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.session.run.edits import Edit, SetVariable
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.events import Called
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story

_SECONDS_TO_COMPARE = 2


def way_from(
    story: Story, step: Step, game: GameFile, settings: Settings, card: str, progress: Progress = no_progress
) -> RouteResult:
    """With no way, there is a `turn`, or `obstacles` if the run never had one, or neither if that is not known."""
    if Reached(step.state, step.world).goal == Goal(card):
        return RouteResult(card, step.state.start, Witness((), ()))
    clock = Clock(settings.time_limit, stage(progress, "Searching on from here"))
    unaided = replace(game, game_sets=())
    if len(story.starts) >= MANY_DIALOGUES:
        with suppress(GaveUp):
            brief, own = clock.share(0.1, SECONDS_NEARBY), [step.state.start, story.nearest_start(card)]
            if way := _Stretch(story, [step], unaided, "fixed", card, brief, own).witness(step, brief):
                return RouteResult(card, step.state.start, way)
    try:
        here = _Stretch(story, [step], game, settings.variables, card, clock)
        way = here.witness(step, clock.share(1, settings.budget))
    except GaveUp as stop:
        return RouteResult(card, reason=str(stop))
    if way is None:
        with suppress(GaveUp):
            return _when_lost(story, step, game, settings, card, clock, progress)
        return RouteResult(card, limits=IN_ANY_PLAYTHROUGH)
    if any(isinstance(command, SetVariable) and command.name in here.scope.inputs for command in way.commands):
        with suppress(GaveUp):  # A way on which the game sets nothing is better, however long.
            plain = _Stretch(story, [step], unaided, "fixed", card, clock)
            way = plain.witness(step, clock.share(0.25, settings.budget / 4)) or way
    return RouteResult(card, step.state.start, way)


def _when_lost(
    story: Story, step: Step, game: GameFile, settings: Settings, card: str, clock: Clock, progress: Progress
) -> RouteResult:
    run = [*step.backward()][::-1]
    run = run[max(0, sum(each.state.phase is Phase.IDLE for each in run) - 1) :]
    parts = {each: steps for steps in _stretches(story, run) for each in steps}
    models: dict[Step, _Stretch] = {}

    def model(at: Step) -> _Stretch:
        steps = parts[at]
        if steps[0] not in models:
            if len(models) > 1:  # Each is as large as the game.
                del models[next(iter(models))]
            models[steps[0]] = _Stretch(story, steps, game, settings.variables, card, clock)
        return models[steps[0]]

    def is_lost(at: Step) -> bool:
        progress("Finding the step at which it was lost")
        return model(at).way(at, clock.share(1, settings.budget)) is None

    # What was lost can come back only where the run did what no player can, so each such step is asked.
    breaks = [index for index, each in enumerate(run) if parts[each][0] is each or not _is_fair(game, each)]
    for first, last in reversed([*pairwise([*breaks, len(run) - 1])]):
        if run[first] is step or is_lost(run[first]):
            continue
        lost = run[first + first_lost(run[first : last + 1], is_lost)]
        change = "" if isinstance(lost.command, Edit) else model(lost).change(lost, clock.share(1, settings.budget))
        return RouteResult(card, limits=IN_ANY_PLAYTHROUGH, turn=Turn(lost.number, change))
    if run[0].state.phase is not Phase.IDLE:  # It began from a save, so the game's beginning says nothing of it.
        return RouteResult(card, limits=IN_ANY_PLAYTHROUGH)
    barred = way_in_game(story, run[0].world, game, settings, card, progress=progress)
    return RouteResult(card, obstacles=barred.obstacles, limits=IN_ANY_PLAYTHROUGH)


def _is_fair(game: GameFile, step: Step) -> bool:
    """Whether the step is surely one that the search would take too."""
    if isinstance(step.command, Start) and step.parent:
        card = step.command.card
        return card == step.state.start and card not in game.starts and not step.parent.state.in_visit
    return isinstance(step.command, Next | Choose)


def _stretches(story: Story, run: Sequence[Step]) -> list[list[Step]]:
    """A new one begins wherever a value may have come in that the game's own cards do not give."""
    starts, stretches = set(story.starts), list[list[Step]]()
    for step in run:
        calls = (event for event in step.events if isinstance(event, Called))
        answered = any(
            call.origin in ("game", "asked") and (call.writes or type(call.result) is not bool) for call in calls
        )
        if not stretches or answered or isinstance(step.command, Edit) or step.state.start not in starts:
            stretches.append([])
        stretches[-1].append(step)
    return stretches


class _Stretch:
    """A model of the game that holds for each of these steps, between which nothing but the cards changed the world."""

    def __init__(
        self,
        story: Story,
        steps: Sequence[Step],
        game: GameFile,
        variables: str,
        card: str,
        clock: Clock,
        only: Collection[str | None] = (),
    ) -> None:
        self.scope = scope = GameScope(story, steps[0].world, game, variables, only=only)
        self._question, self._starts = showing([card]), set(scope.starts)
        self._play = Playthroughs(scope, Domains(scope))
        self._nodes = {step: self._node(step) for step in steps}
        self._stands = {step: list(self._next_stands(node, clock)) for step, node in self._nodes.items()}
        scope.under_way = self._under_way([node for nodes in self._stands.values() for node in nodes])
        self._answers = Answers(scope, clock)

    def way(self, step: Step, clock: Clock) -> tuple[Reached, Reached] | None:
        """A stand at or just after the step, and the answer that goes on from it. None is a proof."""
        answers, question, stands = self._answers, self._question, self._stands[step]
        for stand in stands:
            if answer_at(answers.steering, question, stand):
                return stand, stand
        if not all(map(self._is_modelled, stands)):
            raise GaveUp("play stands at a card that no start card leads to, so end this dialogue first")
        for method in (answers.find, answers.decide):
            for stand in stands:
                if found := method(question, clock, stand):
                    return stand, found
        return None

    def witness(self, step: Step, clock: Clock) -> Witness | None:
        if (way := self.way(step, clock)) is None:
            return None
        stand, found = way
        if found is not stand:
            stand, found = self._cheapest(step, way, clock.share(0.25, _SECONDS_TO_COMPARE))
            found = way_to(self._answers, self._question, found, clock, stand)
        return replayed(self._answers.play, found, since=self._nodes[step], visits=step.visits)

    def _cheapest(self, step: Step, way: tuple[Reached, Reached], clock: Clock) -> tuple[Reached, Reached]:
        """At a menu, the first option that has a way is seldom the one to choose."""
        ways = [way]
        with suppress(GaveUp):
            for stand in self._stands[step]:
                if stand is not way[0] and (found := self._answers.find(self._question, clock, stand)):
                    ways.append((stand, found))
        return min(ways, key=lambda each: price(each[1], self._nodes[step]))

    def change(self, step: Step, clock: Clock) -> str:
        """What the step spent or overwrote that the card depends on."""
        if step.parent is None or self.way(step, clock):
            return ""
        return what_changed(self._answers, self._question, replace(self._nodes[step], parent=self._node(step.parent)))

    def _node(self, step: Step) -> Reached:
        """The game can set nothing until the visit is over."""
        started = HashTrieSet(start for start in self.scope.only_once if start in step.visits)
        return Reached(step.state, step.world, settled=self._play.all_inputs, started=started)

    def _next_stands(self, node: Reached, clock: Clock) -> Iterator[Reached]:
        """The model has no place for an open menu or question, only for what comes of it."""
        if node.state.phase not in (*MID_LEG, Phase.QUESTION):
            yield node
            return
        for move in self._play.moves(node):
            for picker in every_picker():
                clock.check()
                if after := self._play.advance(node, move, picker):
                    yield from self._next_stands(after, clock)

    def _is_modelled(self, node: Reached) -> bool:
        state = node.state
        return not state.in_visit or (state.start in self._starts and state.card in self.scope.cards)

    def _under_way(self, stands: list[Reached]) -> UnderWay:
        places: dict[str, dict[Position, None]] = {}
        seen: set[str] = set()
        for node in filter(self._is_modelled, stands):
            if node.state.in_visit and (place := place_of(node)):
                places.setdefault(node.state.start or "", {})[place] = None
            seen.update(node.state.seen)
        worlds = {id(node.world.variables): node.world for node in stands}
        return UnderWay({start: list(each) for start, each in places.items()}, list(worlds.values()), seen)
