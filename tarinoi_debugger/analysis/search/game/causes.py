"""Why no playthrough shows a card."""

from collections.abc import Collection

from tarinoi_debugger.analysis.findings import NEVER_SHOWN, Finding
from tarinoi_debugger.analysis.search.game.answers import Answers
from tarinoi_debugger.analysis.search.obstacles import Obstacle
from tarinoi_debugger.story.phrases import quote_card


def never_shown(answers: Answers, lines: Collection[str]) -> list[Finding]:
    """One finding for each of the lines, which are proved never to be shown."""
    story = answers.scope.story
    return [
        Finding(NEVER_SHOWN, "warning", line, f"No playthrough shows {quote_card(story, line)}.", behind=line)
        for line in sorted(lines)
    ]


def obstacles(answers: Answers, card: str) -> tuple[Obstacle, ...]:
    """What bars every way to a card that is proved out of reach."""
    return (Obstacle(card, None, f"No playthrough shows {quote_card(answers.scope.story, card)}."),)
