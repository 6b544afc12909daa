"""A view of the map as a diagram: dialogues by label, in their folders, and every link with its variables."""

from tarinoi_debugger.analysis.map.charts import Chart
from tarinoi_debugger.export.diagram import Arrow, Diagram, DiagramBox, printable, wrapped
from tarinoi_debugger.export.dot import as_dot
from tarinoi_debugger.export.mermaid import as_mermaid

MAP_FORMATS = (".svg", ".png", ".dot", ".mmd")
MAP_WRITERS = {".dot": lambda chart: as_dot(_diagram(chart)), ".mmd": lambda chart: as_mermaid(_diagram(chart))}
_LOOKS = {"dialogue": "dialogue", "folder": "npc", "variable": "note", "card": "player"}


def _diagram(chart: Chart) -> Diagram:
    diagram = Diagram("map", chart.title)
    for number, box in enumerate(chart.boxes):
        diagram.boxes.append(DiagramBox(f"d{number}", _LOOKS[box.subject.kind], wrapped(box.title)))
        if box.folder:
            diagram.groups.setdefault(printable(box.folder.path), []).append(f"d{number}")
    for link in chart.links:
        rows = wrapped(", ".join(link.words(chart.story)))
        diagram.arrows.append(Arrow(f"d{link.source}", f"d{link.target}", rows, jump=bool(link.jumps)))
    return diagram
