import threading

import pytest

from tarinoi_debugger.base import giving_way
from tests.builders import npc, start, story


@pytest.fixture
def busy_window(monkeypatch):
    monkeypatch.setattr(giving_way, "_STUCK_SECONDS", 60)
    monkeypatch.setattr(giving_way, "_late_from", 0)
    giving_way.window_is_busy()


@pytest.mark.parametrize(
    "read", [lambda s: s.fingerprint, lambda s: list(s.cards()), lambda s: list(s.reached_from(["start"]))]
)
def test_a_pass_over_every_card_waits_for_a_busy_window_unless_it_is_the_window_s_own(busy_window, read):
    one, other = (story(start("start", "line"), npc("line")) for _ in range(2))
    expected, results = read(one), []
    thread = threading.Thread(target=lambda: results.append(read(other)))
    thread.start()
    thread.join(0.05)
    assert not results
    giving_way.window_is_free(60)
    thread.join(5)
    assert results == [expected]
