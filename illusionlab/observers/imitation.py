"""A distilled file as an observer."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.observers.diffusion.hub import split_name
from illusionlab.observers.distilled import Distilled
from illusionlab.observers.identity import ModelIdentity
from illusionlab.observers.protocol import Observer, Profile, Reading
from illusionlab.observers.settings import STEPS, Inversion, Viewing
from illusionlab.stimuli.stimulus import Stimulus


class Imitation(Observer):
    """The observer in a file that `distill` wrote. It refuses settings that it was not made for."""

    def __init__(self, viewing: Viewing, inversion: Inversion, path: Path) -> None:
        self._distilled = distilled = Distilled.load(path)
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
            ignores=frozenset(ignores),
        )

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        # One at a time, since a matrix product's last digits depend on its size.
        return [
            Reading(self._distilled.network(s.geometry).read(s.geometry, s.colors[None])[0])
            for s in stimuli
        ]


def _check_made_for(made: ModelIdentity, viewing: Viewing, inversion: Inversion) -> None:
    model, revision = split_name(inversion.model) if inversion.model else (None, None)
    asked = {
        # A folder is known by its last name.
        "model": model if model == made.model else model and Path(model).name,
        "revision": revision,
        "prompt": inversion.prompt or None,
        "readout": inversion.readout,
        "depth": inversion.depth,
        "steps": viewing.steps,
    }
    for name, value in asked.items():
        if value not in (None, own := getattr(made, name)):
            raise IllusionError(
                f"this distilled observer was made for {name} {own!r}, not {value!r}"
            )
