"""The step that a game made where the debugger would have made another."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from tarinoi_debugger.session.live.orders import seen_at
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.differences.comparing import in_words, offered
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.commands import Choose, Move, Next, Start
from tarinoi_debugger.story.events import (
    Asked,
    Cause,
    Chosen,
    Ended,
    Event,
    Option,
    PinNeeded,
    Prompt,
    Said,
    Warned,
    Write,
)
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.runner import Phase, Seen
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, same, tidy_value

_PHASES: dict[type, Phase] = {Said: Phase.LINE, Asked: Phase.MENU, PinNeeded: Phase.PIN, Ended: Phase.ENDED}


def as_the_game_did(
    story: Story, base: Step, move: Move, stop: records.Stop, values: Mapping[str, Value], passed: Sequence[str]
) -> Step | None:
    """The step after `base`, with the game's `values`. `passed` are the cards that the debugger came to instead.

    None if the game is nowhere in this project.
    """
    start, seen, here = base.state.start, base.state.seen, base.state.card
    if isinstance(move, Start):
        start, here = move.seen_as or move.card, move.card
        seen = seen_at(base, start)
    events: list[Event] = []
    if isinstance(move, Choose) and (chosen := story.card(move.card)):
        events.append(Chosen(chosen.id, _speaker(chosen), chosen.text))
        seen, here = seen.insert(chosen.id), chosen.id
    elif isinstance(move, Choose):
        move = Next()
    if not (start and here and story.card(start) and story.card(here)):
        return None
    world = base.world
    for name, value in values.items():
        if not same(old := world.value(name, story), value := tidy_value(value)):
            events.append(Write(name, old, value))
            world = replace(world, variables=world.variables.insert(name, value))
    prompt, card = _shown(story, stop, seen, [here, *passed])
    if isinstance(prompt, Said):
        seen = seen.insert(card)
    elif isinstance(prompt, Ended) and not prompt.stalled:
        world = replace(world, seen=world.seen.insert(start, seen))
    events.append(prompt or Warned(card, f"The game shows {in_words(story, stop)}, which is not in this project."))
    phase = _PHASES.get(type(prompt), Phase.PAUSED)
    state = replace(story.runner.initial, phase=phase, start=start, card=card, seen=seen, prompt=prompt)
    step = base.then(story, move, state, world, events)
    step.rested = True
    return step


def _shown(story: Story, stop: records.Stop, seen: Seen, near: list[str]) -> tuple[Prompt | None, str]:
    """With the card that play stands at. A log does not name the card of a menu, so that is looked for `near`."""
    named = story.card(getattr(stop, "card", None) or "")
    card = named.id if named else near[0]
    match stop:
        case records.Said():
            return Said(card, _speaker(named), named.text) if named else None, card
        case records.Asked():
            options = [each for each in map(story.card, offered(stop)) if each]
            ids = {each.id for each in options}
            card = next((each for each in near if any(wire.target in ids for wire in story[each].wires)), card)
            menu = Asked(tuple(Option(each.id, each.text, True, each.id in seen) for each in options))
            return menu if options else None, card
        case records.PinNeeded(pins):
            if not named:
                card = next(
                    (each for each in near if any(wire.pin in (pins or ()) for wire in story[each].wires)), card
                )
            return PinNeeded(card, tuple(pins or story[card].selectable_pins())), card
        case records.Ended(stalled=None | False):
            return Ended(card, Cause.FLOW_END, False, "The game ended the dialogue here. It does not say why."), card
    return Ended(card, Cause.HANG, True, f"In the game comes {in_words(story, stop)}."), card


def _speaker(card: Card) -> str | None:
    return card.speaker.label if card.speaker else None
