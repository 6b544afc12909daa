from itertools import combinations, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarinoi_debugger.gui.board.geometry.auto_layout import arrange
from tarinoi_debugger.gui.board.geometry.auto_layout_bands import Block


def block(*targets, scene="", width=240):
    """With several ways out, each has a pin of its own."""
    ways = [(target, 36 + 18 * way) for way, target in enumerate(targets)]
    return Block(width, 72 + 18 * len(targets), 36, ways, scene=scene)


def tangle(seed, count, scenes):
    random = Random(seed)
    return [
        block(
            *random.choices(range(count), k=random.choice([0, 1, 1, 1, 2, 3])),
            scene=f"scene {random.randrange(scenes)}" if scenes and random.random() < 0.9 else "",
            width=random.choice([90, 240]),
        )
        for _ in range(count)
    ]


def nested_choices(seed, depth):
    """Lines and menus within menus, whose options meet again: a script's usual shape."""
    random, targets = Random(seed), [()]

    def passage(then, depth):
        for _ in range(random.randrange(2 if depth < 2 else 1, 3)):
            menu = depth and random.random() < 0.7
            targets.append([passage(then, depth - 1) for _ in range(random.randrange(2, 4))] if menu else [then])
            then = len(targets) - 1
        return then

    last = passage(0, depth)
    return [block(*(last - target for target in each)) for each in reversed(targets)]


def boxes(blocks, corners):
    return [(x, y, x + each.width, y + each.height) for each, (x, y) in zip(blocks, corners, strict=True)]


def overlap(a, b):
    return min(a[2], b[2]) > max(a[0], b[0]) - 1e-9 and min(a[3], b[3]) > max(a[1], b[1]) - 1e-9


def crossings(blocks, routes):
    """Wires to one card may run together."""

    def side(a, b, point):
        return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])

    legs = [(blocks[source].ways[way][0], *leg) for (source, way), route in routes.items() for leg in pairwise(route)]
    return sum(
        one != other and side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for (one, a, b), (other, c, d) in combinations(legs, 2)
    )


def shape(corners):
    xs, ys = zip(*corners, strict=True)
    return max(xs) / max(ys)


@given(st.integers(0, 9999), st.integers(0, 45), st.sampled_from([0, 1, 3, 20]))
def test_on_any_board_nothing_overlaps_and_wires_join_their_cards_without_touching_any(seed, count, scenes):
    blocks = tangle(seed, count, scenes)
    corners, routes, frames = arrangement = arrange(blocks, top=500)
    cards = boxes(blocks, corners)
    assert arrangement == arrange(blocks, top=500)
    assert not any(overlap(a, b) for each in (cards, frames.values()) for a, b in combinations(each, 2))
    for each, card in zip(blocks, cards, strict=True):
        assert [title for title, frame in frames.items() if overlap(card, frame)] == [each.scene] * bool(each.scene)
    assert len(routes) == sum(len(each.ways) for each in blocks)
    insides = [(left + 1, top, right - 1, bottom) for left, top, right, bottom in cards]
    for (source, way), route in routes.items():
        target, pin = blocks[source].ways[way]
        assert route[0] == (cards[source][2], cards[source][1] + pin)
        assert route[-1] == (cards[target][0], cards[target][1] + 36)
        assert all(y >= 500 for _, y in route)
        for (x1, y1), (x2, y2) in pairwise(route):
            leg = min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)
            assert not any(overlap(leg, card) for card in insides)


@pytest.mark.parametrize("seed", range(16))
def test_nested_choices_do_not_cross_and_keep_their_order(seed):
    blocks = nested_choices(seed, 2 - seed % 2)
    corners, routes, _ = arrange(blocks)
    assert crossings(blocks, routes) == 0
    for each in blocks:
        levels = [corners[target][1] for target, _ in each.ways]
        assert levels == sorted(set(levels))


def test_a_chain_is_straight():
    corners = arrange([*(block(n + 1) for n in range(9)), block()]).corners
    assert len({y for _, y in corners}) == 1
    assert corners == sorted(corners)


def test_wires_back_to_a_hub_share_one_lane_beneath_the_options():
    blocks = [block(1, 2, 3), block(0), block(0), block(0)]
    corners, routes, _ = arrange(blocks)
    (lane,) = {max(y for _, y in routes[option, 0]) for option in (1, 2, 3)}
    assert lane > corners[3][1] + blocks[3].height
    assert crossings(blocks, routes) == 0


@pytest.mark.parametrize("scene", [lambda n: "", lambda n: "one", lambda n: f"scene {n // 8}"])
def test_a_long_chain_is_folded_to_about_the_shape_of_a_screen(scene):
    blocks = [block(min(n + 1, 2999), scene=scene(n)) for n in range(3000)]
    assert 0.7 < shape(arrange(blocks).corners) < 3


def test_cards_with_no_wires_do_not_form_a_strip():
    assert 0.7 < shape(arrange([block()] * 400).corners) < 3


def test_a_great_fan_keeps_its_order():
    corners = arrange([block(*range(1, 1001)), *[block(1001)] * 1000, block()]).corners[1:-1]
    assert len({x for x, _ in corners}) == 1
    assert corners == sorted(corners)
