import weakref

from PySide6.QtCore import QObject

from tarinoi_debugger.gui.shell.freeing import Freer


class Part:
    def __init__(self, *parts):
        self.parts = list(parts)


def test_a_thing_is_freed_over_many_turns_once_it_is_dropped_and_what_is_in_use_stays_whole(qtbot):
    owner, shared = QObject(), Part(Part())
    freer, thing, in_use = Freer(owner), Part(shared, *(Part() for _ in range(30_000))), Part(Part())
    parts = weakref.WeakSet(thing.parts)
    for each in (thing, thing, in_use):
        freer.hold(each)
    del thing, each
    qtbot.waitUntil(lambda: freer.busy and 1 < len(parts) < 30_000)
    qtbot.waitUntil(lambda: not freer.busy)
    assert list(parts) == [shared]
    assert len(shared.parts) == len(in_use.parts) == 1
