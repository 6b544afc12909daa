import pytest

from tarinoi_debugger.app.lookup import card_called
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.sources import open_project
from tests.builders import npc, start, write_feed


@pytest.fixture
def story(tmp_path):
    labels = {"s1": "Ring the bell", "s2": "Ring the bell again", "s3": "Knock", "s4": "knock", "s5": "line"}
    starts = [start(card, "line", label=label) for card, label in labels.items()]
    return open_project(write_feed(tmp_path / "door.ndjson", *starts, npc("line", "flow:end"))).story()


@pytest.mark.parametrize("by_words", [False, True])
@pytest.mark.parametrize(("name", "card"), [("s2", "s2"), ("line", "line"), (" ring THE bell ", "s1")])
def test_an_id_comes_before_a_label_and_a_label_before_words(story, name, card, by_words):
    assert card_called(story, name, by_words=by_words) == card


def test_words_count_only_where_they_are_asked_for(story):
    assert card_called(story, "again", by_words=True) == "s2"
    with pytest.raises(InputError, match="There is no card again"):
        card_called(story, "again")


@pytest.mark.parametrize("name", ["Knock", "bell"])
def test_a_name_that_fits_several_is_not_guessed_at(story, name):
    with pytest.raises(InputError, match="Several start cards"):
        card_called(story, name, by_words=True)
