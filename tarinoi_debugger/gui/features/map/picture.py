"""A view of the map as a file."""

from tarinoi_debugger.analysis.map.charts import Chart
from tarinoi_debugger.analysis.map.marks import Marks
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.gui.board.painting.pictures import Sheet
from tarinoi_debugger.gui.features.map.layout import MapLayout
from tarinoi_debugger.gui.features.map.overlay import MapOverlay
from tarinoi_debugger.gui.features.map.scene import MapScene

_ALL_LINKS_UP_TO = 120
_STRONGEST = 3


def map_picture(chart: Chart, suffix: str, marks: Marks, report: Progress) -> tuple[bytes, list[str]]:
    """The file, and what to tell the user about it."""
    report("Drawing…", 0, 0)
    scene = MapScene(MapLayout(chart, _ALL_LINKS_UP_TO if len(chart.links) <= _ALL_LINKS_UP_TO else _STRONGEST))
    sheet = Sheet("map", scene.bounds, scene.paint, MapOverlay(scene, marks).paint)
    content, notes = sheet.file(suffix, chart.title, report)
    if left_out := scene.layout.left_out:
        notes.append(
            f"The picture leaves out the weakest {left_out:,} of {len(chart.links):,} links. DOT has them all."
        )
    return content, notes
