"""Every row of the traversal table, through each method of the search and through the symbolic model alone."""

import pytest

from tarinoi_debugger.analysis.search.goals import Clock, Settings
from tarinoi_debugger.analysis.search.tarinoi.one_start import search
from tarinoi_debugger.analysis.search.tarinoi.scope import Scope
from tarinoi_debugger.analysis.search.tarinoi.symbolic.evaluation import ModelSetting, possible
from tarinoi_debugger.analysis.search.tarinoi.symbolic.space import Space
from tarinoi_debugger.analysis.search.tarinoi.symbolic.state_sets import Reachability
from tarinoi_debugger.analysis.search.tarinoi.symbolic.traversal import Model
from tarinoi_debugger.analysis.search.tarinoi.upper_bound import Sketch
from tarinoi_debugger.analysis.search.tarinoi.values_to_try import Domains
from tests.analysis.search.brute_force import brute_force, found_by
from tests.builders import card, npc, player, start
from tests.formats.tarinoi.rules.test_traversal import END, ROWS, WORLD, row
from tests.playing import RULES, session_of

SETTINGS = Settings(visits=2)
BEYOND_THE_FIRST_PROMPT = [
    row("a stall loses the seen set", [start("s", "a"), npc("a", "gone", once=True)], ""),
    row("a loop through a pin prompt", [start("s", "k"), card("k", "again>>k")], ""),
    row("a hub runs dry", [start("s", "h"), npc("h", "p", "q"), *(player(id, "h", once=True) for id in "pq")], ""),
    row("a line after a spent one", [start("s", "a", "b"), npc("a", END, once=True), npc("b", END, y=10)], ""),
]


def by_the_model_alone(story, world):
    """The search replays what the model reaches, which would hide a model that allows too much."""
    domains, clock = Domains(Scope(story, world, "s", SETTINGS.variables)), Clock(SETTINGS.budget)
    sketch = Sketch(domains, SETTINGS.visits, clock)
    space = Space({key: possible(domains, key) for key in sketch.keys}, sketch.order)
    model = Model(ModelSetting(domains, space), SETTINGS.visits, sketch.cyclic, clock)
    goals = {place.goal for place in Reachability(model, set(sketch.goals), SETTINGS.visits, clock).explore()}
    return {goal for goal in goals if goal.cause or story[goal.card].kind == "line"}


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("cards", "_outlines"), [*ROWS, *BEYOND_THE_FIRST_PROMPT])
def test_row(cards, _outlines, rules):
    session = session_of(*cards, rules=rules, **WORLD)
    story, world = session.story, session.now.world
    truth, whole_truth = brute_force(story, world, "s", SETTINGS, 1000)
    assert whole_truth
    assert by_the_model_alone(story, world) == truth
    for method in (None, "enumeration", "bdd"):
        outcome = search(story, world, "s", SETTINGS, method=method)
        assert (found_by(outcome, story), outcome.reason) == (truth, ""), method
