"""A project's game file as the user has it now, with the changes that they have not saved yet."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.app.game.resolving import for_story
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import data_folder, resource, write_atomically
from tarinoi_debugger.session.world.game_file import NO_GAME_FILE, GameFile, load_game, save_game
from tarinoi_debugger.session.world.typed_json import read_json
from tarinoi_debugger.story.story import Story

SAMPLE_GAME = resource("sample.game.json")
_LINK_BYTES = 100_000
_SHARED = "shared.json"


class Entry(Struct, frozen=True):
    """One start's rule, variable or expectation, as a game file of its own.

    `fitted` is `typed` in the story's names. If the story has no such card or variable, `flaw` says so instead.
    """

    typed: GameFile
    fitted: GameFile = NO_GAME_FILE
    flaw: str = ""


class KeptGame:
    """`game` is what fits the story. The other `entries` are kept, since another version of it may have their cards.

    Only `save` writes to a file of the user's. Until then, changes lie in the data folder, apart for each `file`,
    so that opening another loses none. With no `source`, nothing is stored. `trouble` says why nothing was read.
    """

    def __init__(self, story: Story, source: str | None = None) -> None:
        self._story, self._source = story, source
        self._home = _home_of(source) if source else ""
        self._shipped = SAMPLE_GAME if source == SAMPLE and SAMPLE_GAME.is_file() else None
        self.file = self._shipped
        self.trouble = ""
        self._use(NO_GAME_FILE)
        if source:
            self.file = self._linked() or self._shipped
            self.follow(story)

    @property
    def unsaved(self) -> bool:
        return bool(self._source) and self._draft(self.file).exists()

    @property
    def own_file(self) -> Path | None:
        """The sample's is not the user's to write."""
        return None if self.file == self._shipped else self.file

    def follow(self, story: Story) -> None:
        """Read the file again, since a team shares it, and fit it to this version of the story."""
        self._story, self.trouble = story, ""
        try:
            self._use(self._read(self.file) if self._source else self._whole(self.entries))
        except InputError as error:
            self.trouble = str(error)
            self._use(NO_GAME_FILE)

    def open(self, file: Path | None, *, remember: bool = True) -> None:
        """None goes back to having no file. Raises `InputError`, and then nothing has changed."""
        file = file.absolute() if file else self._shipped
        if file:
            for_story(load_game(file), self._story, str(file))
        typed = self._read(file)
        if remember:
            self._link(file)
        self.file, self.trouble = file, ""
        self._use(typed)

    def change(self, *, add: GameFile = NO_GAME_FILE, remove: Entry | None = None) -> None:
        """A start's new rule takes the place of its old one. Raises `InputError`, and then nothing has changed."""
        add = for_story(add, self._story)
        kept = (each for each in self.entries if each != remove and not each.fitted.starts.keys() & add.starts.keys())
        self._keep(self._whole([*kept, Entry(add)]))

    def set_up(self, engine: str, *, history_store: bool) -> None:
        """Raises `InputError`, and then nothing has changed."""
        if (engine, history_store) != (self.game.engine, self.game.history_store):
            self._keep(replace(self._whole(self.entries), engine=engine, history_store=history_store))

    def _whole(self, entries: Iterable[Entry]) -> GameFile:
        return _joined((each.typed for each in entries), self.game)

    def _keep(self, typed: GameFile) -> None:
        if self.trouble:  # What could not be read would be hidden, or written over.
            raise InputError(f"Mend the game file first, or stop using it. {self.trouble}")
        if self._source:
            save_game(self._draft(self.file), typed)
        self._use(typed)

    def save(self, file: Path) -> None:
        """Raises `InputError`."""
        if self.trouble:
            raise InputError(self.trouble)
        file = file.absolute()
        save_game(file, self._whole(self.entries))
        self._drop_drafts(self.file, file)
        self._link(file)
        self.file = file

    def discard(self) -> None:
        """Go back to what the file says. Raises `InputError`."""
        self._drop_drafts(self.file)
        self.follow(self._story)

    def bring_to(self, story: Story, source: str) -> "KeptGame":
        """The game of another branch of the project. From now on the two are one, with the entries of both.

        Branches that use different files stay apart. Raises `InputError`, and then nothing is lost.
        """
        other = KeptGame(story, source)
        if other._home == self._home or (self.file and other.file and self.file != other.file):
            return other
        keeper, joiner = (other, self) if other.file and not self.file else (self, other)
        if joiner.unsaved:
            if joiner.trouble:
                raise InputError(joiner.trouble)
            keeper._take_in(joiner)
        write_atomically(joiner._folder() / _SHARED, json.dumps({"version": 1, "with": keeper._home}))
        return KeptGame(story, source)

    def _take_in(self, other: "KeptGame") -> None:
        ruled = {start for each in self.entries for start in (*each.typed.starts, *each.fitted.starts)}
        new = [
            each.typed
            for each in other.entries
            if not ruled & {*each.typed.starts, *each.fitted.starts}
            and not any(each.typed in (own.typed, own.fitted) for own in self.entries)
        ]
        settings = self.game if self.game.engine or not other.game.engine else other.game
        if new or settings is not self.game:
            self._keep(_joined([self._whole(self.entries), *new], settings))

    def _use(self, typed: GameFile) -> None:
        self.entries = [_fit(each, self._story) for each in _split(typed)]
        self.game = _joined((each.fitted for each in self.entries), typed)

    def _read(self, file: Path | None) -> GameFile:
        path = self._draft(file) if self._source and self._draft(file).exists() else file
        return load_game(path) if path else NO_GAME_FILE

    def _folder(self) -> Path:
        return data_folder("games", self._home)

    def _draft(self, file: Path | None) -> Path:
        return self._folder() / (f"{_digest(str(file))}.game.json" if file and file != self._shipped else "game.json")

    def _drop_drafts(self, *files: Path | None) -> None:
        for draft in map(self._draft, files if self._source else ()):
            with file_errors(draft, "write"):
                draft.unlink(missing_ok=True)

    def _link(self, file: Path | None) -> None:
        if self._source:
            link = {"version": 1, "file": str(file) if file and file != self._shipped else None}
            write_atomically(self._folder() / "in-use.json", json.dumps(link))

    def _linked(self) -> Path | None:
        file = _setting(self._home, "in-use.json", "file")
        return Path(file) if file else None


def _home_of(source: str) -> str:
    """The name of the project's folder in `games`, or of the one that it shares with other branches."""
    homes = [_digest(source)]
    while (shared := _setting(homes[-1], _SHARED, "with")).isalnum() and shared not in homes:
        homes.append(shared)
    return homes[-1]


def _setting(home: str, name: str, key: str) -> str:
    try:
        stored = read_json(data_folder("games", home) / name, _LINK_BYTES, "setting")
    except InputError:
        return ""
    value = stored.get(key) if isinstance(stored, dict) else None
    return value if isinstance(value, str) else ""


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _split(game: GameFile) -> Iterator[GameFile]:
    yield from (GameFile(expect=(each,)) for each in game.expect)
    yield from (GameFile(starts={name: rule}) for name, rule in game.starts.items())
    yield from (GameFile(game_sets=(name,)) for name in game.game_sets)


def _joined(parts: Iterable[GameFile], settings: GameFile) -> GameFile:
    parts = list(parts)
    return GameFile(
        {name: rule for part in parts for name, rule in part.starts.items()},
        tuple({name: None for part in parts for name in part.game_sets}),
        tuple(each for part in parts for each in part.expect),
        settings.engine,
        settings.history_store,
    )


def _fit(typed: GameFile, story: Story) -> Entry:
    try:
        return Entry(typed, for_story(typed, story))
    except InputError as error:
        return Entry(typed, flaw=str(error.__cause__ or error))
