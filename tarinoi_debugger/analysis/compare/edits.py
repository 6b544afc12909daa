"""The difference between two versions, as a writer would list it: what was done to each card and each variable."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from tarinoi_debugger.analysis.compare.versions import VersionChanges, compare_versions
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.story.format import TARINOI
from tarinoi_debugger.story.graph import PLACE, Card, FieldChange
from tarinoi_debugger.story.story import Story

ChangeKind = Literal["added", "removed", "reworded", "rewired", "logic", "data"]
_VARIABLE = re.compile(r"(?<=Var\.)\w+\.\w+")


class CardChange(Struct, frozen=True):
    """`card` is its id in the new version, unless it was removed."""

    card: str
    changes: tuple[ChangeKind, ...]
    fields: tuple[FieldChange, ...] = ()

    @property
    def removed(self) -> bool:
        return "removed" in self.changes

    @property
    def in_words(self) -> str:
        return ", ".join(f"{kind} changed" if kind in ("logic", "data") else kind for kind in self.changes)


class VariableChanges(Struct, frozen=True):
    """`renamed` goes from the old name to the new. `changed` have another type, default or list."""

    added: list[str]
    gone: list[str]
    renamed: dict[str, str]
    changed: list[str]


class Edits(Struct, frozen=True):
    """`declarations` are the functions, speakers and lists that are new, gone or changed."""

    cards: list[CardChange]
    variables: VariableChanges
    declarations: list[str]
    versions: VersionChanges

    @property
    def none(self) -> bool:
        """Whether the two versions are the same, to the place of each card."""
        return self.versions == VersionChanges()


def edits_between(old: Story, new: Story, progress: Progress = no_progress) -> Edits:
    versions = compare_versions(old, new, progress)
    was = {now: before for before, now in versions.renamed.items()}
    cards = [CardChange(card, ("added",)) for card in versions.added]
    cards += [CardChange(card, ("removed",)) for card in versions.removed]
    for card in versions.changed:
        progress()
        fields = new.changes_from(old, before := was.get(card, card), card)
        kinds = list(_kinds(old[before], new[card], versions.renamed))
        if any(each.is_data for each in fields) or not (kinds or _only_spelt_otherwise(old, fields)):
            kinds.append("data")
        if kinds:
            cards.append(CardChange(card, tuple(kinds), fields))
    others = [name for name in versions.declarations if name not in old.variables and name not in new.variables]
    variables = variable_changes(old, new)
    return Edits(_renamings_last(sorted(cards, key=lambda each: each.card), variables), variables, others, versions)


def _renamings_last(cards: list[CardChange], variables: VariableChanges) -> list[CardChange]:
    """One renamed variable touches many cards, which must not crowd the other edits out of a list."""

    def respelt(text: str) -> str:
        return _VARIABLE.sub(lambda found: variables.renamed.get(found[0], found[0]), text)

    def only_follows(card: CardChange) -> bool:
        return bool(card.fields) and all(respelt(each.committed) == each.draft for each in card.fields)

    return sorted(cards, key=only_follows) if variables.renamed else cards


def variable_changes(old: Story, new: Story) -> VariableChanges:
    """A variable that keeps its document was renamed."""
    before, after = old.variables, new.variables
    fresh = {each.document: name for name, each in after.items() if name not in before and each.document}
    renamed = {
        name: fresh[each.document] for name, each in before.items() if name not in after and each.document in fresh
    }
    kept = [(before[name], after[now]) for name in before if (now := renamed.get(name, name)) in after]
    return VariableChanges(
        sorted(after.keys() - before.keys() - set(renamed.values())),
        sorted(before.keys() - after.keys() - renamed.keys()),
        dict(sorted(renamed.items())),
        sorted(b.name for a, b in kept if (a.type, a.default, a.list) != (b.type, b.default, b.list)),
    )


def _kinds(old: Card, new: Card, ids: dict[str, str]) -> Iterator[ChangeKind]:
    if old.text != new.text:
        yield "reworded"
    if _wiring(old, ids) != _wiring(new, {}):
        yield "rewired"
    if _logic(old) != _logic(new):
        yield "logic"


def _wiring(card: Card, ids: dict[str, str]) -> object:
    return [(wire.pin, ids.get(wire.target, wire.target)) for wire in card.wires], card.broken_wires, card.jump


def _logic(card: Card) -> object:
    """A pin with no condition comes and goes with its wire."""
    pins = {pin: condition for pin, condition in card.pins.items() if condition}
    return card.kind, card.role, card.once, card.condition, card.selector, card.effects, pins, card.weights


def _only_spelt_otherwise(story: Story, fields: tuple[FieldChange, ...]) -> bool:
    """Saving a card again may write `null` or `false` for a field that was absent. A playbook's fields are not told."""
    return story.format is TARINOI and all(each.field == PLACE for each in fields)
