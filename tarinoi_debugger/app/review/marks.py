"""What to show of a change on the board and in the list of boards."""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from tarinoi_debugger.story.story import Story


class ChangeMarks(Struct, frozen=True, eq=False):
    """By card: what was done to it, and what became of its line. `on_board` counts those cards, and the removed."""

    edited: Mapping[str, str] = {}
    lost: frozenset[str] = frozenset()
    gained: frozenset[str] = frozenset()
    on_board: Mapping[str, int] = {}


def marks_for(
    story: Story,
    edited: Mapping[str, str],
    removed_from: Iterable[str],
    lost: Iterable[str] = (),
    gained: Iterable[str] = (),
) -> ChangeMarks:
    """`removed_from` has a board for each removed card."""
    lost, gained = frozenset(lost), frozenset(gained)
    boards = Counter(story[card].board for card in {*edited, *lost, *gained}) + Counter(removed_from)
    return ChangeMarks(edited, lost, gained, boards)
