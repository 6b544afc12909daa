"""Setting up the Godot test game, with a script of the tests' own in place of its buttons."""

import re
import shutil
from pathlib import Path

from tarinoi_debugger.base.files import resource

PLAYER = Path(__file__).with_name("godot_player.gd")


def build(folder, script=PLAYER):
    """The command that runs the game, or None if there is no Godot. The game's arguments may follow it."""
    godot = shutil.which("godot")
    if not godot:
        return None
    shutil.copytree(resource("recorders", "godot"), folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    shutil.copy(script, folder)
    scene = folder / "game.tscn"
    scene.write_text(scene.read_text(encoding="utf-8").replace("game.gd", script.name), encoding="utf-8")
    list_classes(folder)
    return [godot, "--headless", "--no-header", "--path", str(folder), "--"]


def list_classes(folder):
    """Of all that the editor's import does in ten seconds, the game needs only this."""
    entries = [
        f'{{"base": &"RefCounted", "class": &"{named[1]}", "icon": "", "is_abstract": false, "is_tool": false, '
        f'"language": &"GDScript", "path": "res://{script.relative_to(folder).as_posix()}"}}'
        for script in folder.rglob("*.gd")
        if (named := re.search(r"^class_name (\w+)", script.read_text(encoding="utf-8"), re.MULTILINE))
    ]
    (folder / ".godot").mkdir(exist_ok=True)
    (folder / ".godot" / "global_script_class_cache.cfg").write_text(f"list=[{', '.join(entries)}]\n", encoding="utf-8")
