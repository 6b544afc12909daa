"""What only the Unity add-on does."""

import pytest

from tests.engines.ends import brief, until
from tests.engines.jetty import WALK


@pytest.fixture
def engine():
    return "unity"


def test_exceptions_and_hangs_are_recorded(launch):
    game = launch(reactions={"called Roll": ["throw", "no dice"], "chose leave": ["throw", "no menu"]})
    game.do(["start", "skill"], ["start", "dice"], ["start", "s"], ["next"], ["choose", "leave"])
    until(lambda: brief(game.records())[-1] == "hung leave")
    records = game.records()[1:]
    assert brief(records)[:8] == [
        *("start skill", "exception plain.Fail", "called plain.Fail", "error"),
        *("start dice", "exception game.Roll", "called game.Roll", "hung roll"),
    ]
    assert (records[1]["message"], records[5]["message"]) == ("no such skill", "InvalidOperationException: no dice")
    assert "Game.cs:" in records[5]["where"]
    game.do(["start", "bet"], ["choose", "low"])
    assert brief(game.records())[-2:] == ["choose low", "hung low"]
    assert game.difference() is None


def test_a_function_or_a_whole_collection_that_is_not_bound_is_recorded(launch):
    game = launch()
    game.do(["start", "stub"])
    assert brief(game.records()[2:]) == ["unbound game.Unbound", "unbound nowhere.Found", "said poor"]
    assert game.difference() is None


def test_a_release_build_neither_connects_nor_writes(launch, debugger):
    debugger.listener.listen()
    game = launch(port=debugger.port, release=True)
    assert game.do(*WALK, ["start", "door"], ["next"], ["pin", "left"], ["close"])["shown"][-1] == "said poor"
    debugger.listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        debugger.listener.accept()
    assert not game.log.exists()


@pytest.mark.parametrize("by_game", [True, False])
def test_a_held_walk_does_not_outlive_its_visit(attached, debugger, by_game):
    game = attached()
    debugger.send("hold_at", cards=["hub"])
    game.do(["start", "s"])
    if by_game:
        game.do(["start", "door"])
    caused = debugger.send("release") if by_game else debugger.start("door")
    assert caused == ["start s", "held hub", "ended", "released", "start door", "called game.Has", "said shut"]
    assert debugger.send("release") == []
    assert game.do()["shown"][-1] == "said shut"
    assert by_game or game.do()["walk"] == "Canceled"
    assert game.difference() is None
