"""Has a model answer the lessons, and keeps its answers so that a long run can resume."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from illusionlab.color import Bytes, Floats
from illusionlab.errors import IllusionError
from illusionlab.experiments.lessons.scenes import glances
from illusionlab.files import FORMAT, check_format, write_whole
from illusionlab.observers.glances import CELLS, GlanceModel

_SHAPE = CELLS, CELLS, 3
PART = 256
"""Lessons to a file, and so the most that an interruption loses."""


def label(
    model: GlanceModel,
    folder: Path,
    count: int,
    progress: Callable[[int, int], None],
    *,
    identity: str,
    seed: int = 0,
) -> tuple[Bytes, Floats]:
    """The first `count` lessons and the model's shifts, of which `folder` may hold some already.

    `identity` names the model and its settings. `progress` is told how many are done, of how many.
    """
    kept = {path: _read(path, identity, seed) for path in folder.glob("lessons-*.npz")}
    empty = np.empty((0, *_SHAPE), np.uint8), np.empty((0, *_SHAPE), np.float16)
    shown: list[Bytes] = [empty[0]]
    shifts: list[Floats] = [empty[1]]
    for start in range(0, count, PART):
        path, wanted = folder / f"lessons-{start:07}.npz", min(PART, count - start)
        lessons, answers = kept.get(path, empty)
        if len(lessons) < wanted:
            new = glances(seed, start + len(lessons), wanted - len(lessons))
            lessons = np.concatenate([lessons, new])
            answers = np.concatenate([answers, model(new)[..., :3].astype(np.float16)])
            if not np.isfinite(answers).all():
                raise IllusionError("the model's shifts are not numbers; try --precision fp32")
            _write(path, identity, seed, lessons, answers)
        shown.append(lessons[:wanted])
        shifts.append(answers[:wanted])
        progress(start + wanted, count)
    return np.concatenate(shown), np.concatenate(shifts)


def _write(path: Path, identity: str, seed: int, lessons: Bytes, shifts: Floats) -> None:
    data = io.BytesIO()
    np.savez(data, format=FORMAT, identity=identity, seed=str(seed), glances=lessons, shifts=shifts)
    write_whole(path, data.getvalue())


def _read(path: Path, identity: str, seed: int) -> tuple[Bytes, Floats]:
    damaged = IllusionError(f"{path} is damaged; delete it, and its lessons are labeled again")
    try:
        with path.open("rb") as file, np.load(file) as part:
            number, made_by = int(part["format"]), (str(part["identity"]), str(part["seed"]))
            lessons, shifts = part["glances"], part["shifts"]
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise damaged from error
    check_format({"format": number}, path)
    if made_by != (identity, str(seed)):
        raise IllusionError(
            f"{path.parent} holds lessons for {made_by[0]} with seed {made_by[1]}, not for "
            f"{identity} with seed {seed}; choose another folder"
        )
    if not lessons.shape == shifts.shape == (len(lessons), *_SHAPE):
        raise damaged
    return lessons, shifts
