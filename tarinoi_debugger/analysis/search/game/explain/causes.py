"""Why no playthrough shows a card: the first closed wire on the way to it, and what closes that."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from tarinoi_debugger.analysis.findings import NEVER_SHOWN, Finding
from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.game.explain.caveats import with_caveats
from tarinoi_debugger.analysis.search.game.explain.closed_wires import Fork, closed_start
from tarinoi_debugger.analysis.search.game.explain.false_conditions import why_never
from tarinoi_debugger.analysis.search.game.explain.proofs import Proofs
from tarinoi_debugger.analysis.search.goals import Clock
from tarinoi_debugger.analysis.search.obstacles import Obstacle, loose_ends
from tarinoi_debugger.story.expressions import Node
from tarinoi_debugger.story.phrases import count, full_stop, quote_card

_WIRES_EXPLAINED = 2
_MOST_OBSTACLES = 12


def never_shown(answers: Answers, lines: Collection[str], clock: Clock) -> list[Finding]:
    """One finding for each of the lines, which are proved never to be shown. With no time left, it says less."""
    proofs = Proofs(answers, lines, clock)
    findings = _findings(_Border(proofs, lines), lines)
    return _findings(_Border(proofs, lines), lines) if proofs.try_harder() else findings


def _findings(border: "_Border", lines: Collection[str]) -> list[Finding]:
    story, findings = border.story, []
    for card, behind in border.stretches().items():
        if not (hidden := [each for each in behind if each in lines]):
            continue
        first, sources = quote_card(story, hidden[0]), border.sources(card)
        told = list({obstacle.message: None for obstacle in islice(border.causes(card), _WIRES_EXPLAINED)})
        if len(told) == _WIRES_EXPLAINED < len(sources):
            told.append(f"Play cannot come to it from {count(len(sources) - _WIRES_EXPLAINED, 'more card')} either.")
        if told and card != hidden[0]:
            told.insert(0, full_stop(f"It comes after {quote_card(story, card)}, which play never reaches"))
        for line in hidden:
            why = told if line == hidden[0] else [f"It lies on the same closed way as {full_stop(first)}"]
            message = " ".join([full_stop(f"No playthrough shows {quote_card(story, line)}"), *why])
            findings.append(Finding(NEVER_SHOWN, "warning", line, message, behind=hidden[0]))
    return findings


def obstacles(answers: Answers, cards: Sequence[str], clock: Clock, starts: Sequence[str] = ()) -> tuple[Obstacle, ...]:
    """What bars the ways to cards that are proved out of reach, nearest first. With `starts`, in a visit of those."""
    story, card = answers.scope.story, cards[0]
    wired = {each.id for each in story.reached_from(starts)} if starts else answers.scope.cards
    if not any(each in wired for each in cards):
        above = [card]
        known = {card}
        for each in above:
            above += [source for source in story.usage.sources.get(each, ()) if source not in known]
            known.update(story.usage.sources.get(each, ()))
        return loose_ends(story, above, starts)
    visits = f"visit of {' or '.join(quote_card(story, start) for start in starts)}"
    plainly = Obstacle(
        card, None, full_stop(f"No {visits if starts else 'playthrough'} shows {quote_card(story, card)}")
    )
    proofs = Proofs(answers, () if starts else cards, clock)
    proofs.try_harder()
    if proofs.is_shown(card) is not False:
        return (plainly,)
    border = _Border(proofs, [each for each in cards if each in wired])
    nearest = [each for each in border.unpassed if each in border.cards][:_MOST_OBSTACLES]
    return tuple(obstacle for each in nearest for obstacle in border.causes(each, named=True)) or (plainly,)


def obstacles_to(answers: Answers, condition: Node, clock: Clock) -> tuple[Obstacle, ...]:
    """For a condition that is proved never to hold."""
    proofs = Proofs(answers, (), clock)
    proofs.try_harder()
    why = why_never(proofs, condition, (), by_elimination=False)
    return (Obstacle("", None, with_caveats(proofs, full_stop(f"It {why}"), [condition])),) if why else ()


class _Border:
    """`unpassed` has the closed cards and all before them that play has not come to, nearest first.

    `cards` are those of them that are proved closed, though play can stand right before them, or may.
    """

    def __init__(self, proofs: Proofs, closed: Collection[str]) -> None:
        self.story, self._scope, self._play, self._proofs = proofs.story, proofs.scope, proofs.play, proofs
        self._starts = set(proofs.scope.starts)
        self.unpassed = dict.fromkeys(queue := sorted(closed))
        for card in queue:
            for source in self._wired_from(card):
                if source not in self.unpassed and not proofs.stand_at(source):
                    self.unpassed[source] = None
                    queue.append(source)
        self.cards: dict[str, None] = {}
        self._doubtful: set[str] = set()
        self._forks: dict[str, Fork] = {}
        waiting = deque(card for card in reversed(queue) if card in self._starts or self.sources(card))
        met = set(waiting)
        while waiting:
            card = waiting.popleft()
            # Asking about a card behind a doubtful one would only repeat that failure.
            near = card in self._starts or any(map(proofs.stand_at, self._wired_from(card)))
            shown = proofs.is_shown(card) if near or proofs.is_known_closed(card) else None
            if shown is False:
                self.cards[card] = None
            elif shown is None:
                self._doubtful.add(card)
            if self._may_pass(card):
                fresh = [each for each in self._leads_to(card) if each not in met]
                met.update(fresh)
                waiting += fresh

    def sources(self, card: str) -> list[str]:
        """The cards that lead to it, and that play comes to or may."""
        return [source for source in self._wired_from(card) if self._may_pass(source)]

    def stretches(self) -> dict[str, list[str]]:
        """Each card of the border, and then those that lie nearer behind it than behind any other."""
        owners = {card: card for card in sorted(self.cards)}
        for card in (queue := list(owners)):
            for target in self._leads_to(card):
                if not (target in owners or target in self._play.shown or target in self._doubtful):
                    owners[target] = owners[card]
                    queue.append(target)
        stretches: dict[str, list[str]] = {}
        for card in owners | self.unpassed:
            stretches.setdefault(owners.get(card, card), []).append(card)
        return stretches

    def causes(self, card: str, *, named: bool = False) -> Iterator[Obstacle]:
        """None unless the card is proved closed. A sentence calls it by its title only if `named`."""
        if card not in self.cards:
            return
        self._proofs.turn_to(card)
        subject = quote_card(self.story, card) if named else "it"
        if card in self._starts:
            yield Obstacle(card, None, closed_start(self._proofs, card, subject))
        for source in self.sources(card):
            if source not in self._forks:
                self._forks[source] = Fork(self._proofs, source)
            yield Obstacle(card, source, self._forks[source].why_closed(card, subject))

    def _may_pass(self, card: str) -> bool:
        return card in self._doubtful or bool(self._proofs.stand_at(card))

    def _wired_from(self, card: str) -> list[str]:
        return [source for source in self.story.usage.sources.get(card, ()) if source in self._scope.cards]

    def _leads_to(self, card: str) -> list[str]:
        return [target for target in dict.fromkeys(self._scope.cards[card].targets()) if target in self.unpassed]
