"""The window asks which engine the game uses, once, and the game file remembers."""

import json

import pytest

from tarinoi_debugger.app.game.engines import engine_of_snapshot
from tarinoi_debugger.app.opening import SAMPLE
from tarinoi_debugger.gui.startup import first_window
from tests.builders import npc, start, write_feed
from tests.gui.windows import open_window, pick, show


@pytest.fixture
def feed(tmp_path):
    return write_feed(tmp_path / "game.ndjson", start("s", "hello"), npc("hello", "flow:end", once=True))


def opened(qtbot, source):
    window = open_window(qtbot, source)
    window.engine.offer()
    return window


def settings(qtbot, window):
    qtbot.waitUntil(lambda: not window.opener.busy)
    qtbot.wait(10)
    return window.workspace.story.rules, window.workspace.story.history_store, window.engine.banner.isVisible()


def test_it_asks_once_and_the_game_file_keeps_the_answers(qtbot, feed, tmp_path):
    window = opened(qtbot, feed)
    assert settings(qtbot, window) == ("guide", True, True)
    window.engine.answer("godot")
    assert settings(qtbot, window) == ("godot", True, False)
    pick(window, "Play", "The game has a history store")
    assert settings(qtbot, window) == ("godot", False, False)
    window.workspace.kept_game.save(file := tmp_path / "game.json")
    assert json.loads(file.read_text("utf-8")) == {"version": 1, "engine": "godot", "history_store": False}
    window.close()
    window = opened(qtbot, feed)
    assert settings(qtbot, window) == ("godot", False, False)
    pick(window, "Play", "Rules", "Guide")
    assert settings(qtbot, window) == ("guide", False, False)
    window.close()
    window = opened(qtbot, feed)
    assert settings(qtbot, window) == ("guide", False, False)
    window.close()
    file.write_text('{"engine": "Unity"}')
    window = opened(qtbot, feed)
    assert settings(qtbot, window) == ("unity", True, False)
    file.write_text('{"engine": "unreal"}')
    pick(window, "File", "Reload")
    qtbot.waitUntil(lambda: window.workspace.story.rules == "unreal")


def test_a_log_answers_the_question(qtbot, feed, tmp_path):
    header = {"kind": "play_log", "version": 1, "rules": "plugin", "engine": "unity", "history_store": False}
    records = header, {"kind": "start", "card": "s", "seen": []}, {"kind": "said", "card": "hello"}
    (log := tmp_path / "run.playlog").write_text("".join(json.dumps(each) + "\n" for each in records))
    window = opened(qtbot, feed)
    window.opener.open(log)
    assert settings(qtbot, window) == ("unity", False, False)
    assert (window.workspace.game.engine, window.workspace.game.history_store) == ("unity", False)


@pytest.mark.parametrize(("rules", "played"), [(None, "godot"), ("guide", "guide")])
def test_the_flag_comes_before_the_game_file(qtbot, feed, tmp_path, rules, played):
    (file := tmp_path / "game.json").write_text('{"engine": "godot", "history_store": false}')
    window = show(qtbot, first_window(feed, None, rules, False, None, interactive=False, game_file=file))
    assert settings(qtbot, window) == (played, False, False)


def test_it_does_not_ask_of_the_sample(qtbot):
    assert settings(qtbot, opened(qtbot, SAMPLE)) == ("guide", True, False)


def test_a_snapshot_s_place_gives_its_engine_away(tmp_path):
    places = "tarinoi/bundled/a.db", "Assets/StreamingAssets/tarinoi/a.db", "Content/Tarinoi/x/a.db", "tarinoi/a.db"
    assert [engine_of_snapshot(tmp_path / place) for place in places] == ["godot", "unity", "unreal", ""]
