"""Measuring the tool itself: optimizers compared, and observers against people."""
