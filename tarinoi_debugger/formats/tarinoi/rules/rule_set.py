"""What a rule set is made of."""

from msgspec import Struct

from tarinoi_debugger.formats.tarinoi.differences import Differences
from tarinoi_debugger.formats.tarinoi.rules.traversal import Traversal


class RuleSet(Struct, frozen=True, kw_only=True):
    """A `traversal`, and by name the `differences` from the guide that lie outside it or that it asks about.

    The search proves nothing under a traversal (a subclass too) or a difference that it has not been taught.
    `title` is for a menu, `played_by` opens a sentence, and `compared_with` names the rules of a story's counterpart.
    `engine` is the name of the one engine that plays so, if there is just one.
    """

    name: str
    title: str
    played_by: str
    traversal: type[Traversal]
    differences: Differences = frozenset()
    engine: str = ""
    compared_with: str = "guide"
