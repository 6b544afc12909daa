"""`play`: a dialogue in the terminal, against the fake world."""

from tarinoi_debugger.cli.options import (
    AsJson,
    CommittedOnly,
    Rules,
    Source,
    StartCard,
    WorldFile,
    open_story,
    open_world,
)


def play(
    source: Source,
    start: StartCard = None,
    rules: Rules = None,
    committed_only: CommittedOnly = False,
    world: WorldFile = None,
    as_json: AsJson = False,
) -> None:
    """Play a dialogue in the terminal.

    Type help while playing to see what you can do. With --json, each command on standard input is answered by
    one line of events.
    """
    from tarinoi_debugger.session.player import Player
    from tarinoi_debugger.session.session import Session

    story = open_story(source, rules, committed_only)
    player = Player(Session(story, open_world(world, story)))
    if as_json:
        from tarinoi_debugger.cli.play_json import play_json

        play_json(player, start)
    else:
        from tarinoi_debugger.cli.play_text import TextPlay

        TextPlay(player).run(start)
