"""Something wrong with a story, in a shape that no file format shows through."""

import hashlib

import msgspec
from msgspec import Struct

from tarinoi_debugger.analysis.search.tarinoi.witness import Witness
from tarinoi_debugger.base.errors import Problem

SEVERITIES = ("error", "warning", "note")
"""From the gravest down."""

DEAD_END = "dead_end"
NO_WAY_OUT = "no_way_out"
EXPECTATION_BROKEN = "expectation_broken"
NEVER_SHOWN = "never_shown"
ENDLESS_REWARD = "endless_reward"
BELOW_ZERO = "below_zero"
LOAD_PROBLEM = "load_problem"

Identity = tuple[str, str, str, str, str]


class Finding(Struct, frozen=True):
    """`message` says what is wrong and suggests the cure. `place` is the file and line, where no card says it.

    `detail` tells apart the findings of one code on one card: a pin, a variable, a wire's target. It is never a
    sentence, since rewording a line must not make an accepted finding new.
    A dead end has its `cause`, the `start` card that leads to it, and a `witness` that plays it.
    A line that is never shown lies `behind` the first line of its closed way, which may be itself.
    """

    code: str
    severity: str
    card: str | None
    message: str
    cause: str | None = None
    start: str | None = None
    witness: Witness | None = None
    place: str = ""
    detail: str = ""
    behind: str | None = None

    @property
    def identity(self) -> Identity:
        """What stays the same from one check to the next, for as long as the mistake is there."""
        if self.code == EXPECTATION_BROKEN:  # Another way may break it at another card.
            return self.code, "", "", "", self.detail
        return self.code, self.card or "", str(self.cause or ""), self.start or "", self.detail

    @property
    def id(self) -> str:
        """The identity as a short name that is safe for a file."""
        return hashlib.sha256(msgspec.json.encode(self.identity)).hexdigest()[:12]


def same_dead_end(finding: Finding) -> tuple[str | None, str | None, str]:
    """Equal for the findings that differ only in their start."""
    return finding.card, finding.cause, finding.detail


def from_problem(problem: Problem) -> Finding:
    """A document that did not load. Its place is no part of its identity: that differs between two checkouts."""
    detail = "" if problem.card else problem.message
    return Finding(LOAD_PROBLEM, problem.severity, problem.card, problem.message, place=problem.place, detail=detail)
