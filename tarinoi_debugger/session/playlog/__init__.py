"""Play logs: writing a run down, reading it back, and replaying it on a story that may have changed."""

from tarinoi_debugger.session.playlog.carrying import carry_over
from tarinoi_debugger.session.playlog.reading import PlayLog, is_log, read_log
from tarinoi_debugger.session.playlog.replaying import Difference, Replay
from tarinoi_debugger.session.playlog.reviewing import replay
from tarinoi_debugger.session.playlog.writing import Recorder, write_log

__all__ = ["Difference", "PlayLog", "Recorder", "Replay", "carry_over", "is_log", "read_log", "replay", "write_log"]
