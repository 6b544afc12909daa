"""The card or the board that a user means by a name."""

from tarinoi_debugger.analysis.map.game_map import GameMap, Subject
from tarinoi_debugger.base.errors import InputError, did_you_mean
from tarinoi_debugger.story.graph import DECORATIONS, Board
from tarinoi_debugger.story.phrases import leaf, shorten, start_title
from tarinoi_debugger.story.story import Story

_MOST_LISTED = 20
_MOST_COMPARED = 20_000


def cards_called(story: Story, name: str, *, by_words: bool = True) -> list[str]:
    """The card with this id, else the start cards with this label, else those whose full title holds these words.

    Words are for someone who sees what they found. In a script, an outdated id must not come to mean another card.
    """
    if story.card(named := story.card_id(name)):
        return [named]
    wanted, starts = name.strip().casefold(), story.starts
    found = [card for card in starts if wanted and story[card].text.strip().casefold() == wanted]
    if wanted and not found:  # A label pasted from a document may have no-break spaces.
        found = [card for card in starts if story[card].text.casefold().split() == wanted.split()]
    if by_words and not found:
        found = [card for card in starts if wanted in full_title(story, card).casefold()]
    if not found:
        hint = did_you_mean(shorten(name), [*starts, *(start_title(story, card) for card in starts)])
        if not hint and story.card_count <= _MOST_COMPARED:
            hint = did_you_mean(shorten(name), (card for board in story.boards.values() for card in board.cards))
        raise InputError(f"There is no card {shorten(name)}, and no start card has that label.{hint}")
    return found


def card_called(story: Story, name: str, *, by_words: bool = False) -> str:
    """The one card meant, which can be played."""
    card, *others = cards_called(story, name, by_words=by_words)
    if others:
        raise InputError(f"Several start cards are called “{shorten(name)}”. Give an id, such as {card}.")
    if story[card].kind in DECORATIONS:
        raise InputError(f"Card {name} is a note or a backdrop, which is never played.")
    return card


def full_title(story: Story, start: str) -> str:
    return f"{story.boards[story[start].board].label} › {shorten(start_title(story, start), 80)}"


def boards_called(story: Story, name: str) -> list[Board]:
    """The board with this id, else those with this name or label, or in a folder of this name."""
    if name in story.boards:
        return [story.boards[name]]
    names = [(board, each) for board in story.boards.values() for each in (board.name, board.label, *board.folder)]
    matches = {board.id: board for board, each in names if each.strip().casefold() == name.strip().casefold()}
    if not matches:
        hint = did_you_mean(name, (each for _, each in names))
        raise InputError(
            f"There is no board or folder “{shorten(name)}”.{hint} The boards are:{_listed([*story.boards.values()])}"
        )
    return list(matches.values())


def board_called(story: Story, name: str | None) -> str:
    """The one board meant. An exact name comes before an exact label, and either before a looser match."""
    if not story.boards:
        raise InputError(f"{story.title} has no boards.")
    boards = list(story.boards.values()) if name is None else boards_called(story, name)
    loosely = (name or "").strip().casefold()
    found = (
        [board for board in boards if board.name == name]
        or [board for board in boards if board.label == name]
        or [board for board in boards if name and loosely in (board.name.casefold(), board.label.strip().casefold())]
        or boards
    )
    if len(found) > 1:
        ask = f"Several boards are called “{name}”. Choose one by its id" if name else "Choose a board with --board"
        raise InputError(f"{ask}:{_listed(found)}")
    return found[0].id


def subject_called(game: GameMap, name: str) -> Subject:
    """A variable by its full name, a dialogue by its label on the map, a variable by its short name, or a card."""
    story, wanted = game.story, name.strip().removeprefix("Var.")
    if game.has(Subject("variable", wanted)):
        return Subject("variable", wanted)
    labelled = [each.id for each in game.dialogues.values() if each.label.casefold() == name.strip().casefold()]
    if len(labelled) > 1:
        raise InputError(f"Several dialogues are called “{shorten(name)}”. Give a start's id, such as {labelled[0]}.")
    if labelled:
        return Subject("dialogue", labelled[0])
    variables = [each for each in story.variables if leaf(each).casefold() == wanted.casefold()]
    if len(variables) > 1:
        raise InputError(f"Several variables are called {shorten(name)}. Give a full name, such as {variables[0]}.")
    if variables:
        return Subject("variable", variables[0])
    try:
        cards_called(story, name, by_words=False)
    except InputError:
        hint = did_you_mean(shorten(name), [*story.variables, *(each.label for each in game.dialogues.values())])
        raise InputError(f"There is no variable, dialogue or card “{shorten(name)}”.{hint}") from None
    card = card_called(story, name)
    return Subject("dialogue" if card in game.dialogues else "card", card)


def _listed(boards: list[Board]) -> str:
    rows = [f"{board.id}  {shorten(' › '.join([*board.folder, board.label]), 100)}" for board in boards[:_MOST_LISTED]]
    if len(boards) > _MOST_LISTED:
        rows.append(f"… and {len(boards) - _MOST_LISTED:,} more.")
    return "".join(f"\n  {row}" for row in rows)
