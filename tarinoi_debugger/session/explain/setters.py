"""Who can make a false condition true: the cards, in any dialogue, whose effects move it the right way."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.session.explain.reasons import deciding_parts
from tarinoi_debugger.session.explain.why import ExplainedWire, Explanation
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.host import FakeHost
from tarinoi_debugger.story.evaluation import Evaluator, Question
from tarinoi_debugger.story.expressions import Call, ListOption, Literal, Trace, Variable, walk
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.operations import ADD
from tarinoi_debugger.story.phrases import quote_start, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import Value, is_number, show

_FAR = 1e15
_MAY_SET = "may set {}"


class Setter(Struct, frozen=True):
    """`deed` is a verb and the variable, as in “sets it”. With no `card`, it is a sentence that says that none does."""

    card: str
    deed: str
    sure: bool = True

    def told(self, story: Story) -> str:
        """The card's quotation is to follow."""
        if not self.card:
            return self.deed
        card = story[self.card]
        if card.speaker and card.speaker.known and card.role != "player":
            return f"{shorten(card.speaker.label)} {self.deed}, at "
        start = story.nearest_start(card.id)
        who = f"The dialogue {quote_start(story, start)}" if story[start].is_start else "A card that no start leads to"
        return f"{who} {self.deed}, at "


def setters(story: Story, explanation: Explanation, way: ExplainedWire) -> list[Setter]:
    """Those that surely help come first. It decodes every card of the story."""
    if way.failed_check is None or story.format is not TARINOI:
        return []
    parts: dict[str, list[Trace]] = {}
    for part in deciding_parts(way.failed_check):
        for name in dict.fromkeys(node.name for node in walk(part.node) if isinstance(node, Variable)):
            parts.setdefault(name, []).append(part)
    found: list[Setter] = []
    for name, tests in parts.items():
        called = "it" if len(parts) == 1 else story.short_name(name)
        cards = story.usage.writes.get(name, ())
        trial = _Trial(story, explanation.before.world, name, tests)
        helping = [
            Setter(card, deed.replace("{}", called, 1), deed != _MAY_SET)
            for card in cards
            if (deed := trial.deed(card))
        ]
        if not cards:
            helping = [Setter("", f"No card sets {called}, so only the game can.")]
        elif not helping and len(parts) == 1:
            helping = [Setter("", "No card changes it that way.")]
        found += helping
    return sorted(found, key=lambda setter: (not setter.card, not setter.sure))


class _Trial:
    """Tries a card's writes to one variable on the parts of a condition that it decided."""

    def __init__(self, story: Story, world: FakeWorld, variable: str, parts: list[Trace]) -> None:
        self._story, self._world, self._variable, self._parts = story, world, variable, parts

    def deed(self, card: str) -> str:
        """With `{}` for the variable. Empty if the card is no help."""
        calls = (node for _, each in self._story[card].expressions() for node in walk(each.tree))
        return next((deed for call in calls if isinstance(call, Call) for deed in self._deeds(call, card)), "")

    def _deeds(self, call: Call, card: str) -> Iterator[str]:
        story, target = self._story, Variable(self._variable)
        function = story.function(call.function)
        if function.builtin is None:
            yield from [_MAY_SET] if target in call.args and not function.pure else []
            return
        if not function.builtin.writes or call.args[:1] != (target,):
            return
        if not all(isinstance(arg, Literal | ListOption) for arg in call.args[1:]):
            yield _MAY_SET
            return
        host = FakeHost(story, self._world)
        Evaluator(story, host, []).call(call, card, card, None)
        old, new = self._world.value(self._variable, story), host.read(self._variable)
        if function.builtin is ADD and is_number(old) and is_number(new) and new != old:
            if self._helps(new) is not False or self._lies_toward(old, _FAR if new > old else -_FAR):
                yield f"{'raises' if new > old else 'lowers'} {{}} by {show(abs(round(new - old, 9)))}"
        elif (helps := self._helps(new)) is None:
            yield _MAY_SET
        elif helps:
            yield (
                {True: "sets {}", False: "clears {}"}[new]
                if isinstance(new, bool)
                else f"sets {{}} to {shorten(show(new))}"
            )

    def _lies_toward(self, old: float, far: float) -> bool:
        """Whether enough steps that way could help: in the end, or on meeting a number that is compared."""
        compared = (each.value for part in self._parts for each in part.parts)
        between = [each for each in compared if is_number(each) and min(old, far) < each < max(old, far)]
        return any(map(self._helps, [far, *between]))

    def _helps(self, value: Value) -> bool | None:
        """None if only the game can tell."""
        world = replace(self._world, variables=self._world.variables.insert(self._variable, value))
        helps: bool | None = False
        for part in self._parts:
            if any(
                each.origin not in ("", "builtin") and Variable(self._variable) in walk(each.node)
                for each in part.walk()
            ):
                helps = None
                continue
            try:
                again = Evaluator(self._story, FakeHost(self._story, world), []).test(part.node, "", None)
            except Question:
                helps = None
                continue
            if again.holds != part.holds:
                return True
        return helps
