"""The parts of `score`: what is scored, in which conditions, and by whom."""
