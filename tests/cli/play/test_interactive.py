import pytest

from tests.builders import npc, player, start, write_feed


@pytest.fixture
def play(run, ferry):
    def play(*lines, start=None, flags=(), source=ferry):
        flags = [*flags, f"--start={start}"] if start else flags
        finished = run("play", source, *flags, typed="".join(f"{line}\n" for line in lines))
        assert (finished.status, finished.err) == (0, "")
        return " ".join(finished.out.split())

    return play


def test_a_menu_numbers_its_options_and_explains_the_rest(play):
    shown = play("", start="s")
    assert "Keeper: Où vas-tu ? ✗ Here is the fare. coins is 3" in shown
    assert shown.endswith("1. Any work? 2. Goodbye.")


def test_playing_to_a_dead_end_and_talking_again(play):
    shown = play("", "1", "", "", "", "set coins 5", "again", "", start="s")
    assert "You: Any work?" in shown
    assert "coins: 3 → 4" in shown
    first_visit, second_visit = shown.split("Dead end.")
    assert "Keeper: Mind the step." in first_visit
    assert "✗ Any work? It is shown once" in second_visit


def test_set_takes_a_short_name_and_checks_the_type(play):
    shown = play("", "set coins lots", "set Coins 5", "1", start="s")
    assert "v.coins holds a number" in shown
    assert shown.endswith("You: Here is the fare. The end.")
    assert "v.name “12”" in play("set name 12", "state", start="s")


def test_why_back_and_help(play):
    assert "Next, from “Où vas-tu ?” 2 of the 3 ways" in play("why", start="s")
    assert play("", "2", "back", start="s").endswith("1. Any work? 2. Goodbye.")
    assert "Talk again" in play("help", start="s")


@pytest.mark.parametrize("reply", ["2", "back door", "DOOR", "start -t"])
def test_it_asks_where_to_start(play, reply):
    shown = play(reply, "perhaps", "Yes")
    assert "1. Board › The jetty 2. Board › Back door 3. Board › Dice" in shown
    assert "Type true or false." in shown
    assert shown.endswith("Keeper: It opens.")


def test_enter_leaves_the_list_of_start_cards(play):
    assert play("", "start", "", "2", start="the JETTY").endswith("Mind the step.")


@pytest.mark.parametrize("reply", ["2", "good luck"])
def test_picking_a_pin(play, reply):
    assert play(reply, start="Dice", flags=["--rules", "plugin"]).endswith("2. good luck Keeper: Où vas-tu ?")


def test_a_slip_is_explained_and_play_goes_on(play):
    shown = play("", "", "7", "hlep", "2", start="s")
    assert "Type a number from the list, or help. There is no option 7" in shown
    assert "Did you mean help?" in shown
    assert shown.endswith("Mind the step.")


def test_an_unknown_start_is_unusable_input(run, ferry):
    finished = run("play", ferry, "--start", "The jety")
    assert (finished.status, finished.out) == (2, "")
    assert "Did you mean The jetty?" in finished.err


def test_an_authors_text_is_never_markup_or_an_escape_code(play, tmp_path):
    text = "[/b] :smile: \x1b]0;x\x07\x9b"
    cards = start("s", "a", label=text), npc("a", "p", "q", text=text), player("p", text=text), player("q")
    shown = play("", "why", "1", "state", source=write_feed(tmp_path / "p.ndjson", *cards))
    assert "Keeper: [/b] :smile: \\u001b]0;x\\u0007\\u009b" in shown
    assert shown.isprintable()
