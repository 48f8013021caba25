"""From an observer's readings to scores: objectives, the judge and the control."""
