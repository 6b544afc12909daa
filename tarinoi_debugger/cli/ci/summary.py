"""A report as Markdown, short enough for a comment on a pull request."""

from collections.abc import Iterator, Sequence

from tarinoi_debugger.analysis.findings import SEVERITIES
from tarinoi_debugger.cli.ci.report import Entry, Report
from tarinoi_debugger.export.markdown import escape
from tarinoi_debugger.story.phrases import shorten

_MOST_LISTED = 20
_MOST_DETAILS = 8
_LONGEST_SENTENCE = 600
_ROOM = 60_000  # GitHub takes 65,536 characters in a comment.


def as_markdown(report: Report) -> str:
    blocks = [f"## Dialogue {report.command}: {'failed' if report.failed else 'passed'}", *map(_words, report.verdict)]
    room = _ROOM - sum(map(len, blocks))
    for heading, total, items in _sections(report):
        listed = []
        for item in items:
            if (room := room - len(item)) > 0:
                listed.append(item)
        more = [f"- And {total - len(listed):,} more."] if total > len(listed) else []
        blocks += [f"### {heading} ({total:,})", "\n".join([*listed, *more])] if total else []
    return "\n\n".join(blocks) + "\n"


def _sections(report: Report) -> Iterator[tuple[str, int, Sequence[str]]]:
    for level in SEVERITIES:
        entries = [each for each in report.entries if each.level == level]
        yield f"{level.capitalize()}s", len(entries), list(map(_item, entries[:_MOST_LISTED]))
    for heading, sentences in report.lists.items():
        yield heading, len(sentences), [f"- {_words(each)}" for each in sentences[:_MOST_LISTED]]


def _item(entry: Entry) -> str:
    details = [f"  - {_words(each)}" for each in entry.details[:_MOST_DETAILS]]
    details += ["  - …"] if entry.details[_MOST_DETAILS:] else []
    return "\n".join([f"- **{_words(entry.title)}**", *details])


def _words(text: str) -> str:
    return escape(shorten(text, _LONGEST_SENTENCE))
