"""All the input: a folder, a saved feed, an engine snapshot, a playbook or an API address becomes a project."""

from pathlib import Path

from tarinoi_debugger.base.errors import InputError, file_errors
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.tarinoi.documents import Documents
from tarinoi_debugger.formats.tarinoi.project import TarinoiProject
from tarinoi_debugger.sources.api.address import is_address
from tarinoi_debugger.sources.api.sync import open_address
from tarinoi_debugger.sources.feed import read_feed
from tarinoi_debugger.sources.folder import SeveralProjects, find_root, is_checkout_file, read_folder
from tarinoi_debugger.sources.playbook import is_playbook, open_playbook, refuse_script
from tarinoi_debugger.sources.snapshot import SQLITE_HEADER, read_snapshot
from tarinoi_debugger.story.story import Project

__all__ = ["SeveralProjects", "is_address", "open_project"]


def open_project(source: str | Path, progress: Progress = no_progress) -> Project:
    """Read a source, never writing to it. Raises `InputError`, or whatever `progress` raises to cancel."""
    if is_address(source):
        return open_address(str(source), progress).project
    path = expanded(Path(source))
    refuse_script(path)
    with file_errors(path):
        if path.is_dir() or (path.is_file() and is_checkout_file(path)):
            root, title = find_root(path)
            # A checkout does not hold its project's name, so any other goes by its folder's.
            title = "Lost Property" if root == resource("sample").resolve() else title
            return _project(path, title, read_folder(root, progress))
        with path.open("rb") as file:
            is_snapshot = file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
        if is_snapshot:
            return _project(path, path.stem, read_snapshot(path, progress), "plugin")
        if is_playbook(path):
            return open_playbook(path)
        return _project(path, path.stem, read_feed(path, progress))


def _project(path: Path, title: str, documents: Documents, default_rules: str = "guide") -> Project:
    if not (documents.committed or documents.uncommitted):
        cause = f" {documents.problems[0]}" if documents.problems else ""
        raise InputError(
            f"{path}: it holds no Tarinoi documents. Open a Git checkout, a saved feed (.ndjson), an engine "
            f"snapshot (.db) or a playbook (.playbook.json).{cause}"
        )
    return TarinoiProject(title, documents, default_rules)
