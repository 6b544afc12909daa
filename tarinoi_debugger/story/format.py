"""What each format offers. Lint and the search serve only the formats that they name."""

from msgspec import Struct


class Format(Struct, frozen=True, eq=False):
    """`keeps_seen`: it has seen sets. `has_plugins`: engine plugins play it, so there are bindings, recorders and
    consoles. `waits_for_effects`: play halts at an effect that fails. `options_are_pins`: a menu is one card's pins,
    and not the cards that its wires lead to.
    """

    name: str
    keeps_seen: bool
    has_plugins: bool
    waits_for_effects: bool
    options_are_pins: bool


TARINOI = Format("Tarinoi", keeps_seen=True, has_plugins=True, waits_for_effects=False, options_are_pins=False)
PLAYBOOK = Format("playbook", keeps_seen=False, has_plugins=False, waits_for_effects=True, options_are_pins=True)
