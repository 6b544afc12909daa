"""The rows above the board that say how things stand with the running game."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtGui import QColor

from tarinoi_debugger.app.live.attachment import Attachment
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.banner import Banner
from tarinoi_debugger.gui.widgets.rows import Row, TextSpan, link, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.live.driving import Drive
from tarinoi_debugger.session.live.following import Parting
from tarinoi_debugger.session.live.messages import HOST
from tarinoi_debugger.story.phrases import count, full_stop, quote_card, shorten

_LONGEST = 320
_MOST_NOTES = 3


class Deeds(NamedTuple):
    go_to_game: Callable[[], object]
    play_this: Callable[[], object]
    return_to_own: Callable[[], object]
    explain: Callable[[Parting], object]
    show_parting: Callable[[Parting], object]
    stop: Callable[[], object]


class GameBanner(Banner):
    def __init__(
        self, attachment: Attachment, workspace: Workspace, deeds: Deeds, has_own_run: Callable[[], bool]
    ) -> None:
        super().__init__("The running game")
        self._attachment, self._workspace, self._deeds, self._has_own_run = attachment, workspace, deeds, has_own_run
        self._said: list[Row] = []
        self._closed: Parting | None = None

    def refresh(self) -> None:
        attachment = self._attachment
        if not (attachment.listener or attachment.log or attachment.trouble):
            self._said = []
            self.hide()
        elif (rows := self._rows_now()) != self._said:
            self._said = rows
            self.tell(self._rows_now)

    def _rows_now(self) -> list[Row]:
        attachment, c = self._attachment, colors()
        rows = [self._heading()]
        if attachment.trouble:
            rows.append(_row("✕", c.bad, attachment.trouble))
        rows += self._hold()
        if attachment.drive:
            rows += self._driving(attachment.drive)
        if self._showing:
            rows += self._parting()
            if attachment.run and attachment.run.mishap:
                rows.append(_row("!", c.warning, attachment.run.mishap))
        return rows

    @property
    def _showing(self) -> bool:
        follower = self._attachment.follower
        return follower is not None and follower.session is self._workspace.session

    def _heading(self) -> Row:
        attachment, deeds, c = self._attachment, self._deeds, colors()
        run, follower, now = attachment.run, attachment.follower, self._workspace.session.now
        links = [link("My own run", deeds.return_to_own)] if self._has_own_run() else []
        if not (run and attachment.live):
            color, title = c.muted, "The game has left" if self._showing else "Waiting for a game"
            if attachment.listener:
                text = f"Listening on {HOST}:{attachment.listener.port}."
            else:
                title, text = (f"Waiting for {attachment.log.path.name}" if attachment.log else "Not attached"), ""
        else:
            color, title = c.good, f"Following {attachment.log.path.name if attachment.log else run.title}"
            text = "" if attachment.log else "What you do here happens in the game."
            if not follower:
                color, text = c.warning, "Open the Tarinoi project that it plays."
            elif not self._showing:
                color, title, text = c.warning, "This is your own run", "The game is not affected."
                links = [link("Go to the game", deeds.go_to_game)]
                links += [link("Play this in the game", deeds.play_this)] if attachment.game and now.state.start else []
            elif now is not follower.tip:
                color, title, text = c.warning, "Looking back", f"The game is at step {follower.tip.number:,}."
                links = [link("Go to the game", deeds.go_to_game)]
        runs = (words(f"{title}. ", c.text, bold=True), words(f"{text} ", c.muted), *_listed(links))
        stop = link("Stop" if attachment.listener or attachment.log else "Close", deeds.stop)
        return Row(runs=runs, mark=words("●", color), aside=stop)

    def _hold(self) -> Iterator[Row]:
        attachment, story = self._attachment, self._workspace.story
        if card := attachment.held_at:
            hit = attachment.hit
            cause = f" {full_stop(hit.breakpoint.title(story))}" if hit and hit.breakpoint.target != card else ""
            cause += f" The breakpoint’s condition has no value. {hit.error}" if hit and hit.error else ""
            text = full_stop(f"The game is held before {quote_card(story, card)}") + cause
            yield _row("■", colors().bad, text, link("Let it go on", attachment.release))

    def _driving(self, drive: Drive) -> Iterator[Row]:
        c, stop = colors(), self._attachment.stop_driving
        if not drive.begun:
            yield _row("›", c.muted, "Your run will be played as soon as the game attaches.", link("Cancel", stop))
        elif not drive.over:
            yield _row("›", c.accent, f"Playing your run: move {drive.done:,} of {drive.total:,}.", link("Stop", stop))
        elif drive.difference:
            yield _row("✕", c.bad, drive.difference.message, link("Close", stop))
        else:
            yield _row("✓", c.good, f"The game played your run: {count(drive.total, 'move')}.", link("Close", stop))
        for note in list(drive.notes)[:_MOST_NOTES] if drive.over else ():
            yield _row("•", c.muted, note)

    def _parting(self) -> Iterator[Row]:
        """The difference that the user stands at, or else the latest."""
        follower, now, deeds = self._attachment.follower, self._workspace.session.now, self._deeds
        if not (follower and follower.partings):
            return
        partings = follower.partings
        shown = len(partings) - 1
        if now is not follower.tip:
            earlier = (index for index, each in enumerate(partings) if each.difference.step > now.number - 1)
            shown = next(earlier, shown)
        elif partings[shown] is self._closed:
            return
        parting = partings[shown]
        links = [link("Go there", deeds.show_parting, parting)] if now is not parting.actual else []
        links.append(link("Why it was expected", deeds.explain, parting))
        links += [link("Previous", deeds.show_parting, partings[shown - 1])] if shown else []
        links += [link("Close", self._close, parting)] if now is follower.tip else []
        which = f" ({shown + 1:,} of {len(partings):,})" if len(partings) > 1 else ""
        yield _row("✕", colors().bad, f"Step {parting.difference.step:,}{which}: {parting.difference.message}", *links)

    def _close(self, parting: Parting) -> None:
        self._closed = parting
        self.refresh()


def _row(sign: str, color: QColor, text: str, *links: TextSpan) -> Row:
    runs = (words(f"{shorten(text, _LONGEST)} ", colors().text), *_listed(list(links)))
    return Row(runs=runs, mark=words(sign, color, bold=True), space=2)


def _listed(links: list[TextSpan]) -> list[TextSpan]:
    return [part for each in links for part in (words(" · ", colors().muted), each)][1:]
