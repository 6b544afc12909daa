"""`play --json`: one command a line in, one line of events out. docs/reference/command-line.md fixes every field."""

from itertools import chain

from tarinoi_debugger.analysis.compare.disagreement import disagreement
from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.streams import print_json, read_command
from tarinoi_debugger.session.explain.why import explain
from tarinoi_debugger.session.run.script import Order, parse_command
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.events import (
    AnswerNeeded,
    Asked,
    Called,
    Ended,
    Event,
    Halted,
    Invalidated,
    PinNeeded,
    Said,
    Warned,
)

Json = dict[str, object]

_PUBLIC: dict[type[Event], tuple[str, tuple[str, ...]]] = {
    Called: ("called", ("function", "args", "result")),
    Said: ("said", ("card", "speaker", "text")),
    Asked: ("asked", ("options",)),
    PinNeeded: ("pin_needed", ("card", "pins")),
    AnswerNeeded: ("answer_needed", ("function", "args")),
    Halted: ("halted", ("card", "message")),
    Invalidated: ("invalidated", ()),
    Ended: ("ended", ("card", "cause", "stalled", "message")),
    Warned: ("warning", ("card", "message")),
}


def play_json(player: Player, start: str | None) -> None:
    story = player.session.story
    first: list[Start | str] = [] if start is None else [Start(start)]
    for line in chain(first, (typed for typed in iter(read_command, "") if typed.strip())):
        try:
            request = parse_command(line) if isinstance(line, str) else Start(card_called(story, line.card))
            match request:
                case Order.QUIT:
                    return
                case Order.BACK:
                    player.back()
                    events = []
                case Order.DESCRIBE:
                    events = [_described(player)]
                case Order.STATE:
                    seen = sorted(player.session.now.state.seen)
                    events = [{"kind": "state", "variables": player.variables(), "seen": seen}]
                case _:
                    events = [_public(event) for event in player.do(request) if type(event) in _PUBLIC]
        except InputError as error:
            events = [{"kind": "refused", "reason": str(error)}]
        print_json({"events": events})


def _public(event: Event) -> Json:
    kind, fields = _PUBLIC[type(event)]
    if isinstance(event, Called) and event.failure:
        fields += ("failure",)
    elif isinstance(event, Said) and event.runs:
        fields += ("runs",)
    elif isinstance(event, AnswerNeeded) and event.shares:
        fields += ("card", "choices", "shares")
    return {"kind": kind, **{field: getattr(event, field) for field in fields}}


def _described(player: Player) -> Json:
    explanations = explain(player.session)
    if not explanations:
        raise InputError("There is no decision to describe yet.")
    explanation = explanations[-1]
    disagreements = [
        {"card": each.card, "why": sentence}
        for each in explanations
        if (sentence := disagreement(player.session, each))
    ]
    edges = [
        {"pin": way.wire.pin, "target": way.wire.target, "verdict": way.verdict, "why": way.sentence}
        for way in explanation.ways
    ]
    return {"kind": "described", "card": explanation.card, "edges": edges, "disagreements": disagreements}
