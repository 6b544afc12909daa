"""A whole game as the search sees it: its dialogues, and which variables the game may set between them."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from msgspec import Struct

from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.expressions import Call, CurrentCard, Node, walk
from tarinoi_debugger.story.phrases import leaf
from tarinoi_debugger.story.story import Story

_FIRST_ARGUMENT = re.compile(r"\(\s*Var\.(\w+\.\w+)")


class UnderWay(Struct):
    """Where a run has stood, which play from the scope's world might not come to. The bounds cover it all the same.

    `places` are by start card.
    """

    places: dict[str, list[Position]] = {}
    worlds: list[FakeWorld] = []
    seen: set[str] = set()


class GameScope(Scope):
    """`when` and `only_once` are the game file's rules for the `starts`. `asked` are further conditions.

    With `only` some of the start cards, a way that is found holds for the game, but a proof does not.
    """

    INPUT_IN_WORDS = "the game sets {} to {} {}"

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        game: GameFile,
        mode: str,
        asked: Iterable[Node] = (),
        only: Collection[str | None] = (),
    ) -> None:
        self.starts = tuple(start for start in story.starts if start in only) if only else story.starts
        self.under_way = UnderWay()
        self.when = {start: card_condition(story, rule.when) for start, rule in game.starts.items() if rule.when}
        self.only_once = {start for start, rule in game.starts.items() if rule.once}
        conditions = [*self.when.values(), *asked]
        self._survey(story, world, self.starts, conditions)
        for call in (node for each in conditions for node in walk(each) if isinstance(node, Call)):
            if self.is_open(call.function):
                raise InputError(f"Only the game knows what {leaf(call.function)} answers. Give it a stub.")
        by_mode = set() if mode == "fixed" else self.relevant
        if mode == "inputs":
            by_mode = by_mode - story.usage.writes.keys() - self.writes.keys() - self.unreadable_writes.keys()
        self._let_vary(by_mode | self.relevant.intersection(game.game_sets))

    @cached_property
    def unreadable_writes(self) -> dict[str, str]:
        """By variable, a card with an effect on it that cannot be read. That does not make it the game's to set."""
        unreadable = ((card.id, each) for card in self.story.cards() for each in card.effects if each.tree is None)
        return {match[1]: card for card, each in unreadable if (match := _FIRST_ARGUMENT.search(each.source))}

    @cached_property
    def asks_by_card(self) -> bool:
        """Whether some answer or condition depends on which card is the current one."""
        for call in self._scanned:
            if CurrentCard() in call.args:
                stub = self.world.stubs.get(call.function)
                if (stub and stub.cases) or (self.is_open(call.function) and self.story.function(call.function).pure):
                    return True
        return self._tests_card
