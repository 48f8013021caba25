"""A distilled file as an observer."""

from collections.abc import Sequence
from pathlib import Path

from illusionlab.kit import (
    Calibration,
    IllusionError,
    Observer,
    Profile,
    Reading,
    Stimulus,
    Viewing,
)
from illusionlab.observers.diffusion.hub import split_name
from illusionlab.observers.distilled import Distilled


class Imitation(Observer):
    def __init__(self, viewing: Viewing, path: Path) -> None:
        self._distilled = Distilled.load(path)
        about = self._distilled.about
        identity = about["identity"]
        model, revision = split_name(viewing.model) if viewing.model else (None, None)
        asked: dict[str, object] = {
            "model": model,
            "revision": revision,
            "readout": viewing.readout,
        }
        if "revision" in identity:
            asked |= {"prompt": viewing.prompt, "depth": viewing.depth, "steps": viewing.steps}
        for name, value in asked.items():
            if value is not None and value != identity.get(name):
                made = f"{name} {identity.get(name)!r}, not {value!r}"
                raise IllusionError(f"this distilled observer was made for {made}")
        record = identity if "revision" in identity else {"imitates": identity}
        self.profile = Profile(
            Calibration(**about["calibration"]),
            estimate=True,
            record=record | {"error": about["error"]},
        )

    def observe(self, stimuli: Sequence[Stimulus], steps: int) -> list[Reading]:
        # One at a time, since a matrix product's last digits depend on its size.
        return [
            Reading(self._distilled.network(s.geometry).read(s.geometry, s.colors[None])[0])
            for s in stimuli
        ]
