"""A route to a card or to a condition, or why there is none."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.check import settings_from
from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.run.edits import Edit
from tarinoi_debugger.session.run.history import summarize
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, GameFile
from tarinoi_debugger.story.commands import Answer, Choose, Next, Start
from tarinoi_debugger.story.events import AnswerNeeded, Cause, Ended
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.phrases import full_stop, quote_card, quote_start
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import show

if TYPE_CHECKING:
    from tarinoi_debugger.analysis.search.route import RouteResult, Turn


def find_route(
    story: Story,
    world: FakeWorld,
    card: str,
    settings: Settings,
    starts: Sequence[str],
    progress: Progress = no_progress,
    *,
    game: GameFile = NO_GAME_FILE,
    when: str = "",
) -> "RouteResult":
    """To the card, or with no card, to where `when` is true. With no `starts`, any start will do.

    Cards are named as a user names them.
    """
    # Kept out of the window's start-up.
    from tarinoi_debugger.analysis.search.route import find_way
    from tarinoi_debugger.formats.playbook.story import PlaybookStory

    named = tuple(dict.fromkeys(card_called(story, name) for name in starts))
    card = "" if when and not card else card_called(story, card)
    settings = settings_from(story, named, settings, game)
    if settings.visits is None and story.format is TARINOI:
        from tarinoi_debugger.analysis.search.game.ways import way_in_game

        return way_in_game(story, world, game, settings, card, when, named, progress)
    if when and isinstance(story, PlaybookStory):
        from tarinoi_debugger.analysis.search.playbook.expectations import route_to_condition

        return route_to_condition(story, world, when, settings, progress)
    if when:
        raise InputError("A way to a condition needs the search of the whole game, not of each dialogue alone.")
    return find_way(story, world, card, settings, named, progress)


def find_dead_end(
    story: Story,
    world: FakeWorld,
    card: str,
    answer: str | None,
    settings: Settings,
    game: GameFile,
    progress: Progress = no_progress,
) -> "RouteResult":
    """Into a dead end that a game met at the card, or else just to the card. `answer` is what its selector gave."""
    from tarinoi_debugger.analysis.search.game.ways import way_to_dead_end

    if answer is None and (stuck := way_to_dead_end(story, world, game, settings, card, progress)):
        return stuck
    reach = find_route(story, world, card, settings, (), progress, game=game)
    if answer is None or reach.witness is None:
        return reach
    session = Session(story, world)
    for command in reach.witness.commands:
        session.step(command)
    if not _answer_selector(session, card, answer):
        return reach
    commands = tuple(step.command for step in session.steps if step.command)
    assumed = f"The selector answers {show(answer) if answer else 'nothing'}, as it did in the game."
    witness = replace(reach.witness, commands=commands, assumptions=(*reach.witness.assumptions, assumed))
    return replace(reach, witness=replace(witness, prompt=session.now.state.prompt))


def _answer_selector(session: Session, card: str, answer: str) -> bool:
    """From the card on. Whether that answer gets play stuck there."""
    if session.now.state.phase is not Phase.QUESTION:
        session.step(Next())
    question = session.now.state.prompt
    if isinstance(question, AnswerNeeded) and question.card == card:
        session.step(Answer(answer or None, assumed=True))
    ending = session.now.state.prompt
    return isinstance(ending, Ended) and (ending.card, ending.cause) == (card, Cause.SELECTOR_MISMATCH)


def can_play_on(story: Story, step: Step) -> bool:
    """Whether a way can go on from this step. A playbook has one run, so its ways begin at the top."""
    return story.format is TARINOI and step.visit > 0


def find_route_from(
    story: Story, step: Step, card: str, settings: Settings, game: GameFile, progress: Progress = no_progress
) -> "RouteResult":
    """On from a step of a run, through any dialogues. With no way, the result may name the step that lost it."""
    from tarinoi_debugger.analysis.search.game.from_here import way_from

    return way_from(story, step, game, settings, card, progress)


def turn_in_words(story: Story, step: Step, turn: "Turn") -> str:
    """What happened at the turn, which is `step` or before it, to follow “It became impossible at step 12”."""
    lost = next(each for each in step.backward() if each.number == turn.step)
    card = quote_card(story, lost.state.card or "") if lost.state.in_visit else ""
    if isinstance(lost.command, Edit):
        what = f"by a change to the world ({summarize(story, lost).text})"
    elif isinstance(lost.command, Start):
        what = f"on starting {quote_start(story, lost.command.card)}"
    else:
        verb = "on choosing" if isinstance(lost.command, Choose) else "at"
        what = f"{verb} {card}" if card else "as the visit ended"
    change = turn.change if isinstance(lost.command, Start) else turn.change.removeprefix(f"spends {card}, which ")
    return full_stop(f", {what}, which {change}" if change else f", {what}")
