"""What holds for every kind of source."""

import json
import sys

import pytest

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Answer, Choose, Next, PickPin, Start
from tarinoi_debugger.story.runner import Phase
from tests.builders import complete, draft, npc
from tests.sources.writers import as_feed, as_folder, as_snapshot

WRITERS = [as_feed, as_folder, as_snapshot]


def playthrough(story, start, pick):
    session = Session(story)
    events = session.do(Start(start))
    for turn in range(40):
        state = session.now.state
        if state.phase == Phase.MENU:
            move = Choose(state.prompt.options[(pick + turn) % len(state.prompt.options)].card)
        elif state.phase == Phase.PIN:
            move = PickPin(state.prompt.pins[0])
        else:
            move = Answer("pass") if state.phase == Phase.QUESTION else Next()
        events += session.do(move)
    return events


@pytest.mark.parametrize("rules", ["guide", "plugin"])
@pytest.mark.parametrize("write", WRITERS)
def test_the_sample_plays_the_same_from_every_source_in_any_order(tmp_path, write, rules):
    sample = open_project(resource("sample"))
    documents = [json.loads(each.raw) for each in reversed(sample.documents.committed.values())]
    expected, story = sample.story(rules), open_project(write(tmp_path / "copy", documents)).story(rules)
    assert expected.title == "Lost Property"
    assert story.problems == []
    assert (story.starts, story.variables, story.lists) == (expected.starts, expected.variables, expected.lists)
    assert {card.id: card for card in story.cards()} == {card.id: card for card in expected.cards()}
    for start in story.starts:
        for pick in range(3):
            assert playthrough(story, start, pick) == playthrough(expected, start, pick)


@pytest.mark.parametrize(
    ("write", "rules", "is_back"),
    [
        (as_feed, "guide", False),
        (as_feed, "plugin", True),
        (as_snapshot, "guide", False),
        (as_snapshot, "plugin", False),
    ],
)
def test_an_uncommitted_tombstone_by_source_and_rules(tmp_path, write, rules, is_back):
    rows = complete(npc("a"), draft(npc("a", text="Edited"), is_tombstone=1))
    project = open_project(write(tmp_path / "source", rows))
    assert [card.text for card in project.story(rules).cards()] == (["Line a."] if is_back else [])
    assert project.story(rules, committed_only=True)["a"].text == "Line a."


@pytest.mark.parametrize("write", WRITERS)
def test_reading_changes_nothing_and_leaves_nothing(tmp_path, write):
    def listing():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    name = "My #1 100% gäme" + ("" if sys.platform == "win32" else "?")
    source = write(tmp_path / name, complete(npc("a")))
    before = listing()
    assert open_project(source).story()["a"].text == "Line a."
    assert listing() == before


@pytest.mark.parametrize("write", WRITERS)
def test_progress_cancels_by_raising(tmp_path, write):
    def cancel(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        open_project(write(tmp_path / "source", complete(*(npc(f"c{n}") for n in range(2000)))), cancel)


@pytest.mark.parametrize("limit", ["SOURCE_BYTES", "DOCUMENTS"])
@pytest.mark.parametrize("write", WRITERS)
def test_limits(tmp_path, monkeypatch, write, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="over the limit"):
        open_project(write(tmp_path / "source", complete(npc("a"))))


@pytest.mark.parametrize("name", ["absent.ndjson", "~absent-user.ndjson"])
def test_a_missing_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"{name}: cannot read it"):
        open_project(name)
