"""Cards and expressions in a writer's words."""

import re
import unicodedata

from tarinoi_debugger.story.events import Verdict
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    Entity,
    Expression,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Variable,
)
from tarinoi_debugger.story.graph import END, Card, Wire
from tarinoi_debugger.story.operations import IS_SET
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Argument, EntityRef, VariableRef, show

VERDICT_LABELS = {verdict: verdict.replace("_", " ") for verdict in Verdict} | {Verdict.CONDITION_FALSE: "false"}
_KIND_TITLES = {"start": "Start", "line": "Empty line", "random": "Random choice", "end": "The end"}

# Control characters but tab and newline, line separators, and the signs that reorder the text around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text with each control character spelled out, as JSON spells it."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def shorten(text: str, limit: int = 48) -> str:
    """One line of about `limit` characters, cut between words where there are any and never inside a character."""
    text = " ".join(text[: limit * 4].split())
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    if cut < 0:
        cut = limit
        while cut < len(text) and continues(text[cut - 1], text[cut]):
            cut += 1
    return text if cut == len(text) else text[:cut].rstrip(".,;:") + "…"


def continues(before: str, character: str) -> bool:
    """Marks, joiners, skin tones and the halves of a flag belong to the character before them."""
    flag = all("\U0001f1e6" <= each <= "\U0001f1ff" for each in (before, character))
    return flag or before == "\u200d" or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf", "Sk")


def full_stop(sentence: str) -> str:
    """With its full stop, unless it ends in a quotation that has its own."""
    return sentence if re.search("[.!?…。！？؟]”$", sentence) else f"{sentence}."


def leaf(name: str) -> str:
    return name.rpartition(".")[2]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def card_title(story: Story, card_id: str) -> str:
    """What to call a card in a list: its words if it has any, else what it does."""
    card = story.card(card_id)
    if card is None:
        return "End of the dialogue" if card_id == END else f"Missing card {card_id}"
    if card.text:
        return card.text
    if card.kind == "jump":
        return f"Jump to {jump_destination(story, card)}"
    if card.selector:
        return f"Check: {phrase(story, card.selector)}"
    if card.effects:
        return phrase(story, card.effects[0])
    if card.kind == "control" and card.labels:
        return f"Go to {next(iter(card.labels.values()))}"
    if card.kind == "branch":
        return f"Check: {', '.join(phrase(story, condition) for condition in card.pins.values() if condition)}"
    if card.kind == "choice":
        return f"Choice: {' / '.join(card.labels.values())}"
    return _KIND_TITLES.get(card.kind) or f"{card.kind.title()} card"


def wire_title(story: Story, card_id: str, wire: Wire) -> str:
    """What to call a way out of a card: an option by its own words, any other by where it leads."""
    card = story.card(card_id)
    return (card and card.kind == "choice" and card.labels.get(wire.pin)) or card_title(story, wire.target)


def start_title(story: Story, card_id: str) -> str:
    """What to call a start point: its scene if it opens one, else its title."""
    card = story.card(card_id)
    return card.scene if card and card.opens and card.scene else card_title(story, card_id)


def quote_start(story: Story, card_id: str) -> str:
    return f"“{shorten(start_title(story, card_id))}”"


def board_path(story: Story, card_id: str | None) -> str:
    """The card's board, with its folders."""
    card = story.card(card_id or "")
    if card is None:
        return "the project"
    board = story.boards[card.board]
    return " › ".join((*board.folder, board.label))


def rules_note(story: Story) -> str:
    """To follow the story's title: the rules, if there is a choice of them."""
    return f", under the {story.rules} rules" if story.counterpart else ""


def percent(share: float) -> str:
    """A chance from 0 to 1. One that is neither nil nor certain never reads as 0% or 100%."""
    return "under 0.1%" if 0 < share < 0.001 else "over 99.9%" if 0.999 < share < 1 else f"{share * 100:.3g}%"


def quote_card(story: Story, card_id: str) -> str:
    """A card's title, fit to stand inside a sentence."""
    return f"“{shorten(card_title(story, card_id))}”"


def jump_destination(story: Story, jump: Card) -> str:
    target = story.card(jump.jump) if jump.jump else None
    if target is None:
        return "nowhere"
    return f"{story.boards[target.board].label} › {shorten(target.text) or target.kind}"


def call_text(function: str, args: tuple[Argument, ...], story: Story | None = None) -> str:
    """With the story, variables and entities go by their short names, as on the board."""
    words = (_argument_text(story, arg) if story else show(arg) for arg in args)
    return f"{leaf(function)}({', '.join(words)})"


def _argument_text(story: Story, arg: Argument) -> str:
    if isinstance(arg, VariableRef):
        return story.short_name(arg.var)
    return leaf(arg.entity) if isinstance(arg, EntityRef) else show(arg)


def phrase(story: Story, expression: Expression) -> str:
    """`coins ≥ 5 and met` for what was authored as calls. A flawed expression stays as it was typed."""
    return expression.source if expression.tree is None else phrase_node(story, expression.tree)


def phrase_node(story: Story, node: Node, *, nested: bool = False) -> str:
    match node:
        case Literal(value):
            return show(value)
        case Variable(name):
            return story.short_name(name)
        case Entity(name):
            return leaf(name)
        case ListOption(_, key):
            return key
        case Not(operand):
            return f"not {phrase_node(story, operand, nested=True)}"
        case And(operands) | Or(operands):
            word = " and " if isinstance(node, And) else " or "
            text = word.join(phrase_node(story, part, nested=isinstance(part, And | Or)) for part in operands)
        case Call(function, args):
            parts = [phrase_node(story, arg, nested=True) for arg in args]
            builtin = story.function(function).builtin
            if builtin is IS_SET and len(parts) == 1:
                return parts[0]
            if not (builtin and builtin.sign and len(parts) == 2):
                return f"{leaf(function)}({', '.join(parts)})"
            text = f"{parts[0]} {builtin.sign} {parts[1]}"
        case _:
            return "card"
    return f"({text})" if nested else text


def flaw_text(expression: Expression) -> str:
    """What is wrong with an expression, and where."""
    flaw = expression.flaw
    return f"{flaw.message} (character {flaw.position + 1} of {shorten(expression.source, 120)})." if flaw else ""


def of_engine(story: Story, text: str) -> str:
    """What is said of all the official plugins, said of the story's own engine if it has one."""
    return re.sub(r"\b[Tt]he plugins\b", f"{story.engine} games", text) if story.engine else text


def initials(name: str) -> str:
    letters = [next((letter for letter in word if letter.isalnum()), "") for word in name.split()[:4]]
    return "".join(letters)[:2].upper() or "?"
