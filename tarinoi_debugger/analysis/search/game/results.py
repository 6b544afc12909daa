"""What the search of a whole game has settled so far."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from tarinoi_debugger.analysis.findings import Finding
from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.session.world.game_file import Expectation


class Judgement(Struct, frozen=True):
    """`witness` shows that `reachable` holds, or that another kind is broken.

    `reason` says why the verdict is unknown, as the end of a sentence.
    """

    expectation: Expectation
    verdict: Literal["holds", "broken", "unknown"]
    witness: Witness | None = None
    reason: str = ""


class StartStatus(Struct, frozen=True):
    """Why a start's dead ends (with `no_way_out`) and its lines are not all settled. Each is empty if they are."""

    dead_ends: str = ""
    lines: str = ""

    @property
    def reason(self) -> str:
        return self.dead_ends or self.lines


class GameResult(Struct, frozen=True):
    """For the starts that were asked about. A line that they lead to is `shown`, `undecided`, or proved never to be.

    `judgements` are in the game file's order.
    """

    starts: Mapping[str, StartStatus]
    findings: tuple[Finding, ...]
    judgements: tuple[Judgement, ...]
    shown: frozenset[str]
    undecided: frozenset[str]
