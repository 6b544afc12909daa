"""The dialogues that can be started now, of which an ending offers the first few."""

from PySide6.QtGui import QColor

from tarinoi_debugger.app.playing.news import News
from tarinoi_debugger.app.playing.talks import Talk
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.rows import Deed, Look, Row, button, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.runner import Phase

_AT_AN_ENDING = 5


def suggestions(workspace: Workspace) -> list[Talk]:
    """What an ending offers by number. With one dialogue in all, Talk again is enough."""
    story = workspace.story
    if workspace.session.now.state.phase is not Phase.ENDED or not story.format.keeps_seen or len(story.starts) < 2:
        return []
    return [talk for talk in talks_now(workspace)[:_AT_AN_ENDING] if not talk.objection]


def ending_rows(workspace: Workspace, start: str) -> list[Row]:
    c, rows = colors(), []
    if workspace.story.format.keeps_seen and len(workspace.story.starts) > 1:
        allowed = sum(not talk.objection for talk in talks_now(workspace))
        everyone = link("Talk to…", workspace.talk_requested.emit)
        rows.append(Row(runs=(everyone, words(f"  {count(allowed, 'dialogue')} can be started now", c.muted)), space=8))
    for number, talk in enumerate(suggestions(workspace), 1):
        rows.append(
            Row(
                runs=(words(shorten(talk.title, 80), c.muted if talk.news is News.NOTHING else c.text),),
                mark=words(str(number), c.accent, bold=True),
                aside=words(talk.mark, talk_color(talk), small=True) if talk.mark else None,
                look=Look.TAKEN_OPTION if talk.news is News.NOTHING else Look.OPTION,
                authored=True,
                space=5,
                deed=Deed(workspace.talk, (talk.start,)),
                tip=f"{talk.board}\n{talk.detail}".strip(),
            )
        )
    if objection := workspace.talks.objection(workspace.session, workspace.game, start):
        return [*rows, note(f"This dialogue cannot be started again now: {objection}.")]
    tip = "Another visit, in the world as this one left it"
    return [*rows, button("Talk again", Deed(workspace.talk, (start,)), tip=tip)]


def talks_now(workspace: Workspace) -> list[Talk]:
    return workspace.talks.at(workspace.session, workspace.game)


def talk_color(talk: Talk) -> QColor:
    c = colors()
    return c.muted if talk.objection else {News.NEW: c.good, News.UNMET: c.accent}.get(talk.news, c.muted)
