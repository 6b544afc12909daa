"""A project is freed as soon as it is dropped, without the collector."""

import gc
import weakref

import pytest

from tarinoi_debugger.analysis.find.index import FindIndex
from tarinoi_debugger.analysis.lint import lint
from tarinoi_debugger.analysis.search.all_starts import Checker
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.analysis.search.route import find_way
from tarinoi_debugger.app.checking.check import Check, Selection
from tarinoi_debugger.base.files import resource
from tarinoi_debugger.base.progress import no_progress
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Next, Start
from tests import playbooks
from tests.builders import draft, npc, project, start, story

PROJECTS = {
    "sample": lambda: open_project(resource("sample")),
    "rules see other rows": lambda: project(start("s", "a"), npc("a", "b"), npc("b"), draft(npc("b"), is_tombstone=1)),
    "playbook": lambda: playbooks.project_of(playbooks.generated(1)),
}


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def use(story):
    session = Session(story, EMPTY_WORLD)
    session.do(Start(story.starts[0]))
    session.do(Next())
    assert list(Checker(0).check(story, EMPTY_WORLD, Settings(), story.starts[:2]))
    last = [card.id for card in story.reached_from(story.starts[:1]) if card.kind == "line"][-1]
    assert find_way(story, EMPTY_WORLD, last, Settings())
    assert story.usage.sources and story.fingerprint and story.places and story.details(last) and FindIndex(story)
    list(lint(story))


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_used_project_is_freed_with_its_stories(kind, no_collector):
    opened = PROJECTS[kind]()
    stories = [opened.story(rules) for rules in opened.rule_sets]
    list(map(use, stories))
    left = list(map(weakref.ref, [opened, *stories]))
    del opened, stories
    assert [each() for each in left] == [None] * len(left)


@pytest.mark.parametrize("seconds", [60, 1e-9])
def test_a_search_of_the_whole_game_is_freed_with_its_story(seconds, no_collector):
    sample = PROJECTS["sample"]().story()
    check = Check(sample, EMPTY_WORLD, Settings(time_limit=seconds), Selection(sample.starts))
    check.search(Checker(0), no_progress)
    left = [weakref.ref(sample), weakref.ref(check.game_search)]
    del sample, check
    assert [each() for each in left] == [None, None]


def test_a_story_that_outlives_its_counterpart_makes_another(no_collector):
    plugin = story(start("s", "a"), npc("a")).counterpart
    assert (plugin.counterpart.rules, plugin.counterpart["a"].text) == ("guide", "Line a.")
    assert plugin.counterpart.counterpart is plugin
