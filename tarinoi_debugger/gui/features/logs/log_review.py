"""An opened log in the strip: its incidents and changes, one at a time, with play standing at each."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tarinoi_debugger.app.logs.replay import OpenedLog
from tarinoi_debugger.app.playing.kept_runs import name_of
from tarinoi_debugger.gui.features.logs.replay_strip import ReplayStrip
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.playlog import Difference, Replay
from tarinoi_debugger.session.playlog.differences.comparing import name_card
from tarinoi_debugger.session.playlog.differences.effects import ChangedEffect
from tarinoi_debugger.session.playlog.incidents import Incident, IncidentKind, incident_title
from tarinoi_debugger.session.playlog.recording import clock
from tarinoi_debugger.session.playlog.reviewing import face_decision
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.run.step import Step
from tarinoi_debugger.story.phrases import count, leaf

Finding = Incident | Difference | ChangedEffect
Buttons = Mapping[str, Callable[[], object]]


class Commands(NamedTuple):
    """`copy_report` takes a title and remarks. `explain` brings Why into view."""

    shorten: Callable[[], None]
    copy_report: Callable[[str, list[str]], None]
    replay_renamed: Callable[[Path, dict[str, str]], None]
    explain: Callable[[], None]


class LogReview:
    def __init__(self, workspace: Workspace, strip: ReplayStrip, commands: Commands) -> None:
        self._workspace, self._strip, self._commands = workspace, strip, commands

    def show(self, opened: OpenedLog, more: str, wanted: Callable[[Finding], bool] | None = None) -> None:
        """At the `wanted` finding. Else at the first difference, the first incident or the end, whichever there is."""
        result = opened.carried.result
        through = result.played_through or result.session
        places: dict[Finding, tuple[Session, Step]] = {}
        for found in (result.incidents, result.differences):
            places.update((each, (through, at)) for each, at in found.items())
        places.update(
            (each, (through, through.steps[min(each.step, len(through.steps) - 1)])) for each in result.effects
        )
        if result.difference:
            places[result.difference] = result.session, result.session.now
        places = dict(sorted(places.items(), key=lambda item: item[0].line))
        first = next(filter(wanted, places), None) if wanted else None
        first = first or result.difference or next((each for each in places if isinstance(each, Incident)), None)
        if first:
            self._go_to(opened, places, first, more)
            return
        if not opened.log.holds_play:
            self._strip.tell(f"{name_of(opened.log.path)} holds no play", "No dialogue was recorded in it.")
            return
        end, steps = (result.session, result.session.now), count(result.session.now.number, "step")
        buttons = dict(self._writing_up(end, "", [opened.log.recording.in_words()]))
        if places:
            buttons = {"Show the change": partial(self._go_to, opened, places, next(iter(places)), ""), **buttons}
        changed = f", with {count(len(places), 'changed effect')}" if places else ""
        self._strip.tell(
            f"✓ {name_of(opened.log.path)} plays as recorded: {steps}{changed}",
            f"{opened.log.recording.in_words()} {more}".strip(),
            notes=[*(each.message for each in result.effects if each.variable), *_notes(opened)],
            buttons={**self._renaming(opened), **buttons},
        )

    def show_difference(self, subject: str, result: Replay) -> None:
        assert result.difference
        place = result.session, result.session.now
        self._commands.explain()
        self._tell_difference(subject, result.difference, place, "", result.notes, {})

    def _go_to(self, opened: OpenedLog, places: dict[Finding, tuple[Session, Step]], found: Finding, more: str) -> None:
        result, name, order = opened.carried.result, name_of(opened.log.path), list(places)
        run, at = places[found]
        if isinstance(found, Difference) and found is not result.difference:
            run.stand_at(at)
            face_decision(run, found)
            at = run.now
        self._stand((run, at), found.card if found.card != at.state.card else None)  # The board follows play.
        index, buttons = order.index(found), dict(self._renaming(opened))
        if order[1:]:
            following = partial(self._go_to, opened, places, order[(index + 1) % len(order)], "")
            buttons[f"Show next ({index + 1} of {len(order)})"] = following
        facts = opened.log.recording.in_words()
        if isinstance(found, Difference):
            guesses = [each.in_words() for each in opened.renames if not each.certain]
            more = " ".join(filter(None, (*guesses, facts, more)))
            self._tell_difference(f"{name} differs", found, (run, at), more, _notes(opened), buttons)
            return
        if isinstance(found, Incident):
            title, time = incident_title(run.story, found), found.seconds
            when = f"at step {found.step:,}" + (f", {clock(time)} in" if time is not None else "")
            what = "the game hung" if found.kind is IncidentKind.HANG else found.kind.label
            holds = "" if result.difference or found.kind is IncidentKind.HANG else "The log plays as recorded."
        else:
            title, when, what, holds = "", f"at step {found.step:,}", "changed effect", ""
        self._strip.tell(
            f"✕ {name}: {what} {when}",
            " ".join(filter(None, (found.message, holds, facts, more))),
            alarming=True,
            notes=_notes(opened),
            buttons={**buttons, **self._writing_up((run, at), title, [found.message, facts])},
        )

    def _tell_difference(
        self,
        subject: str,
        found: Difference,
        place: tuple[Session, Step],
        more: str,
        notes: list[str],
        buttons: Buttons,
    ) -> None:
        run, at = place
        card = f"It goes another way at {name_card(run.story, found.card)}." if found.card else ""
        line = f"That is line {found.line:,} of the log." if found.line else ""
        before = "Play stands just before it." if at.number < found.step else ""
        self._strip.tell(
            f"✕ {subject} at step {found.step:,}",
            " ".join(filter(None, (card, found.cause, line, before, more))),
            sides=(found.recorded, found.actual),
            notes=notes,
            buttons={**buttons, "Show why": partial(self._stand, place, found.card)},
        )

    def _renaming(self, opened: OpenedLog) -> Buttons:
        guesses = {each.old: each.new for each in opened.renames if each.new and not each.certain}
        names = ", ".join(map(leaf, guesses.values())) if len(guesses) == 1 else "the new names"
        again = partial(self._commands.replay_renamed, opened.log.path, opened.log.renames | guesses)
        return {f"Replay with {names}": again} if guesses else {}

    def _writing_up(self, place: tuple[Session, Step], title: str, remarks: list[str]) -> Buttons:
        """These are about the step that the strip names, wherever the user has gone since."""

        def there(command: Callable[[], None]) -> None:
            self._return_to(place)
            command()

        return {
            "Shorten": partial(there, self._commands.shorten),
            "Copy bug report": partial(there, partial(self._commands.copy_report, title, remarks)),
        }

    def _stand(self, place: tuple[Session, Step], card: str | None) -> None:
        self._return_to(place)
        self._commands.explain()
        if card and self._workspace.story.card(card):
            self._workspace.reveal(card)

    def _return_to(self, place: tuple[Session, Step]) -> None:
        (run, at), workspace = place, self._workspace
        at.rested = True
        if workspace.session is not run:
            run.stand_at(at)
            workspace.use(run)
        elif run.now is not at:
            run.stand_at(at)
            workspace.announce_move()


def _notes(opened: OpenedLog) -> list[str]:
    return [*(each.in_words() for each in opened.renames), *opened.carried.result.notes]
