"""The rules of each official plugin: the `plugin` rules, and what is that engine's alone."""

from tarinoi_debugger.formats.tarinoi import differences as d
from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN, PluginWalk
from tarinoi_debugger.formats.tarinoi.rules.rule_set import RuleSet
from tarinoi_debugger.story.values import Argument


class GodotWalk(PluginWalk):
    @staticmethod
    def pin_named(result: Argument) -> str:
        if isinstance(result, float) and result.is_integer():
            return f"{result:.1f}"
        return "<null>" if result is None else PluginWalk.pin_named(result)


class UnityWalk(PluginWalk):
    @staticmethod
    def pin_named(result: Argument) -> str:
        return str(result) if isinstance(result, bool) else PluginWalk.pin_named(result)


def _engine(name: str, traversal: type[PluginWalk], *differences: str) -> RuleSet:
    return RuleSet(
        name=name.lower(),
        title=f"{name}: as its official plugin plays",
        played_by=f"In {name}",
        engine=name,
        traversal=traversal,
        differences=PLUGIN.differences.union(differences),
    )


GODOT = _engine("Godot", GodotWalk, d.NO_BARE_VALUES, d.SORTED_EFFECTS, d.STRICT_FIELDS, d.STRICT_ONCE, d.TEXT_IS_FALSE)
UNITY = _engine("Unity", UnityWalk, d.NO_BARE_VALUES, d.TRIMS_ANY_SPACE, d.STRICT_PLAYER)
UNREAL = _engine("Unreal", PluginWalk, d.BARE_VALUES, d.NOTHING_AFTER_CALL, d.ANY_CASE, d.STRICT_ONCE, d.STRICT_PLAYER)
