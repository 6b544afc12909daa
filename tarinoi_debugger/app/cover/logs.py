"""What some logs have played."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.analysis.coverage import Coverage
from tarinoi_debugger.app.logs.batch import Batch
from tarinoi_debugger.app.logs.replay import refuse_foreign
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.session.playlog import replay
from tarinoi_debugger.session.playlog.finding import find_logs
from tarinoi_debugger.story.story import Project, Story


class Played(NamedTuple):
    """`unusable` has a sentence for each log that is left out, and `in_part` for each that no longer holds."""

    coverage: Coverage
    logs: list[Path]
    unusable: list[str]
    in_part: list[str]


def cover_logs(project: Project, story: Story, paths: Iterable[Path], progress: Progress) -> Played:
    """Files and folders. Each log plays under its own rules."""
    found = find_logs(paths, stage(progress, "Looking for logs"))
    batch, played = Batch(project, found, committed_only=story.committed_only), Played(Coverage(story), [], [], [])
    for done, path in enumerate(found):

        def tick(doing: str = "", done: int = 0, total: int = 0, replayed: int = done) -> None:
            progress("Replaying logs", replayed, len(found))

        tick()
        try:
            log = batch.read(path)
            refuse_foreign(log, story)
            outcome = replay(batch.story(log), log, tick)
        except InputError as error:
            played.unusable.append(str(error))
            continue
        played.logs.append(path)
        session, difference = outcome.session, outcome.difference
        # From the difference on, the steps are the story's of today and not the player's.
        played.coverage.add(session.steps[: difference.step if difference else None])
        for branch in session.branches:
            played.coverage.add(branch.backward())
        if difference:
            played.in_part.append(f"{path}. {difference.message}")
    return played
