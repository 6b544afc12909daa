"""What an edit changed: in the cards, and in what can happen."""
