"""Where cards and wires lie, worked out without Qt."""
