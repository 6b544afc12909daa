"""A test plan: few playthroughs that together show the lines that are left."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.analysis.search.game.tours import tours
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.app.checking.check import Check
from tarinoi_debugger.app.checking.routes import find_route
from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.progress import Progress, no_progress, stage
from tarinoi_debugger.export.tester_steps import tester_steps
from tarinoi_debugger.session.playlog import write_log
from tarinoi_debugger.session.playlog.finding import SUFFIX
from tarinoi_debugger.session.run.edits import as_assumed
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import count

_OURS = re.compile(r"playthrough-\d+\.(playlog|md)")


class Playthrough(NamedTuple):
    """`lines` are those that it shows, and no log or earlier playthrough does."""

    run: Session
    lines: set[str]


class Plan(NamedTuple):
    """`missed` are the lines to which no way was found in time. It is `hurried` if planning used up its time."""

    playthroughs: list[Playthrough]
    missed: list[str]
    hurried: bool = False

    def in_words(self) -> str:
        if not (self.playthroughs or self.missed):
            return "No line is left, so there is nothing to plan."
        shown = count(sum(len(each.lines) for each in self.playthroughs), "line")
        missed = f" No way was found in time to {len(self.missed):,} more." if self.missed else ""
        advice = " Time ran out: with a higher time limit, there may be far fewer." * self.hurried
        return f"The plan shows {shown} in {count(len(self.playthroughs), 'playthrough')}.{advice}{missed}"


def make_plan(check: Check, left: Collection[str], progress: Progress) -> Plan:
    """`check` has finished its search."""
    wanted = set(left)
    in_order = [card.id for card in check.story.reached_from(check.selection.starts) if card.id in wanted]
    aims = set(in_order)
    runs: list[tuple[Session, set[str]]] = []
    clock = Clock(check.settings.time_limit)
    for way in _ways(check, in_order, wanted, progress):
        run, coverage = Session(check.story, check.world), Coverage(check.story)
        for command in way.commands:
            progress("Planning", len(left) - len(wanted), len(left))
            run.step(as_assumed(command))
        coverage.add(run.steps)
        runs.append((run, aims.intersection(coverage.cards)))
        wanted.difference_update(coverage.cards)
    needed = list(_needed(runs))
    return Plan(needed, sorted(wanted), hurried=len(needed) > 1 and clock.left < 0)


def _ways(check: Check, lines: list[str], wanted: set[str], progress: Progress) -> Iterator[Witness]:
    """`wanted` shrinks between one way and the next."""
    if check.game_search and check.game_search.answers:
        yield from tours(check.game_search.answers, lines, check.settings.time_limit, progress)
    starts = () if check.selection.cards is None or check.searches_game else check.selection.starts
    for line in reversed(lines):  # The way to a late line shows the early ones too.
        if line in wanted:
            tick = stage(progress, "Planning")
            route = find_route(check.story, check.world, line, check.settings, starts, tick, game=check.game)
            yield from [route.witness] if route.witness else []


def _needed(runs: list[tuple[Session, set[str]]]) -> Iterator[Playthrough]:
    """Without those whose lines the others all show."""
    showings = Counter(line for _, lines in runs for line in lines)
    shown: set[str] = set()
    for run, lines in runs:
        if all(showings[line] > 1 for line in lines):
            showings.subtract(lines)
        else:
            yield Playthrough(run, lines - shown)
            shown |= lines


def refuse_folder(folder: Path, logs: Iterable[Path]) -> None:
    """A plan replaces the last one, which must not be among the logs that it rests on."""
    if folder.is_file():
        raise InputError(f"{folder}: this is a file. Name a folder to write into.")
    for log in logs:
        if _OURS.fullmatch(log.name) and log.parent.resolve() == folder.resolve():
            raise InputError(f"{log} counts as played, and the new plan would replace it. Name another folder.")


def write_plan(folder: Path, plan: Plan, progress: Progress = no_progress) -> list[Path]:
    """Returns the logs. What is left of an earlier plan is removed, or `drive` would play that too."""
    total, written = len(plan.playthroughs), list[Path]()
    with file_errors(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
        for number, (run, lines) in enumerate(plan.playthroughs, 1):
            progress("Writing the plan", number, total)
            log = folder / f"playthrough-{number:0{len(str(total))}}{SUFFIX}"
            write_log(log, run)
            steps = tester_steps(run, lines, f"Playthrough {number} of {total}", log.name)
            write_atomically(log.with_suffix(".md"), steps)
            written.append(log)
        kept = {log.stem for log in written}
        for path in list(folder.iterdir()):
            if _OURS.fullmatch(path.name) and path.stem not in kept:
                path.unlink()
    return written
