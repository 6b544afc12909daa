"""The rules that hold for a story in any format. A format adds its own in a subclass."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.flow import unreachable
from tarinoi_debugger.analysis.lint.wiring import leads_nowhere
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.story.graph import DECORATIONS, Card
from tarinoi_debugger.story.story import Story

_T = TypeVar("_T")


class LintRules:
    def __init__(self, story: Story, progress: Progress) -> None:
        self.story = story
        self._progress = progress

    def findings(self, wanted: set[str] | None) -> Iterator[Finding]:
        """At least those on the `wanted` cards. One may come twice."""
        played = {}
        for card in self.paced(self.story.cards()):
            if card.kind not in DECORATIONS:
                played[card.id] = card
                # A line is ranked against its neighbours at the card that leads to them.
                if wanted is None or card.id in wanted or not wanted.isdisjoint(card.targets()):
                    yield from self.paced(self.of_card(card))
        yield from self.paced(self.of_story(played))

    def paced(self, items: Iterable[_T]) -> Iterator[_T]:
        """The items, with a chance to cancel before each."""
        for item in items:
            self._progress()
            yield item

    def of_card(self, card: Card) -> Iterator[Finding]:
        yield from leads_nowhere(self.story, card)
        if card.kind == "line" and not card.text.strip():
            message = "This line has no text. Write it, or use a blank card if nothing is to be said."
            yield finding("empty_line", card.id, message)

    def of_story(self, played: dict[str, Card]) -> Iterator[Finding]:
        """`played` holds every card but notes and backdrops."""
        yield from unreachable(played, self.story.starts, self.paced)
