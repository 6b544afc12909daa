"""What an edit means to the search: which steps must be modelled again, and which results still stand."""

from collections.abc import Iterator

from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search.game.memory import Grounds
from tarinoi_debugger.analysis.search.game.model.bounds import Bounds
from tarinoi_debugger.analysis.search.game.model.machine import Machine, relative
from tarinoi_debugger.analysis.search.game.model.symbolic_step import RESET_TO
from tarinoi_debugger.analysis.search.game.playing.playthroughs import Playthroughs
from tarinoi_debugger.analysis.search.game.results import Judgement
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, Reached, preferring
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import BitKey
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import quote_card


def is_an_edit(old: Machine, new: Machine) -> bool:
    """Whether the two differ only in cards, variables and the game file."""

    def setting(machine: Machine) -> object:
        story, domains = machine.scope.story, machine.domains
        functions = [name for kind, name in machine.scope.uses if kind == "function" and machine.scope.is_open(name)]
        answers = {name: repr(domains.answers(name)) for name in functions}
        spelt = repr((sorted(machine.scope.world.stubs.items()), story.lists))
        return story.rules, story.history_store, story.functions, machine.scope.world, spelt, answers, domains.vague

    return not (old.follows_context or new.follows_context) and setting(old) == setting(new)


class Edit:
    """`variables` now act differently. The steps from and to the `cards` may, and so may the gates of the `starts`.

    The `reworded` cards play as they did.
    """

    def __init__(self, old: Machine, new: Machine) -> None:
        self._before, self._after = before, after = old.scope, new.scope
        names = before.relevant.union(after.relevant, before.writes.keys() & after.writes.keys())
        self.variables = {name for name in names if _role(old, name) != _role(new, name)}
        self.reworded = {
            card_id
            for card_id, card in before.cards.items()
            if card is not (now := after.cards.get(card_id)) and card != now
        }
        changed = {card for card in self.reworded if _logic(before.cards[card]) != _logic(after.cards.get(card))}
        changed |= after.cards.keys() - before.cards.keys()
        self.cards, self.starts = set[str](), set(before.starts).symmetric_difference(after.starts)
        for usage in (before.story.usage, after.story.usage):
            changed.update(
                card for name in self.variables for uses in (usage.reads, usage.writes) for card in uses.get(name, ())
            )
        for usage in (before.story.usage, after.story.usage):
            self.cards.update(changed, (source for card in changed for source in usage.sources.get(card, ())))
        self.starts |= before.only_once ^ after.only_once
        for start in before.when.keys() | after.when.keys():
            when = after.when.get(start)
            tested = {node.name for node in walk(when) if isinstance(node, Variable)}
            if when != before.when.get(start) or not tested.isdisjoint(self.variables):
                self.starts.add(start)

    @property
    def keys(self) -> set[BitKey]:
        return {("variable", name) for name in self.variables}

    def carry_over(self, old: Playthroughs, play: Playthroughs, bounds: Bounds) -> None:
        """Give the new search the playthroughs that still play, and the results whose grounds are untouched."""
        play.root = old.root
        plays = _StillPlays(self, play)
        play.keep(old, plays, self.cards)
        story = self._before.story
        quotes = [quote_card(story, card) for card in self.reworded]
        renamed = story.variables.keys() != self._after.story.variables.keys()
        places = {place for start in bounds.unsettled for place in bounds.region(start)}
        written = self.keys.union(*(bounds.machine.transitions[place].effects.tables for place in places))
        written = {key for key in written if key[0] != "seen" and key[0] not in RESET_TO}
        cards = self.cards | self.reworded

        def stand(grounds: Grounds) -> bool:
            return (
                grounds.starts.isdisjoint(bounds.unsettled)
                and grounds.places.isdisjoint(places)
                and written.isdisjoint(map(relative, grounds.keys))
                and all(plays(node) and cards.isdisjoint(_cards_of(node)) for node in grounds.nodes)
            )

        for name, (result, grounds) in old.memory.results.items():
            words = "\n".join(_words(result))
            if not (words and (renamed or any(quote in words for quote in quotes))) and stand(grounds):
                play.memory.results[name] = result, grounds


class _StillPlays:
    """Only the steps that the edit touches are played again."""

    def __init__(self, edit: Edit, play: Playthroughs) -> None:
        self._play, self._cards, self._variables = play, edit.cards | edit.starts, edit.variables
        self._now: dict[Reached, Reached | None] = {play.root: play.root}

    def __call__(self, node: Reached) -> bool:
        known, waiting, each = self._now, [], node
        while each not in known:
            waiting.append(each)
            assert each.parent
            each = each.parent
        now = known[each]
        for each in reversed(waiting):
            now = known[each] = now and self._again(each, now)
        return now is not None

    def _again(self, node: Reached, parent: Reached) -> Reached | None:
        """The node, or at a menu the one that the new version gives, if play goes as it did."""
        if node.leap or (node.picks and any(slot[3] in self._variables for slot in node.picks)):
            return None
        if node.move is None or (parent is node.parent and self._cards.isdisjoint(_cards_of(node))):
            return node
        move, play = node.move, self._play
        if not (move.card in play.scope.starts if isinstance(move, Start) else move in play.moves(parent)):
            return None
        inputs = [slot[3] for slot in node.picks if not slot[0]]
        again = self._play.advance(parent, node.move, preferring(node.picks), inputs)
        if again is None or _outcome(again) != _outcome(node):
            return None
        return again if again.state.phase in MID_LEG else node


def _outcome(node: Reached) -> object:
    state, world = node.state, node.world
    kinds = {name: type(value) is bool for name, value in world.variables.items()}
    return state.position(), getattr(state.prompt, "cause", None), state.seen, world, kinds, node.started, node.picks


def _cards_of(node: Reached) -> tuple[str | None, ...]:
    return node.state.card, node.parent.state.card if node.parent else None, getattr(node.move, "card", None)


def _logic(card: Card | None) -> object:
    """Its height counts, since that orders it among others."""
    return card and replace(card, text="", speaker=None, x=None, width=None, height=None, draft=False)


def _role(machine: Machine, variable: str) -> str:
    """Spelt out, since to Python 1 equals true."""
    scope, domains, key = machine.scope, machine.domains, ("variable", variable)
    if variable not in scope.relevant:
        return repr(scope.starting_value(variable))  # It cannot change the course of play, but notes tell of it.
    free = variable in scope.inputs, variable in scope.exposed, variable in scope.writes
    cells, telling = machine.cells(key), any(free[:2]) and domains.telling(key)
    return repr((free, scope.starting_value(variable), cells.values, cells.limit, telling))


def _words(result: object) -> Iterator[str]:
    if isinstance(result, tuple):
        for part in result:
            yield from _words(part)
    elif isinstance(result, Finding | Judgement):
        yield from (*_words(result.witness), getattr(result, "message", ""))
    elif isinstance(result, Witness):
        yield from result.assumptions
