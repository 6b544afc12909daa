"""The dialogues in their folders. A crowded folder is divided by name, so that none opens into hundreds of boxes."""

import re
from collections.abc import Iterable, Iterator
from math import ceil
from typing import NamedTuple

from tarinoi_debugger.analysis.map.game_map import Dialogue, Subject
from tarinoi_debugger.story.phrases import shorten

CROWDED = 24
_PARTS = 12
_DEEPEST = 16


class Entry(NamedTuple):
    """A folder or a dialogue. `dialogues` are all that lie within it, and `path` is its label with those above."""

    subject: Subject
    label: str
    path: str
    dialogues: tuple[str, ...]
    entries: "tuple[Entry, ...]" = ()


class Folders:
    """`above` gives the folder that holds a folder or a dialogue, unless it lies at the `top`."""

    def __init__(self, dialogues: Iterable[Dialogue]) -> None:
        self.top = _entries(list(dialogues), ())
        self.entries: dict[Subject, Entry] = {}
        self.above: dict[Subject, Subject] = {}
        waiting = list(self.top)
        for entry in waiting:
            self.entries[entry.subject] = entry
            self.above.update((inner.subject, entry.subject) for inner in entry.entries)
            waiting += entry.entries

    @property
    def all(self) -> frozenset[Subject]:
        return frozenset(self.above.values())

    def at_a_glance(self) -> frozenset[Subject]:
        """The folders to unfold at first: as many levels as can be taken in."""
        unfolded: frozenset[Subject] = frozenset()
        while True:
            more = unfolded | {entry.subject for entry in self.showing(unfolded) if entry.entries}
            if more == unfolded or len(self.showing(more)) > CROWDED:
                return unfolded
            unfolded = more

    def showing(self, unfolded: frozenset[Subject]) -> list[Entry]:
        def within(entries: Iterable[Entry]) -> Iterator[Entry]:
            for entry in entries:
                yield from within(entry.entries) if entry.subject in unfolded else (entry,)

        return list(within(self.top))

    def around(self, subject: Subject) -> Iterator[Subject]:
        """The folders that hold it, innermost first."""
        while subject in self.above:
            subject = self.above[subject]
            yield subject


def _entries(dialogues: list[Dialogue], path: tuple[str, ...]) -> tuple[Entry, ...]:
    inner: dict[str, list[Dialogue]] = {}
    own = []
    for each in dialogues:
        if len(path) < min(len(each.folder), _DEEPEST):
            inner.setdefault(each.folder[len(path)], []).append(each)
        else:
            own.append(Entry(Subject("dialogue", each.id), each.label, _spelt(*path, each.label), (each.id,)))
    folders = [_folder(path, name, repr((*path, name)), _entries(held, (*path, name))) for name, held in inner.items()]
    return _divided([*folders, *own], path)


def _divided(entries: list[Entry], path: tuple[str, ...]) -> tuple[Entry, ...]:
    if len(entries) <= CROWDED:
        return tuple(entries)
    entries = sorted(entries, key=lambda entry: as_people_sort(entry.label))
    by_word: dict[str, list[Entry]] = {}
    for entry in entries:
        by_word.setdefault(re.split(r"[\s_:./-]", entry.label.casefold())[0], []).append(entry)
    parts = list(by_word.values())
    if not (1 < len(parts) <= CROWDED and len(entries) >= 3 * len(parts)):
        size = ceil(len(entries) / min(_PARTS, ceil(len(entries) / _PARTS)))
        parts = [entries[first : first + size] for first in range(0, len(entries), size)]
    return tuple(part[0] if len(part) == 1 else _part(part, path) for part in parts)


def _part(entries: list[Entry], path: tuple[str, ...]) -> Entry:
    first, last = entries[0], entries[-1]
    shared = first.label.rpartition(" ")[0] + " "
    label = f"{shorten(first.label, 24)} – {shorten(last.label.removeprefix(shared), 24)}"
    return _folder(path, label, repr((first.subject.name, last.subject.name, 0)), _divided(entries, path))


def _folder(path: tuple[str, ...], label: str, key: str, entries: tuple[Entry, ...]) -> Entry:
    dialogues = tuple(dialogue for entry in entries for dialogue in entry.dialogues)
    return Entry(Subject("folder", key), shorten(label, 80), _spelt(*path, label), dialogues, entries)


def _spelt(*labels: str) -> str:
    return " › ".join(shorten(label, 60) for label in labels)


def as_people_sort(label: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), label.casefold())
