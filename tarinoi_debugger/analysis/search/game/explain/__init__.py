"""What a finished search can say beyond its verdicts: why a card is out of reach, and notes on numbers."""
