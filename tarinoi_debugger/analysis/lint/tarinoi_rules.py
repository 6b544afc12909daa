"""The rules that come of Tarinoi's declarations, expressions and traversal."""

from collections.abc import Iterator

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.lint.catalogue import finding
from tarinoi_debugger.analysis.lint.differences import guide_and_engine, plugin_differences
from tarinoi_debugger.analysis.lint.expressions import ExpressionRules
from tarinoi_debugger.analysis.lint.flow import silent_loops
from tarinoi_debugger.analysis.lint.godot import is_godot, selectors_after_jumps
from tarinoi_debugger.analysis.lint.ranking import ranking
from tarinoi_debugger.analysis.lint.rules import LintRules
from tarinoi_debugger.analysis.lint.spelling import Speller
from tarinoi_debugger.analysis.lint.variables import list_references, one_sided_variables, wrong_defaults
from tarinoi_debugger.analysis.lint.wiring import misleading_pins
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.formats.tarinoi.cards import TarinoiCard
from tarinoi_debugger.story.graph import DECORATIONS, Card
from tarinoi_debugger.story.phrases import quote_card, shorten
from tarinoi_debugger.story.story import Story
from tarinoi_debugger.story.usage import Usage


class TarinoiRules(LintRules):
    def __init__(self, story: Story, progress: Progress) -> None:
        super().__init__(story, progress)
        self._expressions = ExpressionRules(story)
        self._speakers = Speller([speaker.name for speaker in story.entities.values()])

    def of_card(self, card: Card) -> Iterator[Finding]:
        yield from super().of_card(card)
        yield from _ignored(card)
        yield from self._speaker(card)
        yield from misleading_pins(self.story, card)
        yield from ranking(self.story, card)
        yield from self._expressions.of_card(card)
        yield from plugin_differences(self.story, card)

    def of_story(self, played: dict[str, Card]) -> Iterator[Finding]:
        yield from super().of_story(played)
        yield from silent_loops(self.story, played, self.paced)
        # Not `story.usage`, which cannot be interrupted.
        usage = Usage(self.paced(played.values()), self.story.functions)
        yield from one_sided_variables(self.story, usage)
        yield from wrong_defaults(self.story, usage)
        if self.story.engine:
            yield from list_references(self.story, usage)
        if is_godot(self.story):
            yield from selectors_after_jumps(self.story, played, self.paced)
        yield from self._uncommitted_deletions()

    def _uncommitted_deletions(self) -> Iterator[Finding]:
        """Wired or not: a game can start at any card."""
        story, other = self.story, self.story.counterpart
        if other is None or other.boards is story.boards:
            return
        guide, plugin = guide_and_engine(story)
        kept = {card for board in guide.boards.values() for card in board.cards}
        for board in self.paced(plugin.boards.values()):
            for card in board.cards:
                if card not in kept and plugin[card].kind not in DECORATIONS:
                    message = (
                        f"{quote_card(plugin, card)} on {shorten(board.label)} is deleted, but the deletion is not "
                        "committed, so a game on an official plugin still has it. Commit the deletion, or undo it."
                    )
                    yield finding("uncommitted_deletion", card, message)

    def _speaker(self, card: Card) -> Iterator[Finding]:
        speaker = card.speaker
        if card.kind != "line" or speaker is None:
            return
        if not speaker.known:
            cure = self._speakers.hint(speaker.name) or "Choose another speaker, or create the entity."
            message = f"The speaker “{shorten(speaker.name)}” is not among the project's entities. {cure}"
            yield finding("unknown_speaker", card.id, message, speaker.name)
        elif not speaker.can_speak:
            message = (
                f"{shorten(speaker.label)} has this line, but is not marked as dialog capable. "
                "Mark the entity so, or choose another speaker."
            )
            yield finding("speaker_cannot_speak", card.id, message, speaker.name)


def _ignored(card: Card) -> Iterator[Finding]:
    if not isinstance(card, TarinoiCard):
        return
    for oddity in card.oddities:
        field = oddity.split()[1]  # Each begins “Its <field>”.
        message = f"{oddity} Set it again in Tarinoi, or mend the tool that wrote this card."
        yield finding("ignored_field", card.id, message, field)
    for name, source in card.idle_calls:
        start = source[0]
        flaw = "Begin it with exactly “Fn.”, as in Fn.group.Name(…)"
        if start.isspace() or not start.isprintable():
            flaw = f"Delete the {'space' if start == ' ' else f'invisible character U+{ord(start):04X}'} at its start"
        message = (
            f"The property {shorten(name)} looks like a call, “{shorten(source.strip(), 120)}”, but never runs: "
            f"what does not begin with “Fn.” is only text. {flaw}."
        )
        yield finding("call_as_text", card.id, message, name)
    for pin in card.repeated_pins:
        message = (
            f"Two pins are named “{shorten(pin)}” and have different conditions. Only the first condition counts, "
            "for the wires of both. Rename one of them."
        )
        yield finding("repeated_pin", card.id, message, pin)
