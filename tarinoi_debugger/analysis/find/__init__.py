"""Find: cards by their words, and where names are used."""
