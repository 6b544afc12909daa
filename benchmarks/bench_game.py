"""The search of a whole game of quests: its time, growth and exactness, an edit's check and review, and random play."""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure, peak_memory, processor_seconds
from tarinoi_debugger.analysis.search.game.conditions import card_condition
from tarinoi_debugger.analysis.search.game.search import GameSearch
from tarinoi_debugger.analysis.search.goals import Settings
from tarinoi_debugger.app.checking.check import Selection
from tarinoi_debugger.app.checking.report import CheckReport
from tarinoi_debugger.app.review.review import Reviewer
from tarinoi_debugger.app.review.terms import Terms
from tarinoi_debugger.app.review.ways import Ways
from tarinoi_debugger.base.progress import no_progress
from tarinoi_debugger.session.run.session import Session
from tarinoi_debugger.session.world.fake_world import EMPTY_WORLD
from tarinoi_debugger.session.world.game_file import GameFile, load_game
from tarinoi_debugger.sources import open_project
from tarinoi_debugger.story.commands import Choose, Next, Start
from tarinoi_debugger.story.evaluation import Evaluator
from tarinoi_debugger.story.events import Cause
from tarinoi_debugger.story.expressions import is_true
from tarinoi_debugger.story.story import Project, Story

_MAKE_GAME = Path(__file__).parents[2] / "shared" / "tools" / "make-game"
_REGIONS, _EDITS, _VISITS_IN_A_GAME = 100, 5, 3000


def _made(folder: Path, regions: int, rules: str) -> tuple[Project, GameFile, dict[str, Any]]:
    case = folder.with_suffix(".jsonl")
    flags = ["--regions", str(regions), "--rules", rules, "--unpack", folder]
    subprocess.run([sys.executable, _MAKE_GAME, case, *flags], check=True, capture_output=True)
    truth = json.loads(case.read_bytes())
    cards = (each for each in truth.pop("documents") if each["document_type"] == "card")
    options = [each for each in cards if each["payload"]["input_pin"] and each["payload"]["line_mode"] == "pc"]
    truth["edits"] = random.Random(1).sample(options, _EDITS)
    return open_project(folder / "project.ndjson"), load_game(folder / "game.json"), truth


def _searched(story: Story, game: GameFile, earlier: GameSearch | None = None) -> tuple[GameSearch, float]:
    search = GameSearch(story, EMPTY_WORLD, game, Settings(variables="fixed"), earlier=earlier)
    return search, processor_seconds(lambda: (search.run(), search.result()))


def _mistakes(search: GameSearch, truth: dict[str, Any]) -> int:
    result = search.result()
    dead_ends = {(each.start, each.card, each.cause) for each in result.findings if each.code == "dead_end"}
    return (
        len(dead_ends ^ set(map(tuple, truth["dead_ends"])))
        + len(result.shown ^ set(truth["shown"]) | result.undecided)
        + sum(each.verdict != truth["verdicts"][each.expectation.name] for each in result.judgements)
        + sum(bool(status.reason) for status in result.starts.values())
    )


def _play_at_random(story: Story, game: GameFile, seconds: float) -> tuple[int, int]:
    """The dead ends and the lines that it meets."""
    chance, dead_ends, lines, deadline = random.Random(1), set(), set(), time.process_time() + seconds
    allowed = {start: card_condition(story, rule.when) for start, rule in game.starts.items()}
    while time.process_time() < deadline:
        session = Session(story)
        for start in chance.choices(story.starts, k=_VISITS_IN_A_GAME):
            when = allowed.get(start)
            if when is None or is_true(Evaluator(story, session.spare_host(), []).evaluate(when, "", None).value):
                session.step(Start(start))
                while (state := session.now.state).in_visit:
                    lines.add(state.card)
                    session.step(Choose(chance.choice(state.open_options)) if state.open_options else Next())
                if state.prompt.cause is not Cause.FLOW_END:
                    dead_ends.add(state.prompt.card)
            if time.process_time() > deadline:
                break
    return len(dead_ends), len(lines.difference(story.starts))


def _reviews(source: Path, game: GameFile, edits: list[dict[str, Any]]) -> Iterator[Figure]:
    """A check and a review, each from opening the project, with lint. Then more edits, one after another."""
    terms, reviewer = Terms(game=game, settings=Settings(variables="fixed")), Reviewer()
    opened: list[Project] = []

    def check() -> None:
        story = open_project(source).story("guide")
        report = CheckReport(story, EMPTY_WORLD, terms.settings, Selection(story.starts), {}, (), game=game)
        report.run(no_progress, with_lint=True)

    def review(card: dict[str, Any]) -> None:
        opened[:] = opened or [open_project(source)]
        new = opened[0].with_documents(json.dumps(card).encode()).story("guide")
        found = reviewer.review(opened[0].story("guide"), new, terms)
        assert found.complete and len(found.cards) == 1
        for side in (found.old, found.new):
            Ways(found, side).to_lines()

    one = processor_seconds(check)
    first, *later = (processor_seconds(partial(review, card)) for card in edits)
    yield Figure("Review of one card, against a check", first / one, "×", 1.2, f"{first:.0f} s against {one:.0f} s")
    detail = ", ".join(f"{each:.1f} s" for each in later)
    yield Figure("With the old side known (median)", statistics.median(later) / one, "×", 0.2, detail)


def main(scratch: Path) -> Iterator[Figure]:
    if not _MAKE_GAME.exists():
        print(f"  Skipped: it needs {_MAKE_GAME}")
        return
    project, game, truth = _made(scratch / "quarter", _REGIONS // 4, "plugin")
    search, quarter = _searched(project.story("plugin"), game)
    yield Figure("25 regions, plugin rules: mistakes", _mistakes(search, truth), "", 0, f"{quarter:.0f} s")

    project, game, truth = _made(scratch / "whole", _REGIONS, "guide")
    search, whole = _searched(story := project.story("guide"), game)
    yield Figure(f"{story.card_count:,} cards", whole, "s", 300, f"{len(game.expect)} expectations")
    yield Figure("Wrong or undecided", _mistakes(search, truth), "", 0)
    yield peak_memory(2000)
    yield Figure("Time a region, 100 against 25", whole / quarter / 4, "×", 1.5)

    times = []
    for card in truth["edits"]:
        card["payload"]["input_pin"] = None
        times.append(_searched(project.with_documents(json.dumps(card).encode()).story("guide"), game, search)[1])
    detail = ", ".join(f"{each:.1f} s" for each in times)
    yield Figure("After an edit, against all (median)", statistics.median(times) / whole, "×", 0.05, detail)

    dead_ends, lines = _play_at_random(story, game, whole)
    yield Figure("Dead ends that random play meets", dead_ends, "", detail=f"of {len(truth['dead_ends'])}")
    yield Figure("Lines that random play shows", lines, "", detail=f"of {len(truth['shown']):,}; it proves nothing")

    del project, story, search
    yield from _reviews(scratch / "whole" / "project.ndjson", game, truth["edits"])
