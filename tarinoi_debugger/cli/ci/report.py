"""What a command found, in the one shape that both reports are written from."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.app.logs.triage import Group
from tarinoi_debugger.story.phrases import board_path, quote_card
from tarinoi_debugger.story.story import Story


class Entry(Struct, frozen=True):
    """One thing to mend. `rule` is its kind, and `id` stays the same from run to run.

    `level` is `error`, `warning` or `note`. `place` is a file and perhaps a line, for where no card says it.
    """

    rule: str
    id: str
    level: str
    title: str
    details: Sequence[str]
    card: str | None = None
    place: str = ""


class Report(Struct, frozen=True):
    """`story` has the entries' cards. `verdict` sums up, in sentences. `lists` are only for the summary, by heading."""

    command: str
    story: Story
    failed: bool
    verdict: Sequence[str]
    entries: Sequence[Entry]
    lists: dict[str, list[str]] = {}


def card_in_words(story: Story, card: str) -> str:
    return f"{board_path(story, card)} › {quote_card(story, card)}"


def finding_title(story: Story, finding: Finding) -> str:
    where = card_in_words(story, finding.card) if finding.card else finding.place
    return ": ".join(filter(None, (finding.code.replace("_", " ").capitalize(), where)))


def finding_entry(story: Story, finding: Finding, details: Iterable[str]) -> Entry:
    # One dead end is one entry, whichever start has the shortest way to it today.
    lasting, title = replace(finding, start=None).id, finding_title(story, finding)
    return Entry(finding.code, lasting, finding.severity, title, list(details), finding.card, finding.place)


def group_entry(group: Group, level: str, title: str, details: Sequence[str]) -> Entry:
    """If its card is gone, it is placed in the log."""
    first, lasting = group.logs[0], f"{group.kind} {group.card} {group.cause}"
    return Entry(group.kind, lasting, level, title, details, group.card, f"{first.log}, line {first.line or 1}")
