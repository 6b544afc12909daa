"""The board: `layout` places cards, `scene` paints them on any painter, and `view` is the widget."""
