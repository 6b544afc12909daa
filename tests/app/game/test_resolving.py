import pytest

from tarinoi_debugger.app.game.resolving import for_story
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.session.world.game_file import Expectation, GameFile, StartRule
from tests.builders import npc, start, story, variable

MILL = story(start("s", "hello", label="The mill"), npc("hello", "flow:end"), variable("gold", 0))


def test_labels_and_short_names_become_the_storys_own():
    typed = GameFile(
        {"the MILL": StartRule("gold > 1")}, ("Gold", "Var.v.gold"), (Expectation("A", "never", ("The mill", "HELLO")),)
    )
    assert for_story(typed, MILL) == GameFile(
        {"s": StartRule("gold > 1")}, ("v.gold",), (Expectation("A", "never", ("s", "hello")),)
    )


@pytest.mark.parametrize(
    ("game", "place", "flaw"),
    [
        (GameFile({"The mil": StartRule()}), "starts › The mil", "Did you mean The mill?"),
        (GameFile({"hello": StartRule()}), "starts › hello", "is not a start card"),
        (GameFile({"s": StartRule(), "The mill": StartRule(once=True)}), "starts › The mill", "Another entry"),
        (GameFile({"s": StartRule("gold >")}), "starts › s › when", "cannot be read"),
        (GameFile(game_sets=("v.golld",)), "game_sets", "Did you mean v.gold?"),
        (
            GameFile(expect=(Expectation("A", "never", ("helo",)),)),
            "expect › item 1 (“A”) › cards",
            "Did you mean hello?",
        ),
        (GameFile(expect=(Expectation("A", "always", holds="golld > 0"),)), "expect › item 1 (“A”) › holds", "gold?"),
    ],
)
def test_what_the_story_lacks_is_named_with_its_place(game, place, flaw):
    with pytest.raises(InputError) as caught:
        for_story(game, MILL, "game.json")
    assert str(caught.value).startswith(f"game.json, {place}: ")
    assert flaw in str(caught.value)
