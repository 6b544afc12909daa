"""`reach`: a way to a card, or why there is none."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.cli.check.search_options import Budget, VariableMode, Variables, Visits, search_settings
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
    card: Annotated[str, typer.Argument(metavar="CARD", help="The id of the card to come to.", show_default=False)],
    start: Annotated[
        list[str] | None, typer.Option(metavar="CARD", help="Begin only at this card. May be repeated.")
    ] = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    variables: Variables = VariableMode.inputs,
    visits: Visits = 2,
    budget: Budget = 60,
    as_json: AsJson = False,
) -> None:
    """Print a way to a card, or say what bars every way.

    The status is 0 if a way was found, and 1 if there is none or the search could not tell.
    """
    from tarinoi_debugger.app.routes import find_route
    from tarinoi_debugger.session.run.script import format_command, script_for
    from tarinoi_debugger.session.run.session import Session

    settings = search_settings(variables, visits, budget)
    story = open_story(source, rules, committed_only)
    initial = open_world(world, story)
    found = find_route(story, initial, card, settings, start or ())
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
        for line in _in_words(Session(story, initial), found, script, settings):
            print(harmless(line))
    raise typer.Exit(0 if found.witness else 1)


def _in_words(
    session: "Session", found: "RouteResult", script: "list[Action | StepOnce]", settings: "Settings"
) -> "Iterator[str]":
    from tarinoi_debugger.session.run.history import summarize
    from tarinoi_debugger.session.run.script import format_command
    from tarinoi_debugger.session.run.script_player import Player
    from tarinoi_debugger.story.events import Chosen

    story = session.story
    title = quote_card(story, found.card)
    if found.witness:
        yield f"A way to {title}, from {quote_start(story, found.start or '')}:"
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
        scope = f"up to {count(settings.visits, 'visit')}, with --variables {settings.variables}"
        yield f"No run comes to {title} (proved {found.limits or f'for {scope}'})."
        yield from (f"  {each.message} [{each.card}]" for each in found.obstacles)
    else:
        yield f"Unknown whether a run comes to {title}: {found.reason}."
