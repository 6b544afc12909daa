"""An engine's console text, read for the cards and errors that it names."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.console.wording import Level, Meaning, meaning_of
from tarinoi_debugger.story.phrases import full_stop
from tarinoi_debugger.story.script_errors import script_error_meaning
from tarinoi_debugger.story.story import Story

_LONGEST_LINE = 4000
_REPORT_EVERY = 5000
_PLUGIN = re.compile(r"\[Tarinoi\]|\bLogTarinoi:(?: *(?:Error|Warning|Display|Verbose|VeryVerbose):)?", re.IGNORECASE)
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|</?color(?:=[#\w\"]+)?>|\[/?color(?:=[#\w]+)?\]", re.IGNORECASE)
_CLOSING_TAGS = re.compile(r"^(?:</\w+>|\[/\w+\])+|(?:</\w+>|\[/\w+\]){1,4}$")
_CALL_TRACE = re.compile(r"(?:\S{1,3} )?Fn\.|←|<-")
# Godot prints a question and, some lines later, its answer.
_QUESTION = re.compile(r"(?:Condition|output_selector) '.*card:[\w-]+\]$")
_ANSWER = re.compile(r"(?:condition|output_selector) \S{1,3} (true|false|'.*')$")
# Godot hands these errors to the game, which prints them in its own way.
_HANDED_OVER = re.compile(r"Switch mismatch on card|Loop detected at card|Card not found:|Jump card|not found in card")
_SCRIPT_ERROR = re.compile(r"(?:SCRIPT ERROR|ERROR(?=: Error calling method from 'callv')): (.+)")
_SCRIPT_PLACE = re.compile(r"\bat: .{0,200}?\((res://[^()]+)\)")
_CARD_WORD = re.compile(r"\bcard[ :]'([\w-]+)'|\bcard:([\w-]+)", re.IGNORECASE)
_LONG_WORD = re.compile(r"[\w-]{12,}")


class ConsoleMessage(Struct):
    """One message with all its repeats. `text` is the engine's wording; the lines are counted from 1."""

    text: str
    meaning: Meaning
    first_line: int
    last_line: int
    times: int = 1


def looks_like_console(text: str) -> bool:
    """True if a plugin wrote in it. JSON that merely quotes a plugin is not console text."""
    return not text.lstrip("\ufeff \r\n").startswith('{"') and (
        bool(_PLUGIN.search(text)) or "res://addons/tarinoi/" in text
    )


def read_console_file(path: Path, story: Story, progress: Progress = no_progress) -> list[ConsoleMessage]:
    size = limits.check_size(path, limits.CONSOLE_BYTES)
    # Other parts of an engine write to the same file in any encoding.
    with file_errors(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        if "\0" in file.read(64):
            raise InputError(f"{path}, line 1: this is not UTF-8 text. Save the file as UTF-8, or paste its text.")
        file.seek(0)
        return _fold(_messages(file, story, lambda done: progress(done=min(done, size), total=size)), str(path))


def read_console_text(text: str, story: Story, progress: Progress = no_progress) -> list[ConsoleMessage]:
    if len(text) > limits.CONSOLE_BYTES:
        raise InputError(f"The pasted text is over the limit of {limits.CONSOLE_BYTES // limits.MEGABYTE:,} MB.")
    lines = (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text))
    return _fold(_messages(lines, story, lambda done: progress(done=done, total=len(text))), "The pasted text")


def _fold(found: Iterable[tuple[int, str, Meaning]], source: str) -> list[ConsoleMessage]:
    """In order of first appearance."""
    messages: dict[Meaning, ConsoleMessage] = {}
    for line, text, meaning in found:
        if known := messages.get(meaning):
            known.times += 1
            known.last_line = line
        elif len(messages) < limits.CONSOLE_MESSAGES:
            messages[meaning] = ConsoleMessage(text, meaning, line, line)
        else:
            raise InputError(
                f"{source}, line {line:,}: there are over {limits.CONSOLE_MESSAGES:,} different messages. "
                "Paste only the part around the bug."
            )
    return sorted(messages.values(), key=lambda message: message.first_line)


def _messages(lines: Iterable[str], story: Story, report: Callable[[int], None]) -> Iterator[tuple[int, str, Meaning]]:
    # Most of a long log is the same few stack traces over again.
    read = lru_cache(maxsize=4096)(partial(_read_line, story))
    question: tuple[int, str, Meaning] | None = None
    script_error: tuple[int, str] | None = None  # Godot says on the next line where it was.
    done = 0
    for number, line in enumerate(lines, 1):
        done += len(line)
        if number % _REPORT_EVERY == 0:
            report(done)
        text, meaning = read(line[:_LONGEST_LINE])
        if script_error and text:
            yield *script_error, _script_error(script_error[1], text)
            script_error = None
        if found := _SCRIPT_ERROR.search(text):
            script_error = number, found[1]
        elif meaning and _QUESTION.match(text):
            if question:
                yield question
            question = number, text, meaning
        elif meaning:
            yield number, text, meaning
        elif question and (answer := _ANSWER.match(text)):
            whole = f"{question[1]} → {answer[1]}"
            yield question[0], whole, meaning_of(story, whole) or question[2]
            question = None
    if question:
        yield question
    if script_error:
        yield *script_error, _script_error(script_error[1], "")


def _script_error(message: str, next_line: str) -> Meaning:
    place = found[1] if (found := _SCRIPT_PLACE.search(next_line)) else ""
    where = f" in {place}" if place else ""
    said = full_stop(f"Godot met a script error{where}: {message.rstrip('.')}")
    return Meaning(Level.ERROR, f"{script_error_meaning(message, place)} {said}".strip())


def _read_line(story: Story, line: str) -> tuple[str, Meaning | None]:
    """The line without what surrounds the message, and its meaning if it is worth listing."""
    # Text that came by way of a chat or a bug tracker has no-break spaces.
    line = _COLOURS.sub("", line).replace("\u00a0", " ").strip()
    if plugin := _PLUGIN.search(line):
        text = _CLOSING_TAGS.sub("", line[plugin.end() :]).strip()
        if _CALL_TRACE.match(text):
            return text, None
        return text, meaning_of(story, text) or _unknown_message(story, text, line[: plugin.end()].casefold())
    if _HANDED_OVER.search(line) and (meaning := meaning_of(story, line)):
        return line, meaning
    # A card handed to a function is printed whole, as JSON. Play has not been to the cards that it names.
    cards = () if line.startswith('"') else _cards_in(story, line)
    return line, Meaning(Level.NOTE, "The game’s own output names this card.", cards) if cards else None


def _unknown_message(story: Story, text: str, label: str) -> Meaning | None:
    level = Level.ERROR if "error" in label else Level.WARNING if "warn" in label else Level.NOTE
    named = [quoted or tagged for quoted, tagged in _CARD_WORD.findall(text)]
    cards = tuple(dict.fromkeys([*named, *_cards_in(story, text)]))
    return Meaning(level, text, cards) if text and (cards or level is not Level.NOTE) else None


def _cards_in(story: Story, text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in _LONG_WORD.findall(text) if story.card(word)))
