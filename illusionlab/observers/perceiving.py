"""From a raw reading of every pixel to the whole picture as seen."""

import numpy as np

from illusionlab.color import Floats, from_linear, linear_light, to_bytes
from illusionlab.observers.eye import Eye
from illusionlab.observers.pools import Pools, layout_of
from illusionlab.observers.seeing import AnyCalibration, Surroundings
from illusionlab.stimuli.stimulus import Stimulus

_AT_ONCE = 1 << 14
"""Pixels, few enough for their pools to stay in the processor's cache."""


def seen_everywhere(calibration: AnyCalibration, stimulus: Stimulus, raw: Floats) -> Floats:
    """Lab (height, width, 3), written over `raw`, so that a large picture is held only once."""
    pixels = stimulus.in_detail()
    rows = max(1, _AT_ONCE // pixels.shape[1])
    bands = [slice(top, top + rows) for top in range(0, len(pixels), rows)]
    pooled = Pools(layout_of(stimulus)).everywhere(linear_light(pixels), bands)
    for band, pools in zip(bands, pooled, strict=True):
        if isinstance(calibration, Eye):
            raw[band] = calibration.see(raw[band] - pixels[band] / np.float32(255), pools)
        else:
            # No pixel has a declared inducer, so its wide surround stands in.
            around = Surroundings(
                pixels[band], to_bytes(from_linear(pools[..., -1, :])), pools.copy
            )
            raw[band] = around.seen(calibration, raw[band])
    return raw
