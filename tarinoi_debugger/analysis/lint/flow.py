"""What shows only in the whole web of wires: cards that no start reaches, and loops that show nothing."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Protocol, TypeVar

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.ranking import pin_condition, rivals, weighs_every_wire
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Story

Successors = dict[str, list[str]]
_T = TypeVar("_T", bound=Hashable)
_Item = TypeVar("_Item")


class Paced(Protocol):
    def __call__(self, items: Iterable[_Item], /) -> Iterator[_Item]: ...


def unreachable(
    played: dict[str, Card], starts: Iterable[str], paced: Paced, cure: str = "Wire it into a dialogue"
) -> Iterator[Finding]:
    """One finding for each stranded stretch, on its first card: one wire cures all of it."""
    stranded = dict(played)

    def reach(sources: Iterable[str]) -> int:
        queue = [source for source in sources if stranded.pop(source, None)]
        for card in paced(queue):
            queue += [target for target in played[card].targets() if stranded.pop(target, None)]
        return len(queue)

    reach(starts)
    ways = {card: played[card].targets() for card in paced(sorted(stranded))}
    for group in reversed(_cycles_and_singles(ways, paced)):
        first = _leftmost(played, group)
        if size := reach([first]):
            which = f"this card, or to the {count(size - 1, 'card')} after it" if size > 1 else "this card"
            message = f"No start card leads to {which}. {cure}, or delete it if it is left over."
            yield finding("unreachable", first, message)


def silent_loops(story: Story, played: dict[str, Card], paced: Paced) -> Iterator[Finding]:
    ways = {card: _silent_ways(story, played, played[card]) for card in paced(played) if played[card].kind != "line"}
    _drop_lead_ins(ways, paced)
    for group in _cycles_and_singles(ways, paced):
        if len(group) > 1 or group[0] in ways[group[0]]:
            sure = all(_has_no_choice(played[card]) for card in group)
            through = f"through {count(len(group) - 1, 'other card')} " if len(group) > 1 else ""
            message = (
                f"Play {'comes' if sure else 'can come'} back to this card {through}without showing a line or a menu, "
                f"and the dialogue then breaks off; in {story.engine or 'Godot, Unity and Unreal'} the game stalls. "
                "Put a line in the loop, or lead a wire out of it instead."
            )
            yield finding("silent_loop", _leftmost(played, group), message, sure=sure)


def cycles(ways: dict[_T, list[_T]]) -> list[set[_T]]:
    """The largest groups in which each member leads to every other, and back to itself."""
    ways = {source: [target for target in targets if target in ways] for source, targets in ways.items()}
    _drop_lead_ins(ways, iter)
    groups = _cycles_and_singles(ways, iter)
    return [set(group) for group in groups if len(group) > 1 or group[0] in ways[group[0]]]


def _drop_lead_ins(ways: dict[_T, list[_T]], paced: Callable[[Iterable[_T]], Iterator[_T]]) -> None:
    """Remove the cards that no loop leads to. That is nearly always all of them, at far less than a graph's cost."""
    arrivals = Counter(target for card in paced(ways) for target in ways[card])
    queue = [card for card in ways if card not in arrivals]
    for card in paced(queue):
        for target in ways.pop(card):
            arrivals[target] -= 1
            if not arrivals[target]:
                queue.append(target)


def _silent_ways(story: Story, played: dict[str, Card], card: Card) -> list[str]:
    """The cards other than lines to which play can go on from this one without a menu."""
    if card.kind == "jump":
        return [card.jump] if card.jump in played and played[card.jump].kind != "line" else []
    targets = []
    for wires in rivals(story, card):
        if len(wires) > 1 and not weighs_every_wire(story):
            continue
        ends = [(wire, played[wire.target]) for wire in wires if wire.target in played]
        # A card that is always open either is the way on, or makes a menu with whichever other is open.
        always = {end.id for wire, end in ends if not (end.condition or end.once or pin_condition(story, card, wire))}
        if len(always) < 2:
            targets += [end.id for _, end in ends if end.kind != "line" and (not always or end.id in always)]
    return targets


def _has_no_choice(card: Card) -> bool:
    one_way = card.kind == "jump" or (len(card.wires) == 1 and not card.selector and not any(card.pins.values()))
    return one_way and not card.condition


def _leftmost(played: dict[str, Card], group: list[str]) -> str:
    return min(group, key=lambda card: (played[card].x or 0, played[card].y or 0, card))


def _cycles_and_singles(ways: dict[_T, list[_T]], paced: Callable[[Iterable[_T]], Iterator[_T]]) -> list[list[_T]]:
    """The strongly connected components, each after all that it leads to."""
    if not ways:
        return []
    # Importing it takes longer than linting a tidy project, which never gets here.
    import networkx

    graph: networkx.DiGraph[_T] = networkx.DiGraph()
    graph.add_nodes_from(paced(ways))
    graph.add_edges_from((card, target) for card in paced(ways) for target in ways[card] if target in ways)
    return [list(paced(group)) for group in networkx.strongly_connected_components(graph)]
