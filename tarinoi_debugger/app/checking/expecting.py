"""Saying what is expected of a game, and what the game does, without writing a game file."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count as numbers

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import EXPECTATION_BROKEN, NEVER_SHOWN, Finding
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.check import Check
from tarinoi_debugger.app.checking.problem_list import point_of
from tarinoi_debugger.app.game.kept import Entry, KeptGame
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.world.game_file import Expectation, ExpectationKind, GameFile, StartRule
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.phrases import card_title, count, full_stop, quote_card, quote_start, shorten
from tarinoi_debugger.story.story import Story

TITLES: dict[ExpectationKind, str] = {
    "reachable": "Must be reachable",
    "stays_reachable": "Must stay reachable",
    "at_most_once": "Only once",
    "never": "Never",
    "before": "Not before",
    "always": "Must always",
}
MEANINGS: dict[ExpectationKind, str] = {
    "reachable": "Some playthrough shows {cards}",
    "stays_reachable": "Whatever the player does, a way is left to {cards}",
    "at_most_once": "No playthrough shows {cards} twice",
    "never": "No playthrough shows {cards}",
    "before": "No playthrough shows {cards} before {first}",
    "always": "{holds} is true at every point of every playthrough",
}
_MOST_NAMED = 3
_MOST_OFFERED = 6


def entry_for(kept: KeptGame, kind: ExpectationKind, card: str) -> Entry | None:
    """The expectation of this kind about this card alone."""
    alike = (entry for entry in kept.entries for e in entry.fitted.expect if (e.kind, e.cards) == (kind, (card,)))
    return next(alike, None)


def expect(kept: KeptGame, story: Story, wanted: Expectation) -> None:
    """It is named for what it says, unless it has a name. Raises `InputError`."""
    if any(replace(each, name="") == replace(wanted, name="") for each in kept.game.expect):
        return
    name = wanted.name or _name(story, wanted)
    taken = {each.name for entry in kept.entries for each in entry.typed.expect}
    free = next(each for n in numbers(1) if (each := f"{name} ({n})" if n > 1 else name) not in taken)
    kept.change(add=GameFile(expect=(replace(wanted, name=free),)))


def add_card(kept: KeptGame, entry: Entry, card: str) -> None:
    """Such as a second ending that also finishes the quest. Raises `InputError`."""
    (old,) = entry.fitted.expect
    kept.change(add=GameFile(expect=(replace(old, cards=(*old.cards, card)),)), remove=entry)


def _name(story: Story, expectation: Expectation) -> str:
    subject = expectation.holds or shorten(card_title(story, expectation.cards[0]), 36)
    first = f" ‘{shorten(card_title(story, expectation.first[0]), 28)}’" if expectation.first else ""
    return f"{TITLES[expectation.kind]}{first}: {subject}"


def limit_start(kept: KeptGame, start: str, *, when: str | None = None, once: bool = False) -> None:
    """What is not given stays as it was. Raises `InputError`."""
    old = kept.game.starts.get(start, StartRule())
    kept.change(add=GameFile({start: StartRule(old.when if when is None else when.strip(), once or old.once)}))


def let_game_set(kept: KeptGame, variable: str) -> None:
    kept.change(add=GameFile(game_sets=(variable,)))


def starts_to_question(check: Check, finding: Finding) -> dict[str, bool]:
    """The dialogues on the way that the game may not allow, the last first, each with whether it is started again."""
    commands = finding.witness.commands if finding.witness and check.searches_game else ()
    started = Counter(each.card for each in reversed(commands) if isinstance(each, Start))
    return {start: times > 1 for start, times in list(started.items())[:_MOST_OFFERED]}


def variables_to_question(check: Check, finding: Finding) -> list[str]:
    """Those that could clear the finding if the game set them too.

    That only ever adds ways to play, so it answers a finding that a way is missing, and never one that a way exists.
    """
    missing = [each for each in check.game.expect if each.kind in ("reachable", "stays_reachable")]
    broken = [each for each in missing if (finding.code, finding.detail) == (EXPECTATION_BROKEN, each.name)]
    if not check.searches_game or check.settings.variables == "any" or not (broken or finding.code == NEVER_SHOWN):
        return []
    story = check.story
    usage, cards = story.usage, broken[0].cards if broken else (finding.card or "",)
    fixed = usage.reads.keys() if check.settings.variables == "fixed" else usage.reads.keys() & usage.writes.keys()
    said = [word.rstrip(".") for word in re.findall(r"[\w.]+", re.sub(r"“[^”]*”", "", finding.message))]
    by_word = {word: name for name in fixed for word in (story.short_name(name), name)}
    conditions = (card.condition for card in map(story.card, cards) if card)
    tested = [node.name for each in conditions if each for node in walk(each.tree) if type(node) is Variable]
    names = dict.fromkeys(by_word[word] for word in (*said, *tested) if word in by_word)
    return [name for name in names if name not in check.game.game_sets][:_MOST_OFFERED]


class Standing(Struct, frozen=True):
    """An entry of the game file as it is listed. `verdict` is one of `VERDICTS`."""

    entry: Entry
    title: str
    verdict: str
    about: str
    way: Witness | None = None
    card: str | None = None


VERDICTS = ("broken", "left out", "unknown", "checking", "met", "assumed")
"""In the order of the list."""


def standings(kept: KeptGame, story: Story, check: Check, *, running: bool) -> list[Standing]:
    return sorted(_standings(kept, story, check, running), key=lambda each: VERDICTS.index(each.verdict))


def _standings(kept: KeptGame, story: Story, check: Check, running: bool) -> Iterator[Standing]:
    current = check.story is story and check.game == kept.game
    judged = {each.expectation.name: each for each in check.judgements if current}
    broken = {each.detail: each for each in check.findings if each.code == EXPECTATION_BROKEN and current}
    for entry in kept.entries:
        typed, fitted = entry.typed, entry.fitted
        if entry.flaw:
            (title,) = (*(each.name for each in typed.expect), *typed.starts, *typed.game_sets)
            yield Standing(entry, title, "left out", entry.flaw)
        for start, rule in fitted.starts.items():
            title = f"{quote_start(story, start)} {rule_in_words(rule)}"
            yield Standing(entry, title, "assumed", "The search starts it no other way. A jump may still.", card=start)
        for name in fitted.game_sets:
            yield Standing(entry, f"The game sets {name} too", "assumed", "It may change between any two dialogues.")
        for each in fitted.expect:
            judgement, card = judged.get(each.name), next(iter(each.cards), None)
            if finding := broken.get(each.name):
                yield Standing(entry, each.name, "broken", point_of(finding), finding.witness, finding.card)
            elif judgement and judgement.verdict == "holds":
                about = meaning(story, each) + _left_to_the_game(judgement.witness)
                yield Standing(entry, each.name, "met", about, judgement.witness, card)
            elif running or not judgement:
                yield Standing(entry, each.name, "checking", meaning(story, each), card=card)
            else:
                yield Standing(entry, each.name, "unknown", f"Unknown, because {judgement.reason}.", card=card)


def _left_to_the_game(way: Witness | None) -> str:
    names = dict.fromkeys(each.name for each in (way.commands if way else ()) if isinstance(each, SetVariable))
    return f" The way found needs the game to set {', '.join(names)}." if names else ""


def rule_in_words(rule: StartRule) -> str:
    if rule.when.casefold() == "false":
        return "is never started by the player"
    limits = ["once"] * rule.once + [f"when {rule.when}"] * bool(rule.when)
    return f"starts only {', '.join(limits)}" if limits else "starts at any time"


def meaning(story: Story, expectation: Expectation) -> str:
    def any_of(cards: tuple[str, ...]) -> str:
        more = [count(len(cards) - _MOST_NAMED, "other")] * (len(cards) > _MOST_NAMED)
        return " or ".join([*(quote_card(story, card) for card in cards[:_MOST_NAMED]), *more])

    parts = {"cards": any_of(expectation.cards), "first": any_of(expectation.first), "holds": expectation.holds}
    return full_stop(MEANINGS[expectation.kind].format(**parts))
