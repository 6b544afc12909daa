"""Playing a test's project with the commands of `play`, and reading what came of it."""

from tarinoi_debugger.session.run.script import parse_command
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.world_file import world_from_json
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Called, Ended, PinNeeded, Said, Warned
from tarinoi_debugger.story.phrases import leaf
from tests.builders import story

RULES = ("guide", "plugin")


def session_of(*documents, rules="guide", **world):
    """`world` holds the keys of a world file."""
    return Session(story(*documents, rules=rules), world_from_json(world, "test"))


def send(session, *lines):
    """The events of all the commands."""
    return [event for line in lines for event in Player(session).do(parse_command(line))]


def outline(events):
    """What a player and a game would notice, such as "Roll() menu(a,b)" or "a ended(spent@hub)"."""
    return " ".join(filter(None, map(_outline, events)))


def warnings(events):
    return [event.message for event in events if isinstance(event, Warned)]


def _outline(event):
    match event:
        case Called():
            return f"{leaf(event.function)}()"
        case Said():
            return event.card
        case Asked():
            return f"menu({','.join(option.card for option in event.options if option.available)})"
        case PinNeeded():
            return f"pins({','.join(event.pins)})"
        case AnswerNeeded():
            return f"{leaf(event.function)}?"
        case Ended():
            return f"{'stalled' if event.stalled else 'ended'}({event.cause}@{event.card})"
    return ""
