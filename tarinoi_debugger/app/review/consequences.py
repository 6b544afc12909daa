"""Two checks set side by side. Something is new, fixed, lost or gained only if the other side proved it otherwise."""

from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import dataclass

from msgspec import Struct

from tarinoi_debugger.analysis.findings import (
    BELOW_ZERO,
    DEAD_END,
    ENDLESS_REWARD,
    EXPECTATION_BROKEN,
    LOAD_PROBLEM,
    NEVER_SHOWN,
    NO_WAY_OUT,
    Finding,
)
from tarinoi_debugger.app.checking.check import Selection
from tarinoi_debugger.app.checking.report import CheckReport

_NEVER_RULED_OUT = (ENDLESS_REWARD, BELOW_ZERO)


class Line(Struct, frozen=True):
    """A line that one version can show and the other cannot. `card` is its id in the one that can, and `twin` in the
    other, if it is a line there too. Play comes to it through the line that it lies `behind`, which may be itself.
    """

    card: str
    twin: str | None
    behind: str


@dataclass(frozen=True)
class Side:
    """`renamed` has the other version's id or name where that differs, and `own` the cards that the other lacks."""

    check: CheckReport
    renamed: Mapping[str, str]
    own: Set[str]

    def over_there(self, card: str) -> str | None:
        return None if card in self.own else self.renamed.get(card, card)

    @property
    def unsettled(self) -> str:
        """Why not all is known of it, as the end of a sentence."""
        check = self.check
        reasons = [*(check.status(start).reason for start in check.unknown), *(each.reason for each in check.unjudged)]
        return next(iter(reasons), "other dialogues lead to some of its lines too" if check.undecided else "")


def findings_only_in(side: Side, other: Side, chosen: Selection | None) -> Iterator[Finding]:
    there = other.check
    known = {_key(each.code, each.card, each.cause, each.start, each.detail) for each in there.findings}
    unjudged = {each.expectation.name for each in there.unjudged}
    searched = set(there.selection.starts)
    for finding in side.check.findings:
        card, start = (name and side.over_there(name) for name in (finding.card, finding.start))
        is_own = finding.card in side.own and finding.code not in (NO_WAY_OUT, EXPECTATION_BROKEN)
        detail = (
            finding.detail if finding.code == EXPECTATION_BROKEN else side.renamed.get(finding.detail, finding.detail)
        )
        if not is_own and _key(finding.code, card, finding.cause, start, detail) in known:
            continue
        if finding.code in (DEAD_END, NO_WAY_OUT):
            is_open = start in searched and not is_own and there.status(start or "").dead_ends
            if not is_open and (chosen is None or finding.start in chosen.starts):
                yield finding
        elif finding.code == EXPECTATION_BROKEN:
            if finding.detail not in unjudged:
                yield finding
        elif finding.code == NEVER_SHOWN:
            if card not in there.undecided and (chosen is None or chosen.covers(finding.card)):
                yield finding
        elif finding.code not in _NEVER_RULED_OUT and (finding.code == LOAD_PROBLEM or not there.lint_cut_short):
            yield finding


def is_mended(finding: Finding, old: Side, new: Side) -> bool:
    """A line whose last wire is cut loses its `never_shown`, and is shown no more than it was."""
    card = old.over_there(finding.card or "")
    return finding.code != NEVER_SHOWN or card is None or card in new.check.shown


def _key(code: str, card: str | None, cause: str | None, start: str | None, detail: str) -> Hashable:
    """Two searches may come upon one trap, or one broken expectation, at different cards."""
    return code, None if code in (NO_WAY_OUT, EXPECTATION_BROKEN) else card, cause, start, detail


def lines_only_in(side: Side, other: Side, chosen: Selection | None) -> list[Line]:
    """Sorted by id."""
    there, twins = other.check, {}
    for line in sorted(side.check.shown):
        twin = side.over_there(line)
        if twin not in there.shown and twin not in there.undecided and (chosen is None or chosen.covers(line)):
            card = there.story.card(twin or "")
            twins[line] = twin if card and card.kind == "line" else None
    heads = _heads(side.check, twins.keys()) if twins else {}
    return [Line(line, twin, heads.get(line, line)) for line, twin in twins.items()]


def _heads(check: CheckReport, lines: Set[str]) -> dict[str, str]:
    """For each of the lines, the first of them on the wires that lead to it."""
    story, heads = check.story, dict[str, str]()
    met = set(queue := list(check.selection.starts))
    for card in queue:
        if card in lines:
            heads[card] = card
        elif (found := story.card(card)) and (found.kind != "line" or card in check.shown):
            queue += (fresh := [each for each in dict.fromkeys(found.targets()) if each not in met])
            met.update(fresh)
    for card in (queue := list(heads)):
        for target in story[card].targets():
            if target not in heads and (found := story.card(target)) and (target in lines or found.kind != "line"):
                heads[target] = heads[card]
                queue.append(target)
    return heads
