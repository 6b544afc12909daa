"""`serve`: the raw protocol on standard input and output. docs/reference/serve.md describes it."""

import sys

from tarinoi_debugger.cli.options import CommittedOnly, RulesOption, Source, WorldFile, open_story, open_world
from tarinoi_debugger.cli.streams import print_aside, print_json


def serve(
    source: Source, rules: RulesOption = None, committed_only: CommittedOnly = False, world: WorldFile = None
) -> None:
    """Play over standard input and output, with the caller as the world.

    Each line is one JSON command, and is answered by one line of events. Begin with "start", quotes included.
    """
    from tarinoi_debugger.cli.serve.lines import lines
    from tarinoi_debugger.cli.serve.playbook_run import PlaybookRun
    from tarinoi_debugger.cli.serve.project_run import ProjectRun
    from tarinoi_debugger.cli.serve.server import Server
    from tarinoi_debugger.formats.playbook.story import PlaybookStory

    story = open_story(source, rules, committed_only)
    given = open_world(world, story)
    if isinstance(story, PlaybookStory):
        run: PlaybookRun | ProjectRun = PlaybookRun(story)
        passed_over = bool(given.variables or given.stubs)
    else:
        run = ProjectRun(story, given)
        passed_over = not all(stub.unbound for stub in given.stubs.values())
    if passed_over:
        print_aside("warning: the world file answers no request, since the caller is the world.")
    server = Server(story, run)
    for line in lines(sys.stdin.buffer):
        print_json({"events": server.answer(line)})
