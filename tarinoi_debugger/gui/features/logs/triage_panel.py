"""The Logs panel: a folder of logs, summed up by what went wrong in them and what has changed."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication

from tarinoi_debugger.app.logs.batch import Batch, Summary, accept_groups, triage_logs
from tarinoi_debugger.app.logs.renaming import carry_over
from tarinoi_debugger.app.logs.triage import Group, by_cause
from tarinoi_debugger.base.progress import Progress, stage
from tarinoi_debugger.gui.shell.actions import confirm
from tarinoi_debugger.gui.shell.error_dialog import show_failure
from tarinoi_debugger.gui.shell.layouts import stacked
from tarinoi_debugger.gui.shell.tasks import Task
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.file_dialogs import ask_for_folder, ask_to_open
from tarinoi_debugger.gui.widgets.page import Page
from tarinoi_debugger.gui.widgets.panel import Panel
from tarinoi_debugger.gui.widgets.rows import Deed, Lead, Row, link, note, words
from tarinoi_debugger.gui.workspace.opening import Opener
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.story.phrases import count, shorten
from tarinoi_debugger.story.story import Project

_AT_ONCE = 100
_INDENT = 14


class TriagePanel(Panel):
    """`filled`: there is a new list. `chosen`: open the log of this group's sighting. `save_requested`: a short run."""

    filled = Signal()
    chosen = Signal(object, object)
    save_requested = Signal(object)

    def __init__(self, opener: Opener, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.page = Page("Logs", headed=True)
        self.setFocusProxy(self.page)
        stacked(self.page, on=self)
        self._opener = opener
        self._task: Task | None = None
        self._folder = Path()
        self._summary: Summary | None = None
        self._causes: list[tuple[Group, list[Group]]] = []
        self._replayed_on: Project | None = None
        self._listed = _AT_ONCE
        self._told: list[str] = []
        self._carried: dict[str, str] = {}
        self._current = self._logs_listed = 0
        opener.changed.connect(self.request_refresh)
        opener.arrived.connect(self._forget)

    def browse(self) -> None:
        ask_for_folder(self.window(), "Open a folder of logs", self.open)

    def open(self, folder: Path, told: list[str] | None = None) -> None:
        """`told` is what came of rewriting its logs."""
        project = self._opener.opened.project

        def show(summary: Summary) -> None:
            self._folder, self._summary, self._replayed_on = folder, summary, project
            self._listed, self._current, self._logs_listed = _AT_ONCE, 0, 0
            self._told, self._causes = told or [], by_cause(summary.groups)
            self.filled.emit()
            self.request_refresh()
            self.page.scroll_to_top()

        if self._task:
            self._task.cancel()
        failed = partial(show_failure, self.window(), "The logs were not read")
        self._task = Task(partial(triage_logs, project, [folder]), self, show, failed)
        self.workspace.working.emit(self._task)

    def _forget(self) -> None:
        if self._task:
            self._task.cancel()
        self._summary = self._replayed_on = None
        self._carried = {}
        self.request_refresh()

    def refresh(self) -> None:
        if self._summary is None:
            hint = "Open a folder of play logs, to see each dead end, hang, error and change in them once."
            self.page.show_rows([note(hint), note("", link("Open a folder of logs…", self.browse))])
            return
        c, logs, groups = colors(), self._summary.logs, self._summary.groups
        errors = [each.error for each in logs if each.error]
        sighted = {sighting.log for group in groups for sighting in group.logs}
        errors += [
            f"{each.log}: it names no card of this project."
            for each in logs
            if each.status == "changed" and each.log not in sighted
        ]
        tally = Counter({"with something to see": len(sighted), "unusable": len(errors)})
        tally["fine"] = len(logs) - tally.total()
        stale = " The project has changed since." if self._replayed_on is not self._opener.opened.project else ""
        facts = f"{', '.join(f'{n:,} {what}' for what, n in tally.items() if n)}.{stale}"
        heading = words(f"{count(len(logs), 'log')} in {shorten(self._folder.name)}", c.text, bold=True)
        again = link("replay again", self.open, self._folder)
        rows = [Row(runs=(words(facts, c.warning if stale else c.muted, small=True),), heading=heading, aside=again)]
        rows += [note(sentence) for sentence in self._told[: self._listed]]
        rows += self._rename_rows(self._summary)
        for number in range(min(len(self._causes), self._listed)):
            rows += self._group_rows(number, len(logs))
        for error in errors[: self._listed]:
            mark, text = words("unusable", c.muted, bold=True, small=True), error.replace(str(self._folder), "…")
            rows.append(Row(runs=(words(text, c.muted),), mark=mark, lead=Lead.PILL, space=8))
        if max(len(self._causes), len(errors), len(self._told)) > self._listed:
            rows.append(note("", link("Show more", self._list_more), space=8))
        self.page.show_rows(rows)

    def _group_rows(self, number: int, total: int) -> list[Row]:
        """One line, but for the group that was last gone to."""
        c, dot, (group, sequels) = colors(), words(" · ", colors().muted), self._causes[number]
        later = [words(f"  and {count(len(sequels), 'later change')}", c.muted, small=True)] if sequels else []
        share, color = f"{len(group.logs):,} of {total:,}", c.bad if group.is_incident else c.warning
        title = Row(
            runs=(words(group.title, c.text, bold=number == self._current), *later),
            mark=words(share, color, bold=True, small=True),
            aside=words(shorten(group.board or "", 24), c.muted, small=True),
            lead=Lead.PILL,
            deed=Deed(self._choose, (number, 0)),
            tip=shorten(group.message, 400),
        )
        if number != self._current:
            return [title]
        links = [link("Copy ticket", self._write_up, number, False), dot]
        links += [link("Save short log…", self._write_up, number, True), dot] if group.is_incident else []
        if not group.is_incident and group.card and self._replayed_on is self._opener.opened.project:
            links += [link("Accept…", self._accept, number), dot]
        listed = self._logs_listed
        links += [link("Hide logs" if listed else "List logs", self._list_logs, 0 if listed else _AT_ONCE)]
        rows = [title, note("", *links, indent=_INDENT, space=0)]
        for index, each in enumerate(group.logs[:listed]):
            times = f", {each.times:,} times" if each.times > 1 else ""
            name = link(str(Path(each.log).relative_to(self._folder)), self._choose, number, index)
            rows.append(note("", name, words(f" step {each.step:,}{times}", c.muted), indent=2 * _INDENT, space=0))
        if 0 < listed < len(group.logs):
            more = link(count(len(group.logs) - listed, "more log"), self._list_logs, listed + _AT_ONCE)
            rows.append(note("", more, indent=2 * _INDENT, space=0))
        for index, sequel in enumerate(sequels[:_AT_ONCE]):
            name = link(sequel.title, self._choose_sequel, number, index)
            rows.append(note("Later, through it: ", name, indent=_INDENT, space=0))
        return rows

    def _rename_rows(self, summary: Summary) -> list[Row]:
        c, rows = colors(), []
        sure: dict[tuple[str, str], bool] = {}
        for each in (rename for log in summary.logs for rename in log.renames):
            if each.new:
                sure[each.old, each.new] = each.certain or sure.get((each.old, each.new), False)
        for (old, new), certain in list(sure.items())[: self._listed]:
            text = words(f"{old} {'is now' if certain else 'is gone, and may now be'} {new}", c.text)
            rows.append(Row(runs=(text,), mark=words("variable", c.warning, bold=True, small=True), lead=Lead.PILL))
            logs = link("Carry the logs over…", self._carry_logs, old, new)
            other = link("Carry a world or game file over…", self._carry_file, old, new)
            rows.append(note("", logs, words(" · ", c.muted), other, indent=_INDENT, space=0))
        for old, new in self._carried.items():  # The logs no longer tell of these, but other files may still need it.
            if (old, new) not in sure:
                rows.append(note("", link(f"Carry a world or game file over to {new}…", self._carry_file, old, new)))
        return rows

    def _carry_logs(self, old: str, new: str) -> None:
        paths = [Path(each.log) for each in self._summary.logs if not each.error] if self._summary else []
        question = f"Rewrite the logs in {self._folder.name}, with {new} in place of {old}? This cannot be undone."
        confirm(self.window(), "Carry the logs over", question, "Rewrite", partial(self._carry, old, new, paths))

    def _carry_file(self, old: str, new: str) -> None:
        title, kinds = f"Rewrite a file for {new}", "Worlds, game files and saves (*.json *.playsave)"

        def carry(path: Path) -> None:
            story = self.workspace.story
            failed = partial(show_failure, self.window(), "The file was not rewritten")
            Task(lambda _: carry_over(story, old, new, [path]), self, partial(tell, path), failed)

        def tell(path: Path, outcome: tuple[list[Path], list[str]]) -> None:
            rewritten, errors = outcome
            self._told = errors or [
                f"{path.name} now names {new}." if rewritten else f"{path.name} does not name {old}."
            ]
            self.refresh()
            self.page.scroll_to_top()

        ask_to_open(self.window(), title, kinds, carry)

    def _carry(self, old: str, new: str, paths: list[Path]) -> None:
        story, self._carried[old] = self.workspace.story, new

        def work(report: Progress) -> list[str]:
            report("Rewriting")
            rewritten, errors = carry_over(story, old, new, paths)
            return [f"Rewrote {count(len(rewritten), 'file')} that named {old}.", *errors]

        self._rewrite(work)

    def _accept(self, number: int) -> None:
        if self._summary and self._replayed_on:
            group, sequels = self._causes[number]
            logs = count(len(group.logs), "log")
            later = f", with {count(len(sequels), 'later change')} that it leads to" if sequels else ""
            question = f"{group.message}\n\nRewrite {logs} as this card plays now{later}? This cannot be undone."
            if any(each.new and not each.certain for log in self._summary.logs for each in log.renames):
                question += "\n\nA variable may have been renamed. If so, carry the logs over first."
            work = partial(accept_groups, self._replayed_on, [group, *sequels])
            confirm(self.window(), "Accept the change", question, "Accept", partial(self._rewrite, work))

    def _rewrite(self, work: Callable[[Progress], list[str]]) -> None:
        if self._task:
            self._task.cancel()
        failed = partial(show_failure, self.window(), "The files were not rewritten")
        self._task = Task(work, self, partial(self.open, self._folder), failed)
        self.workspace.working.emit(self._task)

    def _choose(self, number: int, index: int) -> None:
        if self._summary:
            group, _ = self._causes[number]
            self._current, self._logs_listed = number, self._logs_listed if number == self._current else 0
            self.refresh()
            self.chosen.emit(group, group.logs[index])

    def _choose_sequel(self, number: int, index: int) -> None:
        sequel = self._causes[number][1][index]
        self.chosen.emit(sequel, sequel.logs[0])

    def _list_logs(self, listed: int) -> None:
        self._logs_listed = listed
        self.refresh()

    def _list_more(self) -> None:
        self._listed += _AT_ONCE
        self.refresh()

    def _write_up(self, number: int, as_log: bool) -> None:
        if not (self._summary and self._replayed_on):
            return
        batch, (group, sequels), total = Batch(self._replayed_on, ()), self._causes[number], len(self._summary.logs)

        def work(report: Progress) -> tuple[Session | None, str]:
            return batch.ticket(group, sequels, total, stage(report, "Shortening"))

        def hand_over(ticket: tuple[Session | None, str]) -> None:
            if as_log:
                self.save_requested.emit(ticket[0])
            else:
                QGuiApplication.clipboard().setText(ticket[1])
                self.workspace.notice.emit("Copied the ticket, as Markdown.")

        failed = partial(show_failure, self.window(), "The ticket was not made")
        self.workspace.working.emit(Task(work, self, hand_over, failed))
