"""Each way in which the official plugins depart from the guide: the reason, both outcomes and the cure."""

from collections.abc import Sequence

from msgspec import Struct

from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN
from tarinoi_debugger.story.graph import Wire
from tarinoi_debugger.story.phrases import of_engine
from tarinoi_debugger.story.story import Story


class Difference(Struct, frozen=True):
    """`it` goes into the wording. `wires` are those whose fate it can change. `stalls`: the game does, for sure."""

    code: str
    it: str = ""
    detail: str = ""
    wires: Sequence[Wire] = ()
    stalls: bool = False


class Wording(Struct, frozen=True):
    """`{it}` stands for the card, pin, expression or name at issue."""

    plugin: str
    because: str
    guide: str
    cure: str

    def message(self, story: Story, it: str) -> str:
        where = f"In {story.engine}" if story.engine else PLUGIN.played_by
        sentences = f"{where} {self.plugin}, because {self.because}. By the guide, {self.guide}."
        return of_engine(story, f"{sentences} {self.cure}.").format(it=it)


WORDINGS = {
    "plugin_ends_at_once": Wording(
        "this card ends the dialogue at once",
        "the plugins take any wire to the end before they look at a condition, a selector or another wire",
        "play can go on to {it}",
        "Move the wire to the end onto a card of its own",
    ),
    "plugin_pin_condition": Wording(
        "pin {it} is always open",
        "the plugins ignore conditions on output pins",
        "its condition can close it",
        "Move the condition to the cards that the pin leads to",
    ),
    "plugin_selector_ignored": Wording(
        "{it} is never called",
        "the plugins call a selector only on a card with a named pin and no wire to the end",
        "it is called, and its answer picks the pin",
        "Wire a named pin to a card for each answer, or remove the selector",
    ),
    "plugin_unusable_selector": Wording(
        "the game is asked to pick a pin unless it can call {it}",
        "the plugins ask for a pin when a selector is unreadable or not bound",
        "such a selector is a dead end",
        "Correct the selector, and declare its function",
    ),
    "plugin_default_pin": Wording(
        "the default pin is never followed, and the answer “default” stalls the game",
        "the plugins ignore default wires on a card that has named pins",
        "that answer leads to {it}",
        "Give the pin another name",
    ),
    "plugin_first_wire_only": Wording(
        "pin {it} has only one way on",
        "the plugins follow only the first wire of a named pin",
        "all its wires are weighed",
        "Wire the pin to a blank card, and branch from there",
    ),
    "plugin_pin_as_text": Wording(
        "an answer that is not text can select pin {it}",
        "the plugins turn a selector’s answer into text",
        "such an answer is a dead end",
        "Have the function return text",
    ),
    "plugin_asks_for_pin": Wording(
        "play stops to ask the game for a pin",
        "the plugins cannot choose among named pins without a selector",
        "the wires of all pins are weighed together",
        "Add a selector, or move the wires to the default pin",
    ),
    "plugin_skips_card": Wording(
        "play goes on past {it} when its condition is false",
        "the plugins skip a card whose condition is false if it is the only way on",
        "that is a dead end",
        "Add a way on for when the condition is false, or remove the condition",
    ),
    "plugin_drops_card": Wording(
        "{it} is never reached from here",
        "the plugins ignore, among several wires, any that does not lead to a line",
        "it is a way on like any other",
        "Put a line before it, or choose the way with a selector",
    ),
    "plugin_once_ignored": Wording(
        "this card is never spent",
        "the plugins apply “shown once” only to lines",
        "it is spent once it has been chosen",
        "Move “shown once” to a line",
    ),
    "plugin_other_board": Wording(
        "{it} is not found, and the game stalls if it is the only way on",
        "the plugins follow a wire only within its own board",
        "play can go on to it",
        "Use a jump card",
    ),
    "plugin_enters_note": Wording(
        "play passes through {it}",
        "the plugins play a note or a backdrop like a blank card",
        "it counts as missing, which is a dead end",
        "Lead to a card that can be played",
    ),
    "plugin_drops_npc_line": Wording(
        "{it} is left out whenever the player has an option",
        "the plugins drop an NPC line that stands beside the player’s options",
        "it is offered with them",
        "Put the line before the menu, or make it a player line",
    ),
    "plugin_unknown_speaker": Wording(
        "only the topmost of {it} and the lines beside it is shown",
        "the plugins take a line with no known speaker for an NPC line",
        "they make a menu",
        "Give the line a speaker",
    ),
    "plugin_tests_twice": Wording(
        "the condition of {it} can have its effect twice, and give another answer",
        "the plugins test a condition again when its card is the only one left",
        "it is tested once",
        "Keep the answer in a variable and test that, or declare the function pure",
    ),
    "plugin_context_card": Wording(
        "{it} receives the card before this one",
        "the plugins take Card.CurrentContextCard to be the card whose wires were last followed",
        "it receives this card",
        "Pass what the function needs as an argument of its own",
    ),
    "plugin_negative_number": Wording(
        "{it} is not evaluated (a condition passes, an effect is skipped, a selector asks for a pin)",
        "the plugins cannot read a negative number",
        "it is evaluated as written",
        "Put the number in a list, and name its key",
    ),
    "plugin_unreadable": Wording(
        "{it} is not evaluated (a condition passes, an effect is skipped, a selector asks for a pin)",
        "the plugins cannot read all of it",
        "it is evaluated as written",
        "Use only A to Z, digits, _ and plain spaces in names, with no bare value and nothing after a call",
    ),
    "plugin_old_jump": Wording(
        "the game stalls at this jump",
        "the plugins no longer read a target that is named in the old way (target_card_id)",
        "it leads to {it}",
        "Pick the jump’s target again in Tarinoi",
    ),
    "plugin_start_condition": Wording(
        "this card and its effects are skipped when {it} is false",
        "the plugins test the condition of the card that a dialogue begins at",
        "a dialogue begins without that test",
        "Remove the condition, or move it to the cards that follow",
    ),
    "plugin_stalls": Wording(
        "the game stalls on the way to {it}, and forgets what this visit has shown",
        "the plugins report no end after a missing card, a bad jump, a loop or an answer that names no pin",
        "the dialogue ends there",
        "Lead to a card that exists",
    ),
    "plugin_undeletes": Wording(
        "{it} is still there",
        "the plugins ignore a deletion until it is committed",
        "it is deleted",
        "Commit the deletion, or undo it",
    ),
    "godot_hangs": Wording(
        "the game hangs at this card ({it})",
        "such a value is a script error, after which the game is told nothing",
        "play goes on",
        "Set that field again in Tarinoi, or mend the tool that wrote it",
    ),
    "godot_text_as_condition": Wording(
        "{it} is always false",
        "text, an entity or a card where a truth value is needed is a script error",
        "it is true unless it is empty",
        "Compare it instead, as with StringEquals",
    ),
    "godot_effect_order": Wording(
        "{it}",
        "calls that the card’s template does not list run in the alphabetical order of their fields",
        "they run the other way round",
        "Add the fields to the template, or put the calls on two cards",
    ),
    "engine_not_player": Wording(
        "this is an NPC line",
        "is_player_character counts only if it is stored as true, and not as 1 or text",
        "it is the player’s",
        "Mark {it} as the player again in Tarinoi",
    ),
    "engine_never_spent": Wording(
        "this card is never spent",
        "“shown once” counts only if it is stored as true, and not as 1 or text",
        "it is shown once",
        "Set “shown once” again in Tarinoi",
    ),
    "godot_null_line_mode": Wording(
        "{it} is left out, or is the only option",
        "a line whose line_mode is null counts as an NPC line among several",
        "it is an option like any other",
        "Set the line’s mode again in Tarinoi",
    ),
    "godot_number_as_pin": Wording(
        "the game stalls if the selector answers a float for pin {it}",
        "a float is spelt with a point, as in “2.0”, and every generated number variable is one",
        "any number is a dead end",
        "Have the function return text",
    ),
}
REASONS = {code: wording.because for code, wording in WORDINGS.items()} | {
    # Lint reports these in other words, or not at all.
    "miscounted": "the plugins do not make a call that has the wrong number of arguments",
    "read_anyway": "the plugins can read an expression, or find a name, that the guide’s rules cannot",
}
