"""A player's way through a whole game, to a card or to where a condition holds."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.analysis.search.game.explain.causes import obstacles, obstacles_to
from tarinoi_debugger.analysis.search.game.questions import Question, showing
from tarinoi_debugger.analysis.search.game.routes import replayed, way_to
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock, GaveUp, Settings
from tarinoi_debugger.analysis.search.route import RouteResult
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.story import Story

IN_ANY_PLAYTHROUGH = "in any order of dialogues, however often each is visited"
MANY_DIALOGUES, SECONDS_NEARBY = 100, 2
"""Such a game takes long to model, so the card's own dialogue is tried first, though a better way may lie outside."""


def way_in_game(
    story: Story,
    world: FakeWorld,
    game: GameFile,
    settings: Settings,
    card: str = "",
    when: str = "",
    starts: Sequence[str] = (),
    progress: Progress = no_progress,
) -> RouteResult:
    """With `starts`, the card is to be shown in a visit of one of them. Raises `InputError` for a bad condition."""
    condition = card_condition(story, when) if when else None
    asked = [condition] if condition else []
    questions = [Question(condition=condition) if condition else showing([card])]
    if starts and not condition:
        questions = [replace(questions[0], start=start) for start in dict.fromkeys(map(story.nearest_start, starts))]
    clock = Clock(settings.time_limit, stage(progress, "Searching the game"))
    unaided = replace(game, game_sets=())
    if not condition and len(story.starts) >= MANY_DIALOGUES:
        with suppress(GaveUp):
            brief = clock.share(0.1, SECONDS_NEARBY)
            own = [each.start or story.nearest_start(card) for each in questions]
            nearby = Answers(GameScope(story, world, unaided, "fixed", only=own), brief)
            if way := _way(nearby, questions, card, brief):
                return way
    try:
        answers = Answers(GameScope(story, world, game, settings.variables, asked), clock)
        way = _way(answers, questions, card, clock.share(1, settings.budget))
    except GaveUp as stop:
        return RouteResult(card, reason=str(stop))
    if way is None:
        brief = clock.share(1, settings.budget / 4)
        barring = obstacles_to(answers, condition, brief) if condition else obstacles(answers, [card], brief, starts)
        return RouteResult(card, obstacles=barring, limits=IN_ANY_PLAYTHROUGH)
    commands = way.witness.commands if way.witness else ()
    if any(isinstance(command, SetVariable) and command.name in answers.scope.inputs for command in commands):
        with suppress(GaveUp):  # A way on which the game sets nothing is better, however long.
            plain = Answers(GameScope(story, world, unaided, "fixed", asked), clock)
            return _way(plain, questions, card, clock.share(0.25, settings.budget / 4)) or way
    return way


def way_to_dead_end(
    story: Story, world: FakeWorld, game: GameFile, settings: Settings, card: str, progress: Progress = no_progress
) -> RouteResult | None:
    """None if play never gets stuck at the card, or the search cannot tell."""
    endings = frozenset(Position("end", card, cause) for cause in Cause if cause is not Cause.FLOW_END)
    clock = Clock(settings.time_limit, stage(progress, "Searching the game"))
    with suppress(GaveUp):
        answers = Answers(GameScope(story, world, game, settings.variables, []), clock)
        return _way(answers, [Question(places=endings)], card, clock.share(1, settings.budget))
    return None


def _way(answers: Answers, questions: list[Question], card: str, clock: Clock) -> RouteResult | None:
    for method in (answers.find, answers.decide):
        for question in questions:
            if found := method(question, clock):
                node = way_to(answers, question, found, clock)
                return RouteResult(card, node.state.start, replayed(answers.play, node, whole=not card))
    return None
