"""The whole of a run, from its first step to where it stands, as plain text or Markdown."""

from math import inf
from typing import Literal

from tarinoi_debugger.export.markdown import escape
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.transcript import EntryKind, TranscriptEntry, transcript
from tarinoi_debugger.story.phrases import harmless, one_line, rules_note

TranscriptFormat = Literal["text", "markdown"]


def transcript_text(session: Session, format: TranscriptFormat = "text") -> str:
    story = session.story
    entries = transcript(story, session.now, most=inf).entries
    title = story.title + rules_note(story)
    if format == "markdown":
        return "\n\n".join([f"# {escape(title)}", *map(_markdown, entries)]) + "\n"
    return "\n".join([one_line(title), *map(_plain, entries)]) + "\n"


def _plain(entry: TranscriptEntry) -> str:
    # A line's own line breaks are indented, so that what follows one cannot pass for another speaker's line.
    text = "\n    ".join(harmless(entry.text).splitlines())
    speaker = f"{one_line(entry.heading)}: " if entry.heading else ""
    match entry.kind:
        case EntryKind.VISIT:
            return f"\n== {text} =="
        case EntryKind.SAID:
            return speaker + text
        case EntryKind.CHOSEN:
            return f"> {speaker}{text}"
        case EntryKind.END | EntryKind.DEAD_END:
            return f"[{one_line(entry.heading)}] {text}"
    return f"  · {_label(entry)}{text}"


def _markdown(entry: TranscriptEntry) -> str:
    text = "\\\n".join(filter(None, map(escape, entry.text.splitlines())))
    speaker = f"**{escape(entry.heading)}:** " if entry.heading.strip() else ""
    match entry.kind:
        case EntryKind.VISIT:
            return f"## {escape(entry.text)}"
        case EntryKind.SAID:
            return speaker + text
        case EntryKind.CHOSEN:
            return f"> {speaker}{text}"
        case EntryKind.END | EntryKind.DEAD_END:
            return f"**{entry.heading}.** {text}"
    return f"*{_label(entry)}{escape(entry.text)}*"


def _label(entry: TranscriptEntry) -> str:
    return "Warning: " if entry.kind is EntryKind.WARNING else ""
