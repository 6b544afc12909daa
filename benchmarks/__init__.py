"""How cost grows, as ratios to a baseline measured in the same run. See docs/internals/performance.md."""
