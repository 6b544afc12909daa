import json

import pytest

from tarinoi_debugger.app.game.kept import KeptGame
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.game_file import Expectation, GameFile, StartRule, load_game
from tarinoi_debugger.sources import open_project
from tests.builders import npc, start, write_feed

NEVER = GameFile(expect=(Expectation("Quiet", "never", ("a",)),))


@pytest.fixture
def story(tmp_path):
    def read(line="a"):
        feed = write_feed(tmp_path / "story.ndjson", start("s", line, label="Knock"), npc(line, "flow:end"))
        return open_project(feed).story()

    return read


def test_changes_are_kept_for_each_project(story):
    KeptGame(story(), "one").change(add=NEVER)
    assert KeptGame(story(), "one").game == NEVER
    assert KeptGame(story(), "two").game == GameFile()


def test_an_entry_whose_card_is_gone_is_left_out_but_not_lost(story):
    kept = KeptGame(story(), "one")
    kept.change(add=NEVER)
    kept.follow(story("b"))
    kept.change(add=GameFile(starts={"s": StartRule(once=True)}))
    assert not kept.game.expect
    assert kept.entries[0].flaw
    kept.follow(story())
    assert kept.game.expect == NEVER.expect


def test_only_saving_writes_to_the_users_file(story, tmp_path):
    file = tmp_path / "game.json"
    file.write_text(json.dumps({"starts": {"Knock": {"once": True}}}))
    kept = KeptGame(story(), "one")
    kept.open(file)
    kept.change(add=NEVER)
    assert (kept.unsaved, load_game(file).expect) == (True, ())
    kept.save(file)
    assert load_game(file) == GameFile({"Knock": StartRule(once=True)}, expect=NEVER.expect)
    again = KeptGame(story(), "one")
    assert (again.file, again.unsaved, list(again.game.starts)) == (file, False, ["s"])


def test_opening_a_file_loses_nothing_and_a_damaged_one_is_not_written_over(story, tmp_path):
    file = tmp_path / "game.json"
    file.write_text("{}")
    kept = KeptGame(story(), "one")
    kept.change(add=NEVER)
    kept.open(file)
    assert kept.game == GameFile()
    file.write_text("{")
    kept.follow(story())
    assert "game.json" in kept.trouble
    with pytest.raises(InputError):
        kept.save(file)
    kept.open(None)
    assert kept.game == NEVER


def test_branches_share_their_unsaved_entries_and_lose_none(story):
    reach = GameFile(expect=(Expectation("Heard", "reachable", ("b",)),))
    main = KeptGame(story(), "main")
    main.change(add=NEVER)
    KeptGame(story("b"), "draft").change(add=reach)
    draft = main.bring_to(story("b"), "draft")
    assert [each.typed for each in draft.entries] == [NEVER, reach]
    assert draft.game == reach
    draft.change(remove=draft.entries[0])
    third = KeptGame(story(), "third").bring_to(story(), "main")
    for kept in (third, third.bring_to(story(), "draft"), *(KeptGame(story(), name) for name in ("main", "third"))):
        assert [each.typed for each in kept.entries] == [reach]


def test_a_branch_keeps_a_file_of_its_own(story, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).write_text("{}")
        KeptGame(story(), name).open(tmp_path / name)
    assert KeptGame(story(), "one").bring_to(story(), "two").file == tmp_path / "two"
    loose = KeptGame(story(), "loose")
    loose.change(add=NEVER)
    one = loose.bring_to(story(), "one")
    assert (one.file, one.game, one.unsaved, load_game(one.file)) == (tmp_path / "one", NEVER, True, GameFile())
