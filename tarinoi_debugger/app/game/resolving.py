"""A game file, checked against a story and put in that story's own names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.session.debug.watches import parse_condition
from tarinoi_debugger.session.world.game_file import Expectation, GameFile, StartRule, load_game, place_of
from tarinoi_debugger.session.world.typed_json import Names
from tarinoi_debugger.story.expressions import Variable, walk
from tarinoi_debugger.story.format import PLAYBOOK
from tarinoi_debugger.story.phrases import leaf, quote_card, shorten
from tarinoi_debugger.story.story import Story


def open_game(path: Path, story: Story) -> GameFile:
    return for_story(load_game(path), story, str(path))


def for_story(game: GameFile, story: Story, where: str = "The game file") -> GameFile:
    """With ids for labels, and variables by their full names. Raises `InputError` at the first that does not fit."""
    if story.format is PLAYBOOK and (game.starts or game.game_sets):
        key = "starts" if game.starts else "game_sets"
        raise InputError(f'{where}, {key}: a playbook has one run and no visits, so only "expect" applies to it.')
    starts: dict[str, StartRule] = {}
    start_cards = set(story.starts)
    for name, rule in game.starts.items():
        with _at(f"{where}, starts › {shorten(name, 80)}"):
            card = _card(story, name.strip())
            if card not in start_cards:
                raise InputError(f"{quote_card(story, card)} is not a start card.")
            if starts.setdefault(card, rule) != rule:
                raise InputError("Another entry names this start card too. Remove one.")
        with _at(f"{where}, starts › {shorten(name, 80)} › when"):
            check_condition(story, rule.when)
    with _at(f"{where}, game_sets"):
        game_sets = _variables(story, game.game_sets)
    expect = (_expectation(story, each, f"{where}, {place_of(n, each.name)}") for n, each in enumerate(game.expect, 1))
    return replace(game, starts=starts, game_sets=game_sets, expect=tuple(expect))


def check_condition(story: Story, text: str) -> None:
    """Raises `InputError` if the search could not use it."""
    if text and story.format is PLAYBOOK:
        for node in walk(parse_condition(story, text)):
            if isinstance(node, Variable) and node.name not in story.variables:
                raise InputError(f"There is no key {shorten(node.name)}.{did_you_mean(node.name, story.variables)}")
    elif text:
        card_condition(story, text)


def _expectation(story: Story, expectation: Expectation, where: str) -> Expectation:
    def cards(key: str, names: tuple[str, ...]) -> tuple[str, ...]:
        with _at(f"{where} › {key}"):
            return tuple(dict.fromkeys(_card(story, name) for name in names))

    with _at(f"{where} › holds"):
        check_condition(story, expectation.holds)
    return replace(expectation, cards=cards("cards", expectation.cards), first=cards("first", expectation.first))


def _card(story: Story, name: str) -> str:
    try:
        return card_called(story, name)
    except InputError:
        wanted = name.casefold()
        alike = [card for board in story.boards.values() for card in board.cards if card.casefold() == wanted]
        if len(alike) != 1:
            raise
        return card_called(story, alike[0])


def _variables(story: Story, names: tuple[str, ...]) -> tuple[str, ...]:
    if all(name in story.variables for name in names):  # This spares decoding every card.
        return tuple(dict.fromkeys(names))
    known = {*story.variables, *story.usage.reads, *story.usage.writes}
    respell, found = Names(known, "var"), []
    for name in map(respell, names):
        meant = [name] if name in known else sorted(each for each in known if leaf(each).casefold() == name.casefold())
        if not meant:
            hint = did_you_mean(name, known if "." in name else map(leaf, known))
            raise InputError(f"There is no variable {shorten(name)}.{hint}")
        if len(meant) > 1:
            raise InputError(f"Several variables are called {shorten(name)}. Give a full name, such as {meant[0]}.")
        found += meant
    return tuple(dict.fromkeys(found))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
