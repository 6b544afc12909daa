import pytest

from tarinoi_debugger.analysis.find.index import FindIndex, first_matches
from tarinoi_debugger.analysis.find.matches import matched_spans, words
from tests.builders import card, function, npc, player, start, story, variable

PAY = "Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"


@pytest.fixture(scope="module")
def index():
    return FindIndex(
        story(
            variable("coins", 3),
            variable("unused", False),
            function("Roll"),
            start("s", "scattered", label="Dock"),
            npc("scattered", "phrase", text="A coat, and the river is red."),
            npc("phrase", "gone_for_good", text="The red\ncoat wasn’t at the Café Søren, Große Straße."),
            player("-Xy_9abcdefghijklmnop", text="Take me across.", when=PAY),
            card("earn", do="Fn.tarinoi.IncrementCounter(Var.v.coins, 1)", when="Fn.game.Roll() && Var.v.typo"),
            npc("far", text="川を渡る 🙂 שָׁלוֹם", board="bank"),
        )
    )


def found(index, query):
    return {group.heading: list(group.keys) for group in index.search(query)}


@pytest.mark.parametrize("query", ["CAFE", "cafe\u0301", "soren", "grosse strasse", "wasn't", "straße  café "])
def test_case_accents_and_word_order_do_not_matter(index, query):
    assert found(index, query) == {"Cards": ["phrase"]}


@pytest.mark.parametrize("query", ["渡る", "🙂", "שלום"])
def test_any_script(index, query):
    assert found(index, query) == {"Cards": ["far"]}


def test_the_very_phrase_comes_first_and_quotes_demand_it(index):
    assert found(index, "red coat") == {"Cards": ["phrase", "scattered"]}
    assert found(index, '"red coat"') == found(index, "“red coat") == {"Cards": ["phrase"]}


def test_a_speaker_narrows_the_words(index):
    assert found(index, "keeper river") == {"Cards": ["scattered"]}
    assert found(index, "hero river") == {}


@pytest.mark.parametrize("query", ["Keeper: A coat, and the river is red.", "keeper: A coat, and the riv…"])
def test_a_line_is_found_as_it_is_printed(index, query):
    assert found(index, query) == {"Cards": ["scattered"]}


def test_after_a_speaker_the_very_phrase_still_comes_first(index):
    assert found(index, "Keeper: red coat") == {"Cards": ["phrase", "scattered"]}


@pytest.mark.parametrize("query", ["-Xy_9abcdefghijklmnop", "-xy_9a", "[Tarinoi] card '-Xy_9abcdefghijklmnop' failed."])
def test_an_id_whole_begun_or_in_a_log_line(index, query):
    assert found(index, query) == {"Cards by id": ["-Xy_9abcdefghijklmnop"]}


def test_a_missing_id_gives_what_leads_to_it(index):
    assert found(index, "gone_for_good") == {"Leading to missing card gone_for_good": ["phrase"]}


@pytest.mark.parametrize("query", ["v.coins", " Var.v.COINS "])
def test_a_full_name_gives_writes_and_reads(index, query):
    written, read = index.search(query)
    assert (written.heading, written.keys) == ("v.coins is written on", ["earn"])
    assert (read.heading, read.keys) == ("v.coins is read on", ["-Xy_9abcdefghijklmnop"])
    assert written.describe("earn").detail == "Blank · Board · coins += 1"
    assert read.describe(read.keys[0]).detail == "You · Board · if coins ≥ 5"


def test_calls_of_a_function(index):
    assert found(index, "Fn.game.Roll") == {"game.Roll is called on": ["earn"]}


@pytest.mark.parametrize(
    ("query", "detail"),
    [
        ("coins", "written on 1 card, read on 1 card"),
        ("v.unused", "never written, never read"),
        ("typo", "never written, read on 1 card; not declared"),
        ("roll", "called on 1 card"),
        ("bank", "1 card"),
    ],
)
def test_names_are_summed_up(index, query, detail):
    group = index.search(query)[0]
    assert group.describe(group.keys[0]).detail == detail


@pytest.mark.parametrize("query", ["", "  ", '""', "\u0301", "(.*[", "\\"])
def test_nothing_and_signs_find_nothing(index, query):
    assert index.search(query) == []


def test_matches_are_placed_in_the_text_as_typed():
    text = "Große Café"
    assert [text[start:end] for start, end in matched_spans(text, words("cafe gross"))] == ["Groß", "Café"]


def test_progress_cancels_by_raising():
    def cancel(done, total):
        raise TimeoutError(total)

    with pytest.raises(TimeoutError, match="2"):
        FindIndex(story(npc("a"), npc("b")), cancel)


@pytest.mark.parametrize(
    "query", ["red coat", '"take me across."', "Café", "川を渡る", "-xy_9", "earn", "v.typo", "keeper: river"]
)
def test_the_first_matches_of_a_small_project_are_all_there_are(index, query):
    first = {group.heading: set(group.keys) for group in first_matches(index.story, query)}
    assert first and first == {heading: set(keys) for heading, keys in found(index, query).items()}


def test_the_first_matches_never_call_a_variable_unused(index):
    (variables,) = first_matches(index.story, "unused")
    assert variables.describe("v.unused").detail == "uses not counted yet"
