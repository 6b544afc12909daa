"""A card's committed version beside its draft, as rich text."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from html import escape

from tarinoi_debugger.gui.shell.theme import colors, mix
from tarinoi_debugger.story.graph import FieldChange

_MOST_CHANGES = 50
_MOST_CHARACTERS = 2_000  # Comparing words can take quadratic time.


def changes_html(changes: Sequence[FieldChange] | None) -> str:
    """`changes` is None for a card that was never committed."""
    muted = f"color:{colors().muted.name()}"
    if not changes:
        said = "New: this card has no committed version." if changes is None else "The same as the committed card."
        return f'<p style="margin:6px 0; {muted}">{said}</p>'
    head = "".join(f'<td width="50%" style="{muted}"><b>{side}</b></td>' for side in ("Committed", "Draft"))
    rows = [f"<tr>{head}</tr>"]
    for change in changes[:_MOST_CHANGES]:
        name = f'<small style="{muted}">{escape(change.field[:_MOST_CHARACTERS])}</small>'
        rows.append(f'<tr><td colspan="2" bgcolor="{colors().window.name()}">{name}</td></tr>')
        cells = (side or f'<i style="{muted}">none</i>' for side in _marked(change.committed, change.draft))
        rows.append("<tr>" + "".join(f'<td style="white-space:pre-wrap">{cell}</td>' for cell in cells) + "</tr>")
    if (more := len(changes) - _MOST_CHANGES) > 0:
        rows.append(f'<tr><td colspan="2" style="{muted}">… and {more:,} more</td></tr>')
    return f'<table style="margin-top:8px" width="100%" cellspacing="0" cellpadding="3">{"".join(rows)}</table>'


def _marked(committed: str, draft: str) -> tuple[str, str]:
    """Words that went are struck out, and words that came are underlined."""
    c = colors()
    gone = f"text-decoration:line-through; background-color:{mix(c.panel, c.bad, 0.25).name()}"
    come = f"text-decoration:underline; background-color:{mix(c.panel, c.good, 0.25).name()}"
    old, new = (re.findall(r"\w+|\W", side) for side in _where_they_differ(committed, draft))
    left = right = ""
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(str.isspace, old, new).get_opcodes():
        went, came = escape("".join(old[old_from:old_to])), escape("".join(new[new_from:new_to]))
        left += f'<span style="{gone}">{went}</span>' if went and kind != "equal" else went
        right += f'<span style="{come}">{came}</span>' if came and kind != "equal" else came
    return left, right


def _where_they_differ(*sides: str) -> list[str]:
    """Long texts are cut down to the part that begins just before the first difference."""
    start = 0
    if max(map(len, sides)) > _MOST_CHARACTERS:
        differences = (index for index, (old, new) in enumerate(zip(*sides, strict=False)) if old != new)
        start = max(0, next(differences, min(map(len, sides))) - 80)
    end = start + _MOST_CHARACTERS
    return ["…" * (start > 0) + side[start:end] + "…" * (len(side) > end) for side in sides]
