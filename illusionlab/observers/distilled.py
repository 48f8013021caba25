"""A distilled observer and its file: networks that imitate an observer, in numpy alone."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.files import FORMAT, MEGABYTE, check_format, read_bytes, typed, write_whole
from illusionlab.observers.glance_accuracy import GlanceAccuracy
from illusionlab.observers.glance_network import GlanceNetwork
from illusionlab.observers.glancing import read_glancing
from illusionlab.observers.identity import Identity
from illusionlab.observers.panel_networks import Accuracy, Network
from illusionlab.observers.protocol import Reading
from illusionlab.observers.seeing import AnyCalibration, calibration_from_json
from illusionlab.stimuli.palettes import Palettes
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Geometry, Stimulus

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OSError, RuntimeError),
    *(MemoryError, TokenError, zipfile.BadZipFile, zlib.error),
)
"""What zipfile, numpy and json raise between them for a file with wrong bytes in it."""
_MOST_PACKED, _MOST_UNPACKED = 4 * MEGABYTE, 16 * MEGABYTE


@dataclass(frozen=True, eq=False, kw_only=True)
class Distilled:
    """It has one network for glances, and so reads anything, or else one for each geometry."""

    identity: Identity
    calibration: AnyCalibration
    """Both of the observer that it imitates."""
    error: Accuracy | GlanceAccuracy
    glances: GlanceNetwork | None = None
    networks: Mapping[str, Network] = field(default_factory=dict)
    """By geometry fingerprint."""
    plate: str = ""
    """Whose geometries those are."""

    def fits(self, plate: Plate) -> bool:
        return bool(self.glances) or all(g.fingerprint in self.networks for _, g in plate.scored)

    def network(self, geometry: Geometry) -> Network:
        if geometry.fingerprint not in self.networks:
            raise IllusionError(
                f"this distilled observer was made for the geometry of {self.plate}, "
                "not for this plate or these options; make another with `illusionlab distill`"
            )
        return self.networks[geometry.fingerprint]

    def read_panels(self, plate: Plate, palettes: Palettes) -> Floats:
        """Raw readings (palettes, targets, 3) of many palettes at once, by the panels' networks."""
        panels = plate.painted(palettes)
        parts = [self.network(p.geometry).read(p.geometry, p.colors) for p in panels]
        return np.concatenate(parts, axis=1)

    def shifts(self, glances: Bytes) -> Floats:
        if not self.glances:
            raise IllusionError("this distilled observer reads panels, and not a whole picture")
        return self.glances(glances)

    def read(self, stimuli: Sequence[Stimulus]) -> list[Reading]:
        if self.glances:
            # One BLAS thread gives the same digits on any number of cores.
            with self._threads.limit(limits=1, user_api="blas"):
                return read_glancing(self.glances, stimuli)
        # One at a time, since a matrix product's last digits depend on its size.
        return [
            Reading(self.network(s.geometry).read(s.geometry, s.colors[None])[0]) for s in stimuli
        ]

    @cached_property
    def _threads(self) -> ThreadpoolController:
        return ThreadpoolController()

    def save(self, path: Path) -> None:
        header = {
            "format": FORMAT,
            "plate": self.plate,
            "identity": self.identity.to_json(),
            "calibration": asdict(self.calibration),
            "error": asdict(self.error),
            "layers": {name: len(network.layers) for name, network in self.networks.items()},
        }
        arrays: dict[str, Any] = self.glances.arrays() if self.glances else {}
        for name, network in self.networks.items():
            arrays |= {f"{name}-{n}": a.astype(np.float16) for n, a in enumerate(network.layers)}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, header=np.array(json.dumps(header)), **arrays)
        write_whole(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Distilled":
        data = read_bytes(path, _MOST_PACKED)
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as file:
                if sum(member.file_size for member in file.zip.infolist()) > _MOST_UNPACKED:
                    raise IllusionError(f"{path} unpacks past {_MOST_UNPACKED // MEGABYTE} MB")
                arrays = dict(file)
            header = json.loads(arrays.pop("header").item())
            check_format(header, path)
            return cls._of(header, arrays)
        except IllusionError:
            raise
        except _DAMAGE as error:
            raise IllusionError(f"{path} is not a distilled observer, or is damaged") from error

    @classmethod
    def _of(cls, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> "Distilled":
        identity = Identity.from_json(header["identity"])
        networks = {
            name: Network(tuple(arrays[f"{name}-{n}"].astype(float) for n in range(depth)))
            for name, depth in header["layers"].items()
        }
        return cls(
            identity=identity,
            calibration=calibration_from_json(header["calibration"]),
            error=typed(Accuracy, header["error"])
            if networks
            else typed(GlanceAccuracy, header["error"]),
            glances=None if networks else GlanceNetwork.from_arrays(arrays),
            networks=networks,
            plate=str(header["plate"]),
        )
