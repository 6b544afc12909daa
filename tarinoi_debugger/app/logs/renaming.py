"""Variables that a log names and the project no longer has: finding their new names, and carrying files over."""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from msgspec import Struct

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError, did_you_mean, file_errors
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.session.playlog import PlayLog, Replay, is_log, read_log
from tarinoi_debugger.session.run.edits import Edit
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.session.world.renaming import with_new_names
from tarinoi_debugger.session.world.typed_json import read_json
from tarinoi_debugger.story.expressions import Variable
from tarinoi_debugger.story.phrases import leaf
from tarinoi_debugger.story.story import Project, Story
from tarinoi_debugger.story.values import Value, type_of


class Rename(Struct, frozen=True):
    """It is `certain` if both names are one document's. With no `new`, the variable is just gone."""

    old: str
    new: str | None
    certain: bool

    def in_words(self) -> str:
        if self.certain:
            return f"{self.old} is now {self.new}, and the log was replayed with the new name."
        if self.new:
            return f"{self.old} is gone from the project, and {self.new} is new to this log. It may have been renamed."
        return f"{self.old} is gone from the project."


def known_renames(project: Project, story: Story, log: PlayLog) -> dict[str, str]:
    """By the document that the log names or, while the renaming is a draft, that the committed layer does."""
    gone = [name for name in log.variables if name not in story.variables]
    if not gone:
        return {}
    documents = dict(log.documents)
    if project.has_drafts and not story.committed_only:
        committed = project.story(story.rules, committed_only=True).variables
        documents = {name: committed[name].document or "" for name in gone if name in committed} | documents
    today = {each.document: each.name for each in story.variables.values() if each.document}
    return {old: new for old in gone if (new := today.get(documents.get(old, "")))}


def renames_in(story: Story, log: PlayLog, outcome: Replay) -> list[Rename]:
    """Those that the log was read with. Then each that is gone, with the likeliest that is used and never logged."""
    renames = [Rename(old, new, certain=True) for old, new in log.renames.items()]
    gone = [name for name in log.variables if name not in story.variables]
    if not (gone and outcome.played_through and (outcome.difference or outcome.effects)):
        return renames
    steps = outcome.played_through.steps
    numbers = {each.step for each in outcome.differences}
    suspects = set(_tested_in(step for step in steps if step.number in numbers))
    suspects.update(each.variable for each in outcome.effects if each.variable)
    moves = (step for step in steps if not isinstance(step.command, Edit))
    used = {*_tested_in(steps), *(write.variable for step in moves for write in step.writes())}
    unnamed = sorted(name for name in used if name in story.variables and name not in log.variables)
    for old in gone:
        if old not in used and old not in story.usage.reads and old not in story.usage.writes:
            new = _likeliest(story, old, log.variables[old], unnamed, suspects)
            unnamed = [name for name in unnamed if name != new]
            renames.append(Rename(old, new, certain=False))
    return renames


def _tested_in(steps: Iterable[Step]) -> Iterator[str]:
    for step in steps:
        for ruling in step.decision.rulings if step.decision else ():
            traces = (part for check in ruling.checks if check.trace for part in check.trace.walk())
            yield from (part.node.name for part in traces if isinstance(part.node, Variable))


def _likeliest(story: Story, old: str, value: Value, names: list[str], suspects: set[str]) -> str | None:
    """A name keeps its group or, moved to another group, its own part. `suspects` are used where play differs."""
    fitting = [
        name
        for name in names
        if (value is None or type_of(value) == type_of(story.default(name)))
        and (name.rpartition(".")[0] == old.rpartition(".")[0] or leaf(name) == leaf(old))
    ]
    return max(fitting, key=lambda name: (name in suspects, SequenceMatcher(None, old, name).ratio()), default=None)


def spellings(story: Story, old: str, new: str) -> dict[str, str]:
    """Each way in which a file may name the old variable. Raises `InputError` unless the project has only the new."""
    old, new = (name.strip().removeprefix("Var.") for name in (old, new))
    if new not in story.variables:
        raise InputError(f"The project has no variable {new}.{did_you_mean(new, story.variables)}")
    if old in story.variables:
        raise InputError(f"The project still has {old}. Rename it in Tarinoi first.")
    if "." not in old:
        raise InputError(f"Give the old name with its group, such as {new.rpartition('.')[0]}.{old}.")
    taken = {leaf(name).casefold() for name in story.variables}
    taken.update(key.casefold() for options in story.lists.values() for key in options)
    return {old.casefold(): new} | ({} if leaf(old).casefold() in taken else {leaf(old).casefold(): new})


def carry_over(story: Story, old: str, new: str, paths: Iterable[Path]) -> tuple[list[Path], list[str]]:
    """The files that were rewritten, and what was wrong with each that could not be."""
    renames, rewritten, errors = spellings(story, old, new), [], []
    for path in paths:
        try:
            if path.is_dir():
                raise InputError(f"{path}: there is no play log in this folder. Name a world or a game file itself.")
            if _rename_in_file(path, renames):
                rewritten.append(path)
        except InputError as error:
            errors.append(str(error))
    return rewritten, errors


def _rename_in_file(path: Path, renames: Mapping[str, str]) -> bool:
    """A log, a save, a world or a game file. False if it does not name the variable, and was left alone."""
    if not is_log(path):
        data = read_json(path, limits.LOG_BYTES, "log, world or game file")
        if not isinstance(data, dict | None) or "document_type" in (data or ()):
            raise InputError(f"{path}: this is no log, save, world or game file.")
        if (renamed := with_new_names(data, renames)) != data:
            write_atomically(path.resolve(), json.dumps(renamed, indent=2, ensure_ascii=False) + "\n")
        return bool(renamed != data)
    read_log(path)  # A damaged log is refused, not half rewritten.
    with file_errors(path):
        lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    if (rewritten := [_renamed_line(line, renames) for line in lines]) != lines:
        write_atomically(path.resolve(), b"".join(rewritten))
    return rewritten != lines


def _renamed_line(line: bytes, renames: Mapping[str, str]) -> bytes:
    with suppress(ValueError):  # A blank line, or one that a crash cut off.
        record = json.loads(line, strict=False)
        if (renamed := with_new_names(record, renames)) != record:
            return json.dumps(renamed, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
    return line
