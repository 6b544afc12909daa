"""Which engine a game uses: what its game file says, or else what its snapshot's place gives away."""

from pathlib import Path

from tarinoi_debugger.app.game.kept import KeptGame
from tarinoi_debugger.app.opening import SAMPLES, LeftAt, OpenProject

ANSWERS = {"godot": "Godot", "unity": "Unity", "unreal": "Unreal", "guide": "Our own runtime", "plugin": "Not sure"}
_SNAPSHOT_FOLDERS = {"/tarinoi/bundled/": "godot", "/streamingassets/tarinoi/": "unity", "/content/tarinoi/": "unreal"}


def engine_of_snapshot(path: Path | None) -> str:
    """Each plugin keeps its snapshot in a folder of its own. Empty for any other file."""
    place = path.as_posix().casefold() if path and path.suffix.casefold() == ".db" else ""
    found = [(place.rfind(folder), engine) for folder, engine in _SNAPSHOT_FOLDERS.items() if folder in place]
    return max(found)[1] if found else ""


def as_the_game_plays(opened: OpenProject, left: LeftAt, *, keep_rules: bool) -> OpenProject:
    """With the game file's settings. Rules that the user picked since it named its engine stay as they were left."""
    if not opened.story.format.has_plugins:
        return opened
    game = KeptGame(opened.story, opened.source).game
    engine = game.engine or engine_of_snapshot(opened.content)
    is_news = game.engine != left.engine if game.engine else left.rules is None
    rules = engine if engine and is_news and not keep_rules else opened.story.rules
    return opened.under(rules, opened.committed_only, game.history_store)


def should_ask(opened: OpenProject, kept: KeptGame) -> bool:
    return opened.story.format.has_plugins and opened.source not in SAMPLES and not (kept.game.engine or kept.trouble)
