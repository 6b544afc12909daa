"""What serving any source has in common: refusing, saving and restoring.

A save holds the place before the player's last move, and the commands since. Restoring plays them again unheard, so a
save can be made in the middle of any exchange, and can only lead to a state that play can reach.
"""

import base64
import json
import zlib
from collections.abc import Callable
from typing import Any, Literal, Protocol, Self

import msgspec
from msgspec import Struct

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.cli.serve.lines import decode
from tarinoi_debugger.formats.playbook.protocol import PlaybookMessage, spelled
from tarinoi_debugger.formats.playbook.rules import Refusal
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.values import is_number

VERSION = 1

_MOVES = ("start", "next", "choose", "pin")

SavedPlace = Callable[[], object]
"""Gives a place as JSON. Few are ever saved, so the work is put off."""


class ServedRun(Protocol):
    """A method that raises `Refusal` has changed nothing."""

    @property
    def waiting(self) -> str:
        """The command that play waits for."""

    @property
    def effect_ordinal(self) -> int:
        """The effects asked for, less those that are still open."""

    def take(self, command: object) -> list[PlaybookMessage]: ...

    def describe(self, command: object) -> list[PlaybookMessage] | None:
        """The answer, if the command is `describe` or a part of one."""

    def showing(self) -> list[PlaybookMessage]:
        """The line, the ending and the open requests, for a driver that has not heard them."""

    def place(self) -> SavedPlace | None:
        """None if play is in the middle of something."""

    def at(self, place: object) -> Self:
        """Another run, at a saved place."""

    def from_window(self, save: dict[str, Any]) -> Self:
        """Another run, at a save that was made in the window."""


class _Save(Struct):
    """`state` is opaque, so that no driver's JSON library can change it in passing."""

    kind: Literal["serve_save"]
    version: int
    fingerprint: str
    rules: str
    effect_ordinal: int
    state: str
    checksum: str


class _State(Struct):
    place: Any
    commands: list[Any]


class Server:
    def __init__(self, story: Story, run: ServedRun) -> None:
        self._story = story
        self._run = run
        place = run.place()
        assert place, "A new run is in the middle of nothing."
        self._place: SavedPlace = place
        self._commands: list[object] = []

    def answer(self, line: bytes) -> list[PlaybookMessage]:
        try:
            command = decode(line)
            name, payload = spelled(command)
            if command == "save":
                return [{"saved": self._save()}]
            if name == "restore":
                return self._restore(payload)
            return self._run.describe(command) or self._take(name, command)
        except Refusal as refusal:
            return [{"refused": {"reason": refusal.reason, "detail": str(refusal)}}]

    def _take(self, name: str, command: object) -> list[PlaybookMessage]:
        before = self._run.place()
        events = self._run.take(command)
        if before and name in _MOVES:
            self._place, self._commands = before, []
        if name != "failed":
            self._commands.append(command)
        return events

    def _save(self) -> _Save:
        state = json.dumps({"place": self._place(), "commands": self._commands}, separators=(",", ":"))
        packed, story = base64.b64encode(state.encode()).decode(), self._story
        ordinal = self._run.effect_ordinal
        return _Save("serve_save", VERSION, story.fingerprint, story.rules, ordinal, packed, _checksum(packed))

    def _restore(self, save: object) -> list[PlaybookMessage]:
        if not isinstance(save, dict) or save.get("kind") not in ("serve_save", "play_save"):
            raise Refusal("invalid-save", 'That is not a save. Send the payload of a "saved" event.')
        try:
            if save["kind"] == "play_save":
                self._check_ours(save)
                run = self._run.from_window(save)
                state = _State({"window": save}, [])
            else:
                run, state = self._replayed(save)
        except InputError as error:
            raise Refusal("invalid-save", str(error)) from error
        self._run, self._place, self._commands = run, lambda: state.place, state.commands
        return [{"restored": {"effect_ordinal": run.effect_ordinal, "waiting": run.waiting}}, *run.showing()]

    def _replayed(self, data: dict[str, Any]) -> tuple[ServedRun, _State]:
        if is_number(version := data.get("version")) and version > VERSION:
            raise Refusal("invalid-save", f"This save is version {version}, and this program reads version {VERSION}.")
        self._check_ours(data)
        try:
            save = msgspec.convert(data, _Save, strict=False)
            if save.version != VERSION or save.checksum != _checksum(save.state):
                raise ValueError("its version or checksum is wrong")
            state = msgspec.convert(decode(base64.b64decode(save.state)), _State)
            match state.place:
                case {"window": dict(made_there)}:
                    run = self._run.from_window(made_there)
                case place:
                    run = self._run.at(place)
            for command in state.commands:
                run.take(command)
            if run.effect_ordinal != save.effect_ordinal:
                raise ValueError("its effect ordinal does not fit its state")
        except (ValueError, msgspec.ValidationError, Refusal) as error:
            raise Refusal("invalid-save", f"The save is damaged: {str(error).rstrip('.')}.") from error
        return run, state

    def _check_ours(self, save: dict[str, Any]) -> None:
        rules, fingerprint = save.get("rules"), save.get("fingerprint")
        if not isinstance(rules, str) or not isinstance(fingerprint, str):
            raise Refusal("invalid-save", "The save is damaged: it lacks its rules or its fingerprint.")
        if fingerprint != self._story.fingerprint:
            raise Refusal("foreign-save", "This save is of another source, or of another version of this one.")
        if rules.strip().casefold() != self._story.rules:
            raise Refusal("foreign-save", f"This save was made under {rules} rules.")


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
