"""Boards, cards and wires."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from tarinoi_debugger.story.declarations import Speaker
from tarinoi_debugger.story.expressions import Expression, Variable
from tarinoi_debugger.story.styled_text import Runs

END = "flow:end"
JUMP_PIN = "jump"
DEFAULT_PIN = "default"
"""A Tarinoi card's ordinary way out, and a playbook node's fall-through."""
PLACE = "Place on the board"
"""The name of that field in a `FieldChange`."""
DECORATIONS = frozenset({"annotation", "backdrop"})

TarinoiKind = Literal["start", "line", "blank", "media", "jump", "annotation", "backdrop"]
PlaybookKind = Literal["line", "control", "choice", "random", "branch", "end"]


class Wire(Struct, frozen=True, gc=False):
    pin: str
    target: str


class Card(Struct, frozen=True, gc=False, kw_only=True):
    """`kind` may also be one unknown to us, spelt as its document has it.

    `text` is the line, the label or the note. `role` is `player`, `npc`, or empty where nobody can tell.
    `wires` are distinct and in authored order; `broken_wires` name no target at all.
    `pins` holds every declared or wired output pin, with its condition.
    `ranks_as_npc`: among several lines, the engine takes this player's line for an NPC's.
    `hangs_on_entry` and `hangs_on_leaving` say why the engine hangs at this card, if it does.

    A playbook's cards have the fields from `runs` on.
    `labels` holds what is shown beside a pin, and `queries` the variables read for words or weights.
    `weights` holds each random arm's percentage, or the variable that gives it, or None for a share of the rest.
    `opens` marks a start point, and `scene` is the anchor that the card comes under.
    """

    id: str
    board: str
    kind: TarinoiKind | PlaybookKind
    text: str = ""
    speaker: Speaker | None = None
    role: str = ""
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    wires: tuple[Wire, ...] = ()
    broken_wires: tuple[str, ...] = ()
    pins: dict[str, Expression | None] = {}
    once: bool = False
    condition: Expression | None = None
    selector: Expression | None = None
    effects: tuple[Expression, ...] = ()
    jump: str | None = None
    draft: bool = False
    ranks_as_npc: bool = False
    hangs_on_entry: str = ""
    hangs_on_leaving: str = ""
    runs: Runs = ()
    labels: dict[str, str] = {}
    weights: dict[str, float | Variable | None] = {}
    queries: tuple[str, ...] = ()
    opens: bool = False
    scene: str = ""

    @property
    def is_start(self) -> bool:
        return self.opens or self.kind == "start"

    @property
    def is_option(self) -> bool:
        """Whether it counts as the player's line among several."""
        return self.role == "player" and not self.ranks_as_npc

    def targets(self) -> list[str]:
        """Every card, existing or not, that this one names as a way on."""
        wired = [wire.target for wire in self.wires if wire.target != END]
        return [*wired, self.jump] if self.jump else wired

    def selectable_pins(self) -> list[str]:
        """What a selector may name: any wired pin, then any declared one but `default`."""
        wired = dict.fromkeys(wire.pin for wire in self.wires)
        return [*wired, *(pin for pin in self.pins if pin not in wired and pin not in ("", DEFAULT_PIN))]

    def expressions(self) -> Iterator[tuple[str, Expression]]:
        """Each expression with its role: `entry`, `effect`, `selector` or `pin`."""
        if self.condition:
            yield "entry", self.condition
        for effect in self.effects:
            yield "effect", effect
        if self.selector:
            yield "selector", self.selector
        for condition in self.pins.values():
            if condition:
                yield "pin", condition


class Board(Struct, frozen=True):
    """`name` is the machine identifier, `folder` the labels of the folders above, outermost first."""

    id: str
    name: str
    label: str
    folder: tuple[str, ...]
    cards: tuple[str, ...]
    starts: tuple[str, ...]


class CardDigest(Struct, frozen=True, gc=False):
    """`content` changes with anything in a card but its id and its `place`, which is where it lies on its board."""

    content: bytes
    place: bytes = b""


class FieldChange(Struct, frozen=True):
    """A field that a draft, or any later version, changes, in words. A side that lacks the field is empty.

    `is_data`: it is for the game to use, and is none of the card's words, wires, logic or place.
    """

    field: str
    committed: str
    draft: str
    is_data: bool = False


class CardDetails(Struct, frozen=True):
    """What only the Card panel needs: (name, value) rows in display order, and the document as indented JSON.

    `changes` is None unless the card is a draft of a committed one.
    """

    facts: tuple[tuple[str, str], ...]
    properties: tuple[tuple[str, str], ...]
    raw: str
    changes: tuple[FieldChange, ...] | None = None


def nearest_first(card: str, neighbours: Callable[[str], Iterable[str]]) -> Iterator[str]:
    queue, visited = [card], {card}
    for each in queue:
        yield each
        queue += (fresh := [other for other in dict.fromkeys(neighbours(each)) if other not in visited])
        visited.update(fresh)
