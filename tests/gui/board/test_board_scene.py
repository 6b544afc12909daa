import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from tarinoi_debugger.gui.board.geometry.boxes import BoxIndex
from tarinoi_debugger.gui.board.geometry.layout import Layout
from tarinoi_debugger.gui.board.painting.scene import Scene
from tests.builders import card, draft, jump, npc, start, story

coordinates = st.one_of(st.none(), st.just("left"), st.just(0), st.floats(allow_nan=False, allow_infinity=False))


def scene_of(*cards):
    return Scene(Layout(story(*cards), "board"))


@given(st.integers(0, 2500), st.integers(0, 99))
def test_the_index_finds_what_a_plain_search_does(count, seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-1000, 1000, (count, 2))
    boxes = np.hstack([corners, corners + random.uniform(0, 300, (count, 2))])
    expected = [n for n, (a, b, c, d) in enumerate(boxes) if a <= 200 and c >= -50 and b <= 90 and d >= 0]
    assert list(BoxIndex(boxes.tolist()).touching((-50, 0, 200, 90))) == expected


@given(st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=8))
def test_any_coordinates_give_a_board_of_sane_size(places):
    layout = Layout(story(*(npc(f"c{n}", "c0", x=x, y=y) for n, (x, y) in enumerate(places))), "board")
    assert np.abs(layout.bounds).max() < 200_000
    assert [right - left for left, _, right, _ in layout.boxes] == pytest.approx([240] * len(places))


def test_cards_with_equal_or_no_places_do_not_hide_each_other():
    layout = Layout(story(*(npc(f"c{n}", x=5 if n % 2 else None, y=5) for n in range(20))), "board")
    assert [layout.cards_in(box) for box in layout.boxes] == [[n] for n in range(20)]


def test_cards_keep_the_authors_distances_and_their_size():
    crowded = npc("b", x=-60, y=900, text="word " * 500, when="x", do="Fn.a.b()", pins=dict.fromkeys("abcdefgh"))
    first, second = Layout(story(npc("a", x=-400, y=100), crowded), "board").boxes
    assert (second[0] - first[0], second[1] - first[1]) == (340, 800)
    assert second[3] - second[1] == 130


@pytest.mark.parametrize("target", ["a", "b", "c", "below"])
def test_a_back_wire_passes_through_no_card(qapp, target):
    scene = scene_of(npc("a"), npc("b", x=340), npc("c", target, x=680), npc("below", x=0, y=160))
    path = scene.wires.path(0)
    points = [path.pointAtPercent(n / 200) for n in range(2, 199)]
    assert not any(scene.rect(number).contains(point) for number in range(4) for point in points)


@pytest.mark.parametrize("zoom", [1, 0.3, 0.1])
def test_every_kind_of_card_is_painted_without_a_widget(qapp, zoom):
    scene = scene_of(
        start("start", "line", "flow:end", "nowhere"),
        draft(npc("line", "a>>line", "b>>check", text="مرحبا بالعالم 👩‍👩‍👧 こんにちは" * 9, once=True, when="((")),
        card("check", "no target", output_selector="Fn.game.Roll()", pins=dict.fromkeys("abcdefgh", "true")),
        jump("jump", None),
        *(card(kind, kind=kind, x=None, data={"label": kind}) for kind in ("media", "annotation", "odd")),
    )
    image = QImage((scene.bounds.size() * zoom).toSize(), QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setWindow(scene.bounds.toRect())
        scene.paint(painter, QRectF(scene.bounds), zoom)
        centres = [painter.combinedTransform().map(scene.rect(number).center()) for number in range(7)]
    assert [image.pixelColor(centre.toPoint()).alpha() for centre in centres] == [255] * 7
