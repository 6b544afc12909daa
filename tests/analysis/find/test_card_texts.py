from hypothesis import given, settings
from hypothesis import strategies as st

from tarinoi_debugger.analysis.find.card_texts import Texts

LETTERS = "ab ÿ語😀\0"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(LETTERS, max_size=8)), st.text(LETTERS, min_size=1, max_size=4))
def test_it_finds_a_word_in_exactly_the_texts_that_hold_it(strings, word):
    texts = Texts()
    for each in strings:
        texts.add(each)
    assert texts.holding(word).tolist() == [word in each for each in strings]
