"""All that a plugin imports. Color arithmetic is in `illusionlab.color`."""

from illusionlab.calibration import Calibration
from illusionlab.drawing.plate import Apart, Goal, Plate, gather, join, take
from illusionlab.drawing.shapes import Bitmap, Ellipse, Panel, Polygon, Rect, Shape
from illusionlab.drawing.slots import Adjust, Blend, Choice, Fixed, Free, Palettes, Slot
from illusionlab.drawing.stimulus import Stimulus
from illusionlab.errors import IllusionError
from illusionlab.hooks import hookimpl
from illusionlab.objective import Brief, Objective, Percepts, pairs
from illusionlab.observer import Observer, Profile, Reading, Viewing
from illusionlab.optimizer import WIDE_BATCH, Optimizer, Problem
from illusionlab.results import Trial

__all__ = [
    "WIDE_BATCH",
    "Adjust",
    "Apart",
    "Bitmap",
    "Blend",
    "Brief",
    "Calibration",
    "Choice",
    "Ellipse",
    "Fixed",
    "Free",
    "Goal",
    "IllusionError",
    "Objective",
    "Observer",
    "Optimizer",
    "Palettes",
    "Panel",
    "Percepts",
    "Plate",
    "Polygon",
    "Problem",
    "Profile",
    "Reading",
    "Rect",
    "Shape",
    "Slot",
    "Stimulus",
    "Trial",
    "Viewing",
    "gather",
    "hookimpl",
    "join",
    "pairs",
    "take",
]
