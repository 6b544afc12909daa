"""One row for each thing to mend, so that a single cause does not flood a report."""

from collections.abc import Iterable

from msgspec import Struct

from tarinoi_debugger.analysis.findings import DEAD_END, NEVER_SHOWN, NO_WAY_OUT, Finding, same_dead_end
from tarinoi_debugger.base.giving_way import give_way
from tarinoi_debugger.story.phrases import count
from tarinoi_debugger.story.story import Story

MOST_UNFOLDED = 5


class Issue(Struct, frozen=True):
    """One cause. `twins` are the same ending reached from other starts; `behind`, the lines that only it closes off."""

    first: Finding
    twins: tuple[Finding, ...] = ()
    behind: tuple[Finding, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.first, *self.twins, *self.behind

    @property
    def behind_in_words(self) -> str:
        if not self.behind:
            return ""
        return (
            f"{count(len(self.behind), 'more line')} behind it {'are' if self.behind[1:] else 'is'} never shown either."
        )


def issues(findings: Iterable[Finding]) -> list[Issue]:
    """In the order given. If the first line of a closed way is left out, the next of its lines stands for it."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        key: object = index
        if finding.code in (DEAD_END, NO_WAY_OUT):
            key = finding.code, same_dead_end(finding)
        elif finding.code == NEVER_SHOWN:
            key = finding.code, finding.behind or finding.card
        groups.setdefault(key, []).append(finding)
    return list(map(_issue, groups.values()))


def _issue(alike: list[Finding]) -> Issue:
    if alike[0].code == NEVER_SHOWN:
        first, *rest = sorted(alike, key=lambda each: each.behind not in (None, each.card))
        return Issue(first, behind=tuple(rest))
    first, *rest = sorted(alike, key=lambda each: len(each.witness.commands) if each.witness else 0)
    return Issue(first, twins=tuple(rest))


def rows(story: Story, problems: Iterable[Issue]) -> list[list[Issue]]:
    """Each alone, but more than `MOST_UNFOLDED` of one code on one board share a row, where the first of them stood.

    An error that comes with a way to play always has its own row.
    """
    groups: dict[object, list[tuple[int, Issue]]] = {}
    for index, issue in enumerate(problems):
        give_way()
        finding = issue.first
        card = story.card(finding.card or "")
        alone = finding.witness and finding.severity == "error"
        key = index if alone else (card and card.board, finding.code, finding.severity)
        groups.setdefault(key, []).append((index, issue))
    placed: dict[int, list[Issue]] = {}
    for group in groups.values():
        if len(group) > MOST_UNFOLDED:
            placed[group[0][0]] = [issue for _, issue in group]
        else:
            placed |= {index: [issue] for index, issue in group}
    return [placed[index] for index in sorted(placed)]
