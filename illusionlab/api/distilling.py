"""`distill`: fit a small network that imitates an observer."""

from pathlib import Path
from typing import Unpack

from illusionlab.api.defaults import DISTILLED, LESSONS, SAMPLES
from illusionlab.api.keywords import Options, ViewingKeywords, command
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.errors import IllusionError, check_range
from illusionlab.experiments import distillation
from illusionlab.experiments.cluster import connect
from illusionlab.experiments.distillation import MAX_SAMPLES, MIN_SAMPLES, Teacher
from illusionlab.files import PathLike, check_new, check_writable
from illusionlab.observers.calibrated import Progress
from illusionlab.observers.distilled import Distilled
from illusionlab.optimization.settings import MAX_SEED, Strategy


@command
def distill(
    plate: PlateLike | None = None,
    out: PathLike = DISTILLED,
    *,
    samples: int | None = None,
    seed: int = Strategy.seed,
    plate_options: Options | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[ViewingKeywords],
) -> Distilled:
    """Write a small observer that imitates this one, and needs no torch.

    A diffusion model's imitation reads any plate or picture, and the same call resumes its making.
    That of any other observer, or of a reading by panels, reads one plate's geometry.

    Args:
        plate: As `search` takes it. Only the second kind needs one.
        out: The .npz file to write, for `observer=` or `start=`.
        samples: How many glances to learn from, or how many panels of each geometry.
        seed: Of the samples and the training.
        plate_options: The options of the plate's generator.
        workers, scheduler: As for `compare`.
        force: Replace a file that is there.
        progress: Called with how much of the sampling or the training is done, and of how much.
        settings: Who looks, as for `search`.

    >>> distill("simultaneous-contrast", "rule.npz", observer="surround", samples=20).error.samples
    20
    """
    path, request = Path(out), Request.of(settings, ViewingKeywords.__annotations__)
    if path.suffix.lower() != ".npz":
        raise IllusionError(f"end the name {path} in .npz")
    check_new(path, force)
    check_range("samples", samples, MIN_SAMPLES, MAX_SAMPLES)
    check_range("seed", seed, 0, MAX_SEED)
    loaded = load_plate(plate, plate_options=plate_options) if plate else None
    work, report = path.with_suffix(".lessons"), progress or (lambda done, total: None)
    with connect(workers, scheduler) as client:
        teacher = Teacher.open(request.observer(), client)
        if teacher.reads_glances:
            if request.settings.viewing.degrees:
                raise IllusionError("this imitation serves every size; leave out --degrees")
            check_writable(work / path.name)
            distilled = distillation.of_glances(teacher, samples or LESSONS, seed, work, report)
        elif loaded and loaded.targets:
            loaded = loaded.at(request.settings.viewing.degrees)
            distilled = distillation.of_panels(teacher, loaded, samples or SAMPLES, seed, report)
        else:
            raise IllusionError(
                "this observer can be imitated only on one geometry; name a plate with targets"
            )
    distilled.save(path)
    if teacher.reads_glances:
        distillation.clear(work)
    return distilled
