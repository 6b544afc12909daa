import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tarinoi_debugger.gui.features.world.panel import WorldPanel
from tarinoi_debugger.gui.widgets.value_fields import FLAGS, ValueType, split_items
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Next, Start
from tarinoi_debugger.story.values import same
from tests.builders import card, document, npc, options, start, story, variable, write_feed
from tests.gui.features.world.world_driving import click, click_row, pick_in_menu, press, show, text
from tests.gui.windows import dock, open_window, place

Key = Qt.Key
MEET = (start("s", "meet"), card("meet", "a", do="Fn.tarinoi.SetFlag(Var.v.met)"), npc("a", "b"), npc("b"))


@pytest.fixture
def panel(qtbot):
    tale = story(
        *MEET,
        npc("far", board="other", when="Fn.tarinoi.StringEquals(Var.v.mood, Ls.lists.moods.wary) && Var.v.ghost"),
        variable("met", False),
        variable("coins", 3),
        variable("name", "<b>Ann</b>"),
        variable("mood", "W", "list-reference"),
        options("moods", wary="W", cross="C"),
    )
    return show(qtbot, WorldPanel(Workspace(tale)))


def value(panel, name):
    return panel.workspace.session.value(name)


def test_declared_and_merely_used_variables_are_listed(panel, qtmodeltester):
    qtmodeltester.check(panel.rows.model())
    assert [text(panel, key) for key in panel.rows.keys] == [
        "v.coins 3",
        "? v.ghost unset ▾",
        "v.met false",
        "v.mood wary ▾",
        "v.name “<b>Ann</b>”",
    ]
    assert "&lt;b&gt;Ann" in panel.rows.index_of("v.name").data(Qt.ItemDataRole.ToolTipRole)
    panel.filter.setText("m")
    panel.workspace.do(Start("s"))


def test_a_click_or_space_toggles_a_flag_but_a_click_on_its_name_does_not(panel):
    click_row(panel, "v.met", 0.2)
    assert text(panel, "v.met") == "v.met false"
    click_row(panel, "v.met")
    assert text(panel, "v.met") == "◆ v.met true"
    press(Key.Key_Space)
    assert text(panel, "v.met") == "v.met false"


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("v.coins", ["-2.5", Key.Key_Return], -2.5),
        ("v.coins", [Key.Key_Up, Key.Key_Up, Key.Key_Return], 5),
        ("v.coins", ["9", Key.Key_Escape], 3),
        ("v.name", ["12", Key.Key_Return], "12"),
        ("v.name", [Key.Key_Delete, Key.Key_Return], ""),
    ],
)
def test_typing_a_value(panel, name, keys, expected):
    click_row(panel, name)
    press(*keys)
    assert value(panel, name) == expected
    assert panel.workspace.session.now.number == (expected != 3)


def test_what_is_no_number_is_refused_in_words(panel, qtbot):
    click_row(panel, "v.coins")
    with qtbot.waitSignal(panel.workspace.notice) as notice:
        press("1,5", Key.Key_Return)
    assert "“1,5” is not a number" in notice.args[0]
    assert value(panel, "v.coins") == 3


def test_a_list_reference_offers_keys_and_stores_their_values(panel, qtbot):
    click_row(panel, "v.mood")
    qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None)
    press(Key.Key_Down, Key.Key_Return)
    assert (value(panel, "v.mood"), text(panel, "v.mood")) == ("C", "◆ v.mood cross ▾")


def test_a_list_reference_that_only_the_game_reads_holds_the_key(qtbot):
    mood = document("variable-declaration", "v", "c-v", "mood", data_type="list-reference", list_ref="moods")
    mood["payload"]["default_value"] = "wary"
    panel = show(qtbot, WorldPanel(Workspace(story(*MEET, mood, options("moods", wary=1, cross=2)))))
    click_row(panel, "v.mood")
    qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None)
    press(Key.Key_Down, Key.Key_Return)
    assert (value(panel, "v.mood"), text(panel, "v.mood")) == ("cross", "◆ v.mood cross ▾")


def test_prices_that_are_added_to_a_number_are_not_offered_as_its_values(qtbot):
    tip = npc("tip", do="Fn.tarinoi.IncrementCounter(Var.v.gold, Ls.lists.prices.tip)")
    lord = npc("lord", when="Fn.tarinoi.NumberAtLeast(Var.v.rank, Ls.lists.prices.tip)")
    made = story(variable("gold", 5), variable("rank", 5), options("prices", tip=5), tip, lord)
    panel = show(qtbot, WorldPanel(Workspace(made)))
    assert [text(panel, key) for key in panel.rows.keys] == ["v.gold 5", "v.rank 5 (tip) ▾"]


def test_numbered_names_are_listed_by_their_numbers(qtbot):
    panel = show(qtbot, WorldPanel(Workspace(story(variable("clue10", 0), variable("Clue2", 0), npc("a")))))
    assert panel.rows.keys == ["v.Clue2", "v.clue10"]


def test_a_change_on_a_silent_card_is_marked_as_the_last_and_then_as_earlier(panel):
    panel.workspace.do(Start("s"))
    assert text(panel, "v.met") == "● v.met true"
    panel.workspace.do(Next())
    assert text(panel, "v.met") == "○ v.met true"
    panel.workspace.go_to(0)
    assert text(panel, "v.met") == "v.met false"


def test_filter_and_used_here(panel):
    panel.filter.setFocus()
    press("V.M", Key.Key_Down)
    assert (panel.rows.keys, panel.rows.current_key) == (["v.met", "v.mood"], "v.met")
    click(panel.used_here)
    assert panel.rows.keys == ["v.met"]
    panel.workspace.show_board("other")
    assert panel.rows.keys == ["v.mood"]
    panel.filter.setText("zzz")
    assert panel.rows.hint.isVisible()


def test_reset_one_and_all_and_find_uses(panel, qtbot):
    panel.workspace.do(Start("s"))
    panel.set_value("v.coins", 9)
    panel.set_value("v.name", "Bo")
    pick_in_menu(panel, "v.name", "Reset to")
    assert (value(panel, "v.name"), value(panel, "v.coins")) == ("<b>Ann</b>", 9)
    click(panel.reset_button)
    assert (value(panel, "v.met"), value(panel, "v.coins")) == (False, 3)
    panel.workspace.back()
    assert (value(panel, "v.met"), value(panel, "v.coins")) == (True, 9)
    with qtbot.waitSignal(panel.workspace.find_requested) as request:
        pick_in_menu(panel, "v.met", "Where is this used?")
    assert request.args == ["v.met"]


def test_another_story_replaces_the_list(panel):
    panel.workspace.use(Session(story(start("s"))))
    assert panel.rows.keys == []
    assert "appear here" in panel.rows.hint.text()


def test_a_step_reads_only_the_variables_in_sight(qtbot, monkeypatch):
    panel = show(qtbot, WorldPanel(Workspace(story(*MEET, *(variable(f"n{n}", n) for n in range(2000))))))
    session, read = panel.workspace.session, set()
    monkeypatch.setattr(session, "value", lambda name: read.add(name))
    panel.workspace.do(Start("s"))
    panel.grab()
    assert 0 < len(read) < 30


TEXTS = st.text('"“”\\, a1', max_size=5) | st.sampled_from(["true", "TRUE", "unset", "1e3", "wary", "a,b"])
VALUES = st.none() | st.booleans() | st.floats(-1e9, 1e9) | TEXTS


@given(st.lists(VALUES, max_size=4), st.sampled_from([{}, FLAGS, {"wary": "a", "a,b": 1}]))
def test_what_a_field_shows_reads_back_as_the_same_value(values, choices):
    anything = ValueType("any", choices)
    assert all(same(anything.read(anything.write(each)), each) for each in values)
    items = split_items(", ".join(anything.write(each, listed=True) for each in values))
    assert all(same(anything.read(item, listed=True), each) for item, each in zip(items, values, strict=True))


@given(TEXTS)
def test_text_stays_text(words):
    assert ValueType("string").read(ValueType("string").write(words)) == words


def test_in_the_window_enter_picks_a_key_or_confirms_typed_text_and_does_not_play_on(qtbot, tmp_path):
    compare = npc("far", when="Fn.tarinoi.StringEquals(Var.v.mood, Ls.lists.moods.wary)")
    mood = variable("mood", "W", "list-reference"), options("moods", wary="W", cross="C")
    window = open_window(qtbot, str(write_feed(tmp_path / "f.ndjson", *MEET, compare, *mood)))
    panel = dock(window, "World").panel
    qtbot.waitUntil(lambda: panel.usage is not None)
    window.workspace.do(Start("s"))
    for keys, expected in ([Key.Key_Down], "C"), ([Key.Key_Escape, "my own"], "my own"):
        click_row(panel, "v.mood")
        qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None)
        press(*keys, Key.Key_Return)
        assert (value(panel, "v.mood"), place(window)) == (expected, "a")


def test_a_number_that_a_list_has_a_name_for_still_shows_as_a_number(qtbot):
    gate = npc("gate", when="Fn.tarinoi.NumberAtLeast(Var.v.coins, Ls.lists.prices.dear)")
    panel = show(qtbot, WorldPanel(Workspace(story(gate, variable("coins", 3), options("prices", dear=3)))))
    assert text(panel, "v.coins") == "v.coins 3 (dear) ▾"
