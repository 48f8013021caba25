"""The glances that the imitating network learns from, and a model's answers to them."""

from illusionlab.experiments.lessons.labeling import label
from illusionlab.experiments.lessons.scenes import glances

__all__ = ["glances", "label"]
