"""The playground's map from a plate's colors to its targets' seen colors, and the map's file.

playground-map.js evaluates it in the browser. docs/playground.md gives the method.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from illusionlab.color import Bytes, Floats, compress, lab_of_roots, linear_light, to_xyz
from illusionlab.files import FORMAT, check_format, write_whole
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate

SPAN = 50.0
"""A large difference in Lab."""
SOFTNESS = 5.0
"""A contrast much larger than this shifts a target more by its direction than by its size."""


def colors_at(plate: Plate, palettes: Palettes) -> list[Bytes]:
    """For each of the goal's targets (palettes, colors, 3): itself, its inducer, all the paints."""
    ends = np.stack([plate.shown(palettes), plate.inducing(palettes)], axis=2)
    paints = {target: panel.paints for panel in plate.panels for target in panel.targets}
    return [
        np.concatenate([ends[:, plate.targets.index(name)], palettes.gather(paints[name])], axis=1)
        for name in plate.goal.targets
    ]


def mixed(mixes: Floats, colors: Bytes) -> Floats:
    """In Lab (palettes, mixes, 3)."""
    return lab_of_roots(compress(to_xyz(mixes @ linear_light(colors))))


def features(labs: Floats) -> Floats:
    """The first color, and its contrast with each of the others, whole and as a direction."""
    contrast = labs[:, :1] - labs[:, 1:]
    squares = contrast**2
    squares[..., 1:] = squares[..., 1:2] + squares[..., 2:]
    parts = np.concatenate([contrast / SPAN, contrast / np.sqrt(squares + SOFTNESS**2)], axis=-1)
    return np.concatenate([labs[:, 0] / SPAN, parts.reshape(len(labs), -1)], axis=1)


def with_one(values: Floats) -> Floats:
    return np.concatenate([values, np.ones_like(values[:, :1])], axis=1)


@dataclass(frozen=True, eq=False)
class TargetMap:
    mixes: Floats
    """Each row weighs the light of `colors_at`. The first is the target alone."""
    layers: tuple[Floats, ...]
    """Each has its bias as a last row. Between them, one half of the values gates the other."""

    def __call__(self, colors: Bytes) -> Floats:
        labs = mixed(self.mixes, colors)
        values = features(labs)
        for layer in self.layers[:-1]:
            linear, gate = np.split(with_one(values) @ layer, 2, axis=1)
            values = linear * np.tanh(gate)
        return np.asarray(labs[:, 0] + with_one(values) @ self.layers[-1])


@dataclass(frozen=True, eq=False)
class ColorMap:
    key: str
    """Names all that it was fitted for."""
    parts: Sequence[TargetMap]
    kinds: Sequence[int]
    """For each of the goal's targets, its part. Targets that lie alike share one."""
    checks: Bytes
    """Palettes that it did not learn from (palettes, settable slots, 3), to measure its error."""
    answers: Floats
    """The goal's targets as they are really seen in those."""

    def seen(self, plate: Plate, palettes: Palettes) -> Floats:
        """In Lab (palettes, the goal's targets, 3)."""
        targets = zip(self.kinds, colors_at(plate, palettes), strict=True)
        return np.stack([self.parts[kind](colors) for kind, colors in targets], axis=1)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"format": FORMAT, "key": self.key, "kinds": self.kinds}
        arrays |= {"checks": self.checks, "answers": self.answers}
        for kind, part in enumerate(self.parts):
            arrays[f"mixes-{kind}"] = part.mixes
            arrays |= {f"layer-{kind}-{n}": a.astype(np.float16) for n, a in enumerate(part.layers)}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        write_whole(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as file:
            check_format({"format": file["format"].item()}, path)
            kinds = file["kinds"].tolist()
            parts = [
                TargetMap(
                    file[f"mixes-{kind}"],
                    tuple(file[name] for name in file if name.startswith(f"layer-{kind}-")),
                )
                for kind in range(max(kinds) + 1)
            ]
            return cls(file["key"].item(), parts, kinds, file["checks"], file["answers"])
