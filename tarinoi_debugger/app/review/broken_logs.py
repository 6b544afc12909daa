"""Which logs an edit breaks: each is replayed on both versions, and what was already wrong is left out."""

from collections.abc import Collection, Mapping
from pathlib import Path

from msgspec import Struct

from tarinoi_debugger.app.logs.batch import Batch
from tarinoi_debugger.app.logs.results import LogResult
from tarinoi_debugger.app.logs.triage import Group, Triage
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.story.story import Project, Story


class Version(Struct, frozen=True):
    project: Project
    story: Story


class BrokenLogs(Struct):
    """The fields are those of `logs` in `diff --json`. The logs that differed `already` have nothing new."""

    total: int
    broken: list[str] = []
    already: list[str] = []
    unusable: dict[str, str] = {}
    groups: list[Group] = []


def broken_logs(
    old: Version,
    new: Version,
    logs: Collection[Path],
    renames: Mapping[str, str],
    rules: str | None = None,
    progress: Progress = no_progress,
) -> BrokenLogs:
    """With no `rules`, each log plays by its own. `renames` go from a variable's old name to its new."""
    back = {now: was for was, now in renames.items()}
    on_old = Batch(old.project, logs, rules=rules, committed_only=old.story.committed_only, renames=back)
    on_new = Batch(new.project, logs, rules=rules, committed_only=new.story.committed_only, renames=renames)
    found, triage = BrokenLogs(len(logs)), Triage()
    for done, path in enumerate(logs):

        def tick(*_: object, done: int = done, **__: object) -> None:
            progress("Replaying logs", done, len(logs))

        result = on_new.run(path, progress=tick)
        if result.error:
            found.unusable[result.log] = result.error
            continue
        differed = bool(result.differences or result.effects)
        if differed or result.incidents:
            _leave_only_news(result, on_old.run(path, progress=tick), renames)
        if result.differences or result.effects or result.incidents:
            found.broken.append(result.log)
            triage.add(new.story, result)
        elif differed:
            found.already.append(result.log)
    found.groups = triage.groups()
    return found


def _leave_only_news(result: LogResult, before: LogResult, renames: Mapping[str, str]) -> None:
    """By the log's lines, since a playbook's cards change their ids."""
    lines = {each.line for each in before.differences}
    effects = {(each.line, renames.get(each.variable or "", each.variable), each.function) for each in before.effects}
    incidents = {(each.line, each.kind, each.cause) for each in before.incidents}
    result.differences = [each for each in result.differences if each.line not in lines]
    result.effects = [each for each in result.effects if (each.line, each.variable, each.function) not in effects]
    result.incidents = [each for each in result.incidents if (each.line, each.kind, each.cause) not in incidents]
