"""A colour for each speaker, the same on the board and in the panels, and from one day to the next."""

from weakref import WeakKeyDictionary
from zlib import crc32

from PySide6.QtGui import QColor

from tarinoi_debugger.gui.shell.theme import DARK, colors
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.story import Story

# For light and for dark. None is the player's blue, or the red of a mistake.
_INKS = (
    ("#9a5b00", "#f0b452"),
    ("#0b7570", "#4fd1c5"),
    ("#b02a78", "#f58ac6"),
    ("#54700a", "#b3d15c"),
    ("#7343c4", "#b699f5"),
    ("#b4470f", "#ff9e6b"),
    ("#14773f", "#6fd68f"),
    ("#9230a8", "#df94f0"),
    ("#75604c", "#cdb59c"),
    ("#3f6478", "#9cc4d6"),
)
_casts: WeakKeyDictionary[Story, dict[str, int]] = WeakKeyDictionary()


def speaker_color(story: Story, card: Card | None) -> QColor:
    current = colors()
    if card and card.speaker and card.role != "player":
        if story not in _casts:
            _casts[story] = _deal(story)
        name = card.speaker.name
        return QColor(_INKS[_casts[story].get(name, _favourite(name))][current is DARK])
    return {"player": current.player, "npc": current.npc}.get(card.role if card else "", current.muted)


def _favourite(name: str) -> int:
    return crc32(name.encode(errors="replace")) % len(_INKS)


def _deal(story: Story) -> dict[str, int]:
    """The name picks the colour, so that it outlasts edits. While colours are left, no two speakers share one."""
    names = sorted({each.name for each in story.entities.values() if each.can_speak and not each.is_player})
    if len(names) > len(_INKS):
        return {}
    owners = {_favourite(name): name for name in reversed(names)}
    free = (ink for ink in range(len(_INKS)) if ink not in owners)
    return {name: _favourite(name) if owners[_favourite(name)] == name else next(free) for name in names}
