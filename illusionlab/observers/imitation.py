"""A distilled file as an observer."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab.color import Floats
from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.choosing import choose_reading
from illusionlab.observers.diffusion.hub import split_name
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.glancing import shift_everywhere
from illusionlab.observers.identity import ModelIdentity
from illusionlab.observers.protocol import Observer, Profile, Reading
from illusionlab.observers.settings import STEPS, Inversion, Viewing
from illusionlab.stimuli.stimulus import Stimulus


class Imitation(Observer):
    """The observer in a file that `distill` wrote. It refuses settings that it was not made for.

    Of several files, it takes the one that reads the way that the settings call for.
    """

    def __init__(self, viewing: Viewing, inversion: Inversion, paths: Sequence[Path]) -> None:
        self._distilled = distilled = _choose(viewing, inversion, paths)
        model = distilled.identity.model
        record: dict[str, Any] = {"imitates": distilled.identity.to_json()}
        ignores = {*asdict(inversion), "steps"}
        if model:
            _check_made_for(model, viewing, inversion)
            record, ignores = asdict(model), {"device", "precision"}
        self.profile = Profile(
            distilled.calibration,
            record=record | {"error": asdict(distilled.error)},
            steps=model.steps if model else STEPS,
            imitates=distilled.identity,
            detailed=bool(distilled.glances),
            ignores=frozenset(ignores if distilled.glances else {*ignores, "degrees"}),
        )

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        return self._distilled.read(stimuli)

    def perceive(self, stimulus: Stimulus) -> Floats:
        shift = shift_everywhere(self._distilled.shifts, stimulus)
        shift += stimulus.in_detail() / np.float32(255)
        return shift


def _choose(viewing: Viewing, inversion: Inversion, paths: Sequence[Path]) -> Distilled:
    wanted = choose_reading(viewing, inversion, None) if len(paths) > 1 else None
    for distilled in map(Distilled.load, paths):
        if bool(distilled.glances) == (wanted == "glances"):
            break
    return distilled


def _check_made_for(made: ModelIdentity, viewing: Viewing, inversion: Inversion) -> None:
    model, revision = split_name(inversion.model) if inversion.model else (None, None)
    asked = {
        # A folder is known by its last name.
        "model": model if model == made.model else model and Path(model).name,
        "revision": revision,
        "prompt": inversion.prompt or None,
        "readout": inversion.readout,
        "reading": inversion.reading or (viewing.gain and "panels"),
        "depth": inversion.depth,
        "steps": viewing.steps,
    }
    for name, value in asked.items():
        if value not in (None, own := getattr(made, name)):
            raise IllusionError(
                f"this distilled observer was made for {name} {own!r}, not {value!r}"
            )
