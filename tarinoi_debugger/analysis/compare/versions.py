"""What differs between two versions of a story."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.base.sorting import sorted_gently
from tarinoi_debugger.formats.tarinoi.rules.exits import display_order
from tarinoi_debugger.story.story import Story


@dataclass
class VersionChanges:
    """Cards by their ids in the new version, except `removed`. `renamed` maps an old id to the new, where they differ.

    `moved` cards only lie elsewhere on their board. Play takes cards from the top down, so a move can matter:
    `reordered` are the cards, themselves unchanged, whose wires now lead to cards in another order.
    `declarations` names the variables, functions, speakers and lists that are new, gone or changed.
    """

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    reordered: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    declarations: list[str] = field(default_factory=list)


def compare_versions(old: Story, new: Story, progress: Progress = no_progress) -> VersionChanges:
    before, after = _ids(old), _ids(new)
    today = new.places.find(old.places.outline)
    changes, shifted = VersionChanges(declarations=sorted(set(_declarations(old, new)))), set()
    for done, was in enumerate(sorted_gently(list(before))):
        progress("Comparing", done, len(before))
        if (now := today.get(was, was)) not in after:
            changes.removed.append(was)
            continue
        if now != was:
            changes.renamed[was] = now
        elif new.stored_alike(old, now):
            continue
        one, other = old.digest(was), new.digest(now)
        if one.place != other.place:
            shifted.add(now)
        if one.content != other.content or (today and [*map(today.get, old[was].targets())] != new[now].targets()):
            changes.changed.append(now)
    changes.added = sorted(after - {today.get(card, card) for card in before})
    changes.moved = sorted(shifted.difference(changes.changed))
    above = {source for card in shifted for source in new.usage.sources.get(card, ())}
    kept = before & after
    for card in sorted(above.difference(changes.changed, changes.added)):
        targets = [target for target in new[card].targets() if target in kept]
        if _in_order(old, targets) != _in_order(new, targets):
            changes.reordered.append(card)
    return changes


def _ids(story: Story) -> set[str]:
    return {card for board in story.boards.values() for card in board.cards}


def _in_order(story: Story, cards: list[str]) -> list[list[str]]:
    """Cards at one height stay together, since a tie is broken by other means."""
    heights = {card: display_order(story[card]) for card in cards}
    return [list(level) for _, level in groupby(sorted(cards, key=heights.__getitem__), heights.__getitem__)]


def _declarations(old: Story, new: Story) -> Iterator[str]:
    for before, after in zip(*((s.variables, s.functions, s.entities, s.lists) for s in (old, new)), strict=True):
        yield from (name for name in {*before, *after} if before.get(name) != after.get(name))
