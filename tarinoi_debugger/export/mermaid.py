"""A board or the map as a Mermaid flowchart."""

import re

from tarinoi_debugger.export.diagram import COLORS, BoardDiagram, Diagram
from tarinoi_debugger.story.story import Story

_MOST_EDGES, _MOST_CHARACTERS = 500, 50_000
_MARKUP = re.compile(
    r"""["#$%&*:;<>@\[\\\]_`{|}~]"""  # Mermaid, HTML, Markdown, formulas and icons.
    r"|^[-+= ]|(?<=\d)[.)](?= |$)|(?<=www)\."  # Markdown's lists and links.
    r"|(?<=direction)\s"  # `direction TB` is read as a statement even inside quotes.
)
# Mermaid 11 finds line breaks, formulas, icons and its stand-ins for entities even after it has read the escapes.
_JOINTS = re.compile(r"(?<=\\)(?=n)|(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=ﬂ)(?=°)|(?<=¶)(?=ß)")
_INVISIBLE = "\u2060"


def mermaid(story: Story, board: str) -> tuple[str, list[str]]:
    return as_mermaid(BoardDiagram(story, board))


def as_mermaid(diagram: Diagram) -> tuple[str, list[str]]:
    lines = [f"%% {diagram.noun.title()}: {_escape(diagram.title)}"]
    for name, look, rows in diagram.boxes:
        lines.append(f"{name}([{_label(rows)}])" if look in ("start", "exit") else f"{name}({_label(rows)})")
    for number, (title, names) in enumerate(diagram.groups.items()):
        lines += [f"subgraph g{number} [{_label([title])}]", *names, "end"]
    for source, target, rows, jump in diagram.arrows:
        lines.append(f"{source} {'-.->' if jump else '-->'}{f'|{_label(rows)}|' if rows else ''} {target}")
    for look, (fill, outline) in COLORS.items():
        if names := [box.name for box in diagram.boxes if box.look == look]:
            lines += [f"classDef {look} fill:{fill},stroke:{outline},color:#1c222b", f"class {','.join(names)} {look}"]
    text = "flowchart TD\n" + "".join(f"  {line}\n" for line in lines)
    if len(diagram.arrows) <= _MOST_EDGES and len(text) <= _MOST_CHARACTERS:
        return text, []
    note = (
        f"Mermaid draws up to {_MOST_EDGES} wires and {_MOST_CHARACTERS:,} characters, and this {diagram.noun} has "
        f"{len(diagram.arrows):,} and {len(text):,}. Raise maxEdges and maxTextSize in the viewer, or export DOT."
    )
    return f"{text}  %% {note}\n", [note]


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda sign: f"#{ord(sign[0])};", _JOINTS.sub(_INVISIBLE, text))


def _label(rows: list[str]) -> str:
    return '"' + ("<br>".join(map(_escape, rows)) or " ") + '"'
