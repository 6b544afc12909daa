from tarinoi_debugger.analysis.findings import DEAD_END, Finding
from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.app.checking.problem_list import ProblemList, listed
from tests.builders import npc, start, story


def test_dead_ends_are_listed_by_place_whichever_is_found_first():
    told = story(start("s", "a", "b"), npc("a"), npc("b"))
    found = [listed(told, Finding(DEAD_END, "error", card, "Stuck.")) for card in "ba"]
    assert [row.finding.card for row in ProblemList(found).rows] == ["a", "b"]


def test_a_difference_of_the_plugins_leads_with_what_happens():
    told = story(start("s", "a"), npc("a", "flow:end", when="false"))
    row = next(listed(told, each) for each in lint(told) if each.code == "plugin_skips_card")
    assert row.sentence.startswith("Plugins: play goes on past “Line a.” when its condition is false")
