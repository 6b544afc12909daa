"""A test plan: few playthroughs that together show the lines that are left."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.analysis.search.game.tours import Tour, tours
from tarinoi_debugger.analysis.search.goals import Clock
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

SHARE_BEFORE_PLAN = 0.5
"""What the search may take of the time that is left, if a plan is to follow within the same limit."""

_SHARE_FOR_TOURS = 0.6  # The rest is for replaying and writing them, which cannot be cut short.
_OURS = re.compile(r"playthrough-\d+\.(playlog|md)")


class Playthrough(NamedTuple):
    """`lines` are those that it shows, and no log or earlier playthrough does. `trapped` is as for a `Tour`."""

    run: Session
    lines: set[str]
    trapped: bool


class Plan(NamedTuple):
    """`missed` are the lines to which no way was found in time."""

    playthroughs: list[Playthrough]
    missed: list[str]

    def in_words(self) -> str:
        if not (self.playthroughs or self.missed):
            return "No line is known to be left, so there is nothing to plan."
        shown = count(sum(len(each.lines) for each in self.playthroughs), "line")
        words = f"The plan shows {shown} in {count(len(self.playthroughs), 'playthrough')}."
        if (trapped := sum(each.trapped for each in self.playthroughs)) > 1:
            words += f" {trapped:,} of them stop in a conversation from which no way out was found."
        if self.missed:
            words += (
                f" It leaves out {count(len(self.missed), 'line')}, to which no way was found in time."
                " Raise the time limit, or plan a few boards at a time."
            )
        return words


def make_plan(check: Check, left: Collection[str], progress: Progress, clock: Clock | None = None) -> Plan:
    """`check` has finished its search. The `clock` has what is left of the time limit, for writing the plan too."""
    wanted, planning = set(left), stage(progress, "Planning")
    seconds = clock.left if clock else check.settings.time_limit
    clock = Clock(seconds * _SHARE_FOR_TOURS, planning)
    in_order = [card.id for card in check.story.reached_from(check.selection.starts) if card.id in wanted]
    aims, candidates = set(in_order), list[Playthrough]()
    for tour in _tours(check, in_order, wanted, clock, planning):
        run, coverage = Session(check.story, check.world), Coverage(check.story)
        for command in tour.way.commands:
            progress("Replaying the plan", len(left) - len(wanted), len(left))
            run.step(as_assumed(command))
        coverage.add(run.steps)
        candidates.append(Playthrough(run, aims.intersection(coverage.cards), tour.trapped))
        wanted.difference_update(coverage.cards)
    return Plan(list(_needed(candidates)), sorted(wanted))


def _tours(check: Check, lines: list[str], wanted: set[str], clock: Clock, progress: Progress) -> Iterator[Tour]:
    """`wanted` shrinks between one tour and the next."""
    if check.game_search and check.game_search.answers:
        yield from tours(check.game_search.answers, lines, clock)
    starts = () if check.selection.cards is None or check.searches_game else check.selection.starts
    for line in reversed(lines):  # The way to a late line shows the early ones too.
        if line in wanted and clock.left > 0:
            settings = replace(check.settings, time_limit=clock.left)
            route = find_route(check.story, check.world, line, settings, starts, progress, game=check.game)
            yield from [Tour(route.witness)] if route.witness else []


def _needed(candidates: list[Playthrough]) -> Iterator[Playthrough]:
    """Without those whose lines the others all show. Each candidate has all the lines that it shows."""
    showings = Counter(line for each in candidates for line in each.lines)
    shown: set[str] = set()
    for each in candidates:
        if all(showings[line] > 1 for line in each.lines):
            showings.subtract(each.lines)
        else:
            yield each._replace(lines=each.lines - shown)
            shown |= each.lines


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
        for number, (run, lines, _) in enumerate(plan.playthroughs, 1):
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
