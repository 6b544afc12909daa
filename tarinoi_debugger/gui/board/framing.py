"""Where the camera goes when the user is not steering it."""

from PySide6.QtCore import QPointF, QRectF, QSizeF

from tarinoi_debugger.gui.board.camera import Camera
from tarinoi_debugger.gui.board.faces import WORDS_ZOOM
from tarinoi_debugger.gui.board.layout import Reach
from tarinoi_debugger.gui.board.overlay import Overlay
from tarinoi_debugger.gui.board.scene import Scene

_READABLE_ZOOM = 0.6
_MOST_TARGETS = 40
_LOOK_AHEAD = 150


def frame_opening(camera: Camera, overlay: Overlay, zoom: float) -> None:
    """A board just opened: all of it if it can be read so, else from the current card or the first start."""
    scene, layout = overlay.scene, overlay.scene.layout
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
    camera.centre_on(QPointF(rect.left() - 50 + camera.area.width() / 2, rect.center().y()))
    # No room is wasted above the board's top.
    camera.offset.setY(max(camera.offset.y(), scene.bounds.top() * camera.zoom))


def frame_play(camera: Camera, overlay: Overlay, zoom: float, map_height: int) -> None:
    """The current card, and as many of its targets as can be read. `zoom` is the user's, and is kept if they fit."""
    whole = camera.size
    # The padding under a card makes up the rest of the minimap's height.
    camera.size = QSizeF(whole.width(), max(whole.height() - map_height + 16, whole.height() / 2))
    _frame_current(camera, overlay, zoom)
    camera.size = whole


def _frame_current(camera: Camera, overlay: Overlay, zoom: float) -> None:
    scene, layout = overlay.scene, overlay.scene.layout
    if overlay.current is None:
        return
    current = scene.rect(overlay.current)
    targets = [
        scene.rect(link.target) if (link := layout.links[number]).reach is Reach.CARD else scene.wires.tag_rect(number)
        for number in layout.links_from(layout.cards[overlay.current].id)[:_MOST_TARGETS]
    ]
    least = min(zoom, _READABLE_ZOOM)
    wanted = _padded(current)
    for target in sorted(targets, key=lambda rect: (rect.center() - current.center()).manhattanLength()):
        if camera.zoom_to_hold(wider := wanted | _padded(target)) >= least:
            wanted = wider
    camera.zoom_about(camera.transform.map(current.center()), min(zoom, camera.zoom_to_hold(wanted)))
    if not camera.area.intersects(current):
        camera.centre_on(wanted.center())
    # Where there is room, this shows some of what follows the targets.
    camera.bring_in(wanted.adjusted(0, 0, _LOOK_AHEAD / camera.zoom, 0))


def frame_card(camera: Camera, scene: Scene, card: str) -> None:
    if card in scene.layout.index:
        rect = scene.rect(scene.layout.index[card])
        if camera.zoom < WORDS_ZOOM or not camera.area.contains(_padded(rect)):
            camera.zoom = camera.zoom if camera.zoom >= WORDS_ZOOM else 1
            camera.centre_on(rect.center())


def _padded(rect: QRectF) -> QRectF:
    """The caption lies along the bottom."""
    return rect.adjusted(-36, -24, 36, 48)
