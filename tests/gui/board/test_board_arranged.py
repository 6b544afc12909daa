from itertools import combinations

import pytest
from PySide6.QtCore import QPointF, Qt

from tarinoi_debugger.gui.board.geometry.layout import Layout
from tarinoi_debugger.gui.board.painting.scene import Scene, rect_of
from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Next, Start
from tarinoi_debugger.story.events import Chosen
from tests import playbooks as pb
from tests.builders import npc, story


@pytest.fixture
def view(qtbot):
    ferry = pb.story_of(
        pb.line("Well?", to=1),
        pb.choice(pb.option(2, "Row"), pb.option(2, "<b>Swim</b>", when="Brave"), pb.option(5, "Stay")),
        pb.random_choice(pb.chance(3, 25), pb.chance(4)),
        pb.line("A wave.", to=5),
        pb.line("Calm.", to=5),
        pb.end(),
        anchors={"bank": 0, "river": 2},
    )
    view = BoardView(Workspace(ferry))
    qtbot.addWidget(view)
    view.resize(1000, 700)
    with qtbot.waitExposed(view):
        view.show()
    view.workspace.do(Start("n0"))
    view.workspace.do(Next())
    return view


def row_of(view, card, way):
    layout = view.scene.layout
    x, y = layout.ends[layout.links_from(card)[way]][:2]
    return view.camera.transform.map(QPointF(x - 60, y))


def double_click(qtbot, view, position):
    qtbot.mouseDClick(view, Qt.MouseButton.LeftButton, pos=position.toPoint())


def labels(view, card):
    return [view.overlay.labels[link] for link in view.scene.layout.links_from(card)]


def test_scenes_are_framed_and_titled(view):
    scene = view.scene
    held = {
        title: [card.id for number, card in enumerate(scene.layout.cards) if rect_of(box).contains(scene.rect(number))]
        for title, box in scene.layout.frames
    }
    assert held == {"bank": ["n0", "n1"], "river": ["n2", "n3", "n4", "n5"]}


def test_options_to_one_card_have_their_own_numbers_and_rows(qtbot, view):
    assert labels(view, "n1") == ["1", "2", "3"]
    assert "“<b>Swim</b>” is open if Brave" in view.tip_at(row_of(view, "n1", 1))
    double_click(qtbot, view, row_of(view, "n1", 1))
    events = [event for step in view.workspace.session.steps for event in step.events]
    assert [event.text for event in events if isinstance(event, Chosen)] == ["<b>Swim</b>"]


def test_a_double_click_on_an_options_number_chooses_it(qtbot, view):
    pill = view.overlay.pill_rect(view.scene.layout.links_from("n1")[2], view.camera.zoom)
    double_click(qtbot, view, view.camera.transform.map(pill.center()))
    assert view.workspace.session.now.state.card == "n5"


def test_a_random_choice_shows_its_shares_and_a_double_click_forces_it(qtbot, view):
    view.workspace.do(Start("n2"))
    view.workspace.do(Next())
    assert labels(view, "n2") == ["25%", "75%"]
    double_click(qtbot, view, view.card_rect("n3").center())
    assert view.workspace.session.now.state.card == "n3"


@pytest.mark.parametrize("seed", range(5))
def test_in_a_playbook_no_card_or_drawn_wire_lies_on_a_card(qapp, seed):
    scene = Scene(Layout(pb.project_of(pb.generated(seed, 40)).story("playbook"), "playbook"))
    rects = [scene.rect(number) for number in range(len(scene.layout.cards))]
    assert not any(a.intersects(b) for a, b in combinations(rects, 2))
    for link in range(len(scene.layout.links)):
        points = [scene.wires.path(link).pointAtPercent(n / 80) for n in range(1, 80)]
        assert all(scene.bounds.contains(point) for point in points)
        assert all(scene.layout.card_at(point.x(), point.y()) is None for point in points)


def test_cards_without_a_place_follow_their_wires_below_the_placed_ones():
    cards = npc("placed", "a", x=50, y=900), npc("b", x=None), npc("a", "b", x=None)
    layout = Layout(story(*cards), "board")
    placed, a, b = (layout.boxes[layout.index[name]] for name in ("placed", "a", "b"))
    assert placed[3] < a[1] == b[1]
    assert a[2] < b[0]


def test_a_menu_of_very_many_options_is_a_card_of_sane_height():
    menu = pb.story_of(pb.choice(*(pb.option(1, f"Option {n}") for n in range(1000))), pb.end())
    layout = Layout(menu, "playbook")
    _, top, _, bottom = layout.boxes[0]
    assert bottom - top < 1200
    starts = [y for _, y, _, _ in layout.ends]
    assert top < min(starts) < max(starts) < bottom
