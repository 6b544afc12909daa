"""Many logs summed up by cause: each dead end, hang, error and change once, with the logs that have it."""

import re
from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec import Struct

from tarinoi_debugger.app.logs.results import LogResult
from tarinoi_debugger.session.playlog.incidents import IncidentKind, incident_title
from tarinoi_debugger.story.phrases import count, leaf, quote_card
from tarinoi_debugger.story.story import Story

GroupKind = Literal["hang", "dead_end", "engine_error", "difference", "effect"]
_GRAVEST_FIRST = ("hang", "dead_end", "engine_error", "difference", "effect")
_NUMBER = re.compile(r"\d+")


class Sighting(Struct):
    """The first of so many `times` in one log. `line` is the log's."""

    log: str
    step: int
    line: int
    times: int = 1


class Group(Struct):
    """`logs` has the one that comes to it soonest first, and `message` is that one's.

    It `follows` from the change at that card, if it does so each time.
    """

    kind: GroupKind
    card: str | None
    cause: str
    board: str | None
    title: str
    message: str
    logs: list[Sighting] = []
    written: list[str] = []
    follows: str | None = None

    @property
    def is_incident(self) -> bool:
        return self.kind in tuple(IncidentKind)


class Triage:
    def __init__(self) -> None:
        self._groups: dict[Hashable, Group] = {}
        self._soonest: dict[Hashable, int] = {}

    def add(self, story: Story, result: LogResult) -> None:
        def at(card: str | None) -> str:
            return f" at {quote_card(story, card)}" if card else ""

        def note(group: Group, detail: str, step: int, line: int) -> None:
            card = story.card(group.card or "")
            group.board = story.boards[card.board].label if card else None
            self._note((group.kind, group.card, group.cause, detail), group, Sighting(result.log, step, line))

        for each in result.incidents:
            # Two exceptions at one card are two bugs, but a number in the text makes no new one.
            detail = "" if each.stops_play else _NUMBER.sub("0", each.message)
            group = Group(each.kind.value, each.card, each.cause, None, incident_title(story, each), each.message)
            note(group, detail, each.step, each.line)
        for change in result.differences:
            group = Group("difference", change.card, "flow", None, f"Changed flow{at(change.card)}", change.message)
            group.follows = change.follows
            note(group, "", change.step, change.line)
        for effect in result.effects:
            name = effect.variable or effect.function or ""
            title = f"Changed {'effect on' if effect.variable else 'call of'} {leaf(name)}{at(effect.card)}"
            note(Group("effect", effect.card, name, None, title, effect.message), "", effect.step, effect.line)

    def _note(self, key: Hashable, new: Group, sighting: Sighting) -> None:
        group = self._groups.setdefault(key, new)
        group.follows = new.follows and group.follows
        if group.logs and group.logs[-1].log == sighting.log:
            group.logs[-1].times += 1
            return
        group.logs.append(sighting)
        if sighting.step < self._soonest.setdefault(key, sighting.step):
            self._soonest[key], group.message = sighting.step, new.message

    def groups(self) -> list[Group]:
        """The gravest kind first and, within it, the commonest. Ask once all logs are added."""
        for group in self._groups.values():
            group.logs.sort(key=lambda sighting: sighting.step)
        return sorted(self._groups.values(), key=lambda each: (_GRAVEST_FIRST.index(each.kind), -len(each.logs)))


def by_cause(groups: Sequence[Group]) -> list[tuple[Group, list[Group]]]:
    """Each that stands by itself, with those that follow from it."""
    heads = {each.card: each for each in reversed(groups) if each.card and not (each.is_incident or each.follows)}
    under: dict[int, list[Group]] = {id(each): [] for each in groups if each.follows not in heads}
    for each in groups:
        if each.follows in heads:
            under[id(heads[each.follows])].append(each)
    return [(each, under[id(each)]) for each in groups if id(each) in under]


def sequels_in_words(sequels: Sequence[Group], most: int = 10) -> list[str]:
    named = [f"Later, through it: {each.title} ({each.card}), in {count(len(each.logs), 'log')}" for each in sequels]
    return [*named[:most], f"And {count(len(named) - most, 'more such change')}."] if named[most:] else named
