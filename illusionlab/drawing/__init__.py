"""Plates, from color slots and shapes down to pixels. Knows nothing of models or search."""
