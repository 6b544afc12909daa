import pytest

from tarinoi_debugger.analysis.compare.versions import VersionChanges, compare_versions
from tarinoi_debugger.app.opening import SAMPLES
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.sources.kept import read_kept, write_kept
from tests.builders import draft, npc, start, write_feed


def untidy(folder):
    feed = write_feed(folder / "a.ndjson", start("s", "a"), npc("a"), draft(npc("a"), is_tombstone=True))
    feed.write_text(feed.read_text("utf-8") + "{broken\n", "utf-8")
    return feed


@pytest.mark.parametrize("source", [*SAMPLES, untidy])
def test_a_kept_project_is_the_same_under_all_rules(source, tmp_path):
    project = open_project(source(tmp_path) if callable(source) else source)
    write_kept(tmp_path / "kept", project)
    kept = read_kept(tmp_path / "kept")
    for rules in project.rule_sets:
        one, other = project.story(rules), kept.story(rules)
        assert one.card_count and compare_versions(one, other) == VersionChanges()
        assert (one.fingerprint, one.problems, one.boards) == (other.fingerprint, other.problems, other.boards)


def test_a_damaged_copy_is_named(tmp_path):
    (tmp_path / "kept").write_bytes(b"\x85cut")
    with pytest.raises(InputError, match="damaged"):
        read_kept(tmp_path / "kept")
