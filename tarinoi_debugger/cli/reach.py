"""`reach`: a way to a card or to a condition, or why there is none."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.check.search_options import (
    Budget,
    GamePath,
    TimeLimit,
    VariableMode,
    Variables,
    Visits,
    game_for,
    search_settings,
)
from tarinoi_debugger.cli.options import AsJson, CommittedOnly, RulesOption, Source, WorldFile, open_story, open_world
from tarinoi_debugger.story.phrases import count, harmless, quote_card, quote_start, shorten

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tarinoi_debugger.analysis.search.goals import Settings
    from tarinoi_debugger.analysis.search.route import RouteResult
    from tarinoi_debugger.session.run.script import Action, StepOnce
    from tarinoi_debugger.session.run.session import Session


def reach(
    source: Source,
    card: Annotated[
        str, typer.Argument(metavar="CARD", help="The id of the card to come to.", show_default=False)
    ] = "",
    when: Annotated[
        str,
        typer.Option(metavar="CONDITION", help='In place of a card: come to where this is true, such as "gold < 0".'),
    ] = "",
    start: Annotated[
        list[str] | None, typer.Option(metavar="CARD", help="Come there in a visit of this start. May be repeated.")
    ] = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    game: GamePath = None,
    variables: Variables = VariableMode.inputs,
    visits: Visits = None,
    budget: Budget = 60,
    time_limit: TimeLimit = None,
    as_json: AsJson = False,
) -> None:
    """Print a way to a card or to a condition, or say what bars every way.

    The status is 0 if a way was found, and 1 if there is none or the search could not tell.
    """
    from tarinoi_debugger.app.checking.routes import find_route
    from tarinoi_debugger.cli.check.progress_bar import progress_bar
    from tarinoi_debugger.session.run.script import format_command, script_for
    from tarinoi_debugger.session.run.session import Session

    settings = search_settings(variables, visits, budget, time_limit, game)
    when = when.strip()
    if bool(card) == bool(when):
        raise InputError("Give either a CARD to come to, or --when CONDITION.")
    if when and visits:
        raise InputError("--when searches the whole game, and --visits each dialogue alone. Leave one out.")
    story = open_story(source, rules, committed_only, game)
    initial = open_world(world, story)
    rules_of_game = game_for(game, story)
    with progress_bar() as progress:
        found = find_route(story, initial, card, settings, start or (), progress, game=rules_of_game, when=when)
    script = script_for(story, initial, found.witness.commands) if found.witness else []
    if as_json:
        result = {
            "commands": list(map(format_command, script)) if found.witness else None,
            "complete": found.complete,
            "start": found.start,
            "assumptions": found.witness.assumptions if found.witness else [],
            "obstacles": [{"card": o.card, "source": o.source, "message": o.message} for o in found.obstacles],
            "reason": found.reason or None,
        }
        print(json.dumps(result, ensure_ascii=False))
    else:
        for line in _in_words(Session(story, initial), found, script, settings, when):
            print(harmless(line))
    raise typer.Exit(0 if found.witness else 1)


def _in_words(
    session: "Session", found: "RouteResult", script: "list[Action | StepOnce]", settings: "Settings", when: str
) -> "Iterator[str]":
    from tarinoi_debugger.session.run.history import summarize
    from tarinoi_debugger.session.run.script import format_command
    from tarinoi_debugger.session.run.script_player import Player
    from tarinoi_debugger.story.commands import Start
    from tarinoi_debugger.story.events import Chosen

    story = session.story
    title = f"a point where {when}" if when else quote_card(story, found.card)
    if found.witness and not script:
        yield f"{when} is true at the outset."
    elif found.witness:
        visits = [action.card for action in script if isinstance(action, Start)]
        origin = f", from {quote_start(story, visits[0])}" if visits else ""
        yield f"A way to {title}{origin}{f', in {len(visits):,} visits' if visits[1:] else ''}:"
        width = min(40, max(len(format_command(action)) for action in script))
        for action in script:
            chosen = [event for event in Player(session).do(action) if isinstance(event, Chosen)]
            arrival = summarize(story, session.now)
            parts = [
                f"“{shorten(each.text)}”" if each.pin else quote_card(story, each.card)
                for each in chosen
                if each.card != session.now.state.card
            ]
            outcome = " → ".join([*parts, f"{arrival.kind}: {shorten(arrival.text, 60)}"])
            yield f"  {format_command(action):{width}}  {outcome}"
        yield "It assumes that:" if found.witness.assumptions else "It assumes nothing."
        yield from (f"  {each}" for each in found.witness.assumptions)
    elif found.complete:
        scope = f"up to {count(settings.visits_in_a_row, 'visit')}, with --variables {settings.variables}"
        yield f"No run comes to {title} (proved {found.limits or f'for {scope}'})."
        yield from (f"  {each.message}" + (f" [{each.card}]" if each.card else "") for each in found.obstacles)
    else:
        yield f"Unknown whether a run comes to {title}: {found.reason}."
