"""Findings as the window lists them: the gravest first, and by card and by board."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.find.matches import fold
from tarinoi_debugger.analysis.findings import DEAD_END, EXPECTATION_BROKEN, NEVER_SHOWN, Finding
from tarinoi_debugger.app.checking import folding
from tarinoi_debugger.app.checking.check import UNKNOWN
from tarinoi_debugger.formats.tarinoi.rules.guide import GUIDE
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.format import PLAYBOOK
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import card_title, count, quote_card, quote_start, shorten
from tarinoi_debugger.story.story import Story

KINDS = ("dead end", "broken", "error", UNKNOWN, "warning", "note")
"""In the order of the list. `broken` is an expectation. `unknown` is what the search left open, and is not counted."""

_KIND_OF_CODE = {DEAD_END: "dead end", EXPECTATION_BROKEN: "broken"}
_LONGEST_QUOTE = 26
_LEADS = {f"{each.played_by} ": each.engine or "Plugins" for each in RULE_SETS.values() if each is not GUIDE}
_BROKEN = (
    (r"^after (.*?), no way is left", r"Lost after \1: no way is left"),
    (r"^(“.*?”) can be shown before", r"Shown too early: \1, before"),
    (r"^(“.*?”) can be (?:shown twice|the second of them shown)", r"Shown twice: \1"),
    (r"^(“.*?”) can be shown", r"Can be shown: \1"),
    (r"^no playthrough shows", "Out of reach:"),
    (r"^it is", "It is"),
)
_PLAYBOOK_CAUSES: dict[str | None, str] = {
    Cause.LEADS_NOWHERE.value: "No arm is open",
    Cause.KEY_NEEDED_BOTH_WAYS.value: "One key, two types",
    Cause.INVALID_WEIGHT.value: "Bad weight",
}


class Listed(Struct, frozen=True, gc=False):
    """`where` names the board and the card, or else the file. `words` is what the filter looks at.

    `sentence` is for a row, so it leads with the point. `others` are the same dead end, reached from other starts,
    or the lines behind a closed way. A row with `members` stands for them all, and `others` are all their findings.
    """

    finding: Finding
    kind: str
    board: str | None
    where: str
    sentence: str
    words: str
    others: tuple[Finding, ...] = ()
    members: "tuple[Listed, ...]" = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.others if self.members else (self.finding, *self.others)

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.kind.capitalize(), self.where, self.finding.message)))


def listed(story: Story, finding: Finding) -> Listed:
    kind = _KIND_OF_CODE.get(finding.code, finding.severity)
    board, where = None, finding.place
    # A card that a draft deletes may be left under the other rules only.
    holder = story if story.card(finding.card or "") else story.counterpart or story
    if card := holder.card(finding.card or ""):
        board = card.board if holder is story else None
        where = f"{shorten(card.scene or holder.boards[card.board].label)} › {_title(holder, card)}"
    start = quote_start(story, finding.start) if finding.start else ""
    words = fold(" ".join((kind, where, finding.message, start, finding.code, finding.card or "", finding.place)))
    return Listed(finding, kind, board, where, point_of(finding), words)


def _title(story: Story, card: Card) -> str:
    """A playbook's wordless cards all look alike, so they go by the line before them."""
    if story.format is not PLAYBOOK or card.text:
        return shorten(card_title(story, card.id))
    before = next((each for each in story.usage.sources.get(card.id, ()) if story[each].text), None)
    return f"after {quote_card(story, before)}" if before else f"{shorten(card_title(story, card.id))} ({card.id})"


def point_of(finding: Finding) -> str:
    """The message, with nothing long before what is wrong."""
    message = finding.message
    if finding.code == EXPECTATION_BROKEN and (how := message.partition("” is broken: ")[2]):
        message = next((each for old, new in _BROKEN if (each := re.sub(old, new, how, count=1)) != how), how)
    elif finding.code == NEVER_SHOWN and (shown := re.match(r"No playthrough shows (“.*?”)\.? ?", message)):
        message = f"Never shown: {shown[1]}. {message[shown.end() :]}".strip()
    elif lead := next(filter(message.startswith, _LEADS), ""):
        # Still first, or a row that is cut short would seem to hold under every rule set.
        message = f"{_LEADS[lead]}: {message.removeprefix(lead)}"
    elif finding.code == "silent_loop":
        message = f"Silent loop: {message[:1].lower()}{message[1:]}"
    elif trapped := re.match(r"(After|Once) (.*), this conversation can never end: [^.]*", message):
        message = f"Can never end {trapped[1].lower()} {trapped[2]}{message[trapped.end() :]}"
    elif finding.code == DEAD_END and finding.cause in _PLAYBOOK_CAUSES:
        # Its first sentence would be the same for many cards. What follows tells them apart.
        rest = re.sub(r"^.*?[a-z]\.(?![^“]*”)( |$)", "", message, count=1).replace("This run assumes that", "When")
        message = f"{_PLAYBOOK_CAUSES[finding.cause]}. {rest}".strip()
    elif closed := re.match(
        r"Every way on from (“.*”) (?:is spent or ruled out|has a condition that is false)", message
    ):
        why = "All spent or ruled out" if finding.cause == Cause.SPENT else "Every condition is false"
        message = f"{why} after {closed[1]}{message[closed.end() :]}"
    message = re.sub(r"“([^“”]*)”", lambda quote: f"“{shorten(quote[1], _LONGEST_QUOTE)}”", message, count=1)
    return re.sub(r"([.!?…]”)\.", r"\1", message)


def _merged(rows: Iterable[Listed]) -> Iterator[Listed]:
    """One row for each cause. A dead end's plays the shortest of the ways to it."""
    row_of = {id(row.finding): row for row in rows}
    merged = []
    for issue in folding.issues(row.finding for row in row_of.values()):
        row, others = row_of[id(issue.first)], issue.findings[1:]
        if others:
            row = replace(row, others=others, words=" ".join(row_of[id(each)].words for each in issue.findings))
        if issue.behind:
            lines = f"{count(len(issue.findings), 'line')} never shown, from "
            row = replace(row, sentence=row.sentence.replace("Never shown: ", lines, 1))
        merged.append(row)
    yield from (row for row in merged if row.finding.code != DEAD_END)
    # Workers finish in any order, and the list should be the same each time.
    yield from sorted((row for row in merged if row.finding.code == DEAD_END), key=lambda row: row.where)


def _folded(story: Story, rows: list[Listed]) -> Iterator[Listed]:
    row_of = {id(row.finding): row for row in rows}
    for group in folding.rows(story, (folding.Issue(row.finding) for row in rows)):
        first, *rest = members = tuple(row_of[id(issue.first)] for issue in group)
        if not rest:
            yield first
            continue
        code, place = first.finding.code, story.boards[first.board].label if first.board else ""
        what = "not fully searched" if code == UNKNOWN else code.replace("_", " ")
        message = f"{len(members):,} × {what}, such as: {first.sentence}"
        summary = Finding(code, first.finding.severity, None, message, detail=f"all on {first.board}")
        findings = tuple(finding for row in members for finding in row.findings)
        yield Listed(summary, first.kind, first.board, shorten(place), message, "", findings, members)


class ProblemList:
    """Never changed once made, so a thread can make the next one while the window shows this one.

    `rows` has one for each cause. In `folded`, many of one code on one board share a row.
    """

    def __init__(self, problems: Iterable[Listed] = (), story: Story | None = None) -> None:
        self.rows = sorted(_merged(problems), key=lambda row: KINDS.index(row.kind))
        self.folded = list(_folded(story, self.rows)) if story else self.rows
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
