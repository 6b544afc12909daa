"""One world, game file and choice of starts, made to fit each of two versions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.baseline import Baseline
from tarinoi_debugger.analysis.compare.edits import Edits
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.check import Selection, select
from tarinoi_debugger.app.game.resolving import for_story
from tarinoi_debugger.app.logs.renaming import spellings
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD, FakeWorld
from tarinoi_debugger.session.world.game_file import (
    NO_GAME_FILE,
    Expectation,
    GameFile,
    StartRule,
    game_from_json,
    game_to_json,
)
from tarinoi_debugger.session.world.renaming import with_new_names
from tarinoi_debugger.session.world.world_file import world_from_json, world_to_json
from tarinoi_debugger.story.phrases import quote_start
from tarinoi_debugger.story.story import Story


class Terms(Struct, frozen=True, kw_only=True):
    """As for `check`. The world and the game file may have either name for a renamed variable."""

    world: FakeWorld = EMPTY_WORLD
    game: GameFile = NO_GAME_FILE
    game_name: str = "The game file"
    settings: Settings = Settings()
    starts: Sequence[str] = ()
    boards: Sequence[str] = ()
    lint: bool = True
    baseline: Baseline = {}
    fail_on: Collection[str] = ()


def spellings_in(story: Story, renames: Mapping[str, str]) -> dict[str, str]:
    """`renames` lead to the story's own names."""
    return {typed: now for was, now in renames.items() if "." in was for typed in spellings(story, was, now)}


def world_for(world: FakeWorld, spelt: Mapping[str, str]) -> FakeWorld:
    data = world_to_json(world)
    renamed = with_new_names(data, spelt)
    return world if renamed == data else world_from_json(renamed, "The world")


def game_for_new(terms: Terms, story: Story, spelt: Mapping[str, str]) -> GameFile:
    """It has to fit, as for `check`: to pass over an expectation whose card was deleted would hide just that."""
    return for_story(_respelt(terms.game, spelt), story, terms.game_name)


def game_for_old(game: GameFile, story: Story, edits: Edits, spelt: Mapping[str, str], notes: list[str]) -> GameFile:
    """The new version's game file, less all that names a card or a variable that the old one lacks."""
    game, added = _respelt(game, spelt), set(edits.versions.added)
    was = {now: before for before, now in edits.versions.renamed.items()}

    def fitted(part: GameFile) -> GameFile:
        try:
            return for_story(part, story)
        except InputError:
            return NO_GAME_FILE

    starts, expect = dict[str, StartRule](), list[Expectation]()
    for start in filter(set(story.starts).__contains__, game.starts):
        if not (rule := fitted(GameFile(starts={start: game.starts[start]})).starts):
            rule = {start: replace(game.starts[start], when="")}
            notes.append(
                f"The game file's condition for {quote_start(story, start)} names something that the old version "
                "lacks. There, that dialogue is taken to be always available."
            )
        starts |= rule
    for each in game.expect:
        cards, first = (tuple(was.get(c, c) for c in ids if c not in added) for ids in (each.cards, each.first))
        if bool(cards) == bool(each.cards) and bool(first) == bool(each.first):
            expect += fitted(GameFile(expect=(replace(each, cards=cards, first=first),))).expect
    game_sets = tuple(name for each in game.game_sets for name in fitted(GameFile(game_sets=(each,))).game_sets)
    return replace(game, starts=starts, game_sets=game_sets, expect=tuple(expect))


def _respelt(game: GameFile, spelt: Mapping[str, str]) -> GameFile:
    return game_from_json(with_new_names(game_to_json(game), spelt), "The game file") if spelt else game


def chosen_in_either(old: Story, new: Story, terms: Terms) -> Selection | None:
    """None for the whole project. A name need only be known to one version."""
    if not (terms.starts or terms.boards):
        return None
    parts: list[Selection] = []

    def add(choose: Callable[[Story], Selection]) -> None:
        known = len(parts)
        with suppress(InputError):
            parts.append(choose(old))
        try:
            parts.append(choose(new))
        except InputError:
            if len(parts) == known:
                raise

    for name in terms.starts:
        add(partial(select, starts=[name], boards=[]))
    for name in terms.boards:
        add(partial(select, starts=[], boards=[name]))
    starts = tuple(dict.fromkeys(start for part in parts for start in part.starts))
    reached = (card.id for story in (old, new) for card in story.reached_from(starts))
    return Selection(starts, dict.fromkeys([*(card for part in parts for card in part.cards or ()), *reached]))


def selection_for(story: Story, other: Story, chosen: Selection | None) -> Selection:
    """With any further start that leads to a chosen line, which would otherwise seem to be never shown."""
    if chosen is None:
        return Selection(story.starts)
    no_longer = set(other.starts).difference(story.starts)
    starts = [start for start in chosen.starts if story.card(start) and start not in no_longer]
    reached = {card.id for card in story.reached_from(starts)}
    for card in filter(None, map(story.card, chosen.cards or ())):
        if card.kind == "line" and card.id not in reached and story[start := story.nearest_start(card.id)].is_start:
            starts.append(start)
            reached.update(each.id for each in story.reached_from([start]))
    return Selection(tuple(dict.fromkeys(starts)), chosen.cards)
