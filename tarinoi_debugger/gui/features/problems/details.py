"""What the Problems panel says beside its list: of one problem, or of the whole check."""

from collections.abc import Iterator

from tarinoi_debugger.analysis.findings import NEVER_SHOWN
from tarinoi_debugger.app.checking.check import UNKNOWN, Check
from tarinoi_debugger.app.checking.expecting import starts_to_question, variables_to_question
from tarinoi_debugger.app.checking.folding import Issue
from tarinoi_debugger.app.checking.headline import of_dead_ends, of_expectations, of_lines
from tarinoi_debugger.app.checking.problem_list import Listed
from tarinoi_debugger.gui.features.problems.checker import Checking
from tarinoi_debugger.gui.features.problems.expecting import Expecting
from tarinoi_debugger.gui.shell.theme import colors
from tarinoi_debugger.gui.widgets.rows import Row, TextSpan, link, note, words
from tarinoi_debugger.gui.workspace.workspace import Workspace
from tarinoi_debugger.story.commands import Start
from tarinoi_debugger.story.phrases import count, full_stop, leaf, quote_start

_MOST_NAMED = 5


def about(row: Listed, check: Check, expecting: Expecting) -> Iterator[Row]:
    finding, story = row.finding, check.story
    yield _plain(finding.message)
    if row.members:
        yield note("Double-click to list them one by one. Accepting this row accepts them all.")
    elif finding.code == NEVER_SHOWN and row.others:
        yield note(Issue(finding, behind=row.others).behind_in_words)
    yield from _answers(row, check, expecting)
    if (witness := finding.witness) and (visits := [each for each in witness.commands if isinstance(each, Start)]):
        way = f"It takes {count(len(witness.commands), 'step')} from {quote_start(story, visits[0].card)}"
        if dialogues := len({each.card for each in visits}) - 1:
            way += f", through {count(dialogues, 'other dialogue')}"
        elif visits[1:]:
            way = f"It happens on visit {len(visits)}. {way}"
        more = [each for each in witness.assumptions if each not in finding.message]
        yield note(f"{way}, and also assumes:" if more else full_stop(way))
        yield from map(_bullet, more)
    if not row.members and (starts := [quote_start(story, each.start) for each in row.others if each.start]):
        yield note(full_stop(f"It is also reached from {_some(starts)}"))
    if not witness and finding.code == NEVER_SHOWN and check.world.stubs:
        yield note(_stubs(check))
    if row.kind == UNKNOWN:
        yield note("Under Settings, allow more time. A stub for a game function also leaves less to try.")
    place = "  ·  ".join(filter(None, dict.fromkeys((row.where, finding.place, finding.code))))
    yield Row(runs=(words(place, colors().muted, small=True),), space=4)


def _answers(row: Listed, check: Check, expecting: Expecting) -> Iterator[Row]:
    """What only the user knows, and would make the finding go."""
    if starts := starts_to_question(check, row.finding):
        yield note("The game does not allow this here:")
    for start, again in starts.items():
        limits = [link("only once", expecting.only_once, start)] * again
        limits += [link("only when…", expecting.ask_when, start), link("never", expecting.never_started, start)]
        yield _bullet(f"{quote_start(check.story, start)} starts ", *_listed(limits))
    if not row.members and (names := variables_to_question(check, row.finding)):
        yield note("The game sets this too: ", *_listed([link(name, expecting.game_sets, name) for name in names]))


def overview(checking: Checking, workspace: Workspace) -> Iterator[Row]:
    """Claims no more than was searched."""
    check, kept = checking.check, workspace.kept_game
    yield Row(runs=(words(checking.verdict, colors().text, bold=True),))
    left_out = sum(bool(entry.flaw) for entry in kept.entries)
    warnings = (
        checking.failure,
        kept.trouble and f"The game file is not used. {kept.trouble}",
        f"Expectations lists {left_out:,} left out, for want of a card or a variable." * bool(left_out),
    )
    yield from (Row(runs=(words(each, colors().warning),), space=4) for each in warnings if each)
    if check.statuses:
        yield from (_plain(each, 4) for each in (of_expectations(check), of_lines(check), of_dead_ends(check)) if each)
        yield note(f"The search begins with a new game, whatever world you play in. {_stubs(check)}")
    if workspace.problems.rows:
        yield note("Click a problem to read about it. Double-click it to see it happen.")


def _stubs(check: Check) -> str:
    if names := sorted(map(leaf, check.world.stubs)):
        return f"It goes by your stubs for {_some(names)}. Any other game function may answer anything."
    return "A game function may answer anything, unless you give it a stub."


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + rest


def _listed(links: list[TextSpan]) -> list[TextSpan]:
    return [part for each in links for part in (words(" · ", colors().muted), each)][1:]


def _plain(text: str, space: int = 0) -> Row:
    return Row(runs=(words(text, colors().text),), space=space)


def _bullet(text: str, *more: TextSpan) -> Row:
    return Row(runs=(words(text, colors().text), *more), mark=words("•", colors().muted))
