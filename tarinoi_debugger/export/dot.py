"""A board or the map in Graphviz's DOT language."""

from tarinoi_debugger.export.diagram import COLORS, BoardDiagram, Diagram
from tarinoi_debugger.story.phrases import shorten
from tarinoi_debugger.story.story import Story

# Graphviz reads HTML entities even in a plain label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_SHAPES = {"start": "oval", "exit": "oval", "note": "note"}


def dot(story: Story, board: str) -> tuple[str, list[str]]:
    return as_dot(BoardDiagram(story, board))


def as_dot(diagram: Diagram) -> tuple[str, list[str]]:
    lines = [
        f"graph [labelloc=t, fontname=Helvetica, label={_label([shorten(diagram.title, 200)])}]",
        'node [style="filled,rounded", fontname=Helvetica, fontsize=11]',
        'edge [color="#5f6a79", fontname=Helvetica, fontsize=10]',
    ]
    for name, look, rows in diagram.boxes:
        fill, outline = COLORS[look]
        shape = _SHAPES.get(look, "box")
        lines.append(f'{name} [shape={shape}, fillcolor="{fill}", color="{outline}", label={_label(rows)}]')
    for number, (title, names) in enumerate(diagram.groups.items()):
        lines.append(f"subgraph cluster_{number} {{ label={_label([title])}; {'; '.join(names)} }}")
    for source, target, rows, jump in diagram.arrows:
        attributes = ", ".join([f"label={_label(rows)}"] * bool(rows) + ["style=dashed"] * jump)
        lines.append(f"{source} -> {target}" + (f" [{attributes}]" if attributes else ""))
    return f"digraph {diagram.noun} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n", []


def _label(rows: list[str]) -> str:
    """A string for each row, since Graphviz refuses one that is longer than 16 kB."""
    return '"' + '\\n" + "'.join(row.translate(_ESCAPES) for row in rows) + '"'
