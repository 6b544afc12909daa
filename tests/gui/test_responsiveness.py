import subprocess
import sys

from tests.builders import npc, write_feed

# In a process of its own, since the collector's settings would outlast the test.
PROGRAM = """
import gc, sys, weakref
from PySide6.QtCore import QTimer
from tarinoi_debugger.gui import startup
from tarinoi_debugger.gui import responsiveness

application = startup.create_application(offscreen=True, on_failure=print)
window = startup.first_window(sys.argv[1], None, None, False, None, interactive=False)
responsiveness._LET_GO_MILLISECONDS = 0
responsiveness.Pauses(window.opener)
window.show()
left = weakref.ref(window.opener.opened.story)
cycle = [left()]
cycle.append(cycle)
gc.freeze()
del cycle
window.opener.open(startup.SAMPLE)
timer = QTimer(interval=20)
timer.timeout.connect(lambda: left() or application.exit(0))
timer.start()
application.exec()
"""


def test_a_story_held_by_frozen_garbage_is_freed_once_another_is_open(tmp_path):
    feed = tmp_path / "game.ndjson"
    write_feed(feed, *(npc(f"line{n}", x=n * 300) for n in range(1200)))
    assert subprocess.run([sys.executable, "-c", PROGRAM, feed], capture_output=True, timeout=30).returncode == 0
