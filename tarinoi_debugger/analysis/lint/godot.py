"""What Godot's plugin alone does to a project, because of its script errors and its importer."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.differences_words import Difference
from tarinoi_debugger.analysis.lint.flow import Paced
from tarinoi_debugger.formats.tarinoi.rules.engines import GODOT
from tarinoi_debugger.story.expressions import (
    And,
    Call,
    CurrentCard,
    Entity,
    Expression,
    ListOption,
    Literal,
    Node,
    Not,
    Or,
    Variable,
    children,
    walk,
)
from tarinoi_debugger.story.graph import DEFAULT_PIN, END, Card
from tarinoi_debugger.story.operations import ADD
from tarinoi_debugger.story.phrases import leaf, phrase_node, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import PLAIN_TYPES

WHOLE_NUMBER = re.compile(r"-?[0-9]+")
_MOST_PAIRS = 200


def is_godot(story: Story) -> bool:
    return story.engine == GODOT.engine


def read_differently(story: Story, card: Card, by_guide: Card) -> Iterator[Difference]:
    """`card` is Godot's reading, and `by_guide` the guide's."""
    for why in filter(None, (card.hangs_on_entry, card.hangs_on_leaving)):
        yield Difference("godot_hangs", why, why)
    for role, expression in card.expressions():
        for node in _truth_values(expression.tree) if role == "entry" else ():
            if _is_no_truth_value(story, node):
                name = shorten(phrase_node(story, node), 80)
                yield Difference("godot_text_as_condition", name, name)
    if swapped := _swapped(story, card.effects, by_guide.effects):
        first, second = (f"“{shorten(phrase_node(story, call), 80)}”" for call in swapped)
        yield Difference("godot_effect_order", f"{first} runs before {second}")


def _truth_values(node: Node | None) -> Iterator[Node]:
    if isinstance(node, Not | And | Or):
        for child in children(node):
            yield from _truth_values(child)
    elif node is not None:
        yield node


def _is_no_truth_value(story: Story, node: Node) -> bool:
    match node:
        case Variable(name):
            return name in story.variables and PLAIN_TYPES.get(story.variables[name].type) == "string"
        case Call(name):
            return PLAIN_TYPES.get(story.function(name).returns) == "string"
        case ListOption(name, key):
            return isinstance(story.lists.get(name, {}).get(key), str)
    return isinstance(node, Entity | CurrentCard)


def _swapped(
    story: Story, effects: tuple[Expression, ...], authored: tuple[Expression, ...]
) -> tuple[Call, Call] | None:
    """Two effects that change places, where one may change a variable that the other uses."""
    places = {each.source: place for place, each in enumerate(authored)}
    calls = [(places[each.source], each.tree) for each in effects if isinstance(each.tree, Call)]
    for (before, a), (after, b) in islice(combinations(calls, 2), _MOST_PAIRS):
        if before > after and a != b and (_disturbs(story, a, b) or _disturbs(story, b, a)):
            return a, b
    return None


def _disturbs(story: Story, call: Call, other: Call) -> bool:
    function = story.function(call.function)
    both_add = function.builtin is ADD and story.function(other.function).builtin is ADD
    if both_add and all(isinstance(arg, Literal | ListOption) for arg in (*call.args[1:], *other.args[1:])):
        return False
    changed = () if function.pure else call.args[:1] if function.builtin else call.args
    return any(isinstance(node, Variable) and node in changed for node in walk(other))


def selectors_after_jumps(story: Story, played: dict[str, Card], paced: Paced) -> Iterator[Finding]:
    """One for each function and board, since only the game knows whether a function posts a system line."""
    cards: dict[tuple[str, str], list[str]] = {}
    for card_id, boards in paced(_boards_begun_on(story, played, paced).items()):
        card = played[card_id]
        call = card.selector and card.selector.tree
        if boards == {card.board} or not isinstance(call, Call):
            continue
        if _is_called(card) and not story.function(call.function).builtin:
            cards.setdefault((call.function, card.board), []).append(card_id)
    for (function, _), selecting in cards.items():
        message = (
            f"In Godot the game stalls here if {shorten(leaf(function))} posts a system line after a jump to this "
            "board, because it then looks for the next card on the board that the dialogue began on. "
            "If it does post one, move this part to that board, or have a card say the line."
        )
        yield finding("godot_system_line", min(selecting), message, function)


def _is_called(card: Card) -> bool:
    wires = card.wires if card.kind != "jump" else ()
    return any(wire.pin != DEFAULT_PIN for wire in wires) and all(wire.target != END for wire in wires)


def _boards_begun_on(story: Story, played: dict[str, Card], paced: Paced) -> dict[str, set[str]]:
    """For each card, the boards of the starts that lead to it. Two are enough to tell that one is not its own."""
    boards: dict[str, set[str]] = {}
    waiting = [(start, story[start].board) for start in story.starts]
    for card_id, board in paced(waiting):
        known = boards.setdefault(card_id, set())
        if board not in known and len(known) < 2:
            known.add(board)
            card = played[card_id]
            onward = (each for each in card.targets() if each in played)
            waiting += [(each, board) for each in onward if each == card.jump or played[each].board == card.board]
    return boards
