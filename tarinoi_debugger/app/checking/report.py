"""A whole check, judged: which findings a baseline accepts, and which fail."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tarinoi_debugger.analysis.baseline import Baseline, BaselineEntry, entry_for
from tarinoi_debugger.analysis.findings import (
    BELOW_ZERO,
    DEAD_END,
    ENDLESS_REWARD,
    EXPECTATION_BROKEN,
    LOAD_PROBLEM,
    NEVER_SHOWN,
    NO_WAY_OUT,
    SEVERITIES,
    Finding,
    Identity,
)
from tarinoi_debugger.analysis.search.all_starts import Checker
from tarinoi_debugger.analysis.search.game.results import Judgement, StartStatus
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.check import Check
from tarinoi_debugger.base.errors import file_errors
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.session.run.edits import as_assumed
from tarinoi_debugger.session.run.script import Action, StepOnce, script_for
from tarinoi_debugger.session.run.script_player import Player
from tarinoi_debugger.session.run.session import Session

_INTERRUPTED = StartStatus("the check was interrupted", "the check was interrupted")
_ONLY_IN_WHOLE_GAME = (NO_WAY_OUT, EXPECTATION_BROKEN, ENDLESS_REWARD, BELOW_ZERO)


@dataclass(eq=False)
class CheckReport(Check):
    """`fail_on` may hold `warning` and `unknown`; errors always fail. `logs` are the witnesses written."""

    baseline: Baseline
    fail_on: Collection[str]
    logs: dict[Identity, Path] = field(default_factory=dict)
    interrupted: bool = False

    def run(
        self, progress: Progress, *, with_lint: bool, workers: int | None = None, clock: Clock | None = None
    ) -> None:
        """Ctrl+C keeps what was found so far. `workers` is as for `Checker`."""
        clock = clock or Clock(self.settings.time_limit)
        try:
            if with_lint:
                self.lint(progress, clock=clock)
            self.search(Checker(workers), progress, clock=clock)
        except KeyboardInterrupt:
            self.interrupted = True
        self.sort()

    def sort(self) -> None:
        """By board, and there the gravest first."""
        story = self.story
        boards = {board: rank for rank, board in enumerate(story.boards)}

        def order(finding: Finding) -> tuple[int, int, Identity]:
            card = story.card(finding.card or "")
            return boards[card.board] if card else -1, SEVERITIES.index(finding.severity), finding.identity

        self.findings.sort(key=order)

    def status(self, start: str) -> StartStatus:
        return self.statuses.get(start, _INTERRUPTED)

    @property
    def unknown(self) -> list[str]:
        return [start for start in self.selection.starts if self.status(start).reason]

    @property
    def unjudged(self) -> list[Judgement]:
        return [each for each in self.judgements if each.verdict == "unknown"]

    @property
    def settled(self) -> bool:
        return not (self.unknown or self.unjudged or self.lint_cut_short)

    def accepted(self, finding: Finding) -> str | None:
        """The baseline's reason for it."""
        entry = self.baseline.get(finding.identity)
        return entry.reason if entry and entry.accepts else None

    def fails(self, finding: Finding) -> bool:
        return (finding.severity == "error" or finding.severity in self.fail_on) and not self.accepted(finding)

    @property
    def failed(self) -> bool:
        return any(map(self.fails, self.findings)) or ("unknown" in self.fail_on and not self.settled)

    def stale(self) -> list[BaselineEntry]:
        """The entries whose finding is gone. One that this run could not have found is not among them."""
        found = {each.identity for each in self.findings}
        whole, complete = self.selection.cards is None, not self.unknown
        starts = set(self.selection.starts)
        unmet = {each.expectation.name for each in self.judgements if each.verdict != "holds"}

        def looked_for(code: str, card: str, _cause: str, start: str, detail: str) -> bool:
            if code in _ONLY_IN_WHOLE_GAME and self.settings.visits is not None:
                return False
            if code == EXPECTATION_BROKEN:
                return bool(self.judgements) and detail not in unmet
            if code in (DEAD_END, NO_WAY_OUT):
                return not self.status(start).dead_ends if start in starts else whole and not self.story.card(start)
            if code in (NEVER_SHOWN, ENDLESS_REWARD, BELOW_ZERO):
                return whole and complete and not self.interrupted
            return self.selection.covers(card) and (self.linted or code == LOAD_PROBLEM)

        return [entry for identity, entry in self.baseline.items() if identity not in found and looked_for(*identity)]

    def update_baseline(self, reason: str) -> tuple[list[BaselineEntry], list[BaselineEntry]]:
        """The entries added, and those dropped."""
        added = {each.identity: entry_for(self.story, each, reason) for each in self.findings if self.fails(each)}
        dropped = self.stale()
        for entry in dropped:
            del self.baseline[entry.identity]
        self.baseline |= added
        return list(added.values()), dropped

    def script(self, witness: Witness) -> list[Action | StepOnce]:
        return script_for(self.story, self.world, witness.commands)

    def write_witnesses(self, folder: Path, findings: Iterable[Finding] | None = None) -> None:
        from tarinoi_debugger.session.playlog import write_log

        with file_errors(folder, "write"):
            folder.mkdir(parents=True, exist_ok=True)
        for finding in self.findings if findings is None else findings:
            if finding.witness and finding.witness.commands:
                player = Player(Session(self.story, self.world))
                for command in script_for(self.story, self.world, map(as_assumed, finding.witness.commands)):
                    player.do(command)
                path = folder / f"{finding.cause or finding.code}-{finding.id}.playlog"
                write_log(path, player.session)
                self.logs[finding.identity] = path
