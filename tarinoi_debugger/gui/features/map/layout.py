"""Where the map's boxes and links lie. Each link that is drawn leaves from a row of its box, which names it."""

from collections import Counter

from tarinoi_debugger.analysis.map.charts import Chart, Link
from tarinoi_debugger.analysis.map.folders import Entry
from tarinoi_debugger.gui.board.geometry.auto_layout import arrange
from tarinoi_debugger.gui.board.geometry.auto_layout_bands import Block, Route
from tarinoi_debugger.gui.board.geometry.boxes import Box, BoxIndex, enclose, enclose_points
from tarinoi_debugger.gui.features.map.grid import in_rows

WIDTH, HEADER, ROW, PORT = 200, 46, 17, 23
_FOOT = 4
_AT_A_GLANCE = 30
_MOST_NEIGHBOURS = 40
_MOST_WIRED = 60


class MapLayout:
    """`rows` has each box's drawn links, and `more` the number of those that it does not draw.

    A busy map draws only the strongest links of each box: `most` of them, or else as many as can be taken in.
    Without `most`, it is also `in_grid`.
    `boxes` has a row for each of `shown`, which are the chart's boxes but for the weakest of very many neighbours.
    """

    def __init__(self, chart: Chart, most: int | None = None) -> None:
        self.chart = chart
        links = sorted(chart.links, key=lambda link: -link.strength)
        kept = list(range(len(chart.boxes)))
        self.in_grid = not chart.centre and not most and (len(links) > _AT_A_GLANCE or len(kept) > _AT_A_GLANCE)
        if chart.centre:
            before = [link for link in links if link.source][:_MOST_NEIGHBOURS]
            drawn = before + [link for link in links if not link.source][:_MOST_NEIGHBOURS]
            # The first box is preferred as a beginning, so it must be one on the left.
            kept = [*(link.source for link in before), 0, *(link.target for link in drawn if link.target)]
        elif self.in_grid and len(kept) > _MOST_WIRED:
            drawn = _strongest([link for link in links if _within_a_folder(chart, link)], 1)
        else:
            drawn = _strongest(links, most or (1 + (len(kept) <= 8) if len(links) > _AT_A_GLANCE else len(links)))
        self.left_out = len(links) - len(drawn)
        self.place = {box: place for place, box in enumerate(kept)}
        self.shown = [chart.boxes[box] for box in kept]
        self.rows: list[list[Link]] = [[] for _ in kept]
        for link in drawn:
            self.rows[self.place[link.source]].append(link)
        leaving = Counter(link.source for link in links)
        self.names_links = not (chart.centre and chart.centre.kind == "variable")  # Each row would say the same.
        self.more = [leaving[box] - len(rows) for box, rows in zip(kept, self.rows, strict=True)]
        blocks = [self._block(place) for place in range(len(kept))]
        corners, routes, frames = in_rows(blocks) if self.in_grid else arrange(blocks)
        self.boxes: list[Box] = [
            (x, y, x + block.width, y + block.height) for (x, y), block in zip(corners, blocks, strict=True)
        ]
        self.wires: list[tuple[Link, Route]] = [(self.rows[at][way], route) for (at, way), route in routes.items()]
        folders = {box.folder.subject.name: box.folder for box in self.shown if box.folder}
        self.frames: list[tuple[Entry, Box]] = [(folders[name], box) for name, box in frames.items()]
        courses = [enclose_points(route) for _, route in self.wires]
        self.box_index, self.wire_index = BoxIndex(self.boxes), BoxIndex(courses)
        self.bounds = enclose([*self.boxes, *courses, *frames.values()])

    def box_at(self, x: float, y: float) -> int | None:
        found = self.box_index.touching((x, y, x, y))
        return found[0] if found else None

    def folder_at(self, x: float, y: float) -> Entry | None:
        inside = (each for each, (left, top, right, low) in self.frames if left <= x <= right and top <= y <= low)
        return next(inside, None)

    def _block(self, place: int) -> Block:
        rows, folder = self.rows[place], self.shown[place].folder
        ways = [(self.place[link.target], HEADER + ROW * (row + 0.5)) for row, link in enumerate(rows)]
        lines = len(rows) + bool(self.more[place])
        if not self.names_links:
            ways, lines = [(target, PORT) for target, _ in ways], 0
        height = HEADER + (ROW * lines + _FOOT if lines else 0)
        return Block(WIDTH, height, PORT, ways, scene=folder.subject.name if folder else "")


def _within_a_folder(chart: Chart, link: Link) -> bool:
    return chart.boxes[link.source].folder is chart.boxes[link.target].folder


def _strongest(links: list[Link], most: int) -> list[Link]:
    taken: Counter[int] = Counter()
    drawn = []
    for link in links:
        taken[link.source] += 1
        if taken[link.source] <= most:
            drawn.append(link)
    return drawn
