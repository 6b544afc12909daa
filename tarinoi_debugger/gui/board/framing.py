"""Where the camera goes when the user is not steering it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF

from tarinoi_debugger.gui.board.camera import Camera
from tarinoi_debugger.gui.board.geometry.layout import WireEnd
from tarinoi_debugger.gui.board.painting.faces import WORDS_ZOOM
from tarinoi_debugger.gui.board.painting.overlay import Overlay
from tarinoi_debugger.gui.board.painting.scene import Scene

_READABLE_ZOOM = 0.6
_WHOLE_MENU_ZOOM = 0.48  # Smaller words are better than an option out of sight.
_MOST_TARGETS = 40
_OPENING_STEPS = 2
_LOOK_AHEAD = 150
_SCENE_TITLE_ROOM = 76


def frame_opening(camera: Camera, overlay: Overlay, chosen: float | None, minimap: QSize) -> None:
    """A board just opened: all of it if it can be read so, else from the current card or the first start."""
    scene, layout = overlay.scene, overlay.scene.layout
    zoom = chosen or 1
    whole = min(1, camera.zoom_to_hold(scene.bounds))
    if whole >= _READABLE_ZOOM or zoom < WORDS_ZOOM:
        camera.zoom = whole
        camera.centre_on(scene.bounds.center())
        return
    first = overlay.current
    if first is None:
        starts = layout.story.boards[layout.board or ""].starts
        first = layout.index[starts[0]] if starts else min(layout.backdrops, len(layout.cards) - 1)
    rect = scene.rect(first)
    camera.zoom = min(zoom, 1)
    camera.centre_on(QPointF(rect.left() - _SCENE_TITLE_ROOM + camera.area.width() / 2, rect.center().y()))
    # No room is wasted above the board's top.
    camera.offset.setY(max(camera.offset.y(), scene.bounds.top() * camera.zoom))
    with _within(camera, _rooms(camera, minimap)[0]):
        least = min(camera.zoom, _READABLE_ZOOM)
        camera.bring_in(_frame_with(camera, rect, _up_to_a_fork(scene, first), camera.zoom, least))


def _up_to_a_fork(scene: Scene, card: int) -> list[QRectF]:
    """The next few cards, as far as the first place with several ways on."""
    layout, rects = scene.layout, []
    for _ in range(_OPENING_STEPS):
        rects += _targets(scene, card)
        links = layout.links_from(layout.cards[card].id)
        if len(links) != 1 or layout.links[links[0]].reach is not WireEnd.CARD:
            break
        card = layout.links[links[0]].target
    return rects


def frame_play(camera: Camera, overlay: Overlay, chosen: float | None, minimap: QSize) -> None:
    """The current card, and as many of its targets as can be read. A zoom that the user has `chosen` is kept."""
    if overlay.current is None:
        return
    zoom = chosen or 1
    current, targets = overlay.scene.rect(overlay.current), _targets(overlay.scene, overlay.current)
    whole = _padded(reduce(QRectF.united, targets, current))

    def zoom_for_all(room: QSizeF) -> float:
        return min(room.width() / whole.width(), room.height() / whole.height(), zoom)

    arrives = not camera.area.intersects(current)
    rooms = _rooms(camera, minimap)
    room, least = rooms[0], chosen or _READABLE_ZOOM
    smallest = chosen or _WHOLE_MENU_ZOOM
    if zoom_for_all(room) < least and zoom_for_all(best := max(rooms, key=zoom_for_all)) >= smallest:
        room, least = best, smallest
    with _within(camera, room):
        wanted = _frame_with(camera, current, targets, zoom, least)
        # Where there is room, this shows some of what follows the targets.
        camera.bring_in(wanted.adjusted(0, 0, _LOOK_AHEAD / camera.zoom, 0))
        if arrives:  # At the board's end, what led here is worth more than empty ground.
            area, bounds = camera.area, overlay.scene.bounds
            spare = min(area.right() - max(bounds.right(), wanted.right()), area.left() - bounds.left())
            camera.offset -= QPointF(max(0, spare) * camera.zoom, 0)


def _rooms(camera: Camera, minimap: QSize) -> tuple[QSizeF, QSizeF]:
    """The view above the minimap, and that to its left. The padding round a card makes up the rest of the map."""
    width, height = camera.size.width(), camera.size.height()
    return (
        QSizeF(width, max(height - max(0, minimap.height() - 16), height / 2)),
        QSizeF(max(width - minimap.width(), width / 2), height),
    )


@contextmanager
def _within(camera: Camera, room: QSizeF) -> Iterator[None]:
    whole, camera.size = camera.size, room
    yield
    camera.size = whole


def _targets(scene: Scene, card: int) -> list[QRectF]:
    layout = scene.layout
    return [
        scene.rect(link.target)
        if (link := layout.links[number]).reach is WireEnd.CARD
        else scene.wires.tag_rect(number)
        for number in layout.links_from(layout.cards[card].id)[:_MOST_TARGETS]
    ]


def _frame_with(camera: Camera, current: QRectF, targets: list[QRectF], zoom: float, least: float) -> QRectF:
    """Zoom to hold a card and the nearest targets that fit with it at the `least` zoom. Gives their area."""
    wanted = _padded(current)
    for target in sorted(targets, key=lambda rect: (rect.center() - current.center()).manhattanLength()):
        if camera.zoom_to_hold(wider := wanted | _padded(target)) >= least:
            wanted = wider
    camera.zoom_about(camera.transform.map(current.center()), max(least, min(zoom, camera.zoom_to_hold(wanted))))
    if not camera.area.intersects(current):
        camera.centre_on(wanted.center())
    return wanted


def frame_card(camera: Camera, scene: Scene, card: str) -> None:
    if card in scene.layout.index:
        rect = scene.rect(scene.layout.index[card])
        if camera.zoom < WORDS_ZOOM or not camera.area.contains(_padded(rect)):
            camera.zoom = camera.zoom if camera.zoom >= WORDS_ZOOM else 1
            camera.centre_on(rect.center())


def _padded(rect: QRectF) -> QRectF:
    """The caption lies along the bottom."""
    return rect.adjusted(-36, -24, 36, 48)
