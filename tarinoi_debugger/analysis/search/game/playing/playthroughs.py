"""The bound from below: a tree of real playthroughs. States are immutable, so play can go on from any node."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Sequence

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.memory import Memory
from tarinoi_debugger.analysis.search.game.scope import GameScope
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.explorer import MID_LEG, CallSlot, Picker, Reached, Trial
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Position
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains, identity
from tarinoi_debugger.analysis.search.tarinoi.witness import Leg
from tarinoi_debugger.story.commands import Answer, Choose, Move, Next, PickPin, Start
from tarinoi_debugger.story.evaluation import Evaluator
from tarinoi_debugger.story.events import AnswerNeeded, Asked, Called, Ended, Event, PinNeeded
from tarinoi_debugger.story.expressions import Node
from tarinoi_debugger.story.runner import NOTHING_SEEN, Phase
from tarinoi_debugger.story.values import Value

_STANDS_KEPT = 3
_VALUES_KEPT = 64
_NEXT = Next()


def as_it_is(_slot: CallSlot, values: Sequence[Value]) -> Value:
    return values[0]


def place_of(node: Reached) -> Position | None:
    """None before the first visit, and in the middle of a leg."""
    state = node.state
    if state.phase is Phase.LINE or state.phase is Phase.PAUSED:
        return Position("pass" if state.skipped else "leave", state.card or "")
    return Position("end", state.prompt.card, state.prompt.cause) if isinstance(state.prompt, Ended) else None


class Playthroughs:
    """`shown` has the first node at each card, and `ended` at each ending of each start card. `stands` has a few at
    each place, and `holding` the first at which play had given a variable each value.
    """

    def __init__(self, scope: GameScope, domains: Domains) -> None:
        self.scope, self.domains = scope, domains
        self.root = Reached(scope.story.runner.initial, scope.world)
        self.shown: dict[str, Reached] = {}
        self.ended: dict[tuple[str, Position], Reached] = {}
        self.stands: dict[Position, list[Reached]] = {}
        self.holding: defaultdict[str, dict[tuple[bool, Value], Reached]] = defaultdict(dict)
        self.steps = 0
        self.memory = Memory()
        self.all_inputs = NOTHING_SEEN.update(scope.inputs)
        self._unexplored: deque[Reached] = deque()
        self._runner = scope.story.runner

    def keep(self, old: "Playthroughs", plays: Callable[[Reached], bool], edited: Container[str]) -> None:
        """Take over the nodes that still play. There may be new ways on from the edited cards."""
        for place, stands in old.stands.items():
            if kept := list(filter(plays, stands)):
                self.stands[place] = kept
                self._unexplored += kept[:1] if place.card in edited else ()
                if place.stage == "leave":
                    self.shown[place.card] = kept[0]
        self.ended |= {ending: node for ending, node in old.ended.items() if plays(node)}
        for variable, nodes in old.holding.items():
            resting = ((value, node) for value, node in nodes.items() if node.state.phase not in MID_LEG)
            self.holding[variable] |= {value: node for value, node in resting if plays(node)}

    def moves(self, node: Reached) -> list[Move]:
        """Within a visit."""
        prompt = node.state.prompt
        if isinstance(prompt, Asked):
            return list(map(Choose, node.state.open_options))
        if isinstance(prompt, PinNeeded):
            return list(map(PickPin, prompt.pins))
        if isinstance(prompt, AnswerNeeded):
            return list(map(Answer, prompt.choices or self.domains.answers(prompt.function)))
        return [_NEXT] if node.state.in_visit else []

    def advance(
        self, node: Reached, move: Move, picker: Picker = as_it_is, setting: Iterable[str] = ()
    ) -> Reached | None:
        """None if the game does not allow that start. The inputs in `setting` are picked even if unread."""
        self.steps += 1
        picks = dict(node.picks) if node.state.phase in MID_LEG else {}
        started, begins = node.started, isinstance(move, Start)
        host = Trial(self.domains, node.world, NOTHING_SEEN if begins else node.settled, picks, picker)
        for name in setting:
            host.read(name)
        if isinstance(move, Start):
            if move.card in started or not _holds(self.scope.when.get(move.card), host):
                return None
            started = started.insert(move.card) if move.card in self.scope.only_once else started
        state, events = self._runner.step(node.state, move, host)
        after = Reached(
            state, host.world, node.visit + begins, host.settled, node, move, picks, node.depth + 1, None, started
        )
        self._note(after, events)
        return after

    def leg(self, node: Reached, leg: Leg, picker: Picker, setting: Iterable[str] = ()) -> Reached | None:
        """None unless play comes to where the leg leads. An option that has become the only one is still followed."""
        if node.state.in_visit == (leg.start is not None):
            return None
        here = self.advance(node, Start(leg.start, leg.start) if leg.start else _NEXT, picker, setting)
        while here and here.state.phase in MID_LEG:
            prompt = here.state.prompt
            if isinstance(prompt, PinNeeded):
                here = self.advance(here, PickPin(leg.pin), picker) if leg.pin and leg.pin in prompt.pins else None
            else:
                here = (
                    self.advance(here, Choose(leg.to), picker) if leg.to and leg.to in here.state.open_options else None
                )
        return here if here and leg.to == (here.state.card if here.state.in_visit else None) else None

    def having_set(
        self, node: Reached, picker: Picker, setting: Iterable[str] = (), holds: Node | None = None
    ) -> Reached | None:
        """The node as it would be had the game set these inputs, and those that the condition reads, if it then holds.

        Within a visit that is the same step. Between visits it is one more.
        """
        between = not node.state.in_visit
        picks = {} if between else dict(node.picks)
        host = Trial(self.domains, node.world, NOTHING_SEEN if between else node.settled, picks, picker)
        for name in setting:
            host.read(name)
        if not _holds(holds, host):
            return None
        changed = replace(node, world=host.world, settled=host.settled, picks=picks)
        if between and picks:
            return replace(changed, parent=node, move=None, leap=None, visit=node.visit + 1, depth=node.depth + 1)
        return node if between else changed

    def spread(self, clock: Clock) -> None:
        """Play on from each node that came to a new place, as long as that leads to more of them."""
        while self._unexplored:
            clock.check()
            waiting = [self._unexplored.popleft()]
            for node in waiting:
                for move in self.moves(node):
                    if not (isinstance(move, Choose) and move.card in self.shown):
                        after = self.advance(node, move)
                        waiting += [after] if after and after.state.phase in MID_LEG else []

    def _note(self, node: Reached, events: list[Event]) -> None:
        if node.parent and node.world.variables is not node.parent.world.variables:
            for write in (write for event in events if type(event) is Called for write in event.writes):
                if len(values := self.holding[write.variable]) < _VALUES_KEPT:
                    values.setdefault(identity(node.world.variables[write.variable]), node)
        if (place := place_of(node)) is None:
            return
        if place.stage == "end":
            self.ended.setdefault((node.state.start or "", place), node)
        elif (stands := self.stands.get(place)) is None:
            self.stands[place] = [node]
            self._unexplored.append(node)
            if place.stage == "leave":
                self.shown[place.card] = node
        else:
            stands[1:] = [*stands[1:], node][1 - _STANDS_KEPT :]


def _holds(condition: Node | None, host: Trial) -> bool:
    if condition is None:
        return True
    positions = host.world.positions
    result = Evaluator(host.story, host, []).test(condition, "", None)
    host.world = replace(host.world, positions=positions)
    return result.holds
