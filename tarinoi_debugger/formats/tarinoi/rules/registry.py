"""Every rule set, in the order of the menu. A new one is a file in this folder, and an entry here."""

from tarinoi_debugger.formats.tarinoi.rules.engines import GODOT, UNITY, UNREAL
from tarinoi_debugger.formats.tarinoi.rules.guide import GUIDE
from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN

RULE_SETS = {rules.name: rules for rules in (GUIDE, PLUGIN, GODOT, UNITY, UNREAL)}
