"""People's judgments: reading them, predicting them, and collecting more."""
