import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QWidget

from tarinoi_debugger.gui.workspace.named_worlds import WorldsMenu
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.session.world.world_file import load_world
from tarinoi_debugger.story.commands import Start
from tests.builders import npc, start, story, variable
from tests.gui.features.world.world_driving import click, pick, show


@pytest.fixture
def workspace():
    return Workspace(story(start("s", "a"), npc("a", "flow:end"), variable("coins", 3)))


@pytest.fixture
def menu(qtbot, workspace):
    window = show(qtbot, QWidget())
    yield WorldsMenu(workspace, window)


def choose(menu, label, typed=None):
    menu.popup(QPoint(0, 0))
    pick(menu, label)
    if typed is not None:
        field = QApplication.activeModalWidget().findChild(QLineEdit)
        field.setText(typed)
        QTest.keyClick(field, Qt.Key.Key_Return)


def answer(label):
    box = QApplication.activeModalWidget()
    words = box.text()
    click(next(button for button in box.buttons() if label in button.text()))
    return words


@pytest.mark.parametrize("name", ["Broke at night", "../a/b: 100%?", ".hidden", "夜 v1.2", "Con", "aux.2", "LPT1"])
def test_a_named_world_is_saved_in_our_folder_and_opens_again(menu, workspace, private_home, name):
    workspace.do(SetVariable("v.coins", 0), Start("s"))
    choose(menu, "Save world as", name)
    assert (menu.name, menu.path.parent) == (name, private_home / "worlds" / "Test")
    assert set(load_world(menu.path).seen["s"]) == {"a"}
    choose(menu, "Default")
    assert (menu.name, menu.path, workspace.session.value("v.coins")) == ("Default", None, 3)
    choose(menu, name)
    assert (menu.name, workspace.session.value("v.coins")) == (name, 0)


def test_the_name_survives_a_restart_and_follows_back(menu, workspace, qtbot, tmp_path):
    (tmp_path / "rich.json").write_text('{"variables": {"v.coins": 99, "v.coin": 1}}')
    with qtbot.waitSignal(workspace.notice) as notice, qtbot.waitSignal(menu.changed):
        menu.load(tmp_path / "rich.json")
    assert "Did you mean v.coins?" in notice.args[0]
    workspace.restart("s")
    assert menu.name == "rich"
    workspace.go_to(0)
    assert (menu.name, menu.path) == ("Default", None)


def test_another_world_is_replaced_only_after_asking(menu, workspace):
    choose(menu, "Save world as", "One")
    path = menu.path
    choose(menu, "Default")
    workspace.do(SetVariable("v.coins", 7))
    choose(menu, "Save world as", "One")
    answer("Cancel")
    assert not load_world(path).variables
    choose(menu, "Save world as", "One")
    answer("Replace")
    assert load_world(path).variables["v.coins"] == 7
    workspace.do(SetVariable("v.coins", 8))
    choose(menu, "Save “One”")
    assert load_world(path).variables["v.coins"] == 8


def test_a_file_elsewhere_becomes_recent_and_a_broken_one_changes_nothing(menu, workspace, tmp_path):
    workspace.do(SetVariable("v.coins", 7))
    choose(menu, "Save to a file", str(tmp_path / "shared"))
    choose(menu, "Default")
    choose(menu, "Open a world file", str(tmp_path / "shared.json"))
    assert workspace.session.value("v.coins") == 7
    (tmp_path / "shared.json").write_text('{"<b>": 1}')
    before = workspace.session.now
    choose(menu, "shared.json")
    assert menu.parentWidget().findChild(QMessageBox).textFormat() == Qt.TextFormat.PlainText
    assert 'unknown key "<b>"' in answer("OK")
    assert workspace.session.now is before
