"""One run of `check`: what it covers, what it found, and which of that fails."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from tarinoi_debugger.analysis.baseline import Baseline, BaselineEntry, entry_for
from tarinoi_debugger.analysis.findings import (
    DEAD_END,
    LOAD_PROBLEM,
    NEVER_SHOWN,
    SEVERITIES,
    Finding,
    Identity,
    from_problem,
)
from tarinoi_debugger.analysis.search.all_starts import Checker, Searched, never_shown
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.session.run.script import Action, StepOnce, script_for
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.graph import DECORATIONS, Board
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story


class Selection(Struct, frozen=True):
    """The starts to search and the cards to lint. `cards` is None for the whole project."""

    starts: tuple[str, ...]
    cards: dict[str, None] | None = None

    def covers(self, card: str | None) -> bool:
        return self.cards is None or card in self.cards


def select(story: Story, starts: Sequence[str], boards: Sequence[str]) -> Selection:
    if not starts and not boards:
        return Selection(story.starts)
    named = [_start_called(story, name) for name in starts]
    chosen = [board for name in boards for board in _boards_called(story, name)]
    cards = [*(card.id for card in story.reached_from(named)), *(card for board in chosen for card in board.cards)]
    if other := story.counterpart:  # It may still have cards that a draft deletes.
        cards += [card for board in chosen if board.id in other.boards for card in other.boards[board.id].cards]
    return Selection(
        tuple(dict.fromkeys([*named, *(s for board in chosen for s in board.starts)])), dict.fromkeys(cards)
    )


def _start_called(story: Story, name: str) -> str:
    if card := story.card(story.card_id(name)):
        if card.kind in DECORATIONS:
            raise InputError(f"Card {name} is a note or a backdrop, which is never played.")
        return card.id
    labels = {start: story[start].text for start in story.starts if story[start].text}
    matches = [start for start, label in labels.items() if label.casefold() == name.strip().casefold()]
    if len(matches) > 1:
        raise InputError(f"Several start cards are called “{shorten(name)}”. Give an id, such as {matches[0]}.")
    if not matches:
        raise InputError(f"There is no card {shorten(name)}.{did_you_mean(name, [*story.starts, *labels.values()])}")
    return matches[0]


def _boards_called(story: Story, name: str) -> list[Board]:
    if name in story.boards:
        return [story.boards[name]]
    names = [(board, each) for board in story.boards.values() for each in (board.name, board.label, *board.folder)]
    matches = {board.id: board for board, each in names if each.casefold() == name.strip().casefold()}
    if not matches:
        hint = did_you_mean(name, (each for _, each in names))
        raise InputError(f"There is no board or folder “{shorten(name)}”.{hint}")
    return list(matches.values())


class CheckReport:
    """`fail_on` may hold `warning` and `unknown`; errors always fail. `logs` are the witnesses written."""

    def __init__(
        self,
        story: Story,
        world: FakeWorld,
        settings: Settings,
        selection: Selection,
        baseline: Baseline,
        fail_on: Collection[str],
    ) -> None:
        self.story, self.settings, self.selection, self.baseline = story, settings, selection, baseline
        self.fail_on = fail_on
        self.findings: list[Finding] = []
        self.searched: dict[str, Searched] = {}
        self.logs: dict[Identity, Path] = {}
        self.interrupted = False
        self._world = world
        self._linted = False

    def run(self, *, with_lint: bool) -> None:
        """Ctrl+C keeps what was found so far."""
        story, selection = self.story, self.selection
        found = [from_problem(each) for each in story.problems if each.card is None or selection.covers(each.card)]
        try:
            with _progress(len(selection.starts)) as show:
                if with_lint:
                    from tarinoi_debugger.analysis.lint import lint

                    show("Reading every card", 0)
                    found += lint(story, selection.cards)
                    self._linted = True
                show("Searching", 0)
                with closing(Checker().check(story, self._world, self.settings, selection.starts)) as results:
                    for searched in results:
                        self.searched[searched.outcome.start] = searched
                        show("Searching", len(self.searched))
                found += never_shown(story, list(self.searched.values()), self.settings)
        except KeyboardInterrupt:
            self.interrupted = True
        found += [finding for searched in self.searched.values() for finding in searched.findings]
        boards = {board: rank for rank, board in enumerate(story.boards)}

        def order(finding: Finding) -> tuple[int, int, Identity]:
            card = story.card(finding.card or "")
            return boards[card.board] if card else -1, SEVERITIES.index(finding.severity), finding.identity

        self.findings = sorted(found, key=order)

    def why_unknown(self, start: str) -> str:
        """Empty if the search of that start is complete."""
        return self.searched[start].outcome.reason if start in self.searched else "the check was interrupted"

    @property
    def unknown(self) -> list[str]:
        return [start for start in self.selection.starts if self.why_unknown(start)]

    def accepted(self, finding: Finding) -> str | None:
        """The baseline's reason for it."""
        entry = self.baseline.get(finding.identity)
        return entry.reason if entry and entry.accepts else None

    def fails(self, finding: Finding) -> bool:
        return (finding.severity == "error" or finding.severity in self.fail_on) and not self.accepted(finding)

    @property
    def failed(self) -> bool:
        return any(map(self.fails, self.findings)) or ("unknown" in self.fail_on and bool(self.unknown))

    def stale(self) -> list[BaselineEntry]:
        """The entries whose finding is gone. One that this run could not have found is not among them."""
        found, whole, complete = (
            {each.identity for each in self.findings},
            self.selection.cards is None,
            not self.unknown,
        )
        starts = set(self.selection.starts)

        def looked_for(code: str, card: str, _cause: str, start: str, _detail: str) -> bool:
            if code == DEAD_END:
                return not self.why_unknown(start) if start in starts else whole and not self.story.card(start)
            if code == NEVER_SHOWN:
                return whole and complete and not self.interrupted
            return self.selection.covers(card) and (self._linted or code == LOAD_PROBLEM)

        return [entry for identity, entry in self.baseline.items() if identity not in found and looked_for(*identity)]

    def update_baseline(self, reason: str) -> tuple[list[BaselineEntry], list[BaselineEntry]]:
        """The entries added, and those dropped."""
        added = {each.identity: entry_for(self.story, each, reason) for each in self.findings if self.fails(each)}
        dropped = self.stale()
        for entry in dropped:
            del self.baseline[entry.identity]
        self.baseline |= added
        return list(added.values()), dropped

    def script(self, finding: Finding) -> list[Action | StepOnce]:
        return script_for(self.story, self._world, finding.witness.commands) if finding.witness else []

    def write_witnesses(self, folder: Path) -> None:
        from tarinoi_debugger.session.playlog import write_log

        with file_errors(folder, "write"):
            folder.mkdir(parents=True, exist_ok=True)
        for finding in self.findings:
            if finding.witness:
                player = Player(Session(self.story, self._world))
                for command in self.script(finding):
                    player.do(command)
                path = folder / f"{finding.cause}-{finding.id}.playlog"
                write_log(path, player.session)
                self.logs[finding.identity] = path


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str, int], None]]:
    if not sys.stderr.isatty():
        yield lambda _doing, _done: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), "starts", TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", total=total)
        yield lambda doing, done: bar.update(task, description=doing, completed=done)
