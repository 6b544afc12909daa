"""What a log says of the game that wrote it."""

from collections.abc import Sequence

from msgspec import Struct

from tarinoi_debugger.session.playlog import records
from tarinoi_debugger.session.playlog.turns import Turn
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.phrases import shorten

_ENGINES = ("godot", "unity", "unreal")
# The first recorders named only themselves.
_ENGINE_OF_RECORDER = {"tarinoi_play_log.gd": "godot", "TarinoiPlayLog.cs": "unity"}


class Recording(Struct, frozen=True):
    """Each field is None where the log does not tell. `seconds` is the time of its last record."""

    engine: str | None = None
    engine_version: str | None = None
    build: str | None = None
    started: str | None = None
    seconds: float | None = None
    history_store: bool | None = None

    def in_words(self) -> str:
        engine = " ".join(filter(None, ((self.engine or "").capitalize(), self.engine_version)))
        store = {None: "", True: "with a history store", False: "with no history store"}[self.history_store]
        facts = (
            engine and f"in {shorten(engine, 60)}",
            self.build and f"build {shorten(self.build, 60)}",
            self.started and f"begun {shorten(self.started)}",
            self.seconds and f"{clock(self.seconds)} long",
            store,
        )
        return f"Recorded {told}." if (told := ", ".join(fact for fact in facts if fact)) else ""


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def engine_of(header: records.Header) -> str | None:
    return (header.engine or "").strip().casefold() or _ENGINE_OF_RECORDER.get(header.recorder or "")


def rules_of(header: records.Header) -> str:
    """The rules to replay it under."""
    rules, engine = header.rules.strip().casefold(), engine_of(header)
    return engine if rules == "plugin" and engine and engine in _ENGINES else rules


def recording_of(header: records.Header, turns: Sequence[Turn] = (), seconds: float | None = None) -> Recording:
    store = _history_store(header.history_store, turns)
    return Recording(engine_of(header), header.engine_version, header.build, header.started, seconds, store)


def _history_store(claimed: bool | None, turns: Sequence[Turn]) -> bool | None:
    """A seen set proves a store, which a game may set up late. One that is empty after a whole visit shows none."""
    finished, visit, spoke, forgot = set(), "", False, False
    for turn in turns:
        if isinstance(turn.command, Start):
            if turn.seen:
                return True
            visit, spoke = turn.command.card, False
            forgot |= turn.seen is not None and visit in finished
        if isinstance(turn.stop, records.Said):
            spoke = True
        elif spoke and isinstance(turn.stop, records.Ended) and not turn.stop.stalled:
            finished.add(visit)
    return False if claimed is None and forgot else claimed
