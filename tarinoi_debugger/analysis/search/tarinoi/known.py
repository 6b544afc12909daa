"""What the search has been taught. Under anything else it may find a way, but it proves nothing."""

from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.formats.tarinoi.rules.engines import GodotWalk, UnityWalk
from tarinoi_debugger.formats.tarinoi.rules.guide import GuideWalk
from tarinoi_debugger.formats.tarinoi.rules.plugin import PluginWalk
from tarinoi_debugger.formats.tarinoi.rules.registry import RULE_SETS
from tarinoi_debugger.story import operations as op

OPERATIONS = {op.SET_FLAG, op.CLEAR_FLAG, op.TOGGLE_FLAG, op.SET_NUMBER, op.ADD, op.SET_TEXT}
OPERATIONS |= {op.IS_SET, op.SAME_NUMBER, op.AT_LEAST, op.MORE, op.AT_MOST, op.LESS, op.SAME_TEXT}
_TRAVERSALS = {GuideWalk, PluginWalk, GodotWalk, UnityWalk}
_DIFFERENCES = {d.STRICT_FIELDS, d.TEXT_IS_FALSE, d.COUNTS_ARGUMENTS}
# These have done their work by the time a card has been read.
_DIFFERENCES |= {d.NO_DRAFT_DELETIONS, d.NO_NEGATIVES, d.ASCII_ONLY, d.EMPTY_NAMES, d.NO_BARE_VALUES, d.BARE_VALUES}
_DIFFERENCES |= {d.NOTHING_AFTER_CALL, d.ANY_CASE, d.SORTED_EFFECTS, d.TRIMS_ANY_SPACE, d.STRICT_ONCE, d.STRICT_PLAYER}


def knows_rules(name: str) -> bool:
    rules = RULE_SETS[name]
    return rules.traversal in _TRAVERSALS and rules.differences <= _DIFFERENCES
