"""Mistakes that show without playing."""

from collections.abc import Iterable, Iterator

from tarinoi_debugger.analysis.findings import Finding, Identity
from tarinoi_debugger.analysis.lint.playbook_rules import PlaybookRules
from tarinoi_debugger.analysis.lint.rules import LintRules
from tarinoi_debugger.analysis.lint.tarinoi_rules import TarinoiRules
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.story.format import PLAYBOOK, TARINOI, Format
from tarinoi_debugger.story.story import Story

_RULES_OF_FORMAT: dict[Format, type[LintRules]] = {TARINOI: TarinoiRules, PLAYBOOK: PlaybookRules}


def lint(story: Story, cards: Iterable[str] | None = None, progress: Progress = no_progress) -> Iterator[Finding]:
    """The findings on `cards` (ids; all by default). `progress` is called often, and cancels by raising.

    Even for a few cards the whole story is read, since any card may jump to them or set their variables.
    """
    wanted = None if cards is None else set(cards)
    rules = _RULES_OF_FORMAT.get(story.format, LintRules)(story, progress)
    reported: set[Identity] = set()
    for finding in rules.findings(wanted):
        if (wanted is None or finding.card in wanted) and finding.identity not in reported:
            reported.add(finding.identity)
            yield finding
