"""Which files in a folder are play logs."""

from collections.abc import Iterable
from pathlib import Path

from tarinoi_debugger.base.paths import expanded, matching
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.session.playlog.reading import is_log

SUFFIX = ".playlog"
ORIGINAL = ".original"
_PROJECT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".db")


def find_logs(paths: Iterable[Path], progress: Progress = no_progress) -> list[Path]:
    """Each log once. A folder with none is listed itself, so that a wrong path in a CI job cannot pass."""
    found: dict[Path, Path] = {}
    for path in (match for typed in paths for match in matching(expanded(typed))):
        inside = []
        for each in path.rglob("*") if path.is_dir() else ():
            progress()
            if _counts(each, path):
                inside.append(each)
        for each in sorted(inside) or [path]:
            found.setdefault(each.resolve(), each)
    return list(found.values())


def holds_only_logs(path: Path) -> bool:
    """Whether it is a folder of logs, with nothing in it that could be a project's."""
    files = (each for each in path.rglob("*") if each.is_file()) if path.is_dir() else iter(())
    found = False
    for each in files:
        if each.suffix.lower() in _PROJECT_SUFFIXES and not is_log(each):
            return False
        found = found or _counts(each, path)
    return found


def _counts(path: Path, folder: Path) -> bool:
    if any(part.startswith(".") for part in path.relative_to(folder).parts) or path.suffix == ORIGINAL:
        return False
    # One that is named as a log counts even if it is too damaged to look like one.
    return path.is_file() and (path.suffix.lower() == SUFFIX or is_log(path))
