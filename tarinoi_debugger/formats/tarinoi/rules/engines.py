"""The rules of each official plugin: the `plugin` traversal, and what is that engine's alone."""

from msgspec.structs import replace

from tarinoi_debugger.formats.tarinoi.rules.plugin import PLUGIN

GODOT = replace(PLUGIN, name="godot", title="Godot", played_by="In Godot")
UNITY = replace(PLUGIN, name="unity", title="Unity", played_by="In Unity")
UNREAL = replace(PLUGIN, name="unreal", title="Unreal", played_by="In Unreal")
