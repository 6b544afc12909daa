"""`export`: a board or the map as a picture, a diagram or a Yarn script."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.paths import expanded
from tarinoi_debugger.cli.options import CommittedOnly, RulesOption, Source, WorldFile, list_problems, open_world
from tarinoi_debugger.cli.streams import print_aside
from tarinoi_debugger.story.phrases import harmless

if TYPE_CHECKING:
    from tarinoi_debugger.session.playlog import PlayLog
    from tarinoi_debugger.session.run.session import Session
    from tarinoi_debugger.story.story import Story


def export(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .svg, .png, .dot, .mmd or .yarn.")],
    board: Annotated[
        str | None,
        typer.Option("--board", metavar="BOARD", help="Its id, name or label. Not needed if there is only one."),
    ] = None,
    game_map: Annotated[bool, typer.Option("--map", help="Write the map of the whole game, and not a board.")] = False,
    around: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --map: only the neighbourhood of this variable, dialogue or card."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option("--log", metavar="LOG", help="Draw this run's path and last verdicts on a picture.")
    ] = None,
    rules: RulesOption = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
) -> None:
    """Write a board or the map as SVG, PNG, Graphviz DOT, Mermaid or Yarn."""
    from tarinoi_debugger.app.lookup import board_called
    from tarinoi_debugger.base.files import write_atomically
    from tarinoi_debugger.export.boards import WRITERS, check_destination, format_of
    from tarinoi_debugger.export.map import MAP_FORMATS
    from tarinoi_debugger.session.playlog import read_log
    from tarinoi_debugger.sources import is_address, open_project
    from tarinoi_debugger.sources.stamp import content_path

    out = expanded(out)
    suffix = format_of(out, MAP_FORMATS) if game_map else format_of(out)
    if game_map and board is not None:
        raise InputError("--map writes the whole game, so leave out --board. For one dialogue's links, use --around.")
    if around is not None and not game_map:
        raise InputError("--around chooses a part of the map. Add --map.")
    if log and suffix in WRITERS:
        raise InputError("--log draws on a picture. Export .svg or .png, or leave it out.")
    run = read_log(expanded(log)) if log else None
    project = open_project(source)
    check_destination(out, None if is_address(source) else content_path(expanded(Path(source))))
    chosen = rules and rules.value
    story = (
        run.story_in(project, chosen, committed_only=committed_only)
        if run
        else project.story(chosen, committed_only=committed_only)
    )
    list_problems(story)
    open_world(world, story)  # Every command takes a world, and refuses a bad one alike.
    if game_map:
        content, notes = _map(story, around, suffix, run)
    else:
        board = board_called(story, board)
        content, notes = WRITERS[suffix](story, board) if suffix in WRITERS else _draw(story, board, suffix, run)
    write_atomically(out, content)
    for note in notes:
        print_aside(f"note: {note}")
    print(harmless(f"{out} was written."))


def _draw(story: "Story", board: str, suffix: str, log: "PlayLog | None") -> tuple[bytes, list[str]]:
    from tarinoi_debugger.gui.launch import start_offscreen
    from tarinoi_debugger.session.explain.why import explain

    start_offscreen()
    from tarinoi_debugger.gui.board.painting.pictures import PicturedRun, picture

    play, notes = None, list[str]()
    if log:
        session, notes = _replayed(story, log)
        play = PicturedRun(session.now, explain(session))
    content, more = picture(story, board, suffix, play, lambda *_: None)
    return content, notes + more


def _map(story: "Story", around: str | None, suffix: str, log: "PlayLog | None") -> tuple[bytes | str, list[str]]:
    from tarinoi_debugger.analysis.map.charts import neighbourhood, whole
    from tarinoi_debugger.analysis.map.folders import Folders
    from tarinoi_debugger.analysis.map.game_map import GameMap
    from tarinoi_debugger.analysis.map.marks import Marks
    from tarinoi_debugger.app.lookup import subject_called
    from tarinoi_debugger.export.map import MAP_WRITERS

    game = GameMap(story, lambda *_: None)
    if not game.dialogues:
        raise InputError("This project has no dialogues, so it has no map.")
    folders = Folders(game.dialogues.values())
    chart = whole(game, folders, folders.all) if around is None else neighbourhood(game, subject_called(game, around))
    if suffix in MAP_WRITERS:
        return MAP_WRITERS[suffix](chart)

    from tarinoi_debugger.gui.launch import start_offscreen

    start_offscreen()
    from tarinoi_debugger.gui.features.map.picture import map_picture

    marks, notes = Marks(game), list[str]()
    if log:
        session, notes = _replayed(story, log)
        marks.follow(session.now)
    content, more = map_picture(chart, suffix, marks, lambda *_: None)
    return content, notes + more


def _replayed(story: "Story", log: "PlayLog") -> tuple["Session", list[str]]:
    from tarinoi_debugger.session.playlog import replay

    outcome = replay(story, log)
    if outcome.difference:
        outcome.notes.append(f"The picture shows the run as far as its first difference. {outcome.difference.message}")
    return outcome.session, outcome.notes
