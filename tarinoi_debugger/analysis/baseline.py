"""The findings that a team has accepted, each with its reason, as a JSON file that they keep and edit."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tarinoi_debugger.analysis.findings import EXPECTATION_BROKEN, Finding, Identity
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.files import write_atomically
from tarinoi_debugger.base.limits import BASELINE_BYTES
from tarinoi_debugger.session.playlog.stored import flaw_in
from tarinoi_debugger.session.world.typed_json import check_version, parse_file
from tarinoi_debugger.story.story import Story

VERSION = 1


class BaselineEntry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """`message` is only for whoever reads the file. Without a `reason`, an entry accepts nothing.

    Where ids change with every compile, `around_card` and `around_start` describe those two cards.
    """

    code: str
    card: str | None = None
    cause: str | None = None
    start: str | None = None
    detail: str | None = None
    message: str | None = None
    reason: str | None = None
    around_card: list[str] | None = None
    around_start: list[str] | None = None

    @property
    def identity(self) -> Identity:
        code, cause = self.code.strip().casefold(), (self.cause or "").strip().casefold()
        if code == EXPECTATION_BROKEN:
            return code, "", "", "", self.detail or ""
        return code, (self.card or "").strip(), cause, (self.start or "").strip(), self.detail or ""

    @property
    def accepts(self) -> bool:
        return bool(self.reason and self.reason.strip())


class _File(Struct, forbid_unknown_fields=True):
    """Unknown fields are refused, since an update would lose them and a misspelt one would go unnoticed."""

    version: int
    accepted: list[BaselineEntry] | None = None


Baseline = dict[Identity, BaselineEntry]


def entry_for(story: Story, finding: Finding, reason: str) -> BaselineEntry:
    return BaselineEntry(
        code=finding.code,
        card=finding.card,
        cause=finding.cause,
        start=finding.start,
        detail=finding.detail or None,
        message=finding.message,
        reason=reason,
        around_card=story.places.describe(finding.card or "") or None,
        around_start=story.places.describe(finding.start or "") or None,
    )


def _as_of_today(story: Story, entry: BaselineEntry) -> BaselineEntry:
    if entry.card and entry.around_card:
        card, around = story.places.follow(entry.card.strip(), entry.around_card)
        entry = replace(entry, card=card, around_card=around)
    if entry.start and entry.around_start:
        start, around = story.places.follow(entry.start.strip(), entry.around_start)
        entry = replace(entry, start=start, around_start=around)
    return entry


def read_baseline(path: Path, story: Story) -> Baseline:
    """Its cards go by the ids that they have in `story`."""
    try:
        empty = {"version": VERSION}
        data = parse_file(path, BASELINE_BYTES, if_blank=empty, spell=lambda key: key.strip().casefold())
        check_version(data.get("version") if isinstance(data, dict) else None, VERSION, str(path), "baseline")
        entries = msgspec.convert(data, _File, strict=False).accepted or []
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: this is not a baseline: {flaw_in(error)}.") from error
    entries = [_as_of_today(story, entry) for entry in entries]
    # A merge can leave an entry in twice. The one with a reason counts.
    return {entry.identity: entry for entry in sorted(entries, key=lambda entry: entry.accepts)}


def write_baseline(path: Path, entries: Iterable[BaselineEntry]) -> None:
    """Sorted, so that a file in version control changes only where the findings did."""
    data = msgspec.to_builtins(_File(VERSION, sorted(entries, key=lambda entry: entry.identity)))
    text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    write_atomically(path, text.encode(errors="backslashreplace"), make_folder=True)
