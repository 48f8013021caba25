"""The palettes that a search may try: how points decode, what rules hold, and which are alike."""

from illusionlab.optimization.space.cube import Space

__all__ = ["Space"]
