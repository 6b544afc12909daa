"""Reading a play log from a file."""

import codecs
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import Struct

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.conflicts import refuse_conflict
from tarinoi_debugger.base.errors import CR_ENDINGS, InputError, did_you_mean, file_errors
from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.recording import Recording, recording_of, rules_of
from tarinoi_debugger.session.playlog.save import Origin, is_save
from tarinoi_debugger.session.playlog.stored import flaw_in, opens_with, stored_world
from tarinoi_debugger.session.playlog.turns import Turn, Turns, starting_world
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.session.world.renaming import with_new_names
from tarinoi_debugger.session.world.typed_json import check_version
from tarinoi_debugger.story.commands import Choose, Move, Start
from tarinoi_debugger.story.outline import Outline
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Project, Story
from tarinoi_debugger.story.values import Value

_KINDS = [record.__struct_config__.tag for record in get_args(records.Record)]
# Godot's JSON leaves these raw inside text. Zeros are a crash's, and tabs may stand between values.
_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")
_decode = msgspec.json.Decoder(records.Record).decode


class PlayLog(Struct, frozen=True, kw_only=True):
    """`world` is the starting world. `cut_off` is the number of a last line that was only half written, or 0."""

    path: Path
    rules: str
    committed_only: bool
    fingerprint: str | None
    world: FakeWorld
    resumed: Origin | None
    entries: list[Turn]
    cut_off: int
    outline: Outline = ()
    recording: Recording = Recording()
    has_writes: bool = False  # Whether it records all that the dialogue wrote.
    documents: dict[str, str] = {}  # The id of each variable's declaration, where the log has it.
    variables: dict[str, Value] = {}  # All that it names, with their last values.
    renames: dict[str, str] = {}

    @property
    def holds_play(self) -> bool:
        return any(isinstance(turn.command, Move | records.Resume) for turn in self.entries)

    @property
    def cards(self) -> list[str]:
        """The cards that the run started at, showed, chose or ended at, each once and in order."""
        commands = (Start, Choose)
        named = (
            getattr(part, "card", None)
            for turn in self.entries
            for part in (turn.command if isinstance(turn.command, commands) else None, turn.stop)
        )
        return list(dict.fromkeys(filter(None, named)))

    def story_in(self, project: Project, rules: str | None = None, *, committed_only: bool = False) -> Story:
        """The story to replay it on: as it was recorded, unless other `rules` are named or drafts are left out."""
        if not rules and self.rules not in project.rule_sets:
            raise InputError(f"{self.path}, line 1: this project has no rule set “{shorten(self.rules)}”.")
        committed_only, store = committed_only or self.committed_only, self.recording.history_store is not False
        return project.story(rules or self.rules, committed_only=committed_only, history_store=store)


def is_log(path: Path) -> bool:
    """Whether the file claims to be a play log, of whatever version and in whatever condition."""
    return opens_with(path, "play_log")


def read_log(path: Path, renames: Mapping[str, str] | None = None) -> PlayLog:
    """`renames` gives variables their new names."""
    limits.check_size(path, limits.LOG_BYTES)
    lines = _Lines(path)
    with file_errors(path):
        numbered = _renamed(lines, renames) if renames else iter(lines)
        first, header = next(numbered, (1, None))
        where = f"{path}, line {first}"
        if not isinstance(header, records.Header):
            raise _foreign(path, first, empty=header is None)
        try:
            resumed = msgspec.convert(header.resumed, Origin) if header.resumed else None
        except msgspec.ValidationError as error:
            raise InputError(f'{where}: "resumed" is damaged: {flaw_in(error)}.') from error
        world, fingerprint = stored_world(header.world, where), header.fingerprint
        turns, entries = Turns(world, str(path)), []
        has_writes, documents, seconds = bool(header.has_writes), header.documents or {}, None
        for number, record in numbered:
            seconds = record.t or seconds
            if isinstance(record, records.Wrote | records.Set):
                has_writes |= isinstance(record, records.Wrote)
                if record.document:
                    documents[record.variable] = record.document
            if isinstance(record, records.Header):
                raise InputError(f"{path}, line {number}: a second log begins here. Keep each log in its own file.")
            if isinstance(record, records.Fingerprint):
                fingerprint = record.fingerprint
            else:
                entries += turns.add(record, number)
        entries += turns.finish()
    return PlayLog(
        path=path,
        rules=rules_of(header),
        committed_only=bool(header.committed_only),
        fingerprint=fingerprint,
        entries=entries,
        world=starting_world(world, entries),
        resumed=resumed,
        cut_off=lines.cut_off,
        outline=header.outline or (),
        recording=recording_of(header, entries, seconds),
        has_writes=has_writes,
        documents=documents,
        variables=turns.known,
        renames=dict(renames or {}),
    )


class _Lines:
    def __init__(self, path: Path) -> None:
        self.cut_off = 0
        self._path = path
        self._begun = False

    def __iter__(self) -> Iterator[tuple[int, records.Record]]:
        with self._path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LOG_LINE_BYTES), b""), 1):
                if number == 1:
                    line = line.removeprefix(codecs.BOM_UTF8)
                if len(line) >= limits.LOG_LINE_BYTES - len(codecs.BOM_UTF8):
                    limit = limits.LOG_LINE_BYTES // limits.MEGABYTE
                    raise InputError(f"{self._path}, line {number}: the line is over the limit of {limit} MB.")
                try:
                    record = _decode(line)
                except (ValueError, RecursionError) as error:
                    if not line.strip():
                        continue
                    refuse_conflict(self._path, line, number)
                    if b"}\r{" in line:
                        raise InputError(f"{self._path}, line {number}: {CR_ENDINGS}.") from error
                    if self._begun and _is_unfinished(line) and not file.read().strip(b"\0 \t\r\n"):
                        self.cut_off = number
                        return
                    record = self._loosely(line, number, error)
                self._begun = True
                yield number, record

    def _loosely(self, line: bytes, number: int, error: Exception) -> records.Record:
        """The slow way: forgive letter case, 1.0 for 1 and what Godot writes, or say what is wrong."""
        where = f"{self._path}, line {number}"
        if not (self._begun or is_log(self._path)):
            raise _foreign(self._path, number, utf16=line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)))
        try:
            fields = msgspec.json.decode(_CONTROL.sub(_escaped, line.strip()), type=dict[str, Any])
            fields = {key.casefold(): value for key, value in fields.items()}
            kind = fields["kind"] = str(fields.get("kind") or "").strip().casefold()
            if kind == "play_log":
                check_version(fields.get("version"), records.VERSION, where, "log")
            if kind not in _KINDS:
                problem = f'"{shorten(kind)}" is no kind of record' if kind else 'the record has no "kind"'
                raise InputError(f"{where}: {problem}.{did_you_mean(kind, _KINDS)}")
            _mend_texts(kind, fields)
            record: records.Record = msgspec.convert(fields, records.Record, strict=False)
        except (ValueError, RecursionError) as cause:
            raise InputError(f"{where}: the log is damaged: {flaw_in(cause)}.") from error
        return record


def _renamed(lines: _Lines, renames: Mapping[str, str]) -> Iterator[tuple[int, records.Record]]:
    spellings = {old.casefold(): new for old, new in renames.items()}
    for number, record in lines:
        yield number, msgspec.convert(with_new_names(msgspec.to_builtins(record), spellings), records.Record)


def _escaped(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % ord(control[0])


def _mend_texts(kind: str, fields: dict[str, Any]) -> None:
    """The first Godot recorder passed on whatever a card held as its line, and no id for a card with no data."""
    options = fields.get("options") if kind == "asked" else [fields] if kind == "said" else None
    for shown in options if isinstance(options, list) else ():
        if isinstance(shown, dict) and not isinstance(shown.get("text"), str):
            shown["text"] = None
    if kind == "said" and fields.get("card", "") is None:
        fields["card"] = records.UNNAMED_LINE


def _is_unfinished(line: bytes) -> bool:
    """A crash leaves the front of a record, or the zeros of a block that was never written."""
    front = line.strip().rstrip(b"\0")
    with suppress(RecursionError):
        try:
            msgspec.json.decode(front, type=msgspec.Raw)
        except msgspec.DecodeError as error:
            return not front or (front.startswith(b"{") and (not line.endswith(b"\n") or "truncated" in str(error)))
    return False


def _foreign(path: Path, line: int, *, empty: bool = False, utf16: bool = False) -> InputError:
    if empty:
        cause = "the file is empty, so it is not a play log"
    elif utf16:
        cause = "this is not UTF-8 text. Save the file as UTF-8"
    elif is_save(path):
        cause = "this is a save, not a play log. Open it in the window"
    else:
        cause = 'this is not a play log, which begins with {"kind":"play_log", …}'
        cause += ". A game’s console text opens in the window, with Log › Open a console log"
    return InputError(f"{path}, line {line}: {cause}.")
