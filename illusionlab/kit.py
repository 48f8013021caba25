"""All that a plugin imports. Color arithmetic is in `illusionlab.color`."""

from illusionlab.errors import IllusionError, check_range, unknown
from illusionlab.extensions.hooks import hookimpl
from illusionlab.inputs.photos import read_mask, read_photo
from illusionlab.observers.calibration import Calibration
from illusionlab.observers.eye import Eye
from illusionlab.observers.factories import diffusion_observer, distilled_observer
from illusionlab.observers.protocol import Observer, Perceiving, Profile, Reading
from illusionlab.observers.settings import Inversion, Viewing
from illusionlab.optimization.protocol import Optimizer, Problem
from illusionlab.optimization.settings import WIDE_BATCH
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.objective import Brief, Objective, Percepts, pairs
from illusionlab.stimuli.angles import DEGREES
from illusionlab.stimuli.goal import Goal, Wish
from illusionlab.stimuli.marks import Mark
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.photo import Photo
from illusionlab.stimuli.plate import MAX_SCORING_PIXELS, Apart, Plate
from illusionlab.stimuli.shapes import Bitmap, Ellipse, Panel, Polygon, Rect, Shape
from illusionlab.stimuli.slots import Adjust, Blend, Choice, Fixed, Free, Slot
from illusionlab.stimuli.stimulus import Stimulus
from illusionlab.stimuli.text import typeset

__all__ = [
    "DEGREES",
    "MAX_SCORING_PIXELS",
    "WIDE_BATCH",
    "Adjust",
    "Apart",
    "Bitmap",
    "Blend",
    "Brief",
    "Calibration",
    "Choice",
    "Ellipse",
    "Eye",
    "Fixed",
    "Free",
    "Goal",
    "IllusionError",
    "Inversion",
    "Mark",
    "Objective",
    "Observer",
    "Optimizer",
    "Palettes",
    "Panel",
    "Perceiving",
    "Percepts",
    "Photo",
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
    "Wish",
    "check_range",
    "diffusion_observer",
    "distilled_observer",
    "hookimpl",
    "pairs",
    "read_mask",
    "read_photo",
    "typeset",
    "unknown",
]
