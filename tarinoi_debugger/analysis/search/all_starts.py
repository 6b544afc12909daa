"""Searches many start cards, on every core, and words what was found."""

import hashlib
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from tarinoi_debugger.analysis.findings import DEAD_END, NEVER_SHOWN, Finding
from tarinoi_debugger.analysis.search.game.wording import assuming
from tarinoi_debugger.analysis.search.goals import NO_TIME, Settings
from tarinoi_debugger.analysis.search.playbook.one_start import search_playbook
from tarinoi_debugger.analysis.search.tarinoi.one_start import DeadEnd, StartResult, search
from tarinoi_debugger.analysis.search.workers import Failure, Pool, cores
from tarinoi_debugger.base.progress import Progress, no_progress
from tarinoi_debugger.formats.playbook.story import PlaybookStory
from tarinoi_debugger.session.world.fake_world import FakeWorld
from tarinoi_debugger.story.declarations import DRAW
from tarinoi_debugger.story.expressions import Call, Variable, walk
from tarinoi_debugger.story.format import PLAYBOOK, TARINOI
from tarinoi_debugger.story.graph import Card
from tarinoi_debugger.story.phrases import count, phrase, quote_card, shorten
from tarinoi_debugger.story.story import Excerpt, Story

SMALL_PROJECT = 1000
"""Up to this many cards, starting workers would take longer than the search."""

_GRACE_SECONDS = 30
_POLL_SECONDS = 0.05
_VARIABLES_IN_WORDS = {
    "fixed": "from the world's values",
    "inputs": "from the world's values, and any value of a variable that the dialogue only reads",
    "any": "from any values of the variables",
}
_KEYS_IN_WORDS = {
    "fixed": "while the keys keep the world's values",
    "inputs": "whatever the keys hold at the start and after each effect",
    "any": "whatever the keys hold at the start and after each effect or line",
}


class Searched(Struct, frozen=True):
    """`lines` are all that the start's wires lead to, whether or not some run shows them."""

    outcome: StartResult
    lines: tuple[str, ...]

    @property
    def findings(self) -> list[Finding]:
        return [_dead_end(self.outcome.start, dead_end) for dead_end in self.outcome.dead_ends]

    @property
    def shown(self) -> list[str]:
        return [line for line in self.lines if line in self.outcome.entered]


class _Job(Struct, frozen=True):
    start: str
    excerpt: Excerpt
    world: FakeWorld
    settings: Settings
    lines: tuple[str, ...]
    key: bytes


class Checker:
    """Keeps each start's result until its cards, their declarations, their part of the world or the settings change.

    `workers` is how many processes to use, and 0 for none. By default it is one a core, or none for a small project.
    """

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers
        self._kept: dict[tuple[str, str], tuple[bytes, Searched]] = {}

    def check(
        self,
        story: Story,
        world: FakeWorld,
        settings: Settings,
        starts: Iterable[str] | None = None,
        progress: Progress = no_progress,
        seconds: float | None = None,
    ) -> Generator[Searched, None, None]:
        """One result for each start (by default, `story.starts`), as each is ready. Afterwards, ask `never_shown`.

        `progress` is called many times a second, and cancels by raising from then on. That, or `close`, ends workers.
        `seconds` are what is left of the time limit.
        """
        workers = self._workers
        if workers is None:
            workers = cores() if story.card_count > SMALL_PROJECT else 0
        left = settings.time_limit if seconds is None else seconds
        with closing(Pool(_timed_work, workers, settings.budget * 1.5 + _GRACE_SECONDS)) as pool:

            def keep(job: _Job, done: tuple[StartResult | Failure, float] | Failure) -> Searched:
                nonlocal left
                result, seconds = (done, 0) if isinstance(done, Failure) else done
                left -= seconds
                return self._keep(story, job, result, job.settings.budget < settings.budget)

            def collect(seconds: float) -> list[Searched]:
                progress()
                return [keep(job, done) for job, done in pool.collect(seconds)]

            for start in story.starts if starts is None else starts:
                progress()
                job = _job(story, world, start, settings)
                key, kept = self._kept.get((start, story.rules), (None, None))
                if left < settings.budget:
                    job = replace(job, settings=replace(settings, budget=left))
                if kept and key == job.key:
                    yield kept
                elif left < NO_TIME:
                    yield keep(job, Failure("the time limit ran out"))
                elif workers:
                    pool.submit(job)
                else:
                    yield keep(job, _timed_work(job, progress))
                while pool.unfinished:
                    yield from collect(_POLL_SECONDS if pool.full else 0)
                    if not pool.full:
                        break
            while pool.unfinished:
                yield from collect(_POLL_SECONDS)

    def _keep(self, story: Story, job: _Job, result: StartResult | Failure, hurried: bool) -> Searched:
        """A failure is not kept, nor what the time limit cut short, since the next try may go better."""
        if isinstance(result, Failure):
            return Searched(StartResult(job.start, (), frozenset(), frozenset(), result.reason), job.lines)
        searched = Searched(result, job.lines)
        if result.complete or not hurried:
            self._kept[job.start, story.rules] = job.key, searched
        return searched


def never_shown(story: Story, results: Sequence[Searched], settings: Settings) -> list[Finding]:
    """The lines that are wired to a start, where each start that leads to them is proved never to show them."""
    proved = {each.outcome.start for each in results if each.outcome.complete}.intersection(story.starts)
    entered = {card for each in results for card in each.outcome.entered}
    lines = {line for each in results if each.outcome.start in proved for line in each.lines} - entered
    if lines:
        lines -= {card.id for card in story.reached_from(start for start in story.starts if start not in proved)}
    findings = []
    limits = limits_in_words(story, settings)
    for card in map(story.__getitem__, sorted(lines)):
        own = f"its condition ({shorten(phrase(story, card.condition), 80)}) and " if card.condition else ""
        message = f"No run shows {quote_card(story, card.id)} {limits}. Check {own}the way to it."
        findings.append(Finding(NEVER_SHOWN, "warning", card.id, message))
    return findings


def limits_in_words(story: Story, settings: Settings) -> str:
    """What a proof takes for granted."""
    if story.format is PLAYBOOK:
        return _KEYS_IN_WORDS[settings.variables]
    return f"within {count(settings.visits_in_a_row, 'visit')}, starting {_VARIABLES_IN_WORDS[settings.variables]}"


def no_search(story: Story) -> str:
    return f"there is no search for the {story.format.name} format"


def _dead_end(start: str, dead_end: DeadEnd) -> Finding:
    ending = dead_end.ending
    message = assuming(ending.message, dead_end.witness)
    return Finding(DEAD_END, "error", ending.card, message, ending.cause.value, start, dead_end.witness)


def _job(story: Story, world: FakeWorld, start: str, settings: Settings) -> _Job:
    cards = list(story.reached_from([start]))
    excerpt, world = story.excerpt(start, cards), _part_of(world, cards, story.nearest_start(start))
    # The order within these maps and sets is arbitrary.
    maps = world.variables, world.stubs, world.positions
    facts = [settings, *(sorted(each.items()) for each in maps), *(sorted(seen) for seen in world.seen.values())]
    key = hashlib.sha256(excerpt.digest + repr(facts).encode()).digest()
    return _Job(start, excerpt, world, settings, tuple(card.id for card in cards if card.kind == "line"), key)


def _part_of(world: FakeWorld, cards: Sequence[Card], seen_as: str) -> FakeWorld:
    """What these cards can notice. Answers to pure functions are left out, since none outlasts a visit."""
    nodes = [node for card in cards for _, expression in card.expressions() for node in walk(expression.tree)]
    variables = {node.name for node in nodes if isinstance(node, Variable)}
    variables.update(key for card in cards for key in card.queries)
    functions = {DRAW, *(node.function for node in nodes if isinstance(node, Call))}
    return FakeWorld(
        variables=HashTrieMap({name: world.variables[name] for name in variables if name in world.variables}),
        stubs=HashTrieMap({name: world.stubs[name] for name in functions if name in world.stubs}),
        positions=HashTrieMap({name: world.positions[name] for name in functions if name in world.positions}),
        seen=HashTrieMap({seen_as: world.seen[seen_as]} if seen_as in world.seen else {}),
    )


def _timed_work(job: _Job, progress: Progress = no_progress) -> tuple[StartResult | Failure, float]:
    began = time.thread_time()
    return _work(job, progress), time.thread_time() - began


def _work(job: _Job, progress: Progress = no_progress) -> StartResult | Failure:
    """A fault in the search of one start must not cost the results of the others."""
    try:
        story = job.excerpt.story()
        if story.format is PLAYBOOK:
            assert isinstance(story, PlaybookStory)
            return search_playbook(story, job.world, job.start, job.settings, progress)
        if story.format is not TARINOI:
            return Failure(no_search(story))
        return search(story, job.world, job.start, job.settings, progress)
    except Exception as error:
        progress()  # If that is what raised, it raises again.
        return Failure(f"the search failed ({type(error).__name__}: {shorten(str(error), 200)})")
