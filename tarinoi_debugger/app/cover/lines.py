"""Each line as played, left, never shown or undecided."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.search.goals import Clock, Settings
from tarinoi_debugger.app.checking.check import Check, Selection, select
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.game_file import GameFile
from tarinoi_debugger.story.phrases import board_path, one_line
from tarinoi_debugger.story.story import Story

STATES = ("played", "left", "never", "undecided")


class Lines(Struct, frozen=True):
    """Sorted ids, each line in one list. `left` can be shown, and no log shows it. This is `cover --json`."""

    played: list[str]
    left: list[str]
    never: list[str]
    undecided: list[str]

    @property
    def playable(self) -> int:
        """An undecided line counts, so that an unfinished search cannot raise the share."""
        return len(self.played) + len(self.left) + len(self.undecided)

    @property
    def percent(self) -> float:
        """The share of the playable lines that has been played. With none, it is 0."""
        return 100 * len(self.played) / self.playable if self.playable else 0.0

    def states(self) -> dict[str, str]:
        return {line: state for state in STATES for line in getattr(self, state)}

    def in_words(self) -> str:
        """Rounded down, so that 100% means all."""
        share = f" ({100 * len(self.played) // self.playable}%)" if self.playable else ""
        rest = {"left": self.left, "undecided": self.undecided, "never shown": self.never}
        counts = (f"{len(lines):,} {state}" for state, lines in rest.items() if lines)
        return ", ".join([f"{len(self.played):,} of {self.playable:,} played{share}", *counts])


def search_lines(
    story: Story,
    world: FakeWorld,
    settings: Settings,
    game: GameFile,
    progress: Progress,
    starts: Sequence[str] = (),
    boards: Sequence[str] = (),
    workers: int | None = None,
    clock: Clock | None = None,
) -> Check:
    """A finished search, for `sort_lines` and for a plan. Cards and boards are named as a user names them."""
    selection = select(story, starts, boards)
    if boards and selection.cards:
        # A jump from another board may be the only way to a line.
        above, sources = list(selection.cards), story.usage.sources
        known = set(above)
        for card in above:
            fresh = [source for source in sources.get(card, ()) if source not in known]
            known.update(fresh)
            above += fresh
        leading = (start for start in story.starts if start in known)
        selection = Selection(tuple(dict.fromkeys([*selection.starts, *leading])), selection.cards)
    from tarinoi_debugger.analysis.search.all_starts import Checker  # The window opens without the search.

    check = Check(story, world, settings, selection, game=replace(game, expect=()) if game.expect else game)
    check.search(Checker(workers), progress, clock=clock)
    return check


def sort_lines(check: Check, played: Collection[str]) -> Lines:
    lines = {card.id for card in check.story.cards() if card.kind == "line" and check.selection.covers(card.id)}
    rest = lines.difference(played)
    shown, undecided = rest & check.shown, rest & check.undecided
    return _sorted(lines - rest, shown, rest - shown - undecided, undecided - shown)


def by_board(story: Story, lines: Lines) -> Iterator[tuple[str, Lines]]:
    """Each board that has any, in the project's order."""
    states = lines.states()
    for board in story.boards.values():
        here = sorted((card for card in board.cards if card in states), key=states.__getitem__)
        groups = {state: set(cards) for state, cards in groupby(here, states.__getitem__)}
        if groups:
            yield board.id, _sorted(*(groups.get(state, set()) for state in STATES))


def unplayed(story: Story, board: str, lines: Lines) -> list[tuple[str, str]]:
    """The board's lines, each with its state. Those that are left come first."""
    states, cards = lines.states(), story.boards[board].cards
    return [(card, state) for state in ("left", "undecided", "never") for card in cards if states.get(card) == state]


def lines_as_csv(story: Story, lines: Lines) -> str:
    states, text = lines.states(), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("board", "card", "status", "speaker", "text"))
    for card in story.cards():
        if card.id in states:
            speaker = card.speaker.name if card.speaker else ""
            writer.writerow(map(_cell, (board_path(story, card.id), card.id, states[card.id], speaker, card.text)))
    return text.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet would take a cell that begins with one of these signs for a formula."""
    text = one_line(text)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _sorted(*groups: Set[str]) -> Lines:
    return Lines(*map(sorted, groups))
