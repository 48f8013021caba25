"""Sizes that the help text states, and so are kept apart from the heavy libraries."""

DEFAULT_HEIGHT = 576
"""In pixels. A multiple of the usual scoring sizes, so that stripes come out even."""
