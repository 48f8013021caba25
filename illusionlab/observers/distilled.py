"""A distilled observer: small networks that imitate a model on given geometries, in numpy."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.files import FORMAT, MEGABYTE, check_format, read_bytes, typed, write_whole
from illusionlab.observers.identity import Identity
from illusionlab.observers.seeing import AnyCalibration, calibration_from_json
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Geometry

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, RuntimeError),
    *(MemoryError, TokenError, zipfile.BadZipFile, zlib.error),
)
"""What zipfile, numpy and json raise between them for a file with wrong bytes in it."""
PAIRED = 6
"""Only this many paints are compared with each other, which bounds the network's size."""


def features(colors: Bytes) -> Floats:
    """From paints (..., paints, 3): the colors, and each pair's difference and its direction."""
    rgb = colors / 127.5 - 1
    first, second = np.triu_indices(min(rgb.shape[-2], PAIRED), k=1)
    difference = rgb[..., second, :] - rgb[..., first, :]
    direction = difference / np.sqrt((difference**2).sum(axis=-1, keepdims=True) + 0.01)
    return np.concatenate([rgb, difference, direction], axis=-2).reshape(*rgb.shape[:-2], -1)


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Floats, ...]
    """Each holds its weights, and its bias as a last row. SiLU comes between them."""

    def __post_init__(self) -> None:
        flat = self.layers and all(a.ndim == 2 and np.isfinite(a).all() for a in self.layers)
        if not flat or any(a.shape[1] + 1 != len(b) for a, b in pairwise(self.layers)):
            raise ValueError("the layers do not fit together")

    def read(self, geometry: Geometry, colors: Bytes) -> Floats:
        """Raw readings (stimuli, targets, 3) from paints (stimuli, paints, 3)."""
        values = features(colors)
        ends = values.shape[-1] + 1, 3 * geometry.target_count
        if (len(self.layers[0]), self.layers[-1].shape[1]) != ends:
            raise IllusionError("the distilled observer's file is damaged")
        for layer in self.layers[:-1]:
            values = values @ layer[:-1] + layer[-1]
            values = values * (1 + np.tanh(values / 2)) / 2
        shift = values @ self.layers[-1][:-1] + self.layers[-1][-1]
        return np.asarray(geometry.raster.shown(colors) / 255 + shift.reshape(len(colors), -1, 3))


@dataclass(frozen=True)
class Accuracy:
    """The raw error on the samples that were not learned from."""

    samples: int
    median_ciede2000: float
    p95_ciede2000: float


@dataclass(frozen=True, eq=False)
class Distilled:
    networks: Mapping[str, Network]
    """By geometry fingerprint."""
    plate: str
    identity: Identity
    calibration: AnyCalibration
    """Both of the observer that it imitates."""
    error: Accuracy

    def fits(self, plate: Plate) -> bool:
        return all(g.fingerprint in self.networks for _, g in plate.scored)

    def network(self, geometry: Geometry) -> Network:
        if geometry.fingerprint not in self.networks:
            raise IllusionError(
                f"this distilled observer was made for the geometry of {self.plate}, "
                "not for this one; make another with `illusionlab distill`"
            )
        return self.networks[geometry.fingerprint]

    def read(self, plate: Plate, palettes: Palettes) -> Floats:
        readings = [
            self.network(geometry).read(geometry, palettes.gather(panel.paints))
            for panel, geometry in plate.scored
        ]
        return np.concatenate(readings, axis=1)

    def save(self, path: Path) -> None:
        depths = {name: len(network.layers) for name, network in self.networks.items()}
        header = json.dumps(
            {
                "format": FORMAT,
                "plate": self.plate,
                "identity": self.identity.to_json(),
                "calibration": asdict(self.calibration),
                "error": asdict(self.error),
                "layers": depths,
            }
        )
        arrays: dict[str, Any] = {
            f"{name}-{index}": layer.astype(np.float16)
            for name, network in self.networks.items()
            for index, layer in enumerate(network.layers)
        }
        buffer = io.BytesIO()
        np.savez_compressed(buffer, header=np.array(header), **arrays)
        write_whole(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Distilled":
        data = read_bytes(path, 4 * MEGABYTE)
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as file:
                if sum(member.file_size for member in file.zip.infolist()) > 16 * MEGABYTE:
                    raise IllusionError(f"{path} unpacks past the limit of 16 MB")
                about = json.loads(file["header"].item())
                check_format(about, path)
                networks = {
                    name: Network(tuple(file[f"{name}-{n}"].astype(float) for n in range(depth)))
                    for name, depth in about["layers"].items()
                }
                return cls(
                    networks,
                    str(about["plate"]),
                    Identity.from_json(about["identity"]),
                    calibration_from_json(about["calibration"]),
                    typed(Accuracy, about["error"]),
                )
        except IllusionError:
            raise
        except _DAMAGE as error:
            raise IllusionError(f"{path} is not a distilled observer, or is damaged") from error
