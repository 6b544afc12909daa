"""The command itself, in a process of its own: these are the cases in which Qt would abort."""

import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from tests.builders import npc, start, write_feed

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def run(*arguments, before="", **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "QT_QPA_FONTDIR", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | variables
    program = f"{before}\nfrom tarinoi_debugger.cli.main import main\nmain()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=60)


@linux_only
def test_with_no_display_it_says_what_to_do():
    result = run()
    assert result.returncode == 2
    assert result.stderr.startswith("There is no display")
    assert "--screenshot" in result.stderr


@linux_only
@pytest.mark.parametrize(
    ("loader", "advice"),
    [("pass", "does not answer"), ("raise OSError('libxcb-cursor.so.0: not found')", "libxcb-cursor.so.0")],
)
def test_a_dead_display_is_told_from_a_missing_plugin_library(tmp_path, loader, advice):
    result = run(before=f"import ctypes\ndef load(path): {loader}\nctypes.CDLL = load", DISPLAY=str(tmp_path / "none"))
    assert result.returncode == 2
    assert advice in result.stderr


@linux_only
def test_without_qts_system_libraries_it_names_the_packages(tmp_path):
    (tmp_path / "libEGL.so.1").write_bytes(b"")
    result = run(LD_LIBRARY_PATH=str(tmp_path))
    assert result.returncode == 2
    assert "libEGL.so.1" in result.stderr
    assert "apt install libegl1" in result.stderr


def test_a_screenshot_needs_no_display_and_remembers_nothing(tmp_path, private_home):
    feed = write_feed(tmp_path / "tale.ndjson", start("s", "a"), npc("a", "flow:end", x=300))
    result = run(feed, "--start=s", "--screenshot", tmp_path / "window.png")
    assert (result.returncode, result.stderr) == (0, "")
    assert QImage(str(tmp_path / "window.png")).size().toTuple() == (1600, 940)
    assert not any("tale" in file.read_text("utf-8") for file in private_home.glob("*.ini"))


def test_every_path_may_begin_with_the_home_folder(tmp_path):
    write_feed(tmp_path / "tale.ndjson", start("s", "a"), npc("a", "flow:end", x=300))
    (tmp_path / "world.json").write_text("{}")
    home = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    result = run("~/tale.ndjson", "--world=~/world.json", "--screenshot=~/window.png", **home)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "window.png").is_file()


@pytest.mark.skipif(sys.platform == "linux", reason="There, every other test draws with the same fonts.")
@pytest.mark.parametrize("drawn", [("open", "--start=s", "--screenshot"), ("export", "--out")])
def test_pictures_have_letters_and_not_boxes(tmp_path, drawn):
    """With no fonts, two lines of the same length would look the same."""
    pictures = []
    for line in ("Mind the step", "Ring the bell"):
        feed = write_feed(tmp_path / "tale.ndjson", start("s", "a"), npc("a", "flow:end", x=300, text=line))
        result = run(drawn[0], feed, *drawn[1:], tmp_path / "picture.png")
        assert result.returncode == 0, result.stderr
        pictures.append(QImage(str(tmp_path / "picture.png")))
    assert pictures[0] != pictures[1]


def test_a_file_from_finder_opens_even_if_it_comes_before_the_window(tmp_path):
    first, second = (write_feed(tmp_path / f"{name}.ndjson", start("s", "a"), npc("a")) for name in ("early", "late"))
    finder = f"""
from PySide6.QtGui import QFileOpenEvent
from tarinoi_debugger.gui import startup
application = startup.create_application(offscreen=False, on_failure=print)
waiting = [{str(second)!r}]
application.sendEvent(application, QFileOpenEvent({str(first)!r}))
window = startup.first_window(None, None, None, False, None, interactive=True)
def arrived():
    print(window.windowTitle())
    application.sendEvent(application, QFileOpenEvent(waiting.pop())) if waiting else application.quit()
window.opener.arrived.connect(arrived)
startup.show_and_check(window)
raise SystemExit(application.exec())
"""
    result = run(before=finder, QT_QPA_PLATFORM="offscreen")
    assert result.stdout.split() == ["early", "late"], result.stderr


_AT_THE_FIRST_PAINT = """
import os, sys
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow
def tell(*_):
    QApplication.processEvents()
    (window,) = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    print(*sorted(dock.objectName() for dock in window.findChildren(QDockWidget) if dock.built))
    print({"numpy", "oxidd", "httpx", "pygments", "tarinoi_debugger.analysis.lint"} & set(sys.modules), flush=True)
    os._exit(0)
QApplication.exec = tell
from tarinoi_debugger.cli.main import main
main()
"""


def test_the_window_opens_with_the_panels_in_sight_and_without_the_search_or_heavy_libraries():
    told = subprocess.check_output([sys.executable, "-c", _AT_THE_FIRST_PAINT], text=True)
    assert told.splitlines() == ["Play Why", "set()"]


@pytest.mark.parametrize(
    "restyle",
    [
        "apply_text_size(application, 100 + turn)",
        "apply_theme(application, ('light', 'dark')[turn % 2])",
        "with unstyled(): pass",
    ],
)
def test_the_style_changes_while_dropped_widgets_are_being_collected(restyle):
    code = f"""
import gc
from PySide6.QtWidgets import QApplication, QTableView
from tarinoi_debugger.gui.shell.text_size import apply_text_size
from tarinoi_debugger.gui.shell.theme import apply_theme, unstyled
application, changes = QApplication(["test", "-platform", "offscreen"]), []
apply_theme(application, "light")
class Watchful(QTableView):
    def changeEvent(self, event):
        changes.append([[] for _ in range(100)])
kept = Watchful()
kept.show()
for turn in range(1, 6):
    gc.collect()
    gc.disable()
    for _ in range(20):
        dropped = QTableView()
        dropped.ensurePolished()
        dropped.cycle = dropped
    del dropped
    gc.set_threshold(gc.get_count()[0] + turn * 19)
    gc.enable()
    {restyle}
print(len(changes))
"""
    assert int(subprocess.check_output([sys.executable, "-c", code], text=True)) >= 5
