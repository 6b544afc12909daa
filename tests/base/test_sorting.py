import random

import pytest

from tarinoi_debugger.base.sorting import sorted_gently


@pytest.mark.parametrize("size", [0, 1, 12_345])
@pytest.mark.parametrize("key", [None, str.lower])
def test_the_order_is_that_of_sorted_ties_included(size, key):
    chance = random.Random(size)
    ids = ["".join(chance.choices("aAbB-_1", k=4)) for _ in range(size)]
    assert list(sorted_gently(ids, key)) == sorted(ids, key=key)
