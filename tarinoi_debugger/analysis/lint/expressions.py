"""What is wrong with a condition, a selector or a call, given the project's declarations."""

from collections.abc import Iterator

from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.spelling import Speller
from tarinoi_debugger.story.declarations import Function
from tarinoi_debugger.story.expressions import Call, Entity, Expression, ListOption, Literal, Node, Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import count, flaw_text, leaf, phrase_node, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import TYPE_NAMES, type_of

_PLACES = {"entry": "The entry condition", "pin": "A pin's condition", "selector": "The selector", "effect": "A call"}
_IF_UNREADABLE = {"entry": "always passes", "pin": "always passes", "selector": "names no pin", "effect": "is skipped"}
_TYPES = TYPE_NAMES | {"entity": "an entity", "card": "a card", "void": "a call that returns nothing"}


class ExpressionRules:
    """Each distinct expression is judged once, and its findings are then handed to every card that has it."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._judged: dict[tuple[str, str], tuple[Finding, ...]] = {}
        self._spellers = {
            "variable": Speller(story.variables),
            "function": Speller(story.functions),
            "entity": Speller(story.entities),
            "list": Speller(story.lists),
        }
        self._keys = {name: Speller(keys) for name, keys in story.lists.items()}

    def of_card(self, card: Card) -> Iterator[Finding]:
        for role, expression in card.expressions():
            key = role, expression.source
            if key not in self._judged:
                self._judged[key] = tuple(self._judge(role, expression))
            for each in self._judged[key]:
                yield replace(each, card=card.id)

    def _judge(self, role: str, expression: Expression) -> Iterator[Finding]:
        if flaw := expression.flaw:
            outcome = f"cannot be read, so it {_IF_UNREADABLE[role]}"
            engine = self._story.engine
            unportable = f"is not read whole in {engine}" if engine else "does not work in every engine"
            outcome, cure = {
                "malformed": (outcome, "Correct it there."),
                "unfilled": (outcome, "Choose a value for each blank, and keep $ out of text."),
                "unportable": (unportable, "Rewrite that part."),
            }[flaw.kind]
            message = f"{_PLACES[role]} {outcome}. {flaw_text(expression)} {cure}"
            yield finding(f"{flaw.kind}_expression", "", message, f"{role} {expression.source}")
        for node in walk(expression.tree):
            yield from self._names(node)
            if isinstance(node, Call) and (function := self._story.functions.get(node.function)):
                yield from self._arguments(node, function)
                if role in ("entry", "pin") and not function.pure:
                    yield _effect_in_condition(role, function)

    def _names(self, node: Node) -> Iterator[Finding]:
        story = self._story
        match node:
            case Variable(name) if name not in story.variables:
                yield self._unknown("variable", "Var.", name)
            case Call(name) if name not in story.functions:
                yield self._unknown("function", "Fn.", name)
            case Entity(name) if name not in story.entities:
                yield self._unknown("entity", "Ent.", name)
            case ListOption(name) if name not in story.lists:
                yield self._unknown("list", "Ls.", name)
            case ListOption(name, key) if key not in story.lists[name]:
                cure = self._keys[name].hint(key) or "Choose one of its keys, or add this one."
                message = f"The list {shorten(name, 120)} has no key {shorten(key)}, so it reads as unset. {cure}"
                yield finding("unknown_key", "", message, f"{name}.{key}")

    def _unknown(self, kind: str, prefix: str, name: str) -> Finding:
        cure = self._spellers[kind].hint(name, prefix) or "Correct the name, or create it in Tarinoi."
        if kind == "variable" and (engine := self._story.engine):
            cure = f"In {engine} the generated variables lack it, so it stays unset, whatever a card writes. {cure}"
        return finding(f"unknown_{kind}", "", f"The project has no {kind} {prefix}{shorten(name, 120)}. {cure}", name)

    def _arguments(self, call: Call, function: Function) -> Iterator[Finding]:
        """Only of a core function is it sure: the game's own may accept more than it declares."""
        parameters, builtin, name = function.parameters, function.builtin, leaf(function.name)
        if parameters is None:
            return
        if len(call.args) != len(parameters):
            listed = f" ({shorten(', '.join(each.name for each in parameters), 120)})" if parameters else ""
            cure = "Fill in what is missing." if len(call.args) < len(parameters) else "Remove what is left over."
            if self._story.miscounted(call):
                cure = f"In {self._story.engine or 'the official plugins'} it is then not called. {cure}"
            message = (
                f"{name} takes {count(len(parameters), 'argument')}{listed}, but is given {len(call.args)}. {cure}"
            )
            yield finding("wrong_argument_count", "", message, function.name, sure=builtin is not None)
            return
        for position, (parameter, arg) in enumerate(zip(parameters, call.args, strict=True), 1):
            expected, given = builtin.types[position - 1] if builtin else parameter.type, self._type(arg)
            if builtin and builtin.writes and position == 1 and not isinstance(arg, Variable):
                trouble = "is no variable, so nothing is changed. Give it the variable to change"
                wanted = "a variable"
            elif expected in TYPE_NAMES and given in _TYPES and given != expected:
                trouble = f"is {_TYPES[given]}. Give it another value, or use another function"
                wanted = _TYPES[expected]
            else:
                continue
            words = shorten(phrase_node(self._story, arg))
            message = f"{name} needs {wanted} as argument {position}, but {words} {trouble}."
            # What a function of the game returns is only declared, not known.
            sure = builtin is not None and not isinstance(arg, Call)
            yield finding("wrong_argument_type", "", message, f"{function.name} {position}", sure=sure)

    def _type(self, node: Node) -> str:
        match node:
            case Literal(value):
                return type_of(value)
            case Variable(name):
                return self._story.variables[name].type if name in self._story.variables else "any"
            case ListOption(name, key):
                return type_of(self._story.lists.get(name, {}).get(key))
            case Call(name):
                return self._story.function(name).returns
            case _:
                return "entity" if isinstance(node, Entity) else "card"


def _effect_in_condition(role: str, function: Function) -> Finding:
    if function.builtin:
        what, cure = "changes a variable", "Move the call to the card's own calls, and only test the variable here."
    else:
        what, cure = "is not declared pure", "Move it to a selector or the card's own calls, or declare it pure."
    message = (
        f"{_PLACES[role]} calls {leaf(function.name)}, which {what}. A condition runs each time it is tested, "
        f"even if the player goes another way. {cure}"
    )
    return finding("effect_in_condition", "", message, function.name)
