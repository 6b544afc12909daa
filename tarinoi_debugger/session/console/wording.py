"""What the engine plugins print, and what each message means to a writer.

Unity and Unreal word a message alike, and Godot differently. A form is the part of the wording that tells it apart:
`{card}` and `{other}` stand for card ids, `{name}` for a function or variable, and any other field for any text.
"""

import re
from enum import StrEnum
from functools import cache
from string import Formatter

from msgspec import Struct

from tarinoi_debugger.story.phrases import phrase
from tarinoi_debugger.story.story import Story


class Level(StrEnum):
    DEAD_END = "dead end"
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Meaning(Struct, frozen=True):
    """`cards` starts with the one that the sentence calls "this card". `name` can be looked up in Find.

    `answer` is what a selector gave that named no pin: empty if it gave nothing.
    """

    level: Level
    sentence: str
    cards: tuple[str, ...] = ()
    name: str = ""
    answer: str | None = None


_WORDINGS: dict[Level, dict[str, tuple[str, ...]]] = {
    Level.DEAD_END: {
        "Nothing was left to say after this card: {spent} of its {all} ways on were shown-once lines already seen, "
        "and no other was open. It needs a line that is always available.": (
            "nothing follows card {card} of {all} possible continuation(s), {spent} were",
            "no continuation from card {card} of {all} candidate(s), {spent} were",
        ),
        "Nothing could follow this card: every line after it had a condition that was false.": (
            "nothing follows card {card} all",
            "no continuation from card {card} all",
        ),
        "Play came to this shown-once line a second time, and had no other way on.": (
            "card {card} in {board} is shown_once and has already been seen",
        ),
        "No wire leaves this card, so the dialogue stopped. Wire it to another card, or to the end.": (
            "card {card} in {board} leads nowhere",
            "card {card} in {board} has no connections",
        ),
        "None of this card’s wires leads to a card, so the dialogue stopped.": (
            "card {card} in {board} has connections but none",
        ),
        "This card’s selector answered “{pin}”, but no wired pin has that name, so the dialogue got stuck.": (
            "card {card} has no pin '{pin}', which its output selector",
            "switch mismatch on card {card} selector returned '{pin}'",
        ),
        "The game looked for this card and did not find it. It was deleted, lies on another board than the wire "
        "to it, or is newer than the game’s copy of the story.": (
            "card {card} was not found in",
            "card not found: {card} in",
        ),
        "This jump has no destination.": ("jump card {card} does not say where", "jump card {card} has no target"),
        "This jump leads to a card that the game does not have.": (
            "jump card {card} points at a card that does not exist: {other}",
        ),
        "Play went round in a circle back to this card, without a line or a choice on the way.": (
            "loops back to card {card}",
            "loop detected at card {card}",
        ),
    },
    Level.ERROR: {
        "The game asked to leave this card by the pin “{pin}”, which it does not have.": (
            "card {card} has no pin named '{pin}'",
            "pin '{pin}' not found in card {card}",
        ),
        "The game skipped this card’s effect {call}. It has no such function, or could not read the call.": (
            "card {card} calls '{call}' in '{property}', which is not bound",
            "unbound function call '{call}' on card {card}",
        ),
        "The game could not run the selector {call}, so it waited for somebody to pick a pin.": (
            "card {card} uses the output selector '{call}', which is not bound",
            "output_selector '{call}' function not bound",
        ),
        "The game has no function {name}, so the call counted as false. A programmer has to add it.": (
            "function '{name}' is not implemented",
            "function not found '{name}'",
        ),
        "The game has not connected the {kind} collection “{group}”, so nothing in it works. "
        "A programmer has to bind it.": (
            "no bindings registered for {kind} collection '{group}'",
            "unbound {kind} collection '{group}'",
        ),
        "The game’s function {name} failed: {rest}": ("bindings: '{name}' threw: {rest}",),
        "The story calls {function} with {given} argument(s), but the game’s function takes {wanted}.": (
            "'{function}' takes {wanted} argument(s) but the authored call passed {given}.",
        ),
        "The game could not read {rest}, because its plugin does not understand a minus sign.": (
            "unexpected character '-' at position {number} in: {rest}",
        ),
        "The game could not read an expression: {rest}": ("ExpressionParser: {rest}",),
        "The game could not fetch the latest story, so it may be playing an older one.": ("sync failed",),
        "The game used the Tarinoi plugin before setting it up. That is one for a programmer.": (
            "runtime: not configured",
        ),
    },
    Level.WARNING: {
        "This card’s condition {call} still has a $blank to fill in, so the game counted it as true.": (
            "unfilled template in the condition on input_pin on card {card} ({call}) ",
            "unfilled template in the condition on input_pin on card {card} ({call});",
            "unfilled template in condition '{call}' [input_pin card:{card}",
        ),
        "This card’s selector {call} still has a $blank to fill in, so the game waited for somebody to pick a pin.": (
            "card {card} has an unfilled template in its output selector '{call}'",
            "unfilled template in output_selector '{call}' [card:{card}",
        ),
        "This card’s effect {call} still has a $blank to fill in, so the game skipped it.": (
            "card {card} has an unfilled template in '{property}' ({call}) ",
            "card {card} has an unfilled template in '{property}' ({call});",
            "unfilled template '{call}' on card {card}",
        ),
        "The game does not know cards of the kind “{kind}”, and passed through this one.": (
            "card {card} has an unrecognised type '{kind}'",
            "unknown base_ref '{kind}' on card {card}",
        ),
        "This card is one of several ways on but is not a line, so the game ignored it.": (
            "card {card} is not a line",
            "non-line card {card} in choice list",
        ),
        "Both player and non-player lines follow this card. The game offered only the player’s.": (
            "card {card} leads to both player and non-player",
            "mixed PC/NPC choice set from card {card}",
        ),
        "Several lines after this card have the same condition, or none, so only the top one is ever said.": (
            "card {card} leads to several lines sharing",
            "duplicate/empty condition {call} from card {card}",
        ),
        "The game’s copy of the story lacks the list or list option {list}.": (
            "dispatcher: no list '{list}'",
            "list not found '{list}'",
            "list option not found '{list}'",
        ),
        "In the game’s copy of the story, the list {list} has no option “{key}”.": (
            "list '{list}' has no option '{key}'",
        ),
        "The game tried to move the dialogue on at the wrong moment, and was ignored. That is one for a programmer.": (
            "() ignored",
            "() called in state",
        ),
        "The game picked an option that was not on the menu. That is one for a programmer.": (
            "choice {number} out of range",
        ),
    },
    Level.NOTE: {
        "Left out: it is shown once, and had been seen.": (
            "card {card} is shown_once and already seen",
            "shown_once: card {card} already seen",
        ),
        "{all} lines could follow this card. The game said the top one.": (
            "{all} non-player lines pass from card {card} showing the first, {other}",
            "{all} NPC lines passed from card {card} showing the first, {other}",
        ),
        "Its selector {call} picked the pin “{pin}”.": ("output_selector '{call}' [card:{card} '{pin}'",),
        "Its selector {call} was asked for a pin.": ("output_selector '{call}' [card:{card}",),
        "Its condition {call} was {rest}.": ("condition '{call}' [input_pin card:{card}] → {rest}",),
        "Its condition {call} was tested.": ("condition '{call}' [input_pin card:{card}",),
        "Its effect {call} was run.": ("Fn '{call}' [property '{property}' card:{card}",),
    },
}

_NO_ANSWER = (
    "This card’s selector gave no answer, so the dialogue got stuck. "
    "If its function failed, an error before this one says why."
)
_NUMBERS = ("all", "spent", "given", "wanted")
# Engines differ in their quotes and dashes, and a log that passed through another encoding has lost its dashes.
_GAP = r"(?:[^\w']|->|â\S*)+?"


@cache
def _compile(form: str) -> re.Pattern[str]:
    pattern, after_id = "", False
    for words, field, _, _ in Formatter().parse(form):
        gap = after_id and words.startswith(" ")
        pattern += _GAP + re.escape(words[1:]) if gap else re.escape(words)
        after_id = field in ("card", "other")
        if after_id:
            pattern += rf"'?(?P<{field}>[\w-]++)'?"
        elif field in _NUMBERS:
            pattern += rf"(?P<{field}>\d{{1,9}})"
        elif field:
            pattern += "(?P<rest>.+)" if field == "rest" else rf"(?P<{field}>.{{0,500}}?)"
    return re.compile(pattern, re.IGNORECASE)


def _longest_words(form: str) -> str:
    return max((words.strip() for words, *_ in Formatter().parse(form)), key=len).casefold()


_FORMS = [
    (_longest_words(form), form, level, sentence)
    for level, sentences in _WORDINGS.items()
    for sentence, forms in sentences.items()
    for form in forms
]


def meaning_of(story: Story, message: str) -> Meaning | None:
    folded = message.casefold()
    for telltale, form, level, sentence in _FORMS:
        if telltale in folded and (match := _compile(form).search(message)):
            fields = match.groupdict()
            if "call" in fields:
                fields["call"] = f"“{phrase(story, story.parse(fields['call']))}”"
            cards = tuple(fields[key] for key in ("card", "other") if key in fields)
            answer = fields.get("pin") if level is Level.DEAD_END else None
            if answer in ("", "<null>"):
                return Meaning(level, _NO_ANSWER, cards, answer="")
            return Meaning(level, sentence.format_map(fields), cards, fields.get("name", ""), answer)
    return None
