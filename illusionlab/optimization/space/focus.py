"""A plate reduced to the targets that decide a palette's value."""

from dataclasses import replace

from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.shapes import Panel


def focused(plate: Plate) -> Plate:
    """The same drawing, in which only the shapes that the goal names are targets."""
    named = set(plate.judged)
    if named == set(plate.targets):
        return plate

    def unmarked(panel: Panel) -> Panel:
        shapes = (s if s.target in named else replace(s, target=None) for s in panel.shapes)
        return replace(panel, shapes=tuple(shapes))

    return replace(
        plate,
        panels=tuple(map(unmarked, plate.panels)),
        inducers={target: plate.inducers[target] for target in plate.judged},
        scene=plate.scene and unmarked(plate.scene),
        marks=(),
    )
