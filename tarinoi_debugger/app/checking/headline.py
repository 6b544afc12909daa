"""What a check has settled, in sentences that claim no more than was searched."""

from collections import Counter

from tarinoi_debugger.analysis.findings import NEVER_SHOWN
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.check import Check
from tarinoi_debugger.session.run.edits import SetVariable
from tarinoi_debugger.story.phrases import count, shorten

_VARIABLES_IN_WORDS = {
    "fixed": "from the world's values",
    "inputs": "from the world's values, while the game may set the variables that no card writes",
    "any": "from the world's values, while the game may set any variable",
}


def headline(check: Check) -> list[str]:
    """Dead ends, lines and expectations, each apart. Holds at any time, also while the search runs."""
    return [each for each in (of_dead_ends(check), of_lines(check), of_expectations(check)) if each]


def of_dead_ends(check: Check) -> str:
    starts, proved = len(check.selection.starts), check.dead_ends_complete
    if not starts:
        return "There is no start card to search."
    if not proved:
        return "No search is complete, so there may be dead ends that were not found."
    other = "other " if check.dead_ends else ""
    rest = f" The other {starts - proved:,} may have dead ends that were not found." if proved < starts else ""
    return (
        f"Proved for {proved:,} of {count(starts, 'start')}: no {other}dead end under the {check.story.rules} rules, "
        f"{_limits(check)}.{rest}"
    )


def of_lines(check: Check) -> str:
    never = sum(finding.code == NEVER_SHOWN for finding in check.findings)
    counts = {"can be shown": len(check.shown), "never shown": never, "undecided": len(check.undecided)}
    statuses = check.statuses
    unsearched = sum(start not in statuses for start in check.selection.starts)
    rest = f", with {count(unsearched, 'start')} not searched" if unsearched else ""
    return f"Lines: {_tally(counts)}{rest}." if any(counts.values()) else ""


def of_expectations(check: Check) -> str:
    verdicts = Counter(each.verdict for each in check.judgements)
    counts = {"met": verdicts["holds"], "broken": verdicts["broken"], "unknown": verdicts["unknown"]}
    return f"Expectations: {_tally(counts)}.{_left_to_the_game(check)}" if verdicts else ""


def _left_to_the_game(check: Check) -> str:
    """A misspelt flag is one that no card sets, so a tick that rests on the game's setting it has to say so."""
    needs: dict[str, str] = {}
    for each in check.judgements if check.searches_game else ():
        for command in each.witness.commands if each.verdict == "holds" and each.witness else ():
            if isinstance(command, SetVariable) and command.name not in check.story.usage.writes:
                needs.setdefault(each.expectation.name, command.name)
    if not needs:
        return ""
    name, variable = next(iter(needs.items()))
    more = f" The ways for {len(needs) - 1:,} more also rely on the game." if len(needs) > 1 else ""
    return f" The way found for “{shorten(name, 80)}” needs the game to set {variable}, which no card does.{more}"


def whole_game_in_words(settings: Settings) -> str:
    """What a proof about the whole game takes for granted."""
    return f"in any order of dialogues and any number of visits, {_VARIABLES_IN_WORDS[settings.variables]}"


def _limits(check: Check) -> str:
    from tarinoi_debugger.analysis.search.all_starts import limits_in_words

    return whole_game_in_words(check.settings) if check.searches_game else limits_in_words(check.story, check.settings)


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {words}" for words, number in counts.items() if number)
