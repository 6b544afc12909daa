"""Variables, stubs and seen sets."""
