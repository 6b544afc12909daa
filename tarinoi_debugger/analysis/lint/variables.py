"""Variables that cards only read or only set. The game may do the other half, so only a pair of twins is a warning."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.story.phrases import count, leaf, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage
from tarinoi_debugger.story.values import TYPE_NAMES, ZEROS, show, type_of

_WORD = re.compile(r"\d+|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")
_LONGEST_NAME = 100
_SHORTEST_MISSPELT_WORD = 5


def one_sided_variables(story: Story, usage: Usage) -> Iterator[Finding]:
    only_read = sorted((usage.reads.keys() - usage.writes.keys()) & story.variables.keys())
    only_set = sorted((usage.writes.keys() - usage.reads.keys()) & story.variables.keys())
    twins = _twins(story, only_read, only_set)
    # The order of cards differs between a folder and a feed; the least id does not.
    for name in only_read:
        readers = usage.reads[name]
        unset = f"{name} is read on {count(len(readers), 'card')} and set on none"
        if twin := twins.get(name):
            message = (
                f"{unset}, while {twin} is set on {count(len(usage.writes[twin]), 'card')} and read on none. "
                "If the two are meant to be one variable, use the same name in both places."
            )
            yield finding("twin_variables", min(readers), message, f"{name} {twin}")
        else:
            message = (
                f"{unset}, so it stays {shorten(show(story.default(name)))} unless the game changes it. "
                "If it is not the game's to set, add the call that sets it."
            )
            yield finding("never_written", min(readers), message, name)
    paired = set(twins.values())
    for name in only_set:
        if name not in paired:
            message = (
                f"{name} is set on {count(len(usage.writes[name]), 'card')} and read on none, so it changes no "
                "dialogue. If it is not for the game to read, add the condition that tests it."
            )
            yield finding("never_read", min(usage.writes[name]), message, name)


def list_references(story: Story, usage: Usage) -> Iterator[Finding]:
    """Those that are read, and whose default the engine's generated variables drop."""
    for name, declared in story.variables.items():
        if declared.type == "list-reference" and declared.default and name in usage.reads:
            message = (
                f"In {story.engine} {name} starts unset, because the generated variables drop the default of a list "
                f"reference. The debugger starts it as {shorten(show(declared.default))}. "
                "Have the game set it at the outset."
            )
            yield finding("engine_list_default", min(usage.reads[name]), message, name)


def wrong_defaults(story: Story, usage: Usage) -> Iterator[Finding]:
    """Of the variables that cards use. A list's values may be of any type, so a reference to one is left alone."""
    for name, declared in story.variables.items():
        cards, given = usage.reads.get(name) or usage.writes.get(name), type_of(declared.default)
        if cards and declared.type in TYPE_NAMES and given not in (declared.type, "any"):
            message = (
                f"{name} holds {TYPE_NAMES[declared.type]}, but its default, {shorten(show(declared.default))}, is "
                f"{TYPE_NAMES[given]}, which the core functions count as {show(ZEROS[declared.type])}. "
                "Set the default again in Tarinoi."
            )
            yield finding("default_of_wrong_type", min(cards), message, name)


def _twins(story: Story, only_read: list[str], only_set: list[str]) -> dict[str, str]:
    """For each variable that is only read, one of the same type that is only set and has nearly its name."""
    leaves = Counter(map(leaf, story.variables))
    index: dict[Hashable, str] = {}
    for name in only_set:
        give_way()
        for key in _likenesses(name, leaves, "set", "read"):
            index.setdefault((story.variables[name].type, key), name)
    twins = {}
    for name in only_read:
        give_way()
        keys = ((story.variables[name].type, key) for key in _likenesses(name, leaves, "read", "set"))
        if twin := next((index[key] for key in keys if key in index), None):
            twins[name] = twin
    return twins


def _likenesses(name: str, leaves: Counter[str], side: str, other_side: str) -> Iterator[Hashable]:
    """Keys that near twins share, the closest likeness first.

    Names that differ in a number, or in one word put for another, are a series and share none.
    """
    group, _, own = name.rpartition(".")
    words = sorted(word.casefold() for word in _WORD.findall(own))
    if len(own) > _LONGEST_NAME or not words:
        return
    yield "letters", group, own.replace("_", "").casefold()
    yield "words", group, *words
    for at, word in enumerate(words):
        if word.isalpha():
            others = tuple(words[:at] + words[at + 1 :])
            # A letter added, dropped or moved. One put for another makes a different word too often: north, forth.
            yield "letter more", other_side, group, others, word
            if len(word) >= _SHORTEST_MISSPELT_WORD:
                yield "letters mixed", group, others, word[0], *sorted(word)
                yield from (("letter more", side, group, others, word[:i] + word[i + 1 :]) for i in range(1, len(word)))
    # One word is too little to go by: `gold` and `gold_spent` are two things, as are `baker.met` and `miller.met`.
    length = sum(map(str.isalpha, words))
    if length >= 2:
        yield "word more", other_side, group, *words
        if leaves[own] == 2:
            yield "other group", own
    if length >= 3:
        yield from (("word more", side, group, *words[:i], *words[i + 1 :]) for i, w in enumerate(words) if w.isalpha())
