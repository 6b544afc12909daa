"""Functions, stubs and arguments in a writer's words."""

from collections.abc import Iterable, Iterator

from msgspec import UNSET

from tarinoi_debugger.gui.widgets.value_fields import FLAGS, ValueType, quote, split_items
from tarinoi_debugger.session.world.fake_world import Stub
from tarinoi_debugger.story.declarations import DRAW, Function
from tarinoi_debugger.story.expressions import Call, CurrentCard, Entity, ListOption, Literal, Node, Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import card_title, count, leaf, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import TYPE_NAMES, Argument, CardRef, EntityRef, Value, VariableRef, show

Arguments = tuple[Argument, ...]

_EFFECTS = {"pure": "only reads", "side-effect": "acts in the game", "mutation": "changes variables"}
_RESULTS = {**TYPE_NAMES, "void": "nothing"}
_PLAIN = ValueType("any")


def signature(function: Function) -> str:
    names = "…" if function.parameters is None else ", ".join(each.name for each in function.parameters)
    return f"{leaf(function.name)}({names})"


def about_function(story: Story, name: str) -> str:
    function = story.functions.get(name)
    if function is None:
        return f"The project does not declare {name}."
    if name == DRAW:
        return "Every random choice calls this with its weights, and takes the arm whose number it returns."
    effect = f"{_EFFECTS[function.effect]} ({function.effect})" if function.effect in _EFFECTS else function.effect
    return f"{name} {effect} and returns {_RESULTS.get(function.returns, function.returns)}."


def stub_summary(function: Function, stub: Stub | None) -> str:
    if stub is None:
        return "computed" if function.builtin else "logged" if function.returns == "void" else "asks"
    if stub.unbound:
        return "unbound"
    if stub.fails:
        return "fails"
    return f"{count(len(stub.cases), 'case')}, else {fallback(stub)}" if stub.cases else fallback(stub)


def fallback(stub: Stub) -> str:
    """What happens where no case matches."""
    if stub.sequence:
        return shorten(", ".join(map(show, stub.sequence[:20])), 100) + " in turn"
    if stub.seed is not None:
        return f"from seed {stub.seed}"
    if stub.returns is not UNSET:
        return f"always {shorten(show(stub.returns), 100)}"
    return f"as {leaf(stub.behaves_as)}" if stub.behaves_as else "asks"


def selected_pins(function: Function, callers: Iterable[Card]) -> list[str]:
    """The pins of the cards where the function picks one."""
    picking = (
        card
        for card in callers
        if card.selector and isinstance(call := card.selector.tree, Call) and call.function == function.name
    )
    return list(dict.fromkeys(pin for card in picking for pin in card.selectable_pins()))


def pin_warning(stub: Stub | None, pins: list[str]) -> str:
    """It is only a warning, since a tester may want to see what a wrong answer does."""
    if not stub or not pins:
        return ""
    answers = [*stub.sequence, *(case.returns for case in stub.cases), stub.returns]
    texts = (each if isinstance(each, str) else show(each) for each in answers if each is not UNSET)
    stray = next((text for text in texts if text not in pins), None)
    return (
        "" if stray is None else f"⚠ No pin is named “{shorten(stray)}”. The pins are {shorten(', '.join(pins), 80)}."
    )


def result_type(function: Function, callers: Iterable[Card]) -> ValueType:
    """Where the function picks a pin, the pins are on offer."""
    choices: dict[str, Value] = {pin: pin for pin in selected_pins(function, callers)}
    if function.returns == "boolean" or (function.returns == "any" and not choices):
        choices |= FLAGS
    return ValueType(function.returns, choices)


def written_arguments(story: Story, function: str, callers: Iterable[Card]) -> Iterator[Arguments]:
    """The arguments of each call whose arguments can be told without playing."""
    for card in callers:
        for _, expression in card.expressions():
            for node in walk(expression.tree):
                if isinstance(node, Call) and node.function == function:
                    args = [arg for each in node.args for arg in _argument(story, each, card)]
                    if len(args) == len(node.args):
                        yield tuple(args)


def _argument(story: Story, node: Node, card: Card) -> Iterator[Argument]:
    match node:
        case Literal(value):
            yield value
        case Variable(name):
            yield VariableRef(name)
        case Entity(name):
            yield EntityRef(name)
        case ListOption(options, key):
            yield story.lists.get(options, {}).get(key)
        case CurrentCard():
            yield CardRef(card.id)


class ArgumentChoices:
    """Arguments as one line of text, and back. What `write` has spelt is remembered, and reads back exactly."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._known: dict[str, Arguments] = {}

    def write(self, args: Arguments) -> str:
        text = spelt = ", ".join(map(self._spell, args)) or "no arguments"
        copy = 1
        while self._known.setdefault(text, args) != args:
            copy += 1
            text = f"{spelt} ({copy})"
        return text

    def read(self, text: str) -> Arguments:
        known = self._known.get(text.strip())
        return tuple(map(self._read_one, split_items(text))) if known is None else known

    def _spell(self, arg: Argument) -> str:
        if isinstance(arg, CardRef) and arg.card:
            card = self._story.card(arg.card)
            return f"card {quote(shorten(card_title(self._story, arg.card), 32) if card and card.text else arg.card)}"
        return quote(arg) if isinstance(arg, str) else show(arg)

    def _read_one(self, text: str) -> Argument:
        if text in self._story.variables:
            return VariableRef(text)
        if text in self._story.entities:
            return EntityRef(text)
        # A card, or a name that nobody declared, can be retyped as it stands among the choices.
        references = (arg for args in self._known.values() for arg in args if not isinstance(arg, Value))
        return next((arg for arg in references if self._spell(arg) == text), _PLAIN.read(text))
