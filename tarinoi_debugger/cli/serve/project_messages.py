"""A `Stepper`'s events and requests, in DialogueDown's vocabulary."""

from tarinoi_debugger.api.messages import Call, Perform, Request, Resolve
from tarinoi_debugger.api.stepper import WayOut
from tarinoi_debugger.formats.playbook.protocol import PlaybookMessage
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.events import Asked, Ended, Event, Invalidated, PinNeeded, Said, Verdict, Warned
from tarinoi_debugger.story.story import Story

_GROUPS = {"boolean": "boolean", "number": "number", "string": "text", "list-reference": "text"}
_SATISFIED: dict[str, bool] = {
    Verdict.TAKEN: True,
    Verdict.OFFERED: True,
    Verdict.OUTRANKED: True,
    Verdict.CONDITION_FALSE: False,
}


def message(event: Event | Request, story: Story, given: FakeWorld) -> PlaybookMessage | None:
    """None for what a driver need not hear. `given` is the world file, whose variables replace the defaults."""
    match event:
        case Said(card, speaker, text):
            return {"said": ({"speaker": speaker} if speaker else {}) | {"speech": _speech(text), "card": card}}
        case Asked(options):
            offered = [
                {"label": _speech(each.text), "available": each.available, "card": each.card, "visited": each.visited}
                for each in options
            ]
            return {"offer": {"ordered": True, "options": offered}}
        case PinNeeded(card, pins):
            return {"pins": {"card": card, "names": pins}}
        case Ended(card, cause, stalled, text):
            return {"ended": {"card": card, "cause": cause, "stalled": stalled, "message": text}}
        case Invalidated():
            return {"invalidated": {}}
        case Warned(card, text):
            return {"warning": {"card": card, "message": text}}
        case Perform(call, None):
            return {"perform": {"kind": "call", **_call(call), "ordinal": call.ordinal}}
        case Perform(call, (variable, value)):
            write = {"variable": variable, "value": value, "function": call.function, "card": call.card}
            return {"perform": {"kind": "write", **write, "ordinal": call.ordinal}}
        case Resolve(call=Call() as call):
            return {"resolve": {"call": _call(call)}}
        case Resolve(keys) if keys:
            groups: dict[str, list[str]] = {}
            for key in keys:
                declared = story.variables.get(key)
                groups.setdefault(_GROUPS.get(declared.type if declared else "", "any"), []).append(key)
            defaults = {key: given.variables.get(key, story.default(key)) for key in keys}
            return {"resolve": {**groups, "defaults": defaults}}
    return None


def edge(way: WayOut) -> PlaybookMessage:
    return {
        "pin": way.pin,
        "target": way.card,
        "conditions": way.conditions,
        "satisfied": _SATISFIED.get(way.verdict),
        "verdict": way.verdict,
        "why": way.reason,
    }


def _speech(text: str) -> list[PlaybookMessage]:
    return [{"kind": "text", "text": text}] if text else []


def _call(call: Call) -> PlaybookMessage:
    fields = {"function": call.function, "args": call._references, "values": call.args, "card": call.card}
    return fields if call.choices is None else {**fields, "choices": call.choices}
