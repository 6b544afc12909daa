"""Loading a saved position beside the world that the user has chosen."""

from pathlib import Path

from tarinoi_debugger.session.playlog.save import read_save
from tarinoi_debugger.session.run.edits import LoadWorld
from tarinoi_debugger.session.run.session import FromSave, Session
from tarinoi_debugger.story.commands import Reconsider
from tarinoi_debugger.story.runner import Phase
from tarinoi_debugger.story.story import Story


def load_position(path: Path, story: Story, chosen: LoadWorld) -> Session:
    """Play goes on in the save's world, and starting afresh returns to `chosen`."""
    session = read_save(path, story)
    session.from_save = FromSave(path.name, chosen)
    return session


def decide_again(session: Session) -> None:
    """A saved menu may be out of date, and holds no reasons. Call this once the run has the user's bindings."""
    if session.now.state.phase is Phase.MENU:
        session.do(Reconsider())
