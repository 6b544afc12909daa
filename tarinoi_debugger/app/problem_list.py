"""Findings as the window lists them: the gravest first, and by card and by board."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.find.index import fold
from tarinoi_debugger.analysis.findings import DEAD_END, Finding
from tarinoi_debugger.app.check import UNKNOWN
from tarinoi_debugger.app.folding import issues
from tarinoi_debugger.story.phrases import card_title, quote_start, shorten
from tarinoi_debugger.story.story import Story

KINDS = ("dead end", "error", UNKNOWN, "warning", "note")
"""In the order of the list. `unknown` stands for a dialogue that was not fully searched, and is not counted."""


class Listed(Struct, frozen=True, gc=False):
    """`where` names the board and the card, or else the file. `words` is what the filter looks at.

    `others` are the same dead end, reached from other starts, or the lines behind a closed way.
    """

    finding: Finding
    kind: str
    board: str | None
    where: str
    sentence: str
    words: str
    others: tuple[Finding, ...] = ()

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.kind.capitalize(), self.where, self.sentence)))


def listed(story: Story, finding: Finding) -> Listed:
    kind = "dead end" if finding.code == DEAD_END else finding.severity
    board, where = None, finding.place
    # A card that a draft deletes may be left under the other rules only.
    holder = story if story.card(finding.card or "") else story.counterpart or story
    if card := holder.card(finding.card or ""):
        board = card.board if holder is story else None
        where = f"{shorten(holder.boards[card.board].label)} › {shorten(card_title(holder, card.id))}"
    # Several starts can lead to one dead end.
    sentence = f"From {quote_start(story, finding.start)}: {finding.message}" if finding.start else finding.message
    words = fold(" ".join((kind, where, sentence, finding.code, finding.card or "", finding.place)))
    return Listed(finding, kind, board, where, sentence, words)


def _merged(rows: Iterable[Listed]) -> Iterator[Listed]:
    """One row for each cause. A dead end's plays the shortest of the ways to it."""
    row_of = {id(row.finding): row for row in rows}
    merged = []
    for issue in issues(row.finding for row in row_of.values()):
        row, others = row_of[id(issue.first)], issue.findings[1:]
        if others:
            words = " ".join(row_of[id(each)].words for each in issue.findings)
            row = replace(row, others=others, words=words, sentence=f"{row.sentence} {issue.behind_in_words}".strip())
        merged.append(row)
    yield from (row for row in merged if row.finding.code != DEAD_END)
    # Workers finish in any order, and the list should be the same each time.
    yield from sorted((row for row in merged if row.finding.code == DEAD_END), key=lambda row: row.where)


class ProblemList:
    """Never changed once made, so a thread can make the next one while the window shows this one."""

    def __init__(self, problems: Iterable[Listed] = ()) -> None:
        self.rows = sorted(_merged(problems), key=lambda row: KINDS.index(row.kind))
        self.on_card: dict[str, list[Listed]] = {}
        self.on_board: Counter[str | None] = Counter()
        self.gravest: dict[str | None, str] = {}  # By board.
        for row in self.rows:
            if row.finding.card:
                self.on_card.setdefault(row.finding.card, []).append(row)
            if row.kind != UNKNOWN:
                self.on_board[row.board] += 1
                self.gravest.setdefault(row.board, row.kind)
        self.count = self.on_board.total()

    def sentences(self, card: str) -> list[str]:
        rows = self.on_card.get(card, ())
        return list(dict.fromkeys(f"{row.kind.capitalize()}: {row.finding.message}" for row in rows))
