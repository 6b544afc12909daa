"""What `cover` found: for a person, a spreadsheet or a script."""

import sys
from collections.abc import Iterator

from tarinoi_debugger.app.cover.lines import Lines, by_board, lines_as_csv, unplayed
from tarinoi_debugger.cli.streams import print_json
from tarinoi_debugger.story.phrases import board_path, card_title, one_line, shorten
from tarinoi_debugger.story.story import Story

_MOST_FOR_A_BOARD = 5


def print_lines(story: Story, lines: Lines, *, as_json: bool, as_csv: bool, unfolded: bool) -> None:
    if as_json:
        print_json(lines)
    elif as_csv:
        sys.stdout.write(lines_as_csv(story, lines))
    else:
        print("\n".join(_text(story, lines, unfolded)))
    sys.stdout.flush()


def _text(story: Story, lines: Lines, unfolded: bool) -> Iterator[str]:
    for board, here in by_board(story, lines):
        yield f"In {one_line(board_path(story, story.boards[board].cards[0]))}: {here.in_words()}."
        rest = unplayed(story, board, here)
        listed = rest if unfolded or len(rest) <= _MOST_FOR_A_BOARD + 1 else rest[:_MOST_FOR_A_BOARD]
        for card, state in listed:
            yield f"  {state}: " + one_line(f"“{shorten(card_title(story, card), 80)}” ({card})")
        if more := len(rest) - len(listed):
            yield f"  And {more:,} more, which --all lists."
    yield ""
    yield f"Lines: {lines.in_words()}."
    if lines.undecided:
        yield "The search did not settle whether the undecided lines can be shown. check says why."
