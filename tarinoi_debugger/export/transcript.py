"""The whole of a run, from its first step to where it stands, as plain text or Markdown."""

from typing import Literal

from tarinoi_debugger.export.markdown import escape
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.transcript import Entry, Kind, whole_transcript
from tarinoi_debugger.story.phrases import harmless, one_line, rules_note

Format = Literal["text", "markdown"]


def transcript_text(session: Session, format: Format = "text") -> str:
    story = session.story
    entries = whole_transcript(story, session.now)
    title = story.title + rules_note(story)
    if format == "markdown":
        return "\n\n".join([f"# {escape(title)}", *map(_markdown, entries)]) + "\n"
    return "\n".join([one_line(title), *map(_plain, entries)]) + "\n"


def _plain(entry: Entry) -> str:
    # A line's own line breaks are indented, so that what follows one cannot pass for another speaker's line.
    text = "\n    ".join(harmless(entry.text).splitlines())
    speaker = f"{one_line(entry.heading)}: " if entry.heading else ""
    match entry.kind:
        case Kind.VISIT:
            return f"\n== {text} =="
        case Kind.SAID:
            return speaker + text
        case Kind.CHOSEN:
            return f"> {speaker}{text}"
        case Kind.END | Kind.DEAD_END:
            return f"[{one_line(entry.heading)}] {text}"
    return f"  · {_label(entry)}{text}"


def _markdown(entry: Entry) -> str:
    text = "\\\n".join(filter(None, map(escape, entry.text.splitlines())))
    speaker = f"**{escape(entry.heading)}:** " if entry.heading.strip() else ""
    match entry.kind:
        case Kind.VISIT:
            return f"## {escape(entry.text)}"
        case Kind.SAID:
            return speaker + text
        case Kind.CHOSEN:
            return f"> {speaker}{text}"
        case Kind.END | Kind.DEAD_END:
            return f"**{entry.heading}.** {text}"
    return f"*{_label(entry)}{escape(entry.text)}*"


def _label(entry: Entry) -> str:
    return "Warning: " if entry.kind is Kind.WARNING else ""
