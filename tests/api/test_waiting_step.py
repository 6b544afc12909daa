"""A step that waits for the world keeps its place, and holds nothing once it is given up."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from tarinoi_debugger import Driver, EffectFailed, World
from tests.builders import function, npc, start, story


def busy(effects):
    calls = [f"Fn.game.Log({n})" for n in range(effects)]
    declared = function("Log", "void", "side-effect", ["what"])
    return story(declared, start("s", "a"), npc("a", "b", do=calls), npc("b", "flow:end"))


class Flaky(World):
    def __init__(self, fails_at=()):
        super().__init__()
        self.heard, self.fails_at = [], set(fails_at)

    def perform(self, call):
        if call.ordinal in self.fails_at:
            self.fails_at.remove(call.ordinal)
            raise OSError("no signal")
        self.heard.append((call.ordinal, *call.args))


def test_a_step_runs_once_however_many_requests_it_makes(monkeypatch):
    played, world, moves = busy(200), Flaky(), []
    step = played.runner.step
    monkeypatch.setattr(played.runner, "step", lambda *given: moves.append(given[1]) or step(*given))
    driver = Driver(played, world)
    driver.start("s")
    driver.next()
    assert world.heard == [(n + 1, n) for n in range(200)]
    assert len(moves) <= 3


def test_a_move_that_broke_off_goes_on_from_any_thread():
    world = Flaky(fails_at=(2, 4))
    driver = Driver(busy(5), world)

    def play():
        driver.start("s")
        driver.next()

    with ThreadPoolExecutor(1) as thread, pytest.raises(EffectFailed):
        thread.submit(play).result()
    with pytest.raises(EffectFailed):
        driver.retry()
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(driver.retry).result()
    assert world.heard == [(n + 1, n) for n in range(5)]


def test_a_driver_that_is_dropped_in_the_middle_of_a_step_is_freed():
    played = busy(3)
    driver = Driver(played, Flaky(fails_at=[2]))
    with pytest.raises(EffectFailed):
        driver.start("s")
        driver.next()
    held = weakref.ref(played)
    del driver, played
    gc.collect()
    gc.collect()
    assert held() is None
