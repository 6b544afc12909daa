import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QGuiApplication,
    QHelpEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from tarinoi_debugger.gui.board.view import BoardView
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.commands import Choose, Next, Start
from tests.builders import card, jump, npc, player, start, story, variable

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def dock():
    return story(
        variable("coins", 3),
        start("start", "hub", y=160, label="Dock"),
        start("again", "hub", y=320, label="Fish & chips"),
        npc("hub", "ask", "pay", "swim", "leave", x=340, y=160, text="Well? <b>Speak</b> & go."),
        player("ask", "hub", x=680, y=0, once=True),
        player("pay", "gone", x=680, y=160, when="Fn.tarinoi.NumberAtLeast(Var.v.coins, 5)"),
        player("swim", "jump", x=680, y=320),
        player("leave", "flow:end", "bank", x=680, y=480),
        jump("jump", "bank", x=3000, y=320),
        npc("bank", "flow:end", board="far", x=-9000, y=700),
    )


@pytest.fixture
def show(qtbot):
    def show(story):
        view = BoardView(Workspace(story))
        qtbot.addWidget(view)
        view.resize(1000, 700)
        with qtbot.waitExposed(view):
            view.show()
        qtbot.waitUntil(lambda: bool(view.scene.layout.cards))
        return view

    return show


@pytest.fixture
def view(show):
    return show(dock())


def play_to_menu(view, card):
    view.workspace.do(Start(card))
    view.workspace.do(Next())


def middle(view, card):
    return view.card_rect(card).center().toPoint()


def in_view(view, *cards):
    return all(QRectF(view.rect()).contains(view.card_rect(card)) for card in cards)


def link(view, source, target):
    layout = view.scene.layout
    return next(number for number in layout.links_from(source) if layout.links[number].wire.target == target)


def on_wire(view, source, target):
    return view.camera.transform.map(view.scene.wires.path(link(view, source, target)).pointAtPercent(0.8))


def labels(view):
    return {view.scene.layout.links[n].wire.target: text for n, text in view.overlay.labels.items() if text}


def menu_of(view, card, reason=QContextMenuEvent.Reason.Mouse):
    QApplication.sendEvent(view, QContextMenuEvent(reason, middle(view, card), QPoint()))
    menu = QApplication.activePopupWidget()
    menu.hide()
    return {action.text(): action for action in menu.actions()}


def test_wires_show_their_verdicts_and_options_their_numbers(view):
    play_to_menu(view, "start")
    assert labels(view) == {"ask": "1", "pay": "✕ false", "swim": "2", "leave": "3"}
    view.workspace.do(Choose("ask"))
    view.workspace.do(Next())
    assert labels(view) == {"ask": "spent", "pay": "✕ false", "swim": "1", "leave": "2"}
    assert {id for id, number in view.scene.layout.index.items() if view.overlay.dimmed(number)} == {"ask", "pay"}
    assert view.overlay.walked(link(view, "ask", "hub"))
    assert not view.overlay.walked(link(view, "hub", "swim"))


def test_the_current_card_is_outlined_until_play_steps_back(view):
    def edge():
        rect = view.card_rect("hub")
        return view.grab().toImage().pixelColor(round(rect.center().x()), int(rect.top()))

    view.workspace.do(Start("start"))
    assert edge().name() == colors().accent.name()
    view.workspace.back()
    assert edge().name() != colors().accent.name()


def test_hovering_tells_a_wires_reason(view):
    assert "Only if coins ≥ 5" in view.tip_at(on_wire(view, "hub", "pay"))
    play_to_menu(view, "start")
    assert "coins is 3" in view.tip_at(on_wire(view, "hub", "pay"))
    assert "does not exist (gone)" in view.tip_at(on_wire(view, "pay", "gone"))
    assert "ends the dialogue" in view.tip_at(on_wire(view, "leave", "flow:end"))


def test_a_tooltip_shows_markup_as_typed(view):
    QApplication.sendEvent(view, QHelpEvent(QEvent.Type.ToolTip, middle(view, "hub"), QPoint(5, 5)))
    assert "Keeper: Well? &lt;b&gt;Speak&lt;/b&gt; &amp; go." in QToolTip.text()
    QToolTip.hideText()


def test_wheel_and_pinch_zoom_about_the_pointer(view):
    point = view.card_rect("hub").center()
    wheel = QWheelEvent(
        point, point, QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(kind, device, 2, point, point, point, 0.5, QPointF())
    for event in (wheel, pinch):
        width = view.card_rect("hub").width()
        QApplication.sendEvent(view, event)
        assert view.card_rect("hub").width() > width * 1.4
        assert (view.card_rect("hub").center() - point).manhattanLength() <= 2


def test_a_drag_pans_and_a_click_selects(view, qtbot):
    grip = middle(view, "hub")
    qtbot.mousePress(view, LEFT, pos=grip)
    qtbot.mouseMove(view, grip + QPoint(-60, 40))
    qtbot.mouseRelease(view, LEFT, pos=grip + QPoint(-60, 40))
    assert middle(view, "hub") == grip + QPoint(-60, 40)
    assert view.workspace.selected is None
    qtbot.mouseClick(view, LEFT, pos=middle(view, "hub"))
    assert view.workspace.selected == "hub"
    qtbot.mouseClick(view, LEFT, pos=QPoint(3, 3))
    assert view.workspace.selected is None


def test_panned_tiles_equal_a_fresh_painting(view, show):
    other = show(dock())
    view.grab()
    for each in (view, other):
        each.zoom_to_actual()
        each.clearFocus()
    view.grab()
    for each in (view, other):
        each.pan(QPointF(300, 170))
    ours, theirs = view.grab().toImage(), other.grab().toImage()
    points = [(x, y) for x in range(0, 1000, 7) for y in range(0, 650, 7)]
    assert max(abs(ours.pixelColor(*p).lightness() - theirs.pixelColor(*p).lightness()) for p in points) < 24


def test_fit_and_the_minimap(view, qtbot):
    assert not in_view(view, "jump")
    qtbot.mouseClick(view.minimap, LEFT, pos=QPoint(view.minimap.width() - 14, view.minimap.height() // 2))
    assert in_view(view, "jump")
    view.fit()
    assert in_view(view, "start", "ask", "leave", "jump")
    assert not view.minimap.isVisible()


def test_following_keeps_play_in_view_across_boards(view):
    view.resize(700, 500)
    play_to_menu(view, "start")
    assert in_view(view, "hub", "ask", "pay", "swim", "leave")
    view.workspace.do(Start("jump"))
    assert view.workspace.board == "far"
    assert in_view(view, "bank")
    view.following = False
    view.workspace.do(Start("start"))
    assert view.workspace.board == "far"
    view.following = True
    assert in_view(view, "hub")


def test_arrows_select_and_enter_plays(view, qtbot):
    view.workspace.select("start")
    for key, selected in ((Qt.Key.Key_Right, "hub"), (Qt.Key.Key_Right, "pay"), (Qt.Key.Key_Down, "swim")):
        qtbot.keyClick(view, key)
        assert view.workspace.selected == selected
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert in_view(view, "jump")
    qtbot.keyClick(view, Qt.Key.Key_Return)
    assert view.workspace.session.now.state.card == "bank"


def test_a_double_click_chooses_an_option(view, qtbot):
    play_to_menu(view, "start")
    qtbot.mouseDClick(view, LEFT, pos=middle(view, "swim"))
    assert ("hub", "swim") in view.workspace.session.now.walked


def test_the_menu_plays_with_the_chosen_seen_set(view):
    entries = menu_of(view, "hub")  # An older PySide forgets a submenu along with its action.
    choices = entries["Play from here, with the seen set of"].menu().actions()
    next(action for action in choices if action.text() == "Board › Fish && chips").trigger()
    state = view.workspace.session.now.state
    assert (state.card, state.start) == ("hub", "again")


def test_the_menu_key_copies_an_id_and_follows_a_jump(view):
    view.card_menu_opening.connect(lambda menu, card: menu.addAction(f"More for {card}"))
    view.workspace.reveal("jump")
    entries = menu_of(view, "hub", QContextMenuEvent.Reason.Keyboard)
    assert "More for jump" in entries
    entries["Copy id"].trigger()
    assert QGuiApplication.clipboard().text() == "jump"
    entries["Go to Far › Line bank."].trigger()
    assert view.workspace.selected == "bank"
    assert in_view(view, "bank")


def test_a_wire_to_another_board_leads_there(view, qtbot):
    view.workspace.reveal("leave")
    tag = view.camera.transform.mapRect(view.scene.wires.tag_rect(link(view, "leave", "bank")))
    qtbot.mouseClick(view, LEFT, pos=tag.center().toPoint())
    assert (view.workspace.board, view.workspace.selected) == ("far", "bank")


def test_marks_are_painted_on_cards(view):
    view.marks.append(lambda painter, card, rect: card.id == "hub" and painter.fillRect(rect, QColor("magenta")))
    image = view.grab().toImage()
    assert image.pixelColor(middle(view, "hub")) == QColor("magenta")
    assert image.pixelColor(middle(view, "start")) != QColor("magenta")


def test_another_story_replaces_the_board(view):
    view.workspace.use(Session(story(npc("only", board="new"))))
    assert view.card_rect("hub") is None
    assert in_view(view, "only")
    view.workspace.use(Session(story()))
    view.fit()
    assert not view.grab().isNull()
    assert view.card_rect("only") is None


def test_a_large_board_with_a_great_fan_is_drawn_at_every_zoom(show):
    options = [player(f"o{n}", "hub", x=340 * (1 + n % 40), y=160 * (n // 40)) for n in range(2100)]
    view = show(story(npc("hub", *(f"o{n}" for n in range(1000))), *options, card("stray", x=1e300, y=-1e300)))
    play_to_menu(view, "hub")
    assert in_view(view, "hub", "o0")
    for zoom in (1, 0.35, 0.2, 0.05):
        view.camera.zoom = zoom
        view.camera.centre_on(view.scene.rect(view.scene.layout.index["o1500"]).center())
        assert view.grab().toImage().pixelColor(500, 350) != colors().canvas


@pytest.mark.parametrize("steps", [["zoom_in"], ["zoom_out"] * 3, ["zoom_in", "zoom_in", "zoom_out"]])
def test_a_zoom_shows_the_cards_at_once_and_then_sharpens(view, show, qtbot, steps):
    view.grab()
    for step in steps:
        getattr(view, step)()
        rough = view.grab().toImage()
    assert not view.sharp
    hub = view.card_rect("hub")
    assert rough.pixelColor(round(hub.center().x()), round(hub.bottom() - hub.height() / 8)) == colors().card
    qtbot.waitUntil(lambda: view.sharp)
    fresh = show(dock())
    fresh.camera.zoom, fresh.camera.offset = view.camera.zoom, view.camera.offset
    fresh.redraw()
    ours, theirs = view.grab().toImage(), fresh.grab().toImage()
    points = [(x, y) for x in range(0, 1000, 7) for y in range(0, 560, 7)]
    assert max(abs(ours.pixelColor(*p).lightness() - theirs.pixelColor(*p).lightness()) for p in points) < 24


def test_zooming_out_shows_cards_that_were_out_of_view(view):
    view.zoom_to_actual()
    view.grab()
    assert not in_view(view, "jump")
    while not in_view(view, "jump"):
        view.zoom_out()
    assert view.grab().toImage().pixelColor(middle(view, "jump")) != colors().canvas


def test_a_board_opens_on_its_start_and_first_options(view):
    assert in_view(view, "start", "hub", "ask", "pay", "swim", "leave")


def test_on_a_large_board_the_menu_opens_before_its_starts_are_found(show, qtbot):
    starts = [start(f"s{n}", "hub" if n else "c0", label=f"Way {n}", y=160 * n) for n in range(3)]
    rest = [card(f"c{n}", x=340 * (2 + n % 50), y=160 * (n // 50)) for n in range(3000)]
    view = show(story(*starts, npc("hub", x=340), *rest))
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, middle(view, "hub"), QPoint()))
    menu = QApplication.activePopupWidget()
    play, submenu = menu.actions()[:2]
    choices = submenu.menu()
    assert [action.isEnabled() for action in choices.actions()] == [False]
    qtbot.waitUntil(lambda: [action.text() for action in choices.actions()] == ["Board › Way 1", "Board › Way 2"])
    choices.actions()[1].trigger()
    assert view.workspace.session.now.state.start == "s2"
    with qtbot.waitSignal(view.workspace.moved):
        play.trigger()
    assert (view.workspace.session.now.state.card, view.workspace.session.now.state.start) == ("hub", "s1")
    menu.hide()


@pytest.mark.parametrize("place", [0, 1.6e308, -(10**400), "12", True, [1], None])
def test_cards_with_one_odd_place_can_each_be_clicked(show, qtbot, place):
    cards = [npc(f"c{n}", f"c{n + 1}", x=place, y=place) for n in range(4)]
    view = show(story(*cards, npc("c4", "c0", x=-1.6e308, y=5e-324)))
    view.fit()
    for name in ("c0", "c1", "c2", "c3", "c4"):
        qtbot.mouseClick(view, LEFT, pos=middle(view, name))
        assert view.workspace.selected == name


def test_each_number_of_a_tall_menu_lies_beside_its_own_option(show):
    ids = [f"o{n}" for n in range(30)]
    view = show(story(start("s", *ids), *(player(id, x=400, y=220 * n) for n, id in enumerate(ids))))
    view.workspace.do(Start("s"))
    levels = {id: view.card_rect(id).center().y() for id in ids}
    for id in ids:
        pill = view.camera.transform.map(view.overlay.pill_rect(link(view, "s", id), view.camera.zoom).center())
        assert min(ids, key=lambda other: abs(levels[other] - pill.y())) == id


def test_the_current_card_can_be_found_on_a_long_board_seen_whole(show):
    view = show(story(*(npc(f"c{n}", f"c{n + 1}", x=400 * n) for n in range(150))))
    view.workspace.do(Start("c75"))
    view.fit()
    picture, centre = view.grab().toImage(), middle(view, "c75")
    assert view.card_rect("c75").width() < 5
    above = [picture.pixelColor(centre - QPoint(0, distance)) for distance in range(8, 14)]
    assert any(color.blue() - color.red() > 80 for color in above)


def test_a_blank_card_is_called_a_branch_only_if_it_has_named_pins(show):
    view = show(story(card("plain", "fork"), card("fork", "left>>plain", "right>>plain", x=400)))
    tips = [view.tip_at(QPointF(middle(view, id))) for id in ("plain", "fork")]
    assert "Blank" in tips[0] and "Branch" in tips[1]


@pytest.mark.parametrize("zoom", [0.6, 0.8, 1])
def test_the_verdict_on_an_end_covers_no_card_in_the_next_column(show, zoom):
    view = show(story(start("s", "a"), npc("a", "flow:end", x=340), npc("beside", "flow:end", x=680)))
    view.workspace.do(Start("s"))
    pill = view.overlay.pill_rect(link(view, "a", "flow:end"), zoom)
    assert not any(pill.intersects(view.scene.rect(number)) for number in range(3))
