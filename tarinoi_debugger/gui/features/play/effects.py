"""Making an effect fail from the Play panel, and what is on offer while play waits for it."""

from itertools import takewhile

from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.rows import Deed, Row, button, outcome
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.edits import SetStub
from tarinoi_debugger.session.run.history import calls_in
from tarinoi_debugger.session.world.fake_world import FAILS_AS_TOLD, Stub
from tarinoi_debugger.story.commands import Next
from tarinoi_debugger.story.events import Halted
from tarinoi_debugger.story.phrases import call_text

_INDENT = 18


def latest_effects(workspace: Workspace) -> dict[tuple[str | None, str], Deed]:
    """By card and wording, the effects of the last move, each with the deed that plays it again and has it fail."""
    story, now = workspace.story, workspace.session.now
    if not story.format.waits_for_effects:
        return {}
    return {
        (call.card, call_text(call.function, call.args, story)): Deed(_fail, (workspace, step.number, call.function))
        for step in takewhile(lambda step: step is now or not step.rested, now.backward())
        for call in calls_in(step)
        if not call.failure and story.function(call.function).returns == "void"
    }


def halted_rows(workspace: Workspace, halted: Halted) -> list[Row]:
    rows = [outcome("An effect failed", halted.message, "✕", colors().bad, Deed(workspace.reveal, (halted.card,)))]
    now, tint = workspace.session.now, rows[0].tint
    failed = next((call.function for step in now.backward() for call in calls_in(step) if call.failure), "")
    if (stub := now.world.stubs.get(failed)) and stub.fails:
        mend = Deed(workspace.do, (SetStub(failed, None), Next()))
        rows.append(button("Let it succeed", mend, indent=_INDENT, tint=tint, tip="Remove its stub, and try again"))
    return [*rows, button("Try again", Deed(workspace.do, (Next(),)), indent=_INDENT, tint=tint)]


def _fail(workspace: Workspace, step: int, function: str) -> None:
    session = workspace.session
    if command := session.steps[step].command:
        session.go_to(step - 1)
        workspace.do(SetStub(function, Stub(fails=FAILS_AS_TOLD)), command)
