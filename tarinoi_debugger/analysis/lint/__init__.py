"""Mistakes that show without playing."""

from collections.abc import Callable, Iterable, Iterator

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.story.story import Story


def lint(
    story: Story, cards: Iterable[str] | None = None, interrupt: Callable[[], None] | None = None
) -> Iterator[Finding]:
    """The findings on `cards` (ids; all by default). `interrupt` is called often, and cancels by raising."""
    for card in story.cards() if cards is None else map(story.__getitem__, cards):
        if interrupt:
            interrupt()
        for target in card.targets():
            if story.card(target) is None:
                yield Finding("wire_to_nowhere", "error", card.id, "A wire leads to a missing card.", detail=target)
