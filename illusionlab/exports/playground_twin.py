"""What a playground's map imitates: a distilled observer on one plate, with a calibration."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from illusionlab.color import Floats
from illusionlab.observers import glances
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.guessing import Guess
from illusionlab.observers.pools import layout_of
from illusionlab.observers.seeing import AnyCalibration, Surroundings
from illusionlab.optimization.space.focus import focused
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.slots import Derived

Reader: TypeAlias = Callable[[Palettes], Floats]


@dataclass(frozen=True, eq=False)
class Twin:
    plate: Plate
    distilled: Distilled
    calibration: AnyCalibration

    @classmethod
    def of(cls, plate: Plate, distilled: Distilled, calibration: AnyCalibration | None) -> "Twin":
        """Glances can leave out the targets that are not the goal's. A panel's network cannot."""
        plate = focused(plate) if distilled.glances else plate
        return cls(plate, distilled, calibration or distilled.calibration)

    @cached_property
    def key(self) -> str:
        """All that the seen colors depend on. Which slots are fixed or bounded is no part of it."""
        plate, distilled = self.plate, self.distilled
        drawing = (
            [(panel.paints, panel.targets, panel.width / panel.height) for panel in plate.panels],
            [geometry.detailed.fingerprint for _, geometry in plate.scored],
            [(name, s if isinstance(s, Derived) else None) for name, s in plate.slots.items()],
            dict(plate.inducers),
            plate.goal.targets,
            float(plate.width_in_degrees),
        )
        digest = hashlib.sha256(repr((drawing, self.calibration)).encode())
        weights = distilled.glances.weights if distilled.glances else {}
        layers = [layer for network in distilled.networks.values() for layer in network.layers]
        for array in (*weights.values(), *layers):
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def glances_per_palette(self, palettes: Palettes) -> int:
        if not self.distilled.glances:
            return 0
        return sum(
            len([*glances.fixations(layout_of(panel).grid(glances.PER_DEGREE), target)])
            for panel in self.plate.painted(palettes)
            for target in range(panel.geometry.target_count)
        )

    def guess(self, palettes: Palettes) -> Reader:
        """From these palettes' readings. Panels' networks are quick enough to need no guess."""
        plate, distilled = self.plate, self.distilled
        if distilled.glances:
            return Guess(plate, palettes, distilled.read(plate.stimuli(palettes)))
        return partial(distilled.read_panels, plate)

    def see(self, palettes: Palettes, guess: Reader | None = None) -> tuple[Floats, Floats]:
        """The goal's targets' seen colors, really read unless there is a guess, and their pools."""
        plate = self.plate
        if guess:
            raw = guess(palettes)
        else:
            readings = self.distilled.read(plate.stimuli(palettes))
            raw = np.concatenate([r.rgb for r in readings]).reshape(palettes.count, -1, 3)
        around = Surroundings.of(
            plate.shown(palettes), plate.inducing(palettes), plate.painted(palettes)
        )
        judged = [plate.targets.index(name) for name in plate.goal.targets]
        return around.seen(self.calibration, raw)[:, judged], around.pools[:, judged]
